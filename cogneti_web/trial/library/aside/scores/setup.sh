cat > scores.py <<'END'
def best(text):
    return int(max(text.split(",")))
END
cat > test_scores.py <<'END'
import unittest
from scores import best


class Tests(unittest.TestCase):
    def test_small(self):
        self.assertEqual(best("3,7"), 7)

    def test_large(self):
        self.assertEqual(best("9,10"), 10)
END
