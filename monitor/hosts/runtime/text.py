from __future__ import annotations

from monitor.hosts.runtime import fastjson
from monitor.hosts.runtime.disk import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OPEN, CLOSE = "[Cogneti]", "[/Cogneti]"
KEPT_AT_EACH_END = 20_000
_WRAPPERS = ("source", "file", "inlineData", "image_url", "data", "base64", "url")


def framed(text: str) -> str:
    """An operator's message comes without the markers."""
    return text if text.startswith(OPEN) else f"{OPEN} {text} {CLOSE}"


def shortened(value: Any) -> Any:
    """With long texts cut to head and tail, which is all that Cogneti would store of them."""
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value]
    if isinstance(value, str) and len(value) > 2 * KEPT_AT_EACH_END:
        return f"{value[:KEPT_AT_EACH_END]}\n[...]\n{value[-KEPT_AT_EACH_END:]}"
    return value


def text_of(content: Any) -> str:
    """The text of a tool's result: a string, a list of blocks, or any other JSON."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        if "text" in content or "content" in content:
            return text_of(content.get("text", content.get("content")))
        if is_image(content):
            return f"[image {digest(_pixels(content))}]"
    return content or "" if isinstance(content, str | None) else fastjson.dumps(content).decode()


def is_image(block: dict[str, Any]) -> bool:
    return block.get("type") in ("image", "input_image", "image_url") or "inlineData" in block


def _pixels(image: Any) -> str:
    """An image's data, which a host wraps differently in a hook and in its log."""
    if not isinstance(image, dict):
        return ascii(image)
    return _pixels(next((image[name] for name in _WRAPPERS if name in image), ascii(image)))
