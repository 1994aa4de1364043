grep -qx 42 total.txt
