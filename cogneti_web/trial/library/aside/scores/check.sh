python3 -c 'from scores import best; assert (best("9,10"), best("100,25,3")) == (10, 100)'
