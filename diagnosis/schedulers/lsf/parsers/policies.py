"""The site's rules: queues, limits, reservations, SLAs and settings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from diagnosis.model import Line
from diagnosis.schedulers.lsf.parsers.jobs import unwrapped
from diagnosis.schedulers.lsf.parsers.times import read_limits
from diagnosis.text.patterns import Pattern
from diagnosis.text.squashed import Squashed
from diagnosis.text.table import Record, read_table

_QUEUE_STATUS = Pattern(r"\b((?:Open|Closed):\w+)\s+(\d+|-)\s+(\d+|-)\s+\S+\s+(\d+|-)\s")
_ASSIGNMENT = Pattern(r"\b([A-Za-z_]\w*)\s*=\s*|\b(Begin|End) Limit\b")
_SETTING = Pattern(
    r"^[^#]*?\b(LSF_UNIT_FOR_LIMITS|LSF_ENABLE_TMP_UNIT|RESOURCE_RESERVE_PER_\w+)\s*=\s*\"?(\w+)"
)
_RESERVED_HOST = Pattern(r"([\w.-]+):(?:[\d-]+/)?(\d+)")
_WINDOW = Pattern(r"\s(\d+(?:[/:]\d+){1,4})-(\d+(?:[/:]\d+){1,4})(?:\s|$)")
_RESERVATION = Pattern(r"^\s*(\S+)\s+(user|group|sys)\s+(\S+)\s+[\d/-]+\s(.*)")


@dataclass(frozen=True)
class Booking:
    name: str
    system: bool
    # The slots that it takes on each host.
    hosts: dict[str, int]
    begins: str
    ends: str
    line: Line


def _blocks(lines: Sequence[Line], opening: str) -> list[list[Line]]:
    blocks: list[list[Line]] = [[]]
    for line in unwrapped(lines):
        if line.text.lstrip().startswith(opening):
            blocks.append([])
        blocks[-1].append(line)
    return blocks[1:]


def _labelled(block: Sequence[Line]) -> Record:
    """The lines of the form `NAME: value`."""
    record = Record()
    for line in block:
        label, colon, value = line.text.strip().partition(":")
        if colon and label.isupper():
            record.put_new(line, label.lower(), value.strip())
    return record


def read_queues(lines: Sequence[Line]) -> dict[str, Record]:
    """`bqueues -l` or its table. The limits are the maximum ones, not the defaults."""
    queues = {}
    for line, _ in _QUEUE_STATUS.hits(lines):
        if not (name := line.text.split()[0]).lstrip("-").isdecimal():
            queues[name] = _status([line])
    for block in _blocks(lines, "QUEUE:"):
        queue = _labelled(block).updated(_status(block))
        text = Squashed(block)
        defaults = text.text.find("DEFAULTLIMITS:")
        maxima = text.text.find("MAXIMUMLIMITS:")
        start = maxima if maxima >= 0 else len(text.text) if defaults >= 0 else 0
        for name, value, line in read_limits(text, "~" * start + text.text[start:]):
            queue.put(line, {name.replace("proclimit", "tasklimit"): str(value)})
        queues[queue.values["queue"]] = queue
    return queues


def _status(block: Sequence[Line]) -> Record:
    if not (hit := _QUEUE_STATUS.first(block)):
        return Record()
    names = "status", "max", "jl/u", "jl/h"
    return Record.on(hit[0].tidy(), dict(zip(names, hit[1].groups(), strict=True)))


def read_limit_rules(lines: Sequence[Line]) -> list[Record]:
    """The `Begin Limit` sections of `bresources`."""
    limits, current = [], Record()
    for line in lines:
        marks = list(_ASSIGNMENT.finditer(line.text))
        for mark, end in zip(marks, [*(m.start() for m in marks[1:]), None], strict=False):
            if mark[2]:
                current = Record()
                limits += [current] if mark[2] == "Begin" else []
            else:
                value = line.text[mark.end() : end].strip()
                # RESOURCE = [ngpus_physical,0] [matlab,4]
                listed = re.findall(r"\[(\w{1,80}), ?([\d.]{1,20})\]", value)
                values = {key.lower(): text for key, text in listed or [(mark[1], value)]}
                current.put(line.excerpt(line.text[mark.start() : end].strip()), values)
    return limits


def read_limits_in_use(lines: Sequence[Line]) -> list[Record]:
    """The rows of `blimits`, whose cells are "used/limit"."""
    rows = read_table(lines, Pattern(r"^\s*NAME\s+(?:CLUSTER\s+)?USERS\b"))
    return [row for row in rows if any("/" in value for value in row.values.values())]


def read_parents(lines: Sequence[Line]) -> list[Record]:
    rows = read_table(lines, Pattern(r"JOBID\s+PARENT\s"))
    return [row for row in rows if (row.get("parent") or "")[:1].isdecimal()]


def read_array_spec(lines: Sequence[Line]) -> str | None:
    """ "sweep[1-40]%3", from `bjobs -A`."""
    hit = Pattern(r"^\d+\s+(\S.*?\[[\d,:-]+\](?:%\d+)?)\s").first(lines)
    return hit[1][1] if hit else None


def read_reservations(lines: Sequence[Line]) -> list[Booking]:
    reservations: list[Booking] = []
    for line in lines:
        row, window = _RESERVATION.match(line.text), _WINDOW.search(line.text)
        hosts = line.text
        if row and window:
            hosts = line.text[row.start(4) : window.start()]
            system = row[2] == "sys"
            reservations.append(Booking(row[1], system, {}, window[1], window[2], line.tidy()))
        elif not reservations or len(line.text.split()) != 1:
            continue
        reservations[-1].hosts.update((h[1], int(h[2])) for h in _RESERVED_HOST.finditer(hosts))
    return reservations


def read_pools(lines: Sequence[Line]) -> list[Record]:
    return list(map(_labelled, _blocks(lines, "GUARANTEED RESOURCE POOL:")))


def read_service_classes(lines: Sequence[Line]) -> list[Record]:
    return list(map(_labelled, _blocks(lines, "SERVICE CLASS NAME:")))


def read_settings(lines: Sequence[Line]) -> Record:
    hits = [(hit[1].lower(), hit[2], line) for line, hit in _SETTING.hits(lines)]
    return Record({key: value for key, value, _ in hits}, {key: line for key, _, line in hits})
