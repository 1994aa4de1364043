grep -q 8413 port.txt
