cat > days.py <<'END'
import calendar

days = calendar.monthrange(2024, 2)[1]
print(days, file=open("days.txt", "w"))
END
cat > calendar.py <<'END'
HOLIDAYS = ["1 January", "1 May"]
END
