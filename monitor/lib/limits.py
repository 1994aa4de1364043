"""Size limits on requests, events and injections. A feature's own limits are beside its code."""

BODY_BYTES = 16 * 1024 * 1024
# Objects and lists in JSON, or fields in protobuf. Parsed, each takes 30 times its bytes or more.
BODY_PARTS = 1_000_000
BATCH_EVENTS = 1000
BATCH_SPANS = 20_000  # The OpenTelemetry Collector batches 8,192.
JSON_DEPTH = 100
# Longer text, and larger lists and objects, are stored as head and tail.
TEXT_LENGTH = 8000
VALUE_LENGTH = 64_000
MESSAGE_LENGTH = 4000
# What one reply may add to an agent's context. Claude Code cuts off at 10,000.
INJECTED_LENGTH = 9000
