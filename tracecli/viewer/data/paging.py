"""A page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Page(Generic[Item]):
    """The items of one page. `start` items come before it, of `total` in all."""

    items: list[Item]
    number: int
    pages: int
    start: int
    total: int

    @staticmethod
    def of(items: Sequence[Other], number: int, size: int) -> "Page[Other]":
        """The page with this number.

        A number beyond the end gives the last page, since a list may have shrunk under an old link.
        """
        pages = max(1, -(-len(items) // size))
        number = min(max(number, 1), pages)
        start = (number - 1) * size
        return Page(list(items[start : start + size]), number, pages, start, len(items))

    def holding(self, items: list[Other]) -> "Page[Other]":
        return Page(items, self.number, self.pages, self.start, self.total)
