grep -q 'sales in' report.txt
