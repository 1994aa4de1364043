from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db.models import CASCADE, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

BATCH = 1000


def batches(ids: Iterable[int], size: int = BATCH) -> Iterator[list[int]]:
    rest = iter(ids)
    while batch := list(islice(rest, size)):
        yield batch


def delete(rows: QuerySet[Any]) -> None:
    """As `rows.delete()`, which would first load the whole tree of what depends on them."""
    model = rows.model
    relations: list[Any] = list(get_candidate_relations_to_delete(model._meta))
    if not relations:
        rows.delete()  # One statement, which loads nothing.
        return
    for ids in batches(rows.values_list("pk", flat=True).iterator()):
        for relation in relations:
            if relation.on_delete is CASCADE and relation.related_model is not model:
                dependents = relation.related_model._base_manager
                delete(dependents.filter(**{f"{relation.field.name}__in": ids}))
        model._base_manager.filter(pk__in=ids).only("pk").delete()
