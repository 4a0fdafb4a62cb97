"""lshosts, bhosts, bmgroup and bugroup. Rows are known by their shape, so they may be flattened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from diagnosis.model import Line
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import read_table

# Anchored at a word's start, with bounded words: linear, and quick over 10,000 hosts.
_WORD, _COUNT = r"([\w.-]{1,99})\s++", r"(\d{1,9}|-)\s++"
_SIZES = re.compile(
    rf"(?<!\S){_WORD * 3}\d{{1,6}}\.\d{{1,3}}\s++{_COUNT}([\d.]{{1,12}}[KMGT]|-)"
    r"(?:\s++\S{1,12}\s++(\w{2,3})\s++\(([^()]{0,2000})\))?"
)
_SLOTS = re.compile(
    rf"(?<!\S){_WORD}(ok|unavail|unreach|unlicensed|closed\w{{0,12}})\s++(?:[\d.]{{1,9}}\s++)??"
    rf"{_COUNT * 2}(\d{{1,9}})\s++(?:\d{{1,9}}\s++){{3}}(\d{{1,9}})"
)
_DRIVER = re.compile(r"\d+\.\d[\d.]*")
_NOT_HOSTS = {"y", "n", "-", "nvidia", "amd", "intel", "numa_id", "vendor", "mig"}
_IN_MB = ("mem", "swp", "tmp")
_GPU_USE = Pattern(r"HOST_NAME.*NGPUS_ALLOC")


@dataclass(frozen=True)
class Size:
    cpus: int | None
    memory: int | None
    # Its type, its model and its Boolean resources; None where the row is cut short.
    features: frozenset[str] | None
    line: Line


@dataclass(frozen=True)
class Slots:
    status: str
    most: int | None
    # Reserved slots are among those taken.
    taken: int
    reserved: int
    line: Line


@dataclass(frozen=True)
class Gpus:
    models: tuple[str, ...]
    line: Line


@dataclass(frozen=True)
class Stock:
    free: int
    reserved: int
    line: Line


@dataclass(frozen=True)
class Load:
    # Memory and tmp in bytes, and the site's own resources as counts.
    stocks: dict[str, Stock]
    comment: str | None = None


def read_sizes(lines: Sequence[Line]) -> dict[str, Size]:
    sizes = {}
    for line in lines:
        for row in _SIZES.finditer(line.text):
            name, kind, model, cpus, memory, server, resources = row.groups()
            features = None if resources is None else frozenset([kind, model, *resources.split()])
            if server != "No":
                size = units.parse_int(cpus), units.parse_size(memory)
                sizes[name] = Size(*size, features, line.tidy(row[0]))
    return sizes


def read_slots(lines: Sequence[Line]) -> dict[str, Slots]:
    return {
        row[1]: Slots(row[2], units.parse_int(row[4]), int(row[5]), int(row[6]), line.tidy(row[0]))
        for line in lines
        for row in _SLOTS.finditer(line.text)
    }


def read_gpus(lines: Sequence[Line]) -> dict[str, Gpus]:
    """A host is named only on the row of its first GPU."""
    words = [(word, line) for line in lines for word in line.text.split()]
    found: dict[str, Gpus] = {}
    host = None
    for at in range(1, len(words) - 2):
        before, index, model, driver = (word for word, _ in words[at - 1 : at + 3])
        if not (index.isdecimal() and model[0].isalpha() and _DRIVER.fullmatch(driver)):
            continue
        if not before.replace(".", "").isdecimal() and before.lower() not in _NOT_HOSTS:
            host, line = before, words[at + 1][1]
            found[host] = Gpus((), line.tidy())
        if host:
            found[host] = Gpus((*found[host].models, model), found[host].line)
    return found


def read_free_gpus(lines: Sequence[Line]) -> dict[str, tuple[int, Line]]:
    free = {}
    for row in read_table(lines, _GPU_USE):
        there, used = units.parse_int(row.get("ngpus")), units.parse_int(row.get("ngpus_alloc"))
        if there is not None and used is not None:
            free[row.values["host_name"]] = max(there - used, 0), row.lines["host_name"]
    return free


def read_load(lines: Sequence[Line]) -> dict[str, Load]:
    """`bhosts -l`, whose "Total" is what is still free."""
    loads: dict[str, Load] = {}
    host, names = "", list[str]()
    for line in lines:
        first, *cells = line.text.split() or [""]
        if first == "HOST" and len(cells) == 1:
            host = cells[0]
            loads[host] = Load({})
        elif host and first in ("Total", "Reserved") and len(cells) == len(names):
            stocks = loads[host].stocks
            for name, cell in zip(names, cells, strict=True):
                amount = units.parse_size(cell.strip("*"), units.MB if name in _IN_MB else 1)
                if amount is not None and first == "Total":
                    stocks[name] = Stock(amount, 0, line.tidy())
                elif amount and name in stocks:
                    stocks[name] = replace(stocks[name], reserved=amount)
        elif host and [first, *cells[:2]] == ["ADMIN", "ACTION", "COMMENT:"]:
            loads[host] = replace(loads[host], comment=" ".join(cells[2:]).strip('"') or None)
        elif first:
            names = [first, *cells]
    return loads


def read_groups(lines: Sequence[Line]) -> dict[str, tuple[str, ...]]:
    # The group's administrators follow in parentheses.
    rows = (line.text.partition("(")[0].split() for line in lines)
    return {row[0]: tuple(row[1:]) for row in rows if row[1:] and row[0] != "GROUP_NAME"}
