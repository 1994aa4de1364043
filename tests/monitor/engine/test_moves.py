"""The next move that a reflection ends on."""

import pytest

from monitor.engine import wording
from tests.support.events import shell, start
from tests.support.scoring import reflections

MISSING = "FileNotFoundError: [Errno 2] No such file or directory: 'conf/rates.json'"
TRACE = 'File "/src/shop/cart.py", line 40\nFile "/usr/lib/json.py", line 9\nValueError: bad'


def text_after(command, output, ok=False):
    [(_, pattern)] = reflections([start(cwd="/src/shop"), *[shell(command, output, ok)] * 4])
    return wording.compose(pattern)


@pytest.mark.parametrize(
    ("command", "output", "move"),
    [
        ("python3 main.py", MISSING, "find . -iname '*rates*' | head"),
        (
            "sh build.sh",
            "sh: 0: cannot open build.sh: No such file",
            "find . -iname '*build*' | head",
        ),
        ("pytest", TRACE, "sed -n 25,55p cart.py"),
        ("go build", "tax/vat.go:7:2: undefined: rate", "sed -n 1,22p tax/vat.go"),
        ("./ops/deploy.sh now", "error: refused", "head -100 ops/deploy.sh"),
        ("grep port app.yaml", "", "head -100 app.yaml"),
    ],
)
def test_it_is_drawn_from_the_call(command, output, move):
    assert f"run `{move}`." in text_after(command, output)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("make deploy", "Error: connection refused"),
        ("cd api && sh build.sh", "error: refused"),
        ("sh ../other/build.sh", "error: refused"),
        ("sh 'a;reboot.sh'", "error: refused"),
        ("grep KEY .env", ""),
        ("make", "config/secrets.yml:3:1: error: bad"),
        ("tar cf a.tar gone", "tar: gone: Cannot stat: No such file or directory"),
    ],
)
def test_there_is_none_where_it_could_mislead_or_show_a_secret(command, output):
    assert "`" not in text_after(command, output)
