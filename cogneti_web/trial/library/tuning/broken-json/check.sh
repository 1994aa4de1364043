grep -q 'Hello guest' greeting.txt
