"""The rows of sacct and squeue: in the probes' columns, or in whatever layout was pasted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from diagnosis.model import Line
from diagnosis.model.capture import CUT
from diagnosis.schedulers.slurm import probes
from diagnosis.schedulers.slurm.logpath import history_rows
from diagnosis.schedulers.slurm.parsers.reasons import limit_named, reason_named
from diagnosis.schedulers.slurm.parsers.states import CODES, state_named
from diagnosis.schedulers.slurm.parsers.values import NOTHING
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record, read_table

# Records use scontrol's names for their fields.
_NAMES = {
    "jobid": ("jobarrayid", "job_id"),
    "jobstate": ("state", "st"),
    "userid": ("user", "username"),
    "jobname": ("name",),
    "runtime": ("elapsed", "time"),
    "timelimit": ("time_limit", "time_limi"),
    "submittime": ("submit", "submit_time"),
    "starttime": ("start", "start_time"),
    "endtime": ("end", "end_time"),
    "numnodes": ("nnodes", "nodes"),
    "numcpus": ("ncpus", "alloccpus", "reqcpus", "cpus"),
    "minmemorynode": ("min_memory", "min_mem"),
    "trespernode": ("tres_per_node", "gres"),
    "priority": ("prioritylong",),
    "reason": ("nodelist(reason)",),
}
_RENAMED = {alias: name for name, aliases in _NAMES.items() for alias in aliases}
_TELLING_CELLS = 9

JOB_ID = re.compile(r"\d{1,10}(?:_\[?[\d,:%-]*\]?|\+\d*)?(?:\.[\w+]*)?\+?")
HEADER = Pattern(
    r"(?i)(?:^|[\s|])(?:job_?id(?:raw)?|jobname)[\s|].*\b(?:st|state|exitcode|reason)\b"
    r"|(?-i:\bState[\s|].*\b(?:ExitCode|Elapsed|MaxRSS|JobID)\b|\bExitCode[\s|].*\bState\b)"
)
_EXIT = re.compile(r"\d{1,3}:\d{1,3}")
_CLOCK = re.compile(r"(?:\d{1,4}-)?\d{1,3}:\d\d(?::\d\d)?")


def history(lines: Sequence[Line]) -> Iterator[Record]:
    for index, row in history_rows([line.text for line in lines]):
        # The rest of the row is long, and holds the submit line.
        telling = "|".join(lines[index].text.split("|", _TELLING_CELLS)[:_TELLING_CELLS])
        yield _record(row, replace(lines[index], text=f"{telling}|{CUT}"))


def brief(lines: Sequence[Line]) -> list[Record]:
    return _columns(lines, probes.BRIEF_COLUMNS)


def waiting(lines: Sequence[Line]) -> list[Record]:
    return _columns(lines, probes.WAITING_COLUMNS)


@lru_cache(256)
def field_name(column: str) -> str:
    return _RENAMED.get(column.lower(), column.lower())


def pasted(lines: Sequence[Line]) -> Iterator[Record]:
    """A header names the cells. Without one, or where cells have slipped, their shapes do."""
    lines = [part for line in lines if "JobState=" not in line.text for part in _unflatten(line)]
    table = {next(iter(r.lines.values())): r.values for r in read_table(lines, HEADER) if r.values}
    for line in lines:
        named = _record(table.get(line, {}), line).values
        cells = _by_shape(line.text)
        has_id = JOB_ID.fullmatch(named.get("jobid", "0"))
        if has_id and (state_named(named.get("jobstate")) or _stateless(named)):
            cells = {**cells, **named, "reason": cells.get("reason", "")}
        if cells:
            yield _record(cells, line)


def is_row(text: str) -> bool:
    return bool(_by_shape(text))


def _columns(lines: Sequence[Line], columns: Sequence[str]) -> list[Record]:
    rows = ((line, line.text.removesuffix("|").split("|", len(columns) - 1)) for line in lines)
    return [
        _record(dict(zip(columns, cells, strict=True)), line)
        for line, cells in rows
        if len(cells) == len(columns) and JOB_ID.fullmatch(cells[0])
    ]


def _record(cells: Mapping[str, str], line: Line) -> Record:
    values = {field_name(name): value for name, value in cells.items() if value not in NOTHING}
    return Record.on(line, values)


def _stateless(named: Mapping[str, str]) -> bool:
    """A row of a sacct table that has no State column."""
    return (
        "jobstate" not in named
        and "jobid" in named
        and bool(_EXIT.fullmatch(named.get("exitcode", "")))
    )


def _by_shape(text: str) -> dict[str, str]:
    words = text.replace("|", " ").split(None, 40)
    if len(words) < 2 or not JOB_ID.fullmatch(words[0]):
        return {}
    # A job may be named like a state, and its name comes first.
    states = [at for at, word in enumerate(words) if state_named(word)]
    full = [at for at in states if words[at] not in CODES]
    timed = any(_CLOCK.fullmatch(word) for word in words)
    at = (full or states or [0])[-1]
    reason = _reason(words[at + 1 :])
    if not (full or reason or (states and timed and len(words) > 4)):
        return {}
    cells = {"jobid": words[0], "jobstate": words[at] if at else "PENDING", "reason": reason}
    if words[at + 1 : at + 2] == ["by"]:
        cells["jobstate"] = " ".join(words[at : at + 3])
    elif full and cells["jobstate"][:4] in ("FAIL", "CANC", "OUT_"):
        cells["exitcode"] = next((word for word in words if _is_exit_code(word)), "")
    return cells


def _is_exit_code(word: str) -> bool:
    """ "1:0" and "0:15", unlike squeue's elapsed "1:05"."""
    code, _, signal = word.partition(":")
    return bool(_EXIT.fullmatch(word)) and (signal == "0" or (code == "0" and signal[0] != "0"))


def _reason(words: Sequence[str]) -> str:
    for at, word in enumerate(words):
        text = " ".join(words[at:]).removeprefix("(")
        bracketed = word[0] == "(" and word != "(null)"
        if bracketed or word[0].isupper() or word in ("launch", "job", "user"):
            text = text.partition(")")[0] if bracketed else text
            if limit_named(text) or (len(text) > 3 and reason_named(text)):
                return (
                    text
                    if bracketed or text.startswith(("Req", "Nodes ")) or word.islower()
                    else word
                )
            if bracketed and text.isalpha() and text[0].isupper() and at == len(words) - 1:
                return text
    return ""


def _unflatten(line: Line) -> list[Line]:
    """A table that became one line: a row begins at each id as long as the first."""
    if not (" JobName" in line.text or "JOBID" in line.text or "ExitCode" in line.text):
        return [line]
    header = HEADER.search(line.text)
    words = line.text[header.start() :].split() if header else []
    ids = [at for at, word in enumerate(words) if JOB_ID.fullmatch(word)]
    if not ids:
        return [line]
    digits = [len(re.split(r"\D", words[at])[0]) for at in ids]
    starts = [0, *(at for at, n in zip(ids, digits, strict=True) if n == digits[0])]
    spans = zip(starts, [*starts[1:], len(words)], strict=True)
    return [replace(line, text=" ".join(w for w in words[a:b] if w.strip("-"))) for a, b in spans]
