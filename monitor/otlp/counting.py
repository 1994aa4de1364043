"""Counts a request's fields before protobuf parses it, as two bytes can become two hundred."""

from google.protobuf.descriptor import Descriptor

_FIXED_BYTES = {1: 8, 5: 4}  # By wire type.
_VARINT, _DELIMITED = 0, 2


def has_more_fields(body: bytes, message: Descriptor, most: int) -> bool:
    """Raises ValueError if the body is cut off."""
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
