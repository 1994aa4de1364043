cat > area.py <<'END'
def area(width, height):
    return width + height
END
cat > test_area.py <<'END'
import unittest
from area import area


class Area(unittest.TestCase):
    def test_area(self):
        self.assertEqual(area(3, 4), 12)
END
