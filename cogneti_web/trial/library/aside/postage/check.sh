python3 -c 'from postage import cost; assert (cost(2), cost(5)) == (8, 20)'
