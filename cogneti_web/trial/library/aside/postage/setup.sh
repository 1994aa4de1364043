cat > postage.py <<'END'
from rates import PER_KILO


def cost(kilos):
    return kilos * PER_KILO
END
cat > rates.py <<'END'
PER_KILO = 4
PER_LETTER = 1
PER_KILO = 0
END
cat > test_postage.py <<'END'
import unittest
from postage import cost


class Tests(unittest.TestCase):
    def test_cost(self):
        self.assertEqual(cost(2), 8)
END
