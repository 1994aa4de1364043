grep -q tea out/prices.txt
