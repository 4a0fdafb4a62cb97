"""Nodes, partitions, reservations and licences."""

from collections.abc import Sequence
from functools import lru_cache

from diagnosis.model import CPUS, DISK, GPUS, MEMORY, Blocker, Host, Line
from diagnosis.model.capture import CUT
from diagnosis.schedulers.slurm.parsers import values
from diagnosis.schedulers.slurm.parsers.scontrol import records
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record, read_table

# A node that is powered down is not out of service: Slurm starts it when it is needed.
_OUT = ("DOWN", "DRAIN", "DRAINED", "DRAINING", "FAIL", "FAILING", "NOT_RESPONDING", "INVALID_REG")
_NODE_FIELDS = (
    *("NodeName", "CPUAlloc", "CPUEfctv", "CPUTot", "AvailableFeatures", "Gres", "GresUsed"),
    *("RealMemory", "AllocMem", "MemSpecLimit", "State", "TmpDisk", "Partitions", "CfgTRES"),
    "AllocTRES",
)
_SHOWN = ("cpualloc", "cputot", "gres", "gresused", "realmemory", "allocmem", "nodename")
_NODE_MARKS = [(name.lower(), f" {name}=") for name in _NODE_FIELDS]
_SINFO = Pattern(r"\bPARTITION\s.*\bTIMELIMIT\b")


def nodes(lines: Sequence[Line]) -> tuple[Host, ...]:
    simple = {line.number: _one_line(line) for line in lines if line.text.startswith("NodeName=")}
    whole = {number: record for number, record in simple.items() if record}
    rest = records([line for line in lines if line.number not in whole])
    found = (r for r in (*whole.values(), *rest) if r.get("nodename") and r.get("cputot"))
    hosts = (_host(record) for record in found if "FUTURE" not in (record.get("state") or ""))
    return tuple(sorted(hosts, key=lambda host: host.line.number if host.line else 0))


def _one_line(line: Line) -> Record | None:
    """The few fields that matter, of a node that has one line and no free text."""
    text = f" {line.text} "
    if " Reason=" in text or " State=" not in text or text.count(" NodeName=") > 1:
        return None
    fields, quoted, end = {}, "", 0
    for key, mark in _NODE_MARKS:
        if (at := text.find(mark)) < 0:
            continue
        stop = text.find(" ", at + 1)
        if (value := text[at + len(mark) : stop]) not in values.NOTHING:
            fields[key] = value
            if key in _SHOWN and at >= end:
                quoted, end = quoted + (f" {CUT}" if at > end else "") + text[at:stop], stop
    if not _block(fields.get("state", "")):
        line = Line(line.source, line.number, f"{quoted.strip()} {CUT}", line.private)
    return Record(fields, dict.fromkeys(_SHOWN, line) | {"state": line})


def partitions(lines: Sequence[Line]) -> dict[str, Record]:
    """From scontrol, or from the table of a pasted sinfo."""
    found = {}
    for row in read_table(lines, _SINFO):
        name, limit = row.get("partition") or "", row.get("timelimit") or ""
        if row.get("avail") in ("up", "down", "drain", "inact"):
            fields = {"partitionname": name.rstrip("*"), "maxtime": limit}
            fields["state"] = row.values["avail"].upper()
            found[name.rstrip("*")] = Record.on(row.lines["partition"], fields)
    named = (r for r in records(lines) if r.get("partitionname") and r.get("maxtime"))
    return found | {record.values["partitionname"]: record for record in named}


def reservations(lines: Sequence[Line]) -> list[Record]:
    return [record for record in records(lines) if record.get("reservationname")]


def licenses(lines: Sequence[Line]) -> dict[str, Record]:
    return {r.values["licensename"]: r for r in records(lines) if r.get("licensename")}


def _host(record: Record) -> Host:
    get = record.values.get
    models = values.gpus(get("gres"))
    memory, kept_back = values.size(get("realmemory")), values.size(get("memspeclimit")) or 0
    totals = {
        CPUS: _count(get("cpuefctv") or get("cputot")),
        MEMORY: memory and memory - kept_back,
        GPUS: sum(models.values()),
        DISK: values.size(get("tmpdisk")),
    }
    used = {
        CPUS: _count(get("cpualloc")),
        MEMORY: values.size(get("allocmem")),
        GPUS: _gpus_in_use(record) if models else 0,
        DISK: 0,  # Slurm does not share disk out.
    }
    total = {resource: amount for resource, amount in totals.items() if amount is not None}
    block = _block(get("state", ""))
    return Host(
        record.values["nodename"],
        total,
        free={r: total[r] - taken for r, taken in used.items() if taken is not None and r in total},
        queues=_names(get("partitions", "")) or None,
        features=_names(get("availablefeatures", "")),
        gpu_models=frozenset(filter(None, models)),
        block=block,
        block_reason=get("reason", "").rpartition(" [")[0] or None if block else None,
        blocked_since=values.moment(get("reason", "").rpartition("@")[2].rstrip("]")),
        line=values.quote(record, *(("state", "reason", "nodename") if block else _SHOWN)),
    )


_count = lru_cache(1024)(units.parse_int)


@lru_cache(1024)
def _names(text: str) -> frozenset[str]:
    return frozenset(filter(None, text.split(",")))


def _gpus_in_use(record: Record) -> int | None:
    if record.get("gresused"):
        return sum(values.gpus(record.get("gresused")).values())
    counted = "gres/gpu" in values.tres(record.get("cfgtres"))
    return values.tres(record.get("alloctres")).get("gres/gpu", 0) if counted else None


@lru_cache(256)
def _block(state: str) -> Blocker | None:
    flags = state.split("+")
    if "*" in state or any(flag in _OUT or flag.startswith("REBOOT") for flag in flags):
        return Blocker.DOWN
    if any(flag.startswith("MAINT") for flag in flags):
        return Blocker.MAINTENANCE
    return Blocker.RESERVED if "RESERVED" in flags else None
