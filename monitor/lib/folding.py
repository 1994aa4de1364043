import unicodedata


def flatten(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def fold(text: str) -> str:
    """The same for texts that differ only in case, width or spacing."""
    return flatten(text).casefold()
