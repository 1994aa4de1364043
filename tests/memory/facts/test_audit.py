import json
import subprocess

import pytest
from typer.testing import CliRunner

from cogneti_web.cli import app
from memory.facts.audit import audit
from monitor.lib.errors import CognetiError

CODE = {
    ".gitignore": "dist/\n",
    ".lint.yaml": "rules: []\n",
    "Makefile": "test:\n\tpytest\nrelease: test\n\t./ship\n",
    "package.json": '{"scripts": {"build": "x", "e2e:run": "y"}, "dependencies": '
    '{"react": "^19.1.0", "zustand": "5.0.0"}}',
    "src/cart/total.py": "class CartTotal: ...\ndef add_line(): return env['CART_LIMIT']\n",
    "src/cart/index.py": "cart = 1\n",
    "src/tax/index.py": "tax = 1\n",
    "docs/setup.md": "Set up.\n",
}
TRUE = """# Shop
## Cart (`src/cart/`)
- `index.py` - the entry
- `total.py` - holds `CartTotal` and `add_line()`
- Set `CART_LIMIT` first, as [the guide](docs/setup.md) says.
- State is kept in Zustand.
```
src/
├── cart/
│   └── total.py   # sums
```
```sh
make release
npm run build
```
Run `pnpm e2e:run` last.
We use React 19.
"""
NOT_STALE = """Write clear code.
Build output goes to `dist/app.js`.
Name a new module like `src/cart/discounts.py`, or `src/<area>/index.py`.
Work on the branch `feature/cart`.
Do not create `src/cart/utils.py`.
`src/cart/old.py` was removed.
Never call `os.getcwd()`.
Do NOT add:
- `src/tax/helpers.py`
```
src/
├─ Checkout service (takes the money)
```
```python
from src.cart.missing import Gone
```
| Use | Avoid |
|---|---|
| `CartTotal` | `src/cart/sum.py` |
"""


@pytest.fixture
def commit(tmp_path):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
        subprocess.run(["git", "-C", tmp_path, *who, *arguments], check=True, capture_output=True)

    def write(files, subject="Change"):
        for name, text in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_bytes(text.encode())
        if subject:
            git("add", "--all")
            git("commit", "--message", subject)

    git("init")
    write(CODE | {"AGENTS.md": TRUE})
    return write


def stale(folder):
    return {(each.file, each.line): each.reason for each in audit(folder) if each.status == "stale"}


def test_every_line_that_names_what_exists_holds(commit, tmp_path):
    assert {claim.status for claim in audit(tmp_path)} == {"holds"}


@pytest.mark.parametrize("subject", ["Tidy up", ""])
@pytest.mark.parametrize(
    ("changes", "lines", "likely"),
    [
        ({"src/cart/index.py": None}, [3], ""),
        ({"docs/setup.md": None}, [5], ""),
        (
            {"src/cart/total.py": CODE["src/cart/total.py"].replace("Total", "Totals")},
            [4],
            "CartTotals",
        ),
        ({"src/cart/total.py": "class CartTotal: ...\n# add_line read CART_LIMIT\n"}, [4, 5], ""),
        ({"Makefile": "test:\n\tpytest\n"}, [13], ""),
        ({"package.json": CODE["package.json"].replace("build", "builds")}, [14], "builds"),
        ({"package.json": CODE["package.json"].replace("e2e:run", "x")}, [16], ""),
        ({"package.json": CODE["package.json"].replace("zustand", "jotai")}, [6], ""),
    ],
)
def test_what_is_gone_is_stale_with_its_commit(commit, tmp_path, changes, lines, likely, subject):
    commit(changes, subject)
    found = stale(tmp_path)
    assert [line for _, line in found] == lines
    assert all((subject or "the work tree") in each and likely in each for each in found.values())


def test_a_renamed_file_has_its_new_name(commit, tmp_path):
    commit({"src/cart/total.py": None, "src/cart/sum.py": CODE["src/cart/total.py"]})
    assert "renamed to src/cart/sum.py" in stale(tmp_path)["AGENTS.md", 10]


def test_a_name_that_never_existed_is_stale_where_it_must_be_real(commit, tmp_path):
    lines = [
        "See `.lint.yml`.",
        "- `total.py`: `CartTotal`, `CartLine`",
        "Run `make deploy`.",
        "React 18",
    ]
    commit({"AGENTS.md": "\n\n".join(lines)})
    assert [line for _, line in stale(tmp_path)] == [1, 3, 5, 7]


def test_a_module_or_crate_is_stale_once_history_shows_it_gone(commit, tmp_path):
    gone = ["python -m cart.total --all", "uv run python -m cart.total", "cart.total"]
    gone += ["cargo test -p shop-core"]
    kept = ["cart.index", "http.server", "tax.rate", "cargo update -p serde", "mkdir -p shop-core"]
    crate = '[package]\nname = "shop-core"\n'
    old = {"src/app/http/server.py": "port = 1\n", "src/tax/rate.py": "rate = 1\n"}
    text = "\n".join(f"- Try `{each}`." for each in (*gone, *kept))
    commit(old | {"AGENTS.md": text, "core/Cargo.toml": crate})
    assert stale(tmp_path) == {}
    moved = {"src/cart/total.py": None, "src/cart/sums.py": CODE["src/cart/total.py"]}
    changed = {"src/tax/__init__.py": "rate = 2", "core/Cargo.toml": crate.replace("core", "cores")}
    commit(dict.fromkeys(old) | moved | changed)
    found = {each.line: each.gone[0][:3] for each in audit(tmp_path) if each.gone}
    module = ("module", "cart.total", "cart.sums")
    assert found == {1: module, 2: module, 3: module, 4: ("crate", "shop-core", "shop-cores")}


def test_of_the_files_that_define_a_task_the_topmost_is_named(commit, tmp_path):
    packages = {f"apps/{number}/package.json": CODE["package.json"] for number in range(100)}
    commit(packages | {"AGENTS.md": "Run `npm run build`."})
    assert [claim.reason for claim in audit(tmp_path)] == ["package.json defines build."]


def test_examples_and_what_to_avoid_are_not_stale(commit, tmp_path):
    commit({"src/cart/old.py": "old = 1\n"})
    commit({"AGENTS.md": NOT_STALE, "src/cart/old.py": None})
    assert stale(tmp_path) == {}


def test_it_reads_every_hosts_files_and_their_imports_once(commit, tmp_path):
    names = ["web/CLAUDE.md", "GEMINI.md", ".claude/rules/a.md", ".cursor/rules/b.mdc", "more.md"]
    names.append(".github/copilot-instructions.md")
    wrong = "\ufeff---\r\nglobs: x\r\n---\r\nRun `make deploy`.\r\n"
    commit(dict.fromkeys([*names, "tests/fixtures/AGENTS.md"], wrong) | {"AGENTS.md": "@more.md"})
    (tmp_path / "CLAUDE.md").symlink_to("GEMINI.md")
    assert stale(tmp_path).keys() == {(name, 4) for name in names}
    assert stale(tmp_path / "web").keys() == {("CLAUDE.md", 4)}


def test_the_command_counts_what_it_could_not_check_and_fails_on_a_stale_line(commit, tmp_path):
    commit({"AGENTS.md": "Be kind.\n\nRun `make test`.\n"})
    passed = CliRunner().invoke(app, ["audit", str(tmp_path)])
    assert passed.exit_code == 0
    assert "0 stale, 1 whose names exist, 1 not checked" in passed.output
    commit({"Makefile": "check:\n"})
    failed = CliRunner().invoke(app, ["audit", "--json", str(tmp_path)])
    assert failed.exit_code == 1
    assert [each["status"] for each in json.loads(failed.output)["claims"]] == [
        "unchecked",
        "stale",
    ]


def test_a_folder_outside_git_is_refused_by_name(tmp_path):
    with pytest.raises(CognetiError, match="not in a git work tree"):
        audit(tmp_path)
