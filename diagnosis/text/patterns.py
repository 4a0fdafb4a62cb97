"""Regular expressions for untrusted text: RE2, so linear time, and compiled on first use."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from re import Match
from typing import cast

import re2

from diagnosis.model import Line


class Pattern:
    """The part of `re.Pattern` that we use. RE2 has no look-around and no back-references."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        options = re2.Options()
        options.log_errors = False
        try:
            return cast(re.Pattern[str], re2.compile(self.source, options))
        except re2.error as error:
            raise ValueError(f"bad pattern {self.source!r}: {error}") from error

    @property
    def group_names(self) -> frozenset[str]:
        return frozenset(self._compiled.groupindex)

    def search(self, text: str) -> Match[str] | None:
        return self._compiled.search(text)

    def match(self, text: str) -> Match[str] | None:
        return self._compiled.match(text)

    def fullmatch(self, text: str) -> Match[str] | None:
        return self._compiled.fullmatch(text)

    def finditer(self, text: str) -> Iterator[Match[str]]:
        return self._compiled.finditer(text)

    def split(self, text: str) -> list[str]:
        return self._compiled.split(text)

    def sub(self, replacement: str | Callable[[Match[str]], str], text: str) -> str:
        if isinstance(replacement, str) and not replacement.isascii():
            # re2 reads a template as Latin-1, so this one can have no group references.
            literal = replacement
            return self.sub(lambda _: literal, text)
        return self._compiled.sub(replacement, text)

    def hits(self, lines: Iterable[Line]) -> Iterator[tuple[Line, Match[str]]]:
        """Each line that holds the pattern, with its first match."""
        return ((line, match) for line in lines if (match := self.search(line.text)))

    def first(self, lines: Iterable[Line]) -> tuple[Line, Match[str]] | None:
        return next(self.hits(lines), None)
