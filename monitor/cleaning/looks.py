"""Whether a name is a secret's, and whether a value looks like one."""

import re
from enum import IntEnum
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase

REDACTED = "[redacted]"
# Every name that `naming` takes for a secret's holds one of these.
STEM = "pass|pw|secret|token|cred|key|auth|cookie|sig|_pat|psk|пароль|密码|パスワード"

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
_PASSWORD = re.compile(
    r"(?:passwor[dt]|passwd|passphrase|passcode|secret|пароль|密码|パスワード"
    r"|. pwd?|. pass|requirepass|masterauth|\bpsk|^pwd?)$"
)
_CREDENTIAL = re.compile(
    r"(?:token|credentials?|creds|^authorization|^cookie"
    r"|(?:api|access|private|secret|account|auth|signing|encryption|master|license) ?key)$"
)
_SUSPECT = re.compile(
    r"\b(?:\w*(?:password|secret|token)s?|pass|credentials?|key|apikey)\b"
    r"|\b(?:auth|cookie|sig|pat)$"
)
_QUALIFIERS = re.compile(
    r"(?: (?:\d+|base|prod|production|staging|dev|test|live|current|previous|old|new|string|value"
    r"|data|b|hex|confirm|confirmation))+$"
)
# Telling one page or record from the next is what keeps paging from looking like a loop.
_HARMLESS = re.compile(
    r"\b(?:(?:page|next|continuation|sync|max|public|pub|primary|foreign|cache|idempotency|sort"
    r"|partition|object|reply) ?(?:token|key)"
    r"|ids?|[gu]uid|cid|cursor|after|etag|sha|hash|digest|checksum|integrity|commit|fingerprint|batch"
    r"|url|uri|file|path|dir|name|type|count|length|ttl|env|header|field|address|arn|ref)$"
)
_WORD = re.compile(r"[A-Z]?(?=[a-z]{0,3}[aeiouy])[a-z]{2,}|[AEIOU][a-z]+")
_PATH = re.compile(r"(?:~|\.{0,2})/[a-z.][\w./-]*|[\w./-]+\.(?:json|pem|txt|env|ya?ml|key)")
_PLACEHOLDER = re.compile(
    r"\$(?:[{(].*|[A-Z_\d]+|[a-z_]+)|%(?:\w|(?:[A-Z_\d]+|[a-z_]+|(?:[A-Z][a-z]{2,})+)%|\(\w+\)s)"
    r"|\{.*\}|\{\{.*|<.*>|[\W_x]*|.*(?:\.\.\.|…)"
    r"|[~^]\d+\.\d+\.\d+|Passwords? [a-z]+ [a-z].*"  # A version, or a form's message.
    r"|(?i:(?:.*[\W_])?your[\W_].*|.*(?:xxxx|\*\*\*).*|\[?redacted.*)",
    re.DOTALL,
)


class Naming(IntEnum):
    HARMLESS = 0  # Its value may look random, and is no secret.
    PLAIN = 1
    SUSPECT = 2  # A secret if its value looks generated.
    CREDENTIAL = 3
    PASSWORD = 4  # Even a plain word can be one.


@lru_cache(maxsize=4096)
def naming(name: str) -> Naming:
    """Goes by the last words, so `JWT_SECRET_OLD` is a secret's name and `TOKEN_URL` is not."""
    words = _QUALIFIERS.sub("", " ".join(_PIECE.findall(name)).lower())
    if _HARMLESS.search(words) or name in ("PWD", "pwd"):
        return Naming.HARMLESS
    if _PASSWORD.search(words):
        return Naming.PASSWORD
    if _CREDENTIAL.search(words):
        return Naming.CREDENTIAL
    return Naming.SUSPECT if _SUSPECT.search(words) else Naming.PLAIN


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def is_generated(value: str) -> bool:
    """Words are long runs of one kind of character. Chance switches kinds all the time."""
    pieces = _PIECE.findall(value[:200])
    length = sum(map(len, pieces))
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    if re.fullmatch(r"[\da-fA-F-]{16,}", value):
        return letters > 0
    capitals = sum(map(str.isupper, value[:200]))
    vowels = len(re.findall("[aeiouAEIOU]", value[:200]))
    is_unspeakable = 0.3 * length < capitals < 0.9 * length or vowels < 0.25 * length
    is_unspeakable = is_unspeakable or bool(re.search(r"\d[a-z]{2}", value[:200]))
    if length >= 14 and letters and value.isascii() and value.isalnum() and is_unspeakable:
        return True
    if _is_wordy(value[:200]):
        return False
    is_mixed = letters < length or not (value.islower() or value.isupper())
    is_one_run = len(value) >= 16 and value.isalnum() and sum(map(str.isdigit, pieces)) > 1
    return length >= 10 and letters > 0 and is_mixed and (length < 3.2 * len(pieces) or is_one_run)


def _is_wordy(value: str) -> bool:
    words = _WORD.findall(value)
    return sum(map(len, words)) > 0.75 * sum(map(str.isalnum, value)) and len(words) > 1


def is_random(value: str) -> bool:
    """Enough to go on with no name. Hashes, UUIDs and ULIDs have one letter case, so never are."""
    sample = value[:200]
    rarer_case = min(_count(sample, ascii_uppercase), _count(sample, ascii_lowercase))
    if rarer_case <= len(sample) / 6:  # Most paths and names leave here, before the slow part.
        return False
    pieces = _PIECE.findall(sample)
    is_choppy = sum(map(len, pieces)) < 2.9 * len(pieces)
    is_choppy = is_choppy and len(re.findall(r"[A-Z](?=[a-z]?[aeiou])[a-z]{3}", sample)) < max(
        3, len(sample) / 12
    )
    return is_choppy and not _is_wordy(sample)


def _count(text: str, letters: str) -> int:
    """Of ASCII letters. Deleting them from bytes is far faster than asking each character."""
    encoded = text.encode()
    return len(encoded) - len(encoded.translate(None, letters.encode()))


def is_secret(name: str, value: str) -> bool:
    """For a value that is known to be a literal, and not code or prose."""
    kind = naming(name[-80:])
    if (
        kind < Naming.SUSPECT
        or is_placeholder(value)
        or (kind < Naming.PASSWORD and _PATH.fullmatch(value) and not is_random(value))
    ):
        return False
    if kind == Naming.SUSPECT:
        return not re.search(r"[\s\\@{]|://|\.[a-z]{2,4}$", value) and is_generated(value)
    return kind == Naming.PASSWORD or len(value) > (6 if value.isdigit() else 5)
