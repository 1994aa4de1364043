grep -qx 57 total.txt
