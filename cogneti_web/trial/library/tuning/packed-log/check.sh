grep -q 7731 code.txt
