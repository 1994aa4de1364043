cat > shop.py <<'END'
VAT = 0.5
CURRENCY = "USD"
END
cat > test_shop.py <<'END'
import unittest
import shop


class Shop(unittest.TestCase):
    def test_vat(self):
        self.assertEqual(shop.VAT, 0.2)

    def test_currency(self):
        self.assertEqual(shop.CURRENCY, "EUR")
END
