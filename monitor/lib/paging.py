from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

Row = TypeVar("Row")
MAX_PAGE = 1_000_000


@dataclass
class Page(Generic[Row]):
    """A page that knows whether another follows, without the cost of counting every row."""

    items: list[Row]
    number: int
    has_next: bool

    @property
    def previous(self) -> int | None:
        return self.number - 1 or None

    @property
    def next(self) -> int | None:
        return self.number + 1 if self.has_next else None


def paginate(rows: QuerySet[Any, Row], number: int, size: int) -> Page[Row]:
    number = min(max(number, 1), MAX_PAGE)
    items = list(rows[(number - 1) * size : number * size + 1])
    return Page(items[:size], number, len(items) > size)
