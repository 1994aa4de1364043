"""Seeded damage to good input. COGNETI_TEST_FUZZ multiplies the rounds, and is their seed."""

import json
import os
import random
import signal
from contextlib import contextmanager
from copy import deepcopy

from tests.hosts.logs.samples import places

SCALE = int(os.environ.get("COGNETI_TEST_FUZZ", "1"))
HANG_CPU_SECONDS = 10
NASTY = [
    *(None, True, False, 0, -1, 0.5, 2**31, 2**63, -(2**63), 10**400, 1e308),
    *(float("nan"), float("inf"), "NaN", "1e999", "-1", "٣", "9" * 5000),
    *("", " ", "\0", "a\0b", "\ud800", "🙂" * 300, "x" * 20_000, "%s%V{0}\\", "../.."),
    *(
        "0001-01-01T00:00:00+23:59",
        "9999-12-31T23:59:59-23:59",
        "2026-02-30",
        "{",
        '{"a": [1e999]}',
    ),
    *([], {}, [[]], [None], [{}], ["\0"], [1, "a"], {"": ""}, {"\0": "\ud800"}, {"type": []}),
    json.loads("[" * 150 + "]" * 150),
]


def rounds(count, name):
    """A generator of random numbers for each round, so that one round can be run again alone."""
    return (random.Random(f"{name} {SCALE} {number}") for number in range(count * SCALE))


def mutated(value, chance):
    """Up to three places are replaced, swapped, repeated or removed."""
    root = [deepcopy(value)]
    for _ in range(chance.randint(1, 3)):
        found = list(places(root[0]))
        if not found:
            break
        (holder, key), (other, other_key) = chance.choice(found), chance.choice(found)
        match chance.randrange(8):
            case 0:
                del holder[key]
            case 1:
                holder[key] = deepcopy(other[other_key])
            case 2 if isinstance(holder, list):
                holder.insert(key, deepcopy(holder[key]))
            case _:
                holder[key] = deepcopy(chance.choice(NASTY))
    return root[0]


def damaged(data, chance):
    """Cut off, or with a few bytes changed, lost or repeated."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        span = data[at : at + chance.randint(1, 40)]
        match chance.randrange(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + len(span)]
            case 2:
                data[at:at] = span * chance.randint(1, 99)
            case _:
                data[at : at + 1] = chance.randbytes(1)
    return bytes(data)


@contextmanager
def watched(given):
    """Fails on a hang, by CPU time, which a busy machine does not stretch."""

    def hang(*_):
        raise AssertionError(f"still busy after {HANG_CPU_SECONDS} s of CPU")

    earlier = signal.signal(signal.SIGVTALRM, hang)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_CPU_SECONDS)
    try:
        yield
    except Exception as error:
        error.add_note(f"The input: {given!r:.3000}")
        raise
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
