python3 -c 'from area import area; assert area(3, 4) == 12 and area(5, 6) == 30'
