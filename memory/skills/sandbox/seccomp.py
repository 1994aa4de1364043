"""The system calls that sandboxed code may not make.

RLIMIT_NPROC does not bind root, and a memory limit binds each process alone. Allowing no second
process makes both limits hold whoever runs Cogneti.
"""

import errno
import struct

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Numbers on each of MACHINES, in that order.
_CLONE = (56, 220)
_FORKS = ((57, 58), ())
_CLONE3 = 435  # Its flags are out of a filter's reach. Told that it is missing, libc uses clone.
_REFUSED = {
    # Some kinds of socket reach past a network namespace.
    "socket": (41, 198),
    # These hold memory that RLIMIT_AS does not count.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # Parts of the kernel that no solution needs.
    "unshare": (272, 97),
    "setns": (308, 268),
    "prctl": (157, 167),
    "ptrace": (101, 117),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BITS, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _KILL, _FAIL = 0x7FFF0000, 0x80000000, 0x00050000
_CLONE_THREAD = 0x10000
_X32_CALLS = 0x40000000


def program(machine: str, *, may_fork: bool = False) -> bytes:
    """Classic BPF. Each step is (code, steps to skip if true, if false, operand)."""
    column = list(MACHINES).index(machine)
    outcomes = {numbers[column]: _FAIL | errno.EPERM for numbers in _REFUSED.values()}
    forking = _ALLOW if may_fork else _KILL
    outcomes |= dict.fromkeys(_FORKS[column], forking) | {_CLONE3: _FAIL | errno.ENOSYS}
    steps = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 0, 2, MACHINES[machine]),
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, _X32_CALLS),
        (_RETURN, 0, 0, _KILL),
    ]
    for number, outcome in outcomes.items():
        steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, outcome)]
    steps += [
        (_IF_EQUAL, 0, 3, _CLONE[column]),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_IF_BITS, 1, 0, _CLONE_THREAD),
        (_RETURN, 0, 0, forking),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("HBBI", *step) for step in steps)
