"""How the protocol and the memories take part in a request that brings events."""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.db import transaction

from monitor.ingest import SessionUpdate

logger = logging.getLogger(__name__)


class Handler(NamedTuple):
    # Asked on every hook, so it must make no query.
    wants: Callable[[SessionUpdate], bool]
    run: Callable[[SessionUpdate], None]


def handlers_run(handlers: Iterable[Handler], update: SessionUpdate) -> int:
    """Each runs with the session locked, in a savepoint, so that its failure loses no event.

    Returns how many ran.
    """
    ran = 0
    for handler in handlers:
        try:
            if update.scored and handler.wants(update):
                with transaction.atomic():
                    handler.run(update)
                ran += 1
        except Exception:
            # The savepoint is gone too, so Django would drop the events without a word.
            if transaction.get_rollback():
                raise
            logger.exception("%s failed on session %s", handler.run, update.session.pk)
    return ran
