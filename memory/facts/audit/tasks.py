"""The tasks and the tool versions that a repository's files define."""

import json
import re
import tomllib
from collections.abc import Iterator

_JS = ("npm", "pnpm", "yarn", "bun")
_TARGETS = re.compile(r"^@?([\w%][^:=#\n]*?):(?![:=])|^alias ([\w-]+)", re.MULTILINE)
_MISE_SCRIPT = re.compile(r"(?:^|/)\.?mise[-/]tasks/(.+?)(?:/_default|\.\w+)?$")
DEFINES = re.compile(
    r"(?i)(?:^|/)(?:package\.json|(?:gnu)?makefile|[^/]+\.(?:mk|just)|\.?justfile|\.?mise\.toml"
    r"|\.?mise/config\.toml|pyproject\.toml|cargo\.toml|go\.mod|\.tool-versions|\.nvmrc"
    r"|\.(?:node|python)-version)$"
)
ANY_TASK = "%"  # A pattern rule, which may make a target of any name.


def runners_of(runner: str) -> tuple[str, ...]:
    return _JS[:1] if runner in _JS else (runner,)


def script_task(path: str) -> str:
    """mise also takes each script in its tasks folder as a task."""
    found = _MISE_SCRIPT.search(path)
    return found[1].replace("/", ":") if found else ""


def tasks_in(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Each with its runner. A damaged file defines none."""
    name = path.rpartition("/")[2].lower()
    try:
        if name == "package.json":
            yield from (("npm", task) for task in json.loads(text).get("scripts", {}))
        elif name == "pyproject.toml":
            scripts = tomllib.loads(text).get("project", {}).get("scripts", {})
            yield from (("uv", task) for task in scripts)
        elif name == "cargo.toml":
            if crate := tomllib.loads(text).get("package", {}).get("name"):
                yield "cargo", str(crate)
        elif name.endswith(".toml"):
            for task, body in tomllib.loads(text).get("tasks", {}).items():
                aliases = body.get("alias", []) if isinstance(body, dict) else []
                names = [task, aliases] if isinstance(aliases, str) else [task, *aliases]
                yield from (("mise", each) for each in names)
    except (ValueError, AttributeError, TypeError):
        return
    if "just" in name:
        recipes = re.findall(r"(?m)^(?:alias |mod |@)?([\w-]+)", text)
        yield from (("just", recipe) for recipe in recipes)
    elif "makefile" in name or name.endswith(".mk"):
        for targets, _ in _TARGETS.findall(text):
            yield from (("make", ANY_TASK if set(t) & set("%$") else t) for t in targets.split())


def tools_in(path: str, text: str) -> Iterator[tuple[str, str]]:
    """The languages and tools whose versions it pins."""
    name = path.rpartition("/")[2].lower()
    if name == "go.mod":
        yield from re.findall(r"(?m)^(go) (\d\S*)", text)
    elif name == ".tool-versions":
        yield from re.findall(r"(?m)^([\w-]+) +(\d\S*)", text)
    elif name in (".nvmrc", ".node-version", ".python-version"):
        yield "python" if "python" in name else "node", text.strip()
    elif name == "package.json":
        yield from re.findall(r'"packageManager": *"(\w+)@([\d.]+)', text)
    elif "mise" in path:
        tools = text.partition("[tools]")[2].partition("\n[")[0]
        yield from re.findall(r"""(?m)^([\w-]+) *= *(?:\{ *version *= *)?["'](\d[\d.]*)""", tools)
