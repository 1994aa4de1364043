grep -qx 7 count.txt
