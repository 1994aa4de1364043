"""Cleans the JSON list of events on standard input, for adapters that must keep them on disk."""

import json
import sys
from contextlib import suppress

from monitor.cleaning import clean_event
from monitor.lib.errors import CognetiError

if __name__ == "__main__":
    events = json.load(sys.stdin.buffer)
    for index, event in enumerate(events):
        with suppress(CognetiError):  # It is for the server to refuse.
            events[index] = clean_event(event).data
    json.dump(events, sys.stdout)
