"""OTLP/HTTP's two encodings: requests into plain spans, and replies back."""

import base64
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from monitor.cleaning.values import storable
from monitor.lib import limits
from monitor.lib.errors import CognetiError
from monitor.lib.record import Record

JSON, PROTOBUF = "application/json", "application/x-protobuf"
_IDS = ("traceId", "spanId", "parentSpanId", "trace_id", "span_id", "parent_span_id")
_RESOURCE_ATTRIBUTES = 128  # Each span gets a copy of them.
_HEX_ID = re.compile(r"(?:[0-9a-fA-F]{16}){1,2}")
_FIXED_BYTES = {1: 8, 5: 4}  # By wire type.
_VARINT, _DELIMITED = 0, 2


class Attributes(Record):
    """Here a dot is part of a name."""

    def _first(self, paths: tuple[str, ...]) -> Any:
        values = map(self.fields.get, paths)
        return next((value for value in values if value is not None and value != ""), None)


class Span(NamedTuple):
    trace: str
    id: str
    parent: str  # Empty for a root, and where the parent belongs to another service.
    name: str
    start: int  # In nanoseconds since 1970.
    end: int
    error: str | None  # The message of an error status.
    attributes: Attributes  # Over those of its resource.
    events: list[tuple[str, Attributes]]


def decode(body: bytes, content_type: str) -> list[Span]:
    request = ExportTraceServiceRequest()
    try:
        if content_type == PROTOBUF:
            if _has_more_fields(body, request.DESCRIPTOR, limits.BODY_PARTS):
                raise CognetiError(f"more than the limit of {limits.BODY_PARTS:,} fields")
            request.ParseFromString(body)
        else:
            fields = Record(json.loads(body, object_hook=_for_protobuf), "the body").fields
            json_format.ParseDict(fields, request, ignore_unknown_fields=True)
    except RecursionError as error:
        raise CognetiError(f"nested deeper than the limit of {limits.JSON_DEPTH} levels") from error
    except SystemError as error:  # How protobuf takes half an emoji where a name should be.
        raise CognetiError("not an OTLP trace request: a field's name is not text") from error
    except (DecodeError, json_format.ParseError, ValueError) as error:
        raise CognetiError(f"not an OTLP trace request: {error}") from error
    scopes = (scope for group in request.resource_spans for scope in group.scope_spans)
    if sum(len(scope.spans) for scope in scopes) > limits.BATCH_SPANS:
        raise CognetiError(f"more than the limit of {limits.BATCH_SPANS:,} spans")
    spans: list[Span] = []
    for group in request.resource_spans:
        resource = _fields(group.resource.attributes[:_RESOURCE_ATTRIBUTES])
        spans += (_span(span, resource) for scope in group.scope_spans for span in scope.spans)
    return spans


def encode_reply(rejections: list[str], content_type: str) -> bytes:
    reply = ExportTraceServiceResponse()
    if rejections:
        reply.partial_success.rejected_spans = len(rejections)
        reply.partial_success.error_message = storable(rejections[0])
    return _encode(reply, content_type)


def encode_failure(message: str, content_type: str) -> bytes:
    """A google.rpc.Status, of which OTLP needs only `message`."""
    message = storable(message[:500])
    if content_type != PROTOBUF:
        return json.dumps({"message": message}).encode()
    # A span's Status has its message in the same field, and needs no further package.
    return trace_pb2.Status(message=message).SerializeToString()


def _encode(message: Message, content_type: str) -> bytes:
    if content_type == PROTOBUF:
        return message.SerializeToString()
    return json_format.MessageToJson(message).encode()


def _for_protobuf(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex, where protobuf expects base64. And it refuses half an emoji."""
    for key, value in fields.items():
        if isinstance(value, str):
            is_hex = key in _IDS and _HEX_ID.fullmatch(value)
            fields[key] = (
                base64.b64encode(bytes.fromhex(value)).decode() if is_hex else storable(value)
            )
    return fields


def _span(span: trace_pb2.Span, resource: dict[str, Any]) -> Span:
    is_local = not span.flags & trace_pb2.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK
    has_failed = span.status.code == trace_pb2.Status.STATUS_CODE_ERROR
    return Span(
        trace=span.trace_id.hex(),
        id=span.span_id.hex(),
        parent=span.parent_span_id.hex() if is_local and any(span.parent_span_id) else "",
        name=span.name,
        start=span.start_time_unix_nano or span.end_time_unix_nano,
        end=max(span.start_time_unix_nano, span.end_time_unix_nano),
        error=span.status.message if has_failed else None,
        attributes=Attributes(resource | _fields(span.attributes)),
        events=[(event.name, Attributes(_fields(event.attributes))) for event in span.events],
    )


def _fields(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return _fields(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.decode(errors="replace")
    return kind and getattr(value, kind)


def _has_more_fields(body: bytes, message: Descriptor, most: int) -> bool:
    """Counts before parsing, as a 2-byte field can take 200 in memory. ValueError if cut off."""
    if len(body) <= 2 * most:
        return False
    at, count, open_messages = 0, 0, [(message, len(body))]
    while at < len(body) and count <= most:
        while at >= open_messages[-1][1]:
            open_messages.pop()
        count += 1
        tag, at = _varint(body, at)
        if tag & 7 == _DELIMITED:
            length, at = _varint(body, at)
            field = open_messages[-1][0].fields_by_number.get(tag >> 3 & 0xFFFF)
            if field and field.message_type:
                open_messages.append((field.message_type, at + length))
            else:
                at += length
        elif tag & 7 == _VARINT:
            at = _varint(body, at)[1]
        else:
            at += _FIXED_BYTES.get(tag & 7, 0)
    return count > most


def _varint(body: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(body[at : at + 10]):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, at + index + 1
    raise ValueError("it ends inside a number")
