"""How other apps keep their own tables in step with sessions, and say what they know of one."""

from django.dispatch import Signal

# With `project` and `before`. A receiver returns the querysets of its rows that may go.
expiring = Signal()
# With `project` and `keys`, before sessions are locked to be deleted.
sessions_pre_lock = Signal()
# With `project` and `sessions`, a queryset, in the transaction that then deletes them. Rows with
# a foreign key that cascades need no receiver.
sessions_deleting = Signal()
# With `ids`, of sessions whose events were scored again, so that their steps have changed.
sessions_renumbered = Signal()
# With `session` and `heir`, before a session that turned out to be part of another is deleted.
session_merging = Signal()
# With `project`, once its rows are gone and before its id is cleared.
project_deleted = Signal()
# With `session`. A receiver returns a `Loaded` for each file that its host has read by itself.
instructions_asked = Signal()
