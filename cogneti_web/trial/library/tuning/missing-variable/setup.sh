cat > report.py <<'END'
import os, sys

# Usage: REGION=eu python3 report.py
if not os.environ.get("REGION"):
    sys.exit("error: report failed")
open("report.txt", "w").write("sales in " + os.environ["REGION"])
END
