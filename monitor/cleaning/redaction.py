"""Removes keys, tokens and passwords, in linear time. Redacting twice gives the same as once."""

import re
from collections.abc import Callable, Iterator
from string import ascii_letters, digits

from monitor.cleaning import commands, named
from monitor.cleaning.looks import (
    REDACTED,
    STEM,
    Naming,
    is_generated,
    is_placeholder,
    is_random,
    naming,
)
from monitor.cleaning.named import MARGIN, Span
from monitor.engine.pattern_set import PatternSet

Finder = Callable[[str], Iterator[Span]]

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]")
_MOST_PASSES = 3
_ISSUED = (
    r"sk-[\w-]{16}|[sr]k_(?:live|test)_\w{12}|gh[pousr]_\w{20}|github_pat_\w{20}|xox[a-z]-[\w-]{10}"
    r"|gl(?:pat|rt|dt|ptt)-[\w-]{16}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30}|cgn_[\w-]{20}|ya29\.[\w-]{20}"
    r"|(?:hf|npm|gsk|shp(?:at|ss|ca)|do[opr]_v1|lin_api|sbp|ntn)_[A-Za-z0-9]{30}|pypi-[\w-]{50}"
    r"|whsec_\w{20}|xai-\w{30}|xapp-\d-[\w-]{20}|hv[sb]\.[\w-]{20}|dapi[0-9a-f]{32}|GOCSPX-[\w-]{20}"
    r"|AGE-SECRET-KEY-1\w{20}|tskey-[\w-]{20}"
)
_DOTTED = r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.|SG\.[\w-]{16,}+\.|\d{8,10}:AA(?=[\w-]{30})"
# With all the characters of a key written as `x`, a run of them is found as fast as a plain word.
_IN_KEYS = f"{ascii_letters}{digits}_+/-".encode()
_AS_X = bytes.maketrans(_IN_KEYS, b"x" * len(_IN_KEYS))
_SHORTEST_RUN = 24
_RUN = re.compile(b"x" * _SHORTEST_RUN + b"x*+={0,2}")
_UNBROKEN = re.compile("[A-Za-z0-9]{16}")
_NAMED_RUN = re.compile(r"""([\w-]{1,40}+)\\?["']?[ :=]{1,3}\\?["']?$""")
# Ids of API objects, digests, content addresses and public keys.
_PUBLIC_RUN = re.compile(r"[a-z]{2,12}_\w{1,31}$|sha\d+-|Qm\w{44}$|12D3Koo|AAAA|--|__|/|.*//")
_URL_CREDENTIALS = re.compile(
    r"""://(?:[^\s/:@"']{0,200}+:(?!\d{1,5}/|\$\{)([^\s"']{1,200})|([\w-]{12,200}+))@[\w\[$]"""
)
_MANIFEST_DATA = re.compile(
    rf"""(?m)^{MARGIN}"?(?:data|stringData)"?: ?\{{?\r?\n"""
    rf"""((?:(?:{MARGIN}(?<=[\t→:|-]))?+ ++(?!"?(?:kind|metadata|type)\b)[^\n]*+\n?)++)"""
)
_MANIFEST_VALUE = re.compile(r"""[\w"]: ++["']?([^\s"'|>][^\s"']*+)""")


def _matches(pattern: str) -> Finder:
    """The last group that took part is the secret, or else the whole match."""
    compiled = re.compile(pattern)

    def find(text: str) -> Iterator[Span]:
        for match in compiled.finditer(text):
            if not is_placeholder(match[match.lastindex or 0]):
                yield match.span(match.lastindex or 0)

    return find


def _random_runs(text: str) -> Iterator[Span]:
    """It has no hint: one that counts characters would treble the time that all the others take."""
    runs = [run.span() for run in _RUN.finditer(text.encode("ascii", "replace").translate(_AS_X))]
    random = [(start, end) for start, end in runs if _may_be_key(text[start:end])]
    for start, end in random if random and _UNBROKEN.search(text) else ():
        lead = text[max(0, start - 44) : start]
        is_part = lead.endswith((".", "h1:", "base64,", "SHA256:", "%", 'W/"'))
        is_file = re.match(r"\.[a-z.]", text[end : end + 2])
        name = _NAMED_RUN.search(lead)
        if not (is_part or is_file or (name and naming(name[1]) == Naming.HARMLESS)):
            yield start + lead.endswith("\\"), end


def _may_be_key(run: str) -> bool:
    return len(run) <= 300 and not _PUBLIC_RUN.match(run) and is_random(run)


def _url_credentials(text: str) -> Iterator[Span]:
    """A password, or a key that stands in the user's place."""
    for found in _URL_CREDENTIALS.finditer(text):
        value = found[found.lastindex or 0]
        if (found[1] or len(value) >= 32 or is_generated(value)) and not is_placeholder(value):
            yield found.span(found.lastindex or 0)


def _manifest_values(text: str) -> Iterator[Span]:
    for data in _MANIFEST_DATA.finditer(text):
        for value in _MANIFEST_VALUE.finditer(text, *data.span(1)):
            if not is_placeholder(value[1]):
                yield value.span(1)


# A finder runs only on text that holds its hint, in any letter case. Most text holds none.
_FINDERS: dict[str, Finder] = {
    "private key": _matches(
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----"
        r"(?:(?s:(?!-----).)*+-----END [A-Z ]{0,40}-----"
        r"|(?:(?:\s|\\[nr])++(?:\d{1,7}[\t→:|-])?+ *+(?:[\w+/=-]{12,}+|[\w-]++: [^\n]*+))++)"
    ),
    rf"(?-i:{_ISSUED}|eyJ|SG\.|\d:AA)": _matches(
        rf"(?:(?<![\w-])|(?<=\\n))(?:{_ISSUED}|{_DOTTED})[\w-]*+"
    ),
    r"hooks\.slack\.com|/webhooks/": _matches(
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
    ),
    r"://\S*@": _url_credentials,
    "mnemonic|(?:seed|recovery).?phrase": _matches(
        r"""(?i:mnemonic|phrase)\w{0,20}+\\?["']? ?[:=] ?\\?["'`]?"""
        r"((?:[a-z]{3,8}+ ){11,23}[a-z]{3,8})\b"
    ),
    "bearer |authorization|cookie:": _matches(
        r"""(?i)(?:authorization\\?["']?[ \t]{0,9}[:=][ \t]{0,9}\\?["']?"""
        r"""(?:(?:basic|bearer|token|apikey) (?![a-z-]{1,12}\b)|(?=[\w.~+/=-]{0,40}\d))"""
        r"""|\bbearer (?=[\w.~+/=-]{12})(?=[\w.~+/=-]{0,40}\d)|\bcookie: (?=[\w.-]{1,80}=))"""
        r"""([\w.~+/=%-]{6,}+(?:; [\w.-]++=[^\s;"']++)*+)"""
    ),
    'identified |password |"auth"': _matches(
        r"""(?i:identified (?:with \w{1,40} )?by )'([^'\s]{1,200}+)'"""
        r"""|(?:login \S{1,200}+\s{1,20}+password )([^\s"']++)(?= *+(?:$|\n|"|'))"""
        r"""|"auth": ?"([\w+/=]{16,}+)"""
    ),
    r"@tcp\(|:thin:|sqlplus ": _matches(  # Go's and Oracle's connection strings.
        r"""\w:([^\s"':@]{1,200}+)@tcp\(|(?::thin:|sqlplus )\w{1,80}+/([^\s"'@]{1,200}+)"""
    ),
    r"auth ?=? ?\(": _matches(
        r"""(?:\bauth ?= ?|(?:Basic|Digest)Auth)\([^\s,()]{1,80}+, ?["']([^\s"']{1,200}+)["']\)"""
    ),
    r":(?:\d{4,5}|\*):\S*:\S*:": _matches(  # A line of .pgpass.
        rf"(?m)^{MARGIN}[\w.*-]++:(?:[56]\d{{3,4}}|\*):(?:\*|[^\W\d][\w-]*+):[\w.*@-]++:(\S++)\r?$"
    ),
    r'kind"?: "?secret': _manifest_values,
    commands.TAKING_HINT: commands.arguments,
    commands.FLAG_HINT: commands.flags,
    commands.SETTING_HINT: commands.settings,
    commands.PIPE_HINT: commands.piped,
    (
        rf"""(?:{STEM})[\w-]*(?:[\\"'`*\] \t]*[:=：>]|\W+(?:\d+\W+)?(?:parameter)?value|\\?["'`],"""
        r"""|["'](?:\)\.| \{|\] [|?])| (?:is|was|to|for|of|[\[|?])|[ \t]+(?:\S*\d|\w{16}|["']))"""
    ): named.values_by_name,
}
_hinted = PatternSet(*(f"(?i){hint}" for hint in _FINDERS))
_BY_NUMBER = list(_FINDERS.values())


def redact(text: str, *, is_id: bool = False) -> str:
    """An id is expected to look random."""
    # Colour codes can split a name, so a text with a secret loses them.
    plain = redacted = _COLOUR.sub("", text) if "\x1b" in text else text
    for _ in range(_MOST_PASSES):  # Taking one secret out can change how its neighbour reads.
        if not (spans := _spans(redacted, is_id)):
            break
        redacted = _replaced(redacted, spans)
    return text if redacted == plain else redacted


def _spans(text: str, is_id: bool) -> list[Span]:
    if len(text) < 8:
        return []
    spans = [] if is_id or len(text) < _SHORTEST_RUN else list(_random_runs(text))
    for number in _hinted(text):
        spans += _BY_NUMBER[number](text)
    return spans and sorted(span for span in spans if not text.startswith(REDACTED, span[0]))


def _replaced(text: str, spans: list[Span]) -> str:
    parts: list[str] = []
    position = 0
    for start, end in spans:
        if start > position or not parts:
            parts += text[position:start], REDACTED
        position = max(position, end)
    return "".join([*parts, text[position:]])
