grep -q 'To: Imani' labels.txt && grep -q 'To: Pavel' labels.txt
