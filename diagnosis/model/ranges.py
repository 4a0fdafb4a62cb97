"""Array indices and host names, kept as ranges: ten characters can stand for millions of them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, TypeVar, overload

T = TypeVar("T")


@dataclass(frozen=True)
class Joined(Sequence[T]):
    """Several sequences as one, without copying them."""

    parts: tuple[Sequence[T], ...]

    @cached_property
    def _ends(self) -> tuple[int, ...]:
        return tuple(accumulate(map(len, self.parts)))

    def __len__(self) -> int:
        return self._ends[-1] if self._ends else 0

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[T, ...]: ...
    def __getitem__(self, at: int | slice) -> T | tuple[T, ...]:
        if isinstance(at, slice):
            return tuple(self[place] for place in range(len(self))[at])
        place = range(len(self))[at]
        part = bisect_right(self._ends, place)
        return self.parts[part][place - self._ends[part]]

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.parts)

    def __contains__(self, item: object) -> bool:
        return any(item in part for part in self.parts)


@dataclass(frozen=True)
class Numbered(Sequence[str]):
    """The names in "gpu[001-128]-ib"."""

    prefix: str
    numbers: range
    width: int = 0
    suffix: str = ""

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return tuple(map(self._name, self.numbers[at]))
        return self._name(self.numbers[at])

    def __contains__(self, name: object) -> bool:
        if not (isinstance(name, str) and name.startswith(self.prefix)):
            return False
        digits = name[len(self.prefix) :].removesuffix(self.suffix)
        number = int(digits) if digits.isdecimal() and len(digits) < 20 else -1
        return number in self.numbers and self._name(number) == name

    def _name(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.width}}{self.suffix}"


def join(sequences: Iterable[Sequence[T]]) -> Sequence[T]:
    """Short sequences are joined into a tuple; long ranges stay ranges."""
    parts = [p for s in sequences for p in (s.parts if isinstance(s, Joined) else (s,))]
    spelt_out = all(isinstance(part, tuple) or len(part) <= 8 for part in parts)
    return tuple(chain.from_iterable(parts)) if spelt_out else Joined(tuple(filter(None, parts)))


def runs(indices: Sequence[int]) -> list[range]:
    """The indices in order, as few ranges. A long range with a step keeps its step."""
    parts = indices.parts if isinstance(indices, Joined) else (indices,)
    found: list[range] = []
    spans = (s for p in parts for s in ((p,) if isinstance(p, range) else map(_alone, p)))
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        last = found[-1] if found else None
        if last and last.step == span.step == 1 and span.start <= last.stop:
            found[-1] = range(last.start, max(last.stop, span.stop))
        else:
            found.append(span)
    return found


def _alone(index: int) -> range:
    return range(index, index + 1)
