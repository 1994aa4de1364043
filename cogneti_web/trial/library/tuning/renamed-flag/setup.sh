cat > convert.py <<'END'
import json, sys

if sys.argv[1:2] != ["--to"]:
    sys.exit("error: bad arguments")
json.dump({"tea": 3}, open(sys.argv[2], "w"))
END
