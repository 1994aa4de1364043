grep -q Summer parts/top.txt && ! grep -q Winter parts/top.txt
