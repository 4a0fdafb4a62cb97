"""The built-in programs. One is read when a finding needs its advice."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from diagnosis.catalogue.keys import may_match
from diagnosis.catalogue.rulefile import pattern_sources, read_rules
from diagnosis.catalogue.signature import Program

_FILE, _HEADER = "programs.toml", "\n[[program]]"


def likely_programs(rule: str, cause: str, words: bytes) -> Iterator[Program]:
    """Those that name this rule or cause, and whose fixed words are in this reduced text."""
    for text in _texts():
        named = f'"{rule}"' in text or f'"{cause}"' in text
        if named and any(may_match(source, words) for source in pattern_sources(text)):
            yield _read(text)


@cache
def _texts() -> list[str]:
    return files(__package__).joinpath(_FILE).read_text("utf-8").split(_HEADER)[1:]


@cache
def _read(text: str) -> Program:
    return read_rules(_HEADER + text, _FILE).programs[0]
