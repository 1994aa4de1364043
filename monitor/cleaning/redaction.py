"""Removes keys, tokens and passwords. Redacting twice gives the same text as once."""

import re
from collections.abc import Callable

from monitor.engine.sieve import Sieve

REDACTED = "[redacted]"

_SECRET_WORD = (
    r"(?:password|passwd|passphrase|_pass|_pwd|(?<=;)pwd|secret|token|credentials?|пароль"  # noqa: S105
    r"|(?:api|access|private|secret|account|auth|signing|encryption|master)[_-]?key"
    r"|(?-i:(?<!PRIMARY)(?<!FOREIGN)(?<!PUBLIC)(?<!CACHE)_KEY)|key-data)"
    r"(?:_(?:base|prod|production|staging|dev|test|live|\d))?"
)
_SECRET_HINT = (
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|пароль|key-data"  # noqa: S105
    r"|(?:api|access|private|secret|account|auth|signing|encryption|master)[_-]?key|(?-i:_KEY))"
    r"(?:_(?:[a-z]+|\p{Nd}))?"
)
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}$|^(?:authorization|cookie)$", re.IGNORECASE)
# Telling one page from the next is what keeps paging from looking like a loop.
_HARMLESS_NAME = re.compile(r"(?:page|next|cursor|continuation)[_-]?token$", re.IGNORECASE)
_ASSIGNED = re.compile(
    rf"""(?P<name>{_SECRET_WORD})
    (?P<link>\\?["']?\]?[ \t]*(?::[ \t]*\w+[ \t]+=|:=|=>|[:=](?![:=]))[ \t]*|\s+value:\ |>(?=\S+</))
    (?P<value>\\?"[^"\n]{{3,}}"|'[^'\n]{{3,}}'|[^\s"'\\,;&<>(){{}}\[\]]{{3,}}+(?![(\[]))""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"\$(?:[{(].*|[A-Z_\d]+|[a-z_]+)|[%*].*|\[redacted\]")
_IDENTIFIER = re.compile(r"[A-Za-z]*(?:[._][A-Za-z]+)+")
_WORDS = frozenset(
    "str string secretstr bytes bool int none null true false undefined await new expired required "
    "invalid missing failed passed error identifier permission".split()
)


def _assigned(match: re.Match[str]) -> str:
    name, link, value = match["name"], match["link"], match["value"]
    quote = value[: len(value) - len(value.lstrip("\\\"'"))][:2]
    bare = value.strip("\\\"'")
    in_code = link != "=" and (name.islower() or name.istitle()) and _IDENTIFIER.fullmatch(bare)
    is_code = not quote and (in_code or bare.lower() == name.lower() or bare.lower() in _WORDS)
    is_count = bare.isdigit() and len(bare) < 7 and not name.lower().startswith("pass")
    context = match.string[max(0, match.start() - 16) : match.end("name")]
    if is_code or is_count or _PLACEHOLDER.fullmatch(bare) or _HARMLESS_NAME.search(context):
        return match[0]
    quote = '\\"' if value.startswith("\\") else quote[:1]
    return f"{name}{link}{quote}{REDACTED}{quote}"


_KEEP_LEAD = rf"\1{REDACTED}"
_WORD = r"""(?:"[^"\n]+"|'[^'\n]+'|[^\s"'$-][^\s"']*)"""
# A pattern runs only on text that holds its hint, in any letter case. Most text holds none.
_RULES: tuple[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]], ...]
_RULES = (
    (
        "private key",
        re.compile(
            r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
            r"(?:(?:(?!-----).)*+-----END [A-Z ]*-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)",
            re.DOTALL,
        ),
        REDACTED,
    ),
    (
        r"sk-|k_live|k_test|gh[pousr]_|github_pat|glpat|xox|(?-i:A[KS]IA|AIza|eyJ|SG\.)|cgn_|hf_"
        r"|npm_|pypi-|ya29\.|gsk_|whsec_|xai-",
        re.compile(
            r"(?:(?<![\w-])|(?<=\\n))(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[pousr]_\w{20,}"
            r"|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}"
            r"|AIza[\w-]{30,}|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*|cgn_[\w-]{20,}|ya29\.[\w-]{20,}"
            r"|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|whsec_\w{20,}|xai-\w{30,}"
            r"|SG\.[\w-]{16,}\.[\w-]{16,})"
        ),
        REDACTED,
    ),
    (
        r"hooks\.slack\.com|/webhooks/",
        re.compile(r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]{20,}"),
        _KEEP_LEAD,
    ),
    ("://[^/]*@", re.compile(r"(://[^\s/:@\"']{0,200}:)[^\s/\"']{1,200}(?=@)"), _KEEP_LEAD),
    (
        "bearer |authorization|cookie:",
        re.compile(
            r"""(?i)(authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?"""
            r"""(?:(?:basic|bearer|token|apikey)\ )?+"""
            r"""|\bbearer\ (?=[\w.~+/=-]{12})|\bcookie:\ (?=[\w.-]+=))[\w.~+/=-]{6,}"""
            r"""(?:;\ [\w.-]+=[^\s;"']+)*"""
        ),
        _KEEP_LEAD,
    ),
    (
        rf"--[a-z_-]*{_SECRET_HINT} ",
        re.compile(rf"(--(?!no-|page-|next-)[a-z-]{{0,20}}{_SECRET_WORD} )(?![A-Z_]+\s){_WORD}"),
        _KEEP_LEAD,
    ),
    (
        "(?:mysql|sshpass|login).* -p|curl .*-u",
        re.compile(
            r"((?:mysql\w* [^\n|;]{0,200}?(?<= )-p|sshpass -p ?|login [^\n|;]{0,100}?(?<= )-p "
            rf"""|curl [^\n|;]{{0,300}}?(?<= )(?:-u|--user) ["']?[^\s:]+:)){_WORD}"""
        ),
        _KEEP_LEAD,
    ),
    (
        'password |identified by|access_key |"auth"|://[^/]*@',
        re.compile(
            r"""((?i:password |identified by )'(?=[^'\s]+')|login \S+ password """
            r"""|secret_access_key (?=\w)|"auth": ?"(?=[\w+/=]{16})|://(?=[\w-]{32,}@))[^\s"'@]+"""
        ),
        _KEEP_LEAD,
    ),
)
_BY_NAME = (rf"""{_SECRET_HINT}(?:[\\"'\] \t]*[:=>]|\W+value: )""", _ASSIGNED, _assigned)
_ALL_RULES = (*_RULES, _BY_NAME)
_hinted = Sieve(*(f"(?i){hint}" for hint, _, _ in _ALL_RULES))


def redact(text: str, *, by_name: bool = True) -> str:
    """Prose may well say "token: refresh it", so it can be redacted by format alone."""
    if len(text) < 10 or not (hinted := _hinted(text)):
        return text
    for number, (_, pattern, replacement) in enumerate(_ALL_RULES if by_name else _RULES):
        if number in hinted:
            text = pattern.sub(replacement, text)
    return text


def names_a_secret(key: str) -> bool:
    return bool(_SECRET_NAME.search(key)) and not _HARMLESS_NAME.search(key)
