import json
import re
import zlib
from typing import Any

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.parser import Parser

from monitor.lib import limits

BODY_TOO_LARGE = f"The request body is larger than the limit of {limits.BODY_BYTES >> 20} MiB."
_GZIP = 16 + zlib.MAX_WBITS
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def request_body(request: HttpRequest) -> bytes:
    """The body, unpacked, if it is within the limits."""
    body = _unpacked(request)
    if _is_crowded(body) and _is_crowded(_STRING.sub(b"", body)):
        limit = f"{limits.BODY_PARTS:,} objects and lists"
        raise HttpError(413, f"The JSON holds more than the limit of {limit}.")
    return body


def _is_crowded(body: bytes) -> bool:
    return len(body) > limits.BODY_PARTS and sum(map(body.count, b"[{")) > limits.BODY_PARTS


def _unpacked(request: HttpRequest) -> bytes:
    if request.headers.get("Content-Encoding", "").lower() != "gzip":
        return request.body
    try:
        body = zlib.decompressobj(_GZIP).decompress(request.body, limits.BODY_BYTES + 1)
    except zlib.error as error:
        raise HttpError(400, f"The body is not gzip: {error}") from error
    if len(body) > limits.BODY_BYTES:
        raise HttpError(413, BODY_TOO_LARGE)
    return body


class BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        try:
            body = json.loads(request_body(request) or b"{}")
        except RecursionError as error:
            message = f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels."
            raise HttpError(400, message) from error
        except ValueError as error:
            raise HttpError(400, f"The body is not JSON: {error}") from error
        if not isinstance(body, dict):
            raise HttpError(400, "The body must be a JSON object.")
        return body
