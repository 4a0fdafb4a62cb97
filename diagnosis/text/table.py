"""Tables and records, whose values keep the lines that they came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from diagnosis.model import Line
from diagnosis.text.patterns import Pattern

_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Record:
    """Named values, such as a table's row or a block of `key = value`. Names are in lower case."""

    values: dict[str, str] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)

    @classmethod
    def on(cls, line: Line, values: dict[str, str]) -> Self:
        """Values that all stand on one line."""
        return cls(values, dict.fromkeys(values, line))

    def put(self, line: Line, values: Mapping[str, str]) -> None:
        """For the parser that makes it: a finished record is shared, and must not change."""
        self.values.update(values)
        self.lines.update(dict.fromkeys(values, line))

    def put_new(self, line: Line, name: str, value: str) -> None:
        """As `put`, where the first value of a name stands."""
        self.values.setdefault(name, value)
        self.lines.setdefault(name, line)

    def only(self, *names: str) -> "Record":
        kept = [name for name in names if name in self.values]
        return Record({n: self.values[n] for n in kept}, {n: self.lines[n] for n in kept})

    def get(self, *names: str) -> str | None:
        """The first of these that has a value."""
        return next((value for name in names if (value := self.values.get(name))), None)

    def cite(self, *names: str) -> tuple[Line, ...]:
        return tuple(dict.fromkeys(self.lines[name] for name in names if name in self.lines))

    def first_lines(self, names: Mapping[str, Sequence[str]]) -> dict[str, Line]:
        """For each key, the line of the first of its names that the record has."""
        return {key: lines[0] for key, own in names.items() if (lines := self.cite(*own))}

    def updated(self, newer: "Record") -> "Record":
        return Record({**self.values, **newer.values}, {**self.lines, **newer.lines})


def read_table(lines: Sequence[Line], header: Pattern, delimiter: str = "|") -> Iterator[Record]:
    """The rows under each line that matches `header`, up to the next such line.

    Cells are split at the delimiter if the header has it, else at white space; the last column
    takes the rest of the row. A row with empty cells is read by where its words stand under the
    header. Text after a table comes out as rows too: the caller checks a cell's shape.
    """
    names: list[str] = []
    spans: list[tuple[int, int]] = []
    for line in lines:
        if header.search(line.text):
            delimited = delimiter in line.text
            spans = [] if delimited else [word.span() for word in _WORD.finditer(line.text)]
            cells = line.text.split(delimiter if delimited else None)
            names = [cell.strip().lower() for cell in cells]
        elif names and _is_rule(line.text):
            ruled = [word.span() for word in _WORD.finditer(line.text)]
            spans = ruled if spans and len(ruled) == len(names) else spans
        elif names and line.text.strip():
            cells = (
                _cells(line.text, spans) if spans else line.text.split(delimiter, len(names) - 1)
            )
            values = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name}
            yield Record.on(line, values)


def _is_rule(text: str) -> bool:
    return "--" in text and not text.strip("-= ")


def _cells(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    # A row that is evenly spaced was flattened on its way, so its positions mean nothing.
    if len(text.split()) == len(spans) or "  " not in text.strip():
        return text.split(None, len(spans) - 1)
    cells = [""] * len(spans)
    for word in _WORD.finditer(text):
        overlaps = [min(word.end(), end) - max(word.start(), start) for start, end in spans]
        cells[overlaps.index(max(overlaps))] += f" {word[0]}"
    return cells
