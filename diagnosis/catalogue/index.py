"""All signatures and programs. A built-in one is read when a text needs it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from diagnosis.catalogue.keys import Keys, keys_of
from diagnosis.catalogue.programs import likely_programs
from diagnosis.catalogue.rulefile import RuleError, pattern_sources, read_rules
from diagnosis.catalogue.signature import Program, Signature, Wording
from diagnosis.model.cluster import SCHEDULERS

__all__ = ["Catalogue", "Entry", "RuleError", "Signature", "builtin_catalogue", "builtin_files"]

_HEADER = "[[signature]]"
_ID = re.compile(r"""\nid *= *["'](.*?)["']""")


class Entry:
    """A signature's patterns, and the signature itself when it is asked for."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self.id, self.origin, self.scheduler = signature.id, signature.origin, signature.scheduler
        self.sources = tuple(pattern.source for pattern in signature.patterns)

    @property
    def signature(self) -> Signature:
        return self._signature

    @cached_property
    def keys_by_source(self) -> tuple[tuple[str, ...], ...]:
        return tuple(map(keys_of, self.sources))


class _Unread(Entry):
    """Reading and checking all built-in signatures takes longer than a whole answer may."""

    def __init__(self, text: str, origin: str, scheduler: str | None) -> None:
        self._text, self.origin, self.scheduler = text, origin, scheduler
        name = _ID.search(text)
        self.id = name[1] if name else ""
        self.sources = pattern_sources(text)

    @cached_property
    def signature(self) -> Signature:
        return read_rules(_HEADER + self._text, self.origin, self.scheduler).signatures[0]


@dataclass(frozen=True, eq=False)
class Catalogue:
    entries: tuple[Entry, ...]
    wordings: tuple[Wording, ...] = ()
    site_programs: tuple[Program, ...] = ()

    def programs_for(self, rule: str, cause: str, words: bytes) -> list[Program]:
        """Those with advice on such a finding that may have written this reduced text."""
        # A site's replaces the built-in one of its id.
        programs = {p.id: p for p in (*likely_programs(rule, cause, words), *self.site_programs)}
        return [program for program in programs.values() if program.advice_for(rule, cause)]

    def entry(self, rule: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == rule), None)

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return tuple(entry.signature for entry in self.entries)

    @cached_property
    def by_key(self) -> dict[bytes, list[int]]:
        """The places of the entries that have each key."""
        places: dict[bytes, list[int]] = {}
        for place, entry in enumerate(self.entries):
            for key in {key for keys in entry.keys_by_source for key in keys}:
                places.setdefault(key.encode(), []).append(place)
        return places

    @cached_property
    def keys(self) -> Keys:
        return Keys(key.decode() for key in self.by_key)


def builtin_files() -> Iterator[tuple[str, str, str | None]]:
    """The text, the name and the scheduler of each file."""
    for name in SCHEDULERS:
        messages = files("diagnosis") / "schedulers" / name / "messages.toml"
        if messages.is_file():
            yield messages.read_text("utf-8"), f"{name}/messages.toml", name
    for family in sorted((files(__package__) / "signatures").iterdir(), key=str):
        if family.name.endswith(".toml"):
            yield family.read_text("utf-8"), family.name, None


def _entries(text: str, origin: str, scheduler: str | None) -> Iterable[Entry]:
    return (_Unread(part, origin, scheduler) for part in f"\n{text}".split(f"\n{_HEADER}")[1:])


@cache
def builtin_catalogue() -> Catalogue:
    return Catalogue(tuple(entry for file in builtin_files() for entry in _entries(*file)))
