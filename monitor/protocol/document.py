"""A protocol as one Markdown file: its text, and its settings as TOML in a `cogneti` fence."""

import tomllib

import tomlkit
from pydantic import ValidationError

from monitor.lib.errors import CognetiError
from monitor.lib.prose import code_blocks
from monitor.protocol.spec import MAX_TEXT, Spec

MAX_BYTES = 8 * MAX_TEXT


def parse(content: bytes, current: Spec) -> Spec:
    """A file with no settings, such as a plain AGENTS.md, changes only the text of `current`."""
    lines = _decode(content).splitlines()
    text = "\n".join(lines)
    fenced = [each for each in code_blocks(text) if each.language in ("cogneti", "toml cogneti")]
    if len(fenced) > 1:
        raise CognetiError("the file has more than one `cogneti` block")
    settings = current.model_dump()
    try:
        for _, toml, span in fenced:
            # Padded, so that an error names the line of the file.
            settings = tomllib.loads("\n" * (span.start + 1) + toml)
            around = (lines[: span.start], lines[span.stop :])
            text = "\n\n".join("\n".join(part).strip() for part in around)
        return Spec.model_validate(settings | {"text": text})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CognetiError(f"the `cogneti` block is not TOML: {error}") from error
    except ValidationError as error:
        raise CognetiError(first_fault(error)) from error


def render(spec: Spec) -> str:
    settings = spec.model_dump(mode="json", exclude={"text", "rules"}, exclude_none=True)
    if spec.rules:
        settings["rules"] = [rule.model_dump(exclude_defaults=True) for rule in spec.rules]
    block = f"```cogneti\n{tomlkit.dumps(settings)}```\n"
    document = f"{spec.text}\n\n{block}".lstrip()
    # A fence that the text leaves open would swallow a block that follows it.
    is_read = any(each.language == "cogneti" for each in code_blocks(document))
    return document if is_read else f"{block}\n{spec.text}\n"


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    return f"`{place}`: {fault['msg'].removeprefix('Value error, ')}"


def _decode(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise CognetiError(f"a protocol holds at most {MAX_TEXT:,} characters")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError as error:
        raise CognetiError(f"the file is not UTF-8 (byte {error.args[2]}); save it so") from error
    if "\0" in text:
        raise CognetiError("the file has NUL bytes, as UTF-16 does; save it as UTF-8")
    if not text.strip():
        raise CognetiError("the file is empty")
    return text
