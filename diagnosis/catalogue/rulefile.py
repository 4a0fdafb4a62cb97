"""Reads a rule file. A mistake in it names the file, the rule and the key."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from fnmatch import filter as matching
from typing import Any, TypeVar

from diagnosis.catalogue import template
from diagnosis.catalogue.signature import SUPPORT_OF, FixTemplate, Program, Signature, Wording
from diagnosis.model import Basis, Cause, Change, Doubt, Link, Support
from diagnosis.model.cluster import SCHEDULERS
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

T = TypeVar("T")
Reader = Callable[[Any], Any]

_PATTERN = re.compile(r"\npattern *=.*(?:\n(?!\w+ *=|\[).*)*")
# How nearly all patterns are written. Taking them as they stand is ten times faster than TOML.
_LITERAL = re.compile(r"'''(.+?)'''(?!')|'([^'\n]+)'(?!')")


class RuleError(ValueError):
    """A mistake in a rule file."""


@dataclass(frozen=True)
class RuleFile:
    signatures: tuple[Signature, ...]
    wordings: tuple[Wording, ...]
    programs: tuple[Program, ...]
    # Built-in signatures that a site turns off.
    disable: tuple[str, ...]


def read_rules(
    text: str, origin: str, scheduler: str | None = None, from_site: bool = False
) -> RuleFile:
    """All of a file, with every pattern compiled and every gap in its wording checked."""
    try:
        readers = dict.fromkeys(("signature", "wording", "program"), _list(_is(dict)))
        document = _table(tomllib.loads(text), {**readers, "disable": _texts})
        given = {"origin": origin, "scheduler": scheduler, "from_site": from_site}

        def each(kind: str, read: Callable[[Mapping[str, Any]], T]) -> tuple[T, ...]:
            entries = enumerate(document.get(kind, ()), 1)
            return tuple(_at(str(e.get("id", f"{kind} {at}")), read, e) for at, e in entries)

        return RuleFile(
            each("signature", lambda entry: _signature(entry, given)),
            each("wording", lambda entry: _wording(entry, origin)),
            each("program", lambda entry: _program(entry, origin, from_site)),
            document.get("disable", ()),
        )
    except tomllib.TOMLDecodeError as error:
        raise RuleError(f"{origin}: not valid TOML: {error}") from error
    except ValueError as error:
        raise RuleError(f"{origin}: {error}") from error


def pattern_sources(text: str) -> tuple[str, ...]:
    """The patterns of one built-in signature or program, without reading or checking the rest."""
    found = _PATTERN.search(text)
    written = found[0] if found else "pattern = []"
    if set("'\"#").isdisjoint(_LITERAL.sub("", written)):
        return tuple(long or short for long, short in _LITERAL.findall(written))
    return _texts(tomllib.loads(written)["pattern"])


def _signature(entry: Mapping[str, Any], given: Mapping[str, Any]) -> Signature:
    required = ("id", "cause", "pattern", "summary", "example", "near_miss")
    read = _table(entry, _SIGNATURE, required)
    fields = {"pattern": "patterns", "example": "examples", "near_miss": "near_misses"}
    fields |= {"confidence": "support", "also": "doubts"}
    if read.get("broad") and not (given["from_site"] or given["scheduler"]):
        read.setdefault("confidence", Support.PATTERN)
    found = Signature(**{**given, **{fields.get(key, key): value for key, value in read.items()}})
    groups = {name for p in (*found.patterns, *found.near, *found.cite) for name in p.group_names}
    names = groups | {"host", "script"}
    _check_gaps(found, names)
    _at("culprit", lambda text: _known_gaps(text, names), found.culprit)
    for text in (text for doubt in found.doubts for text in (doubt.text, doubt.command)):
        _at("also", lambda text: _known_gaps(text, names), text)
    for name in found.units:
        _at("units", _one_of(groups), name)
    return found


def _wording(entry: Mapping[str, Any], origin: str) -> Wording:
    if "rule" not in entry and "cause" not in entry:
        raise ValueError("rule or cause: missing")
    found = Wording(**_table(entry, _WORDING), origin=origin)
    if not matching(Cause, found.cause):
        _at("cause", _one_of(list(Cause)), found.cause)
    _check_gaps(found, {"summary"})
    return found


def _program(entry: Mapping[str, Any], origin: str, from_site: bool) -> Program:
    readers: dict[str, Reader] = {"id": _text, "pattern": _patterns, "example": _texts}
    readers |= {"uses": _texts, "advice": _list(lambda e: _wording(_is(dict)(e), origin))}
    read = _table(entry, readers, ("id", "pattern", "example", "advice"))
    patterns, examples = read.pop("pattern"), read.pop("example")
    return Program(patterns=patterns, examples=examples, origin=origin, from_site=from_site, **read)


def _check_gaps(rule: Signature | Wording, names: Collection[str]) -> None:
    texts = [("summary", rule.summary), ("detail", rule.detail)]
    texts += [("fixes", text) for fix in rule.fixes for text in (fix.text, fix.command)]
    for key, text in texts:
        _at(key, lambda text: _known_gaps(text, names), text)


def _known_gaps(text: str | None, names: Collection[str]) -> None:
    for name, form in template.gaps(text or ""):
        if name not in names and name not in template.JOB_NAMES:
            raise ValueError(f"{{{name}}} is no group of its patterns; a brace is written {{{{")
        if form:
            _one_of(template.FORMATS)(form)


def _at(where: str, read: Callable[[Any], T], value: Any) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error


def _table(
    value: Any, readers: Mapping[str, Reader], required: Collection[str] = ()
) -> dict[str, Any]:
    for key in _is(dict)(value):
        if key not in readers:
            raise ValueError(f"{key}: no such key{_hint(key, readers)}")
    for key in required:
        if value.get(key) in (None, "", []):
            raise ValueError(f"{key}: missing")
    return {key: _at(key, readers[key], item) for key, item in value.items()}


def _hint(word: str, choices: Collection[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(word, choices, 1):
        return f"; did you mean {close[0]}?"
    return f"; there are {', '.join(choices)}" if 0 < len(choices) < 12 else ""


def _is(kind: type) -> Reader:
    def read(value: Any) -> Any:
        if type(value) is not kind:
            names = {str: "text", int: "a whole number", bool: "true or false", dict: "a table"}
            raise ValueError(f"must be {names.get(kind, 'a list')}")
        return value

    return read


def _one_of(choices: Collection[str]) -> Reader:
    def read(value: Any) -> Any:
        if _text(value) not in choices:
            raise ValueError(f"{value!r} is unknown{_hint(value, choices)}")
        return value

    return read


def _list(read: Reader) -> Reader:
    return lambda value: tuple(map(read, _is(list)(value)))


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list) else [value]))


def _patterns(value: Any) -> tuple[Pattern, ...]:
    patterns = tuple(map(Pattern, _texts(value)))
    for pattern in patterns:
        if pattern.search(""):
            raise ValueError(f"{pattern.source!r} matches an empty line")
    return patterns


def _count(value: Any) -> int:
    if not 1 <= _is(int)(value) <= 200:
        raise ValueError("must be from 1 to 200")
    return int(value)


def _amount(parse: Callable[[str], int | None], example: str) -> Reader:
    def read(value: Any) -> int:
        if amount := parse(_text(value)):
            return amount
        raise ValueError(f"must be written like {example}")

    return read


def _fix(value: Any) -> FixTemplate:
    fix = FixTemplate(**_table(value, _FIX, () if "more" in _is(dict)(value) else ("text",)))
    if sum(bool(way) for way in (fix.command, fix.more, fix.action, fix.change)) > 1:
        raise ValueError("give only one of command, more, action and change")
    return fix


def _link(value: Any) -> Link:
    link = Link(**_table(value, {"title": _text, "url": _text}, ("title", "url")))
    if not link.url.startswith(("https://", "http://")):
        raise ValueError("url: must begin with https:// or http://")
    return link


def _doubt(value: Any) -> Doubt:
    also = _table(value, {"text": _text, "cause": _cause, "command": _text}, ("text", "cause"))
    return Doubt(also["text"], also["cause"], also.get("command"))


def _cause(value: Any) -> Cause:
    return Cause(_one_of(list(Cause))(value))


def _units(value: Any) -> dict[str, str]:
    unit = _one_of((*template.SIZE_UNITS, *template.TIME_UNITS))
    return {name: _at(name, unit, item) for name, item in _is(dict)(value).items()}


_text = _is(str)
_CHANGE: dict[str, Reader] = {
    **dict.fromkeys(("cpus", "gpus", "nodes"), _is(int)),
    **dict.fromkeys(("memory", "disk"), _amount(units.parse_size, '"8G"')),
    **dict.fromkeys(("queue", "feature", "gpu_model"), _text),
    "walltime": _amount(units.parse_clock, '"12:00:00"'),
    "any_host": _is(bool),
}
_FIX: dict[str, Reader] = {
    "text": _text,
    "command": _text,
    "more": _one_of(("memory", "disk", "walltime")),
    "action": _one_of(("resubmit", "avoid_host", "inspect", "cancel")),
    "change": lambda value: Change(**_table(value, _CHANGE)),
}
_WORDS: dict[str, Reader] = {
    "summary": _text,
    "detail": _text,
    "fixes": _list(_fix),
    "links": _list(_link),
}
_WORDING: dict[str, Reader] = {**_WORDS, "rule": _text, "cause": _text, "replace_fixes": _is(bool)}
_SIGNATURE: dict[str, Reader] = {
    **_WORDS,
    **dict.fromkeys(("id", "culprit"), _text),
    **dict.fromkeys(("pattern", "unless", "near", "unless_near", "cite"), _patterns),
    **dict.fromkeys(("example", "near_miss", "beats"), _texts),
    **dict.fromkeys(("within", "lines"), _count),
    **dict.fromkeys(("broad", "teardown", "by_exit", "by_design", "by_topic"), _is(bool)),
    **dict.fromkeys(("stops_nothing", "any_program"), _is(bool)),
    "cause": _cause,
    "also": _list(_doubt),
    "basis": lambda value: Basis[_one_of([b.name.lower() for b in Basis])(value).upper()],
    "confidence": lambda value: SUPPORT_OF[_one_of(SUPPORT_OF)(value)],
    "scheduler": _one_of(SCHEDULERS),
    "units": _units,
}
