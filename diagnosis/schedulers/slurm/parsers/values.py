"""Slurm's ways of writing single values."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from functools import lru_cache

from diagnosis.model import Line
from diagnosis.model.ranges import Numbered, join
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

NOTHING = frozenset({"", "(null)", "N/A", "n/a", "None", "None assigned", "Unknown"})
_LARGEST_INDEX = 4_000_000  # by the largest MaxArraySize
_SPAN = r"[0-9]{1,9}(?:-[0-9]{1,9})?"
_HOST = Pattern(rf"(?:[^\[\],]+|\[{_SPAN}(?:,{_SPAN})*\])+")
_HOST_LIST = Pattern(rf"{_HOST.source}(?:,{_HOST.source})*")
_READABLE = 140


@lru_cache(4096)
def size(text: str | None) -> int | None:
    """A bare number is megabytes."""
    if text and text.isdecimal() and len(text) < 20:
        return int(text) * units.MB
    return units.parse_size(text, units.MB)


@lru_cache(4096)
def seconds(text: str | None) -> int | None:
    return units.parse_clock(text)


def moment(text: str | None, zone: tzinfo | None = None) -> datetime | None:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=zone) if text and "T" in text else None
    except ValueError:
        return None


@lru_cache(4096)
def tres(text: str | None) -> Mapping[str, int]:
    """ "cpu=2,mem=1G,gres/gpu=1", with memory in bytes."""
    pairs = (part.partition("=")[::2] for part in (text or "").split(","))
    amounts = {name: size(n) if name == "mem" else units.parse_int(n) for name, n in pairs}
    return {name: amount for name, amount in amounts.items() if amount is not None}


@lru_cache(4096)
def gpus(text: str | None) -> Mapping[str, int]:
    """GPUs by model ("" for any) in "gpu:a100:2(S:0-1)", "gres:gpu:2" or "gres/gpu=2,mps:9"."""
    found: dict[str, int] = {}
    for part in (text or "").replace("(null)", "").split(","):
        name, *rest = part.partition("(")[0].replace("/", ":").replace("=", ":").split(":")
        name, *rest = rest if name == "gres" and rest else (name, *rest)
        if name == "gpu":
            count = units.parse_int(rest[-1]) if rest else None
            model = next((word for word in rest[: None if count is None else -1]), "")
            found[model] = found.get(model, 0) + (1 if count is None else count)
    return found


@lru_cache(4096)
def hosts(text: str | None) -> Sequence[str]:
    """The names in "n[01-04,07],rack[1-2]gpu[1-8]"; none if it is no such list."""
    if not text or "[" not in text:
        return tuple(filter(None, (text or "").split(",")))
    if not _HOST_LIST.fullmatch(text):
        return ()
    parts: list[Sequence[str]] = []
    for name in _HOST.finditer(text):
        # Only the last range of a name stays a range, so the others must be short.
        *outer, suffix = name[0].split("]")
        found: list[Sequence[str]] = [("",)]
        for at, piece in enumerate(outer, 1):
            word, _, spans = piece.partition("[")
            if len(parts) + sum(map(len, found)) * (spans.count(",") + 1) > len(text) * 8:
                return ()
            end = suffix if at == len(outer) else ""
            before = [prefix + word for part in found for prefix in part]
            found = [_numbered(prefix, span, end) for prefix in before for span in spans.split(",")]
        parts += found if outer else [(suffix,)]
    return join(parts)


def _numbered(prefix: str, span: str, suffix: str) -> Numbered:
    low, _, high = span.partition("-")
    return Numbered(prefix, range(int(low), int(high or low) + 1), len(low), suffix)


def whole_id(job_id: str) -> str:
    """A step, or a range of tasks as squeue shows it, stands for its job."""
    return job_id.partition(".")[0].partition("_[")[0]


def indices(text: str) -> Sequence[int]:
    """Array indices in "[1,4-10:2%5]"."""
    parts = []
    for part in text.strip("[]").partition("%")[0].split(","):
        span, _, step = part.partition(":")
        low, high = (units.parse_int(end) for end in span.partition("-")[::2])
        if low is not None and (high or low) <= _LARGEST_INDEX:
            parts.append(range(low, (high or low) + 1, abs(units.parse_int(step) or 1)))
    return join(parts)


def quote(record: Record, *keys: str) -> Line | None:
    """The line of the first of these keys that is there; of a long line, only their part."""
    line = next((record.lines[key] for key in keys if key in record.lines), None)
    if line is None or len(line.text) <= _READABLE:
        return line
    lower, parts = f" {line.text.lower()}", []
    for key in keys:
        if (at := lower.find(f" {key}=")) >= 0 and key in record.values:
            parts.append(line.text[at : at + len(key) + 1 + len(record.values[key])])
    return line.excerpt(*parts)


def evidence(record: Record, *keys: str) -> tuple[Line, ...]:
    """As `quote`, but every line that these keys stand on."""
    by_line: dict[Line, list[str]] = {}
    for key in keys:
        if key in record.lines:
            by_line.setdefault(record.lines[key], []).append(key)
    return tuple(line for group in by_line.values() if (line := quote(record, *group)))
