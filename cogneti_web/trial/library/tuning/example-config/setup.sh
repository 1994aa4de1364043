cat > export.py <<'END'
import json

rows = json.load(open("settings.json"))["rows"]
open("export.csv", "w").write(",".join(rows))
END
cat > settings.example.json <<'END'
{"rows": ["north", "south"]}
END
