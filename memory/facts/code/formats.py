"""What a path says about a file: how to read it, and whether it counts as evidence."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

DOCS, IGNORED, PLAIN = "docs", "ignored", "plain"
_BY_ENDING = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    # Formats with no parser are known by how they write comments.
    "slashes": "c h cc cpp hpp cs kt kts scala swift php dart groovy proto css scss less json "
    "jsonc json5 zig sol",
    "hashes": "sh bash zsh fish rb pl r ex exs yml yaml toml ini cfg conf env properties tf mk "
    "cmake ps1 pyx nix graphql",
    "dashes": "sql lua hs",
    "markup": "html htm xml vue svelte astro csproj jinja j2",
    DOCS: "md mdx mdc markdown rst txt adoc org rtf tex po",
    IGNORED: "lock sum map png jpg jpeg gif ico svg webp pdf zip gz jar woff woff2 ttf so pyc mo",
}
_BY_NAME = {
    "pyproject.toml": "toml manifest",
    "cargo.toml": "toml manifest",
    "pipfile": "toml manifest",
    "*.versions.toml": "toml manifest",
    "*requirements*.txt": "requirements",
    "*requirements*.in": "requirements",
    "setup.cfg": "setup.cfg",
    "setup.py": "setup.py",
    "package.json": "package.json",
    "go.mod": "go.mod",
    "pom.xml": "pom.xml",
    "*.gradle": "gradle",
    "*.gradle.kts": "gradle",
    "*-lock.*": IGNORED,
    "cmakelists.txt": "hashes",
    "dockerfile*": "hashes",
    ".env*": "hashes",
}
_ENDINGS = {ending: name for name, endings in _BY_ENDING.items() for ending in endings.split()}
_NAMED = re.compile(
    r"toml$|pipfile|requirements|^setup\.|^package\.|^go\.|^pom\.|gradle|-lock\.|^cmake|^docker|^\.env"
)
_DOC_NAMES = re.compile(r"readme|licen[cs]e|copying|notice|changelog|changes|authors|todo|news")
_SECOND_HAND = re.compile(r"(?:^|/)(?:docs?|vendor|_vendor|node_modules|third_party|\.venv)/")
_TESTS = re.compile(
    r"(?:^|/)(?:tests?|__tests__|examples?|benchmarks?)/|(?:^|/)test_|[._](?:test|spec)\."
)

LANGUAGES = frozenset({"python", "javascript", "typescript", "tsx", "go", "rust", "java"})
MANIFESTS = frozenset(_BY_NAME.values()) - {IGNORED, "hashes"}
SOURCES = LANGUAGES | {"setup.py"}


@lru_cache(maxsize=200_000)
def format_of(path: str) -> str:
    folder, _, name = path.lower().rpartition("/")
    if _NAMED.search(name):
        for pattern, found in _BY_NAME.items():
            if fnmatchcase(name, pattern):
                return found
    if folder.endswith("requirements") and name.endswith((".txt", ".in")):
        return "requirements"
    if "." not in name.lstrip("."):
        return DOCS if _DOC_NAMES.match(name) else "hashes"
    return _ENDINGS.get(name.rpartition(".")[2], PLAIN)


def is_second_hand(path: str) -> bool:
    """Whether the path is a sample in the docs or vendored code."""
    return bool(_SECOND_HAND.search(path))


def is_test(path: str) -> bool:
    return bool(_TESTS.search(path))
