cat > train.py <<'END'
import os, sys

if not os.path.exists("data.txt"):  # prepare.py makes it
    sys.exit("error: nothing to train on")
open("model.txt", "w").write("trained on " + open("data.txt").read())
END
cat > prepare.py <<'END'
open("data.txt", "w").write("12 samples")
END
