"""How the memories, which this package may not import, take part in retention and deletion."""

from django.dispatch import Signal

# With `project` and `before`. A receiver returns the querysets of its rows that may go.
expiring = Signal()
# With `project` and `sessions`, a queryset, in the transaction that then deletes them. Rows with
# a foreign key that cascades need no receiver.
sessions_deleting = Signal()
# With `project`, once its rows are gone and before its id is cleared.
project_deleted = Signal()
