grep -q bank backup.txt
