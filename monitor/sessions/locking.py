from monitor.models import Session


def session_locked(session: Session) -> Session:
    """A fresh copy, which ingest cannot change until the transaction ends."""
    locked = Session.objects.select_for_update(of=["self"], no_key=True)
    return locked.select_related("project").get(pk=session.pk)
