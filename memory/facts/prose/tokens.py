"""Cuts a text into sentences of tokens, each with its role."""

import re
import unicodedata
from typing import NamedTuple

from memory.facts.checking.libraries import DISTINCTIVE, is_library
from memory.facts.code.formats import PLAIN, format_of
from memory.facts.prose.lexicon import ROLES, Role, role_of
from monitor.lib import prose

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W{_UNSPACED}]"
_PHRASES = "|".join(word.replace("_", " ") for word in ROLES if "_" in word)
_UNSPACED_WORDS = "|".join(
    sorted((w for w in ROLES if re.fullmatch(f"[{_UNSPACED}]+", w)), key=len, reverse=True)
)
_TOKEN = re.compile(
    rf"""(?P<url>\b[a-z]{{2,10}}://\S+)
    | (?P<marked>\b(?:file|env|pkg|package|import|symbol):[\w@./-]*\w)
    | (?P<code>`[^`\n]+`|"[^"\s]+"|“[^”\s]+”|«[^»\s]+»|「[^」\s]+」|(?<!\w)'[^'\s]+')
    | (?P<phrase>(?i:\b(?:{_PHRASES.replace(" ", "[ ]")})\b))
    | (?P<pause>;(?=\s|$)|\s[-–—]+\s)
    | (?P<word>[$@~./*]{{0,4}}{_LETTER}(?:{_LETTER}|(?:[./*-]{{1,6}}|::|[:#])(?={_LETTER}))*
        (?:/|\+\+|\([^()\s]{{0,40}}\))?)
    | (?P<unspaced>{_UNSPACED_WORDS}|[{_UNSPACED}])
    | (?P<comma>[,、])
    | (?P<sign>!=|[=<>≠≤≥%]|(?<!\w)[-−~](?=\d))""",
    re.VERBOSE,
)
_CONTRACTIONS = (
    (re.compile(r"(?i)\b(?:won|can|shan)['’]t\b"), "will not"),
    (re.compile(r"(?i)n['’]t\b"), " not"),
    (re.compile(r"(?<=\w)['’]s\b|\*\*(?!/)"), " "),
    (re.compile(r"`?\bfrom ([\w.]+) import (\w+)`?"), r"imports `\1.\2`"),
    (re.compile(r"`(?:import|use) ([\w./:@-]+);?`"), r"imports `\1`"),
    (
        re.compile(r"(?<![\w./-])([\w./-]+\.(?:py|rs|go|[jt]sx?|java))(?:::|#|:)([A-Za-z_]\w*)"),
        r"`\2` in \1",
    ),
)
_CODE_SHAPED = re.compile(
    r"[A-Za-z0-9]_|_[A-Za-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w\w[./]\w|::|\(|^[$@]\w"
)
_NAME = re.compile(r"[$@]?[\w./:#-]+(?:\(.*\))?")
_SCRIPT_PRODUCT = re.compile(
    r"(?i)(?:node|next|nuxt|vue|react|express|nest|three|chart|d3|day)\.js"
)
_BARE_FILES = {"Dockerfile", "Makefile", "Pipfile", "Procfile", "Gemfile", "Jenkinsfile"}
_USUAL_FOLDER = re.compile(
    r"(?:src|lib|app|apps|pkg|internal|cmd|tests?|docs|scripts|packages|crates)/"
)


class Token(NamedTuple):
    text: str
    role: Role
    quoted: bool = False
    marked: str = ""  # The kind of anchor that the writer asked for, as in `env:HOME`.


def sentences(text: str) -> list[list[Token]]:
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    found: list[list[Token]] = []
    for sentence in prose.sentences(text):
        found.append([])
        for match in _TOKEN.finditer(sentence):
            if match.lastgroup == "pause":
                found.append([])
            else:
                found[-1].append(_token(match[0], match.lastgroup or ""))
        if sentence.endswith("?"):
            found[-1].append(Token("?", Role.HEDGE))
    return [sentence for sentence in found if sentence]


def is_folder(path: str) -> bool:
    return path.endswith("/") or bool(_USUAL_FOLDER.match(path))


def _token(text: str, shape: str) -> Token:
    match shape:
        case "marked":
            kind, _, value = text.partition(":")
            role = Role.PATH if kind == "file" else Role.NAME
            return Token(value, role, quoted=True, marked=kind.replace("pkg", "package"))
        case "code":
            return _shaped(text[1:-1].strip(), quoted=True)
        case "word":
            return _shaped(text, quoted=False)
        case "phrase" | "unspaced":
            return Token(text, role_of(text.replace(" ", "_")))
        case "comma":
            return Token(text, Role.COMMA)
    return Token(text, Role.BE if text == "=" else Role.OTHER)


def _shaped(text: str, quoted: bool) -> Token:
    if re.fullmatch(r"-?\d[\d._]*|[Tt]rue|[Ff]alse", text) and (quoted or not text.islower()):
        return Token(text, Role.VALUE, quoted)
    if text.startswith(("/", "~")) or "../" in text or " " in text.partition("(")[0]:
        return Token(text, Role.OTHER, quoted)
    if _is_path(path := re.sub(r":\d+(?:-\d+)?$", "", text)):
        return Token(path, Role.PATH, quoted)
    if text.isascii() and _NAME.fullmatch(text):
        known = text.lower() in DISTINCTIVE or (text[0].isupper() and is_library(text))
        if quoted or known or (_CODE_SHAPED.search(text) and role_of(text) == Role.OTHER):
            return Token(text, Role.NAME, quoted)
    return Token(text, role_of(text), quoted)


def _is_path(text: str) -> bool:
    name = text.rpartition("/")[2]
    if _SCRIPT_PRODUCT.fullmatch(text) or re.match(
        r"@|[\w.-]+\.(?:com|org|io|in|dev)/|.*[()=:]", text
    ):
        return False
    has_ending = "." in name and not re.search(r"\.(?:[A-Z]\w*|env|map|lock|sum|r|org)$", name[1:])
    known = has_ending and format_of(name) != PLAIN
    return known or name in _BARE_FILES or name.endswith(("go.sum", ".lock")) or is_folder(text)
