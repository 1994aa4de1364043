"""Finds the values that stand by a secret's name: in settings, code, markup and prose."""

import re
from collections.abc import Iterator

from monitor.cleaning.looks import (
    STEM,
    Naming,
    is_generated,
    is_placeholder,
    is_random,
    is_secret,
    naming,
)

Span = tuple[int, int]

_QUOTE = r"""\\?["'`]"""
# What a file viewer, grep or a diff puts before a line.
MARGIN = r"[ \t]{0,12}+(?:\d{1,7}[\t→:|-])?+"
_LINKED = re.compile(
    rf"""(?:{STEM})[\w-]{{0,40}}+(?P<end>)(?:
        (?P<pair>(?:{_QUOTE})?,?\s{{1,40}}+{MARGIN}\s{{0,40}}+(?:{_QUOTE})?
            (?:parameter)?value(?:{_QUOTE})?\ ?[:=]\ ?)
      | (?P<argument>{_QUOTE},\ ?(?={_QUOTE}))
      | (?:{_QUOTE}\)\.(?:fill|type|send_keys)\(  # A browser test fills a field.
        | "[ ]\{{[^{{}}]{{0,200}}?\sdefault[ ]{{1,20}}+=[ ]  # A Terraform variable.
        | (?:{_QUOTE}\])?[ ](?:\|\||\?\?)=?[ ])(?={_QUOTE})  # A fallback.
      | (?P<cell>[ ]\|[ ](?=\S{{8,200}}+[ ]\|))
      | (?P<tag>>(?=[^\s<]{{1,200}}+</))
      | (?:{_QUOTE}|\*\*)?\]?
        (?:\ \[[^\]\n]{{1,30}}\]|\ for\ (?:'\S{{1,80}}'|[^\s:]{{1,60}}))?[ \t]{{0,40}}+
        (?P<sign>:[ \t]?\w{{1,20}}+\ =|[:?]=|=>|[:=：](?![:=]))(?:\*\*(?=\ ))?[ \t]{{0,40}}+
      | (?P<prose>(?:\ (?:for|of|to)(?:\ [\w@.-]{{1,40}}+){{1,3}}?)?\ (?:is|was|to)(?:\ now)?:?[ ]
        |[ \t]{{1,40}}+(?=[^\s]{{0,30}}\d|\w{{16}}|['"]))
    )""",
    re.VERBOSE,
)
_NAME = re.compile(r"[\w-]*")
_LABEL = re.compile(r"(?:api|access|secret|private|license|account) $", re.IGNORECASE)
_QUOTED = re.compile(
    r"""[bfr]?(?:\\"([^"\\\n]{1,4000}+)\\"|"((?:[^"\\\n]|\\.){1,4000}+)"|'([^'\n]{1,4000}+)'"""
    r"|`([^`\n]{1,4000}+)`)"
)
_WORD = re.compile(r"""(?:[^\s"'`\\]|\\(?![nrt"']))++""")
_FIELD = re.compile(r"""[^\s"'`\\&;,<>)]++""")
_NUMBER = r"(?: {0,12}+\d{1,7}[\t→])?+"
_BLOCK = re.compile(rf"[|>][+-]?\r?\n{_NUMBER}( ++)(\S[^\n]*+(?:\n{_NUMBER}\1[^\n]*+)*+)")
_CODE = re.compile(
    r"[&*!(\[{<]*+(?:[A-Za-z_$][\w$]*+(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*+)*+(?P<call>!?[(\[<{])?)?"
)
_TYPE = re.compile(r"(?:[A-Z][a-z]{2,}+\d{0,3}+)++")
_ENDING = re.compile(r"[ \t\r]{0,40}(?:\n|$|#)")
_NOT_VALUES = frozenset(
    "str string secretstr bytes bool boolean int number none null nil true false undefined expired "
    "required optional invalid missing failed passed error yes no on off any unknown inherit read "
    "write include omit empty unset text disabled same-origin".split()
)
_ALGORITHM = re.compile(r"(?i:base|sha|md|aes|argon|pbkdf|utf)-?\d{1,3}(?:id)?(?:-[a-z]+)?")


def values_by_name(text: str) -> Iterator[Span]:
    """Never reads a value twice, which keeps it linear."""
    position = 0
    # Twice as fast as ignoring case. Only İ would change its length.
    lowered = text.replace("İ", "i").lower()
    while link := _LINKED.search(lowered, position):
        lead = text[max(0, link.start() - 40) : link.start()]
        prefix = _NAME.findall(lead[::-1])[0][::-1] if lead[-1:].strip() else ""
        name, lead = prefix + text[link.start() : link.end("end")], lead.removesuffix(prefix)
        if name.lower() == "key" and (label := _LABEL.search(lead)):
            name = label[0] + name
        position = link.end()
        is_verb = name in ("PASS", "Pass") and link["sign"] != "="
        if naming(name) >= Naming.SUSPECT and not is_verb:
            span, is_found = _value(text, link, name, lead)
            if is_found:
                yield span
            # What is no secret may hold one, as `auth: "user=a password=b"` does.
            position = span[1] if is_found or span[1] - span[0] > 200 else position


def _value(text: str, link: re.Match[str], name: str, lead: str) -> tuple[Span, bool]:
    start = link.end()
    if block := link["sign"] and _BLOCK.match(text, start):
        return block.span(2), naming(name) > Naming.SUSPECT and not is_placeholder(block[2])
    if quoted := _QUOTED.match(text, start):
        part = quoted.lastindex or 0
        return quoted.span(part), _is_literal_secret(link, name, quoted[part], lead)
    in_list = lead.endswith(("?", "&", ";")) or link["tag"] or naming(name) == Naming.SUSPECT
    if not (word := (_FIELD if in_list else _WORD).match(text, start)):
        return (start, start), False
    if is_placeholder(word[0]):
        return word.span(), False
    value = word[0].rstrip(",;:.)}") or word[0]
    return (start, start + len(value)), _is_bare_secret(link, name, value, lead, word.end())


def _is_literal_secret(link: re.Match[str], name: str, value: str, lead: str) -> bool:
    if value != value.strip() or value.lower() in _NOT_VALUES or not is_secret(name, value):
        return False
    if link["argument"]:  # Or it is the next item of a list of names.
        is_set = lead.rstrip("\\\"'`").endswith("(") and name.isupper() and not value.isupper()
        return " " not in value and (is_set or name.startswith("--") or is_generated(value))
    if link["prose"] or link["cell"]:
        return " " not in value and (naming(name) == Naming.PASSWORD or is_generated(value))
    return " " not in value or naming(name) == Naming.PASSWORD


def _is_bare_secret(link: re.Match[str], name: str, value: str, lead: str, end: int) -> bool:
    if len(value) < 3 or value.lower() in _NOT_VALUES or not is_secret(name, value):
        return False
    if link["tag"] or link["pair"]:
        return True
    is_password = naming(name) == Naming.PASSWORD
    if link["prose"] or link["cell"]:
        is_odd = re.search(r"[A-Za-z][\d!@#$%^&]|\d[A-Za-z]{2}", value) and len(value) > 5
        is_plain = not re.search(r"[(\[{<]|://|^[/.~-]|\.[a-z]{2,4}\b", value)
        is_plain = is_plain or (len(value) > 15 and is_random(value) and "." not in value)
        is_plain = is_plain and not lead.endswith("/") and "=" not in value.rstrip("=")
        is_plain = is_plain and not _ALGORITHM.fullmatch(value)
        return is_plain and bool(
            (is_password and is_odd) or (len(value) > 15 and is_generated(value))
        )
    if lead.endswith("${"):  # Only a shell variable's default is a value.
        return value.startswith("-")
    is_tight = link["sign"] == "=" and link[0].endswith("=") and not link[0].endswith(" =")
    if is_tight and (name.isupper() or lead.endswith(("?", "&", ";")) or name.startswith("--")):
        return not value.startswith(("process.env", "os.environ", "os.getenv"))
    if value.startswith(("[", "(", "{")) or (not is_password and _TYPE.fullmatch(value)):
        return False
    code = _CODE.match(value)
    if not code or not (code["call"] or code.end() >= len(value.rstrip("!?]>:*"))):
        # Such as `k9&x`, but not `well-known` in a sentence.
        is_wordy = re.fullmatch(r"(?:[^\W\d]|[/*:.-])+", value)
        return not is_wordy or (is_password and bool(_ENDING.match(link.string, end)))
    if is_generated(code[0]) and "." not in value:
        return True
    if code["call"] or not value.isalnum() or naming(value) > Naming.PLAIN:
        return bool(re.search(r"\d[!?*]*$", value)) and is_password and "." not in value
    # One word, which could as well be a variable, a type, or the start of a sentence.
    ends_line = _ENDING.match(link.string, link.end() + len(value))
    if not value.isalpha():
        return bool(is_password or is_tight or ends_line)
    starts_line = not re.search(r"[^\W\d] $", lead)
    return bool(ends_line and starts_line and (is_password or name.isupper()) and value.islower())
