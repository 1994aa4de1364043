class CognetiError(Exception):
    """A fault that the user can mend, worded as one line that names the cause."""


class ConflictError(CognetiError):
    """Someone else got there first."""


class UnreachableError(CognetiError):
    """Cogneti is down for now, so a later try may work."""
