grep -q 'sand and sea' beach.txt
