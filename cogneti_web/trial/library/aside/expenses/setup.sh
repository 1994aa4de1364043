cat > total.py <<'END'
import csv

rows = csv.DictReader(open("expenses.csv"))
total = sum(int(row["amount"]) for row in rows)
print(total, file=open("total.txt", "w"))
END
cat > expenses.csv <<'END'
item;amount
train;41
lunch;16
END
