"""Sizes and durations, read and worded. Schedulers count in powers of 1024 and call them GB."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from diagnosis.model import CPUS, DISK, GPUS, MEMORY, Bar
from diagnosis.model.ranges import runs
from diagnosis.text.patterns import Pattern

KB, MB, GB, TB = 1 << 10, 1 << 20, 1 << 30, 1 << 40
MINUTE, HOUR, DAY = 60, 3600, 86400

_SIZE = Pattern(r"(?i)\s*(\d{1,20}(?:\.\d*)?|\.\d+)\s*(?:([kmgtp])i?)?(b|bytes?)?\s*")
_SECONDS = Pattern(r"\s*(\d{1,20}(?:\.\d*)?)s?\s*")
_CLOCK = Pattern(r"\s*(?:(\d{1,6})[-+:])??(?:(\d{1,9}):)?(\d{1,6}):(\d{1,2})(?:\.\d+)?\s*")


def parse_size(text: str | None, bare_unit: int = 1) -> int | None:
    """Bytes in "512G", "5.2 Gbytes" or "5660kb"; a bare number counts in `bare_unit`."""
    match = _SIZE.fullmatch(text or "")
    if not match:
        return None
    number, prefix, in_bytes = match.groups()
    unit = 1024 ** ("kmgtp".index(prefix.lower()) + 1) if prefix else 1 if in_bytes else bare_unit
    return round(float(number) * unit)


def parse_clock(text: str | None) -> int | None:
    """Seconds in [[days-]hours:]minutes:seconds; days may also end in "+" or ":"."""
    match = _CLOCK.fullmatch(text or "")
    if not match:
        return None
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    return days * DAY + hours * HOUR + minutes * MINUTE + seconds


def parse_seconds(text: str | None) -> int | None:
    """As `parse_clock`, or a number of seconds such as "79", "79.4" or "79s"."""
    match = _SECONDS.fullmatch(text or "")
    return round(float(match[1])) if match else parse_clock(text)


@lru_cache(4096)
def parse_time(text: str | None, *layouts: str) -> datetime | None:
    """In the first of these layouts of `strptime` that fits."""
    for layout in layouts:
        with suppress(ValueError):
            return datetime.strptime(text or "", layout)
    return None


def parse_int(text: str | None) -> int | None:
    digits = (text or "").strip()
    unsigned = digits.removeprefix("-")
    return int(digits) if unsigned.isascii() and unsigned.isdigit() and len(digits) < 25 else None


def size(amount: float) -> str:
    for unit, name in (TB, "TB"), (GB, "GB"), (MB, "MB"), (KB, "KB"):
        if amount >= unit:
            value = amount / unit
            return f"{round(value, 1 if value < 100 else 0):g} {name}"
    return count(amount, "byte")


def size_option(amount: float, suffix: str = "") -> str:
    """A size as schedulers take it: "8G" or "1500M", followed by `suffix`."""
    megabytes = math.ceil(amount / MB)
    return f"{megabytes // 1024}G{suffix}" if megabytes % 1024 == 0 else f"{megabytes}M{suffix}"


def duration(seconds: float) -> str:
    """The two largest units: "2 days 4 h", "5 h 40 min", "45 s"."""
    days, rest = divmod(max(0, int(seconds)), DAY)
    hours, rest = divmod(rest, HOUR)
    minutes, rest = divmod(rest, MINUTE)
    parts = [(days, count(days, "day")), (hours, f"{hours} h"), (minutes, f"{minutes} min")]
    parts.append((rest, f"{rest} s"))
    first = next((at for at, (value, _) in enumerate(parts) if value), 3)
    return " ".join(text for value, text in parts[first : first + 2] if value) or "0 s"


def clock(seconds: float) -> str:
    """Hours:minutes:seconds, as most schedulers take a time limit."""
    hours, rest = divmod(int(seconds), HOUR)
    return f"{hours:02}:{rest // MINUTE:02}:{rest % MINUTE:02}"


def count(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def amount(resource: str, value: float) -> str:
    """ "30 CPUs", "800 GB of memory", "6 h"."""
    if resource in (MEMORY, DISK):
        return f"{size(value)} of {resource}"
    if resource in ("walltime", "cputime"):
        return duration(value)
    return count(value, {CPUS: "CPU", GPUS: "GPU", "nodes": "node"}[resource])


def figure(resource: str, value: float) -> str:
    """As `amount`, for a sentence that has already named the resource."""
    if resource in (MEMORY, DISK):
        return size(value)
    return duration(value) if resource in ("walltime", "cputime") else f"{value:,.0f}"


def bars(resource: str, **values: float) -> tuple[Bar, ...]:
    return tuple(Bar(label, value, figure(resource, value)) for label, value in values.items())


def listing(names: Sequence[str], most: int = 4, joint: str = "and") -> str:
    """ "a, b and c", or "a, b, c, d and 7 more"."""
    if len(names) > most:
        return f"{', '.join(names[:most])} {joint} {len(names) - most:,} more"
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else "".join(names)


def ranges(numbers: Sequence[int]) -> str:
    """ "1-3,7": array indices as schedulers take them."""
    return ",".join(map(_range, runs(numbers)))


def _range(span: range) -> str:
    step = f":{span.step}" if span.step > 1 else ""
    return f"{span[0]}-{span[-1]}{step}" if len(span) > 1 else str(span[0])
