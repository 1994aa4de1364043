grep -q 2.4 deployed
