"""Grid Engine's ways of writing sizes, times, task lists and resource lists."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from diagnosis.model.ranges import join
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_NUMBER = Pattern(r"(\d{1,20}(?:\.\d*)?)s?")
_TASKS = Pattern(r"(\d{1,9})(?:-(\d{1,9})(?::(\d{1,9}))?)?")
_MOMENTS = ("%a %b %d %H:%M:%S %Y", "%m/%d/%Y %H:%M:%S", "%Y-%m-%d %H:%M:%S")


def number(text: str | None) -> float | None:
    match = _NUMBER.fullmatch((text or "").strip())
    return float(match[1]) if match else None


@lru_cache(maxsize=4096)
def size(text: str | None) -> int | None:
    """A lower-case suffix counts in thousands: 1g is less than 1G."""
    if text and text[-1] in "kmgt" and (plain := number(text[:-1])) is not None:
        return int(plain * 1e3 ** ("kmgt".index(text[-1]) + 1))
    return units.parse_size(text)


def moment(text: str | None) -> datetime | None:
    return units.parse_time((text or "").partition(".")[0], *_MOMENTS)


def tasks(text: str | None) -> Sequence[int]:
    """The indices in "1,3,5-9:2"."""
    spans = filter(None, map(_TASKS.fullmatch, (text or "").split(",")))
    return join(range(int(m[1]), int(m[2] or m[1]) + 1, int(m[3] or 1) or 1) for m in spans)


def pairs(text: str | None) -> dict[str, str]:
    """ "h_rt=600,gpu=1". A name by itself is a flag that is set."""
    items = (item.strip().partition("=") for item in (text or "").split(","))
    return {name: value if equals else "true" for name, equals, value in items if name}
