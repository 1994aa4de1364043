grep -qx 29 days.txt
