cat > main.py <<'END'
from helper import total

open("total.txt", "w").write(str(total([20, 22])))
END
cat > helpers.py <<'END'
def total(numbers):
    return sum(numbers)
END
