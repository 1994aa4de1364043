"""Sends events to Cogneti in order, or keeps them for later."""

from __future__ import annotations

import time

from monitor.hosts.runtime import disk, fastjson, wire
from monitor.hosts.runtime.spool import Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HOPELESS = (400, 413, 422)  # Sending the same again cannot help.


class Link:
    """Good for one deadline."""

    def __init__(self, home: str, url: str, token: str, deadline: float) -> None:
        self.spool = Spool(home, token)
        self._url = url or disk.read(f"{home}/url").decode()
        self._token = token
        self._seconds = deadline
        self._ends = time.monotonic() + deadline

    def send(self, events: list[Any], ack: list[int], *, deliver: bool) -> list[Any] | None:
        """The injections that wait, or None if the events went to the spool."""
        self.spool.prepare()
        body = {"events": events, "ack": ack, "deliver": deliver}
        if not self.spool.is_paused and self.catch_up() and (reply := self._post("events", body)):
            return list(reply.get("inject", ()))
        self.spool.add(events)
        return None

    def catch_up(self) -> bool:
        """Whether the spool could be emptied. No batch starts in the deadline's second half."""
        return all(
            self._ends - time.monotonic() > self._seconds / 2
            and self._post("hooks/spool", {"events": events})
            for events in self.spool.batches()
        ) and all(
            self._post("hooks/spool", {"events": [], "lost": lost}) for lost in self.spool.losses()
        )

    def _post(self, route: str, body: dict[str, Any]) -> Any:
        url, seconds = f"{self._url}/api/v1/{route}", self._ends - time.monotonic()
        try:
            status, reply = wire.post(url, self._token, fastjson.dumps(body), seconds)
            if status in _HOPELESS:
                self.spool.lose(body["events"])
                return {"accepted": 0}
            if status == 200 and "accepted" in (answer := fastjson.loads(reply)):
                refused = answer.get("rejected", ())
                self.spool.lose([body["events"][each["index"]] for each in refused])
                return answer
        except TimeoutError:
            self.spool.pause()
        except (ValueError, TypeError):  # Something else answers at that address.
            pass
        return None
