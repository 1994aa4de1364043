cat > greet.py <<'END'
import json

name = json.load(open("user.json"))["name"]
open("greeting.txt", "w").write("Hello " + name)
END
cat > user.json <<'END'
{"name": "guest",}
END
