from enum import StrEnum


class Queue(StrEnum):
    """Each has threads of its own, so that slow work never holds up urgent work.

    A batch task also gets a process of its own, which takes a second to start. So a job that only
    looks for work belongs on the default queue.
    """

    DEFAULT = "default"  # Verification and sweeps.
    ALERTS = "alerts"
    SANDBOX = "sandbox"
    BATCH = "batch"  # Calibration, consolidation and retention.
