from monitor.lib.errors import CognetiError


class UnavailableError(CognetiError):
    """No sandbox or no worker can run the code just now. It says nothing about the code."""
