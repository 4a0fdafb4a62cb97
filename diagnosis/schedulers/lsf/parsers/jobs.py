"""Finds the jobs in bjobs' tables and JSON, in long records and in job reports."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from diagnosis.model import Line, State
from diagnosis.schedulers.lsf.parsers.pending import Reasons, read_reasons
from diagnosis.schedulers.lsf.parsers.record import JobRecord, read_record
from diagnosis.text.patterns import Pattern
from diagnosis.text.sections import sections
from diagnosis.text.squashed import Squashed
from diagnosis.text.table import Record, read_table
from diagnosis.text.unwrap import unwrap

STATES = {
    "PEND": State.PENDING,
    "WAIT": State.PENDING,
    "PROV": State.PENDING,
    "PSUSP": State.HELD,
    "RUN": State.RUNNING,
    "USUSP": State.SUSPENDED,
    "SSUSP": State.SUSPENDED,
    "DONE": State.COMPLETED,
    "EXIT": State.FAILED,
    "ZOMBI": State.FAILED,
    "UNKWN": State.UNKNOWN,
}
# A continuation is indented as far as the timestamp is wide, which may have a year.
_INDENTS, _WIDTH = (" " * 21, " " * 26), 79

LONG_HEADER = re.compile(r"Job(?: Id)? ?<\d{1,12}(?:\[\d{1,10}\])?>, ?[A-Z]")
REPORT_HEADER = re.compile(r"Subject: Job \d")
ROW = re.compile(rf" {{0,20}}(\d{{1,12}})\s{{1,20}}(\S{{1,99}})\s{{1,20}}({'|'.join(STATES)})\s")
_ELEMENT = re.compile(r"\S\[(\d{1,10})\]\s")
_CUSTOM_HEADER = Pattern(r"^\s*JOBID[\s|].*\b(?:STAT|EXIT_CODE|EXIT_REASON|PEND_REASON)\b")
# A string ends at the next key's quote at the latest, so this is linear.
JSON_PAIR = re.compile(r'"([A-Z_]{2,30})" ?: ?("(?:[^"\\]|\\.)*+")')
_BACK_IN_QUEUE = re.compile(r"\w{3} \w{3} [\d :]{11,16}: Pending: ")
_POLICY = re.compile(r"\s{0,20}(?:QUEUE|APPLICATION NAME): ")
_TERM = re.compile(r"TERM_[A-Z_]{2,30}")


def unwrapped(lines: Sequence[Line]) -> list[Line]:
    return unwrap(lines, _INDENTS, _WIDTH)


def read_jobs(lines: Sequence[Line]) -> list[JobRecord]:
    """A record for each job, with what several commands show of it put together."""
    lines = unwrapped(lines)
    texts = [line for line in lines if not JSON_PAIR.search(line.text)]
    records = [*read_listing(lines), *_custom_rows(texts), *_records(texts)]
    by_id: dict[str | None, JobRecord] = {}
    for record in records:
        # Text with no header of its own goes on from the job before it.
        key = record.get("jobid") or next(reversed(by_id), None)
        by_id[key] = merged(by_id[key], record) if key in by_id else record
    return list(by_id.values())


def read_history(lines: Sequence[Line]) -> list[JobRecord]:
    """Long records alone. Ids are reused, so of two under one id the later is kept."""
    parts = (part for part in _split(unwrapped(lines)) if LONG_HEADER.match(part[0].text))
    return list({record.get("jobid"): record for record in map(read_record, parts)}.values())


def read_failed_start(lines: Sequence[Line]) -> Reasons | None:
    """Why the job last went back to the queue, if that was for a start that failed."""
    text = Squashed([line for line in unwrapped(lines) if _BACK_IN_QUEUE.match(line.text)][-1:])
    reasons = read_reasons(text, text.text)
    return reasons if reasons.of("failed_start") else None


def merged(earlier: JobRecord, later: JobRecord) -> JobRecord:
    if earlier.get("stat") and later.get("stat") not in (None, earlier.get("stat")):
        # It has moved on, so what was said of its state is out of date.
        stale = ("term", "exit_code", "signal")
        values = {key: value for key, value in earlier.values.items() if key not in stale}
        earlier = JobRecord(values, earlier.lines)
    return JobRecord(
        {**earlier.values, **later.values},
        {**earlier.lines, **later.lines},
        later.reasons if later.reasons.found else earlier.reasons,
    )


def read_listing(lines: Sequence[Line]) -> list[JobRecord]:
    """`bjobs -json`, read pair by pair: each value keeps its line, and a cut paste still reads."""
    rows: list[Record] = []
    for line in lines:
        for name, quoted in JSON_PAIR.findall(line.text):
            key = name.lower()
            if not rows or key in rows[-1].values or key == "jobid":
                rows.append(Record())
            shown = line if len(line.text) < 200 else line.excerpt(quoted)
            rows[-1].put(shown, {key: _unquoted(quoted)})
    return [_listed(r) for r in rows if {"stat", "exit_reason", "pend_reason"} & r.values.keys()]


def _unquoted(quoted: str) -> str:
    try:
        return str(json.loads(quoted, strict=False)) if "\\" in quoted else quoted[1:-1]
    except ValueError:
        return quoted[1:-1]


def _listed(row: Record) -> JobRecord:
    row = row.only(*(key for key, value in row.values.items() if value.strip() not in ("", "-")))
    values, lines = row.values, row.lines
    if values.get("jobindex", "0") != "0" and "jobid" in values:
        values["jobid"] += f"[{values['jobindex']}]"
    if term := _TERM.search(values.get("exit_reason", "")):
        values["term"], lines["term"] = term[0], lines["exit_reason"]
        values.setdefault("stat", "EXIT")
    reasons = Reasons()
    if "pend_reason" in values:
        text = Squashed([replace(lines["pend_reason"], text=values["pend_reason"])])
        reasons = read_reasons(text, text.text)
    return JobRecord(values, lines, reasons)


def _custom_rows(lines: Sequence[Line]) -> Iterator[JobRecord]:
    """Tables made with `bjobs -o`."""
    if not any("JOBID" in line.text and _CUSTOM_HEADER.search(line.text) for line in lines):
        return
    for row in read_table(lines, _CUSTOM_HEADER):
        is_default = "from_host" in row.values and "submit_time" in row.values
        known = row.values.get("stat", "EXIT") in STATES
        if known and not is_default and (row.get("jobid") or "").isdecimal():
            yield _listed(row)


def _split(lines: Sequence[Line]) -> list[list[Line]]:
    parts: list[list[Line]] = [[]]
    for line in lines:
        if LONG_HEADER.search(line.text) or REPORT_HEADER.search(line.text) or ROW.match(line.text):
            parts.append([])
        parts[-1].append(line)
    return [part for part in parts if part]


def _records(lines: Sequence[Line]) -> Iterator[JobRecord]:
    parts = _split(lines)
    # A rerun appends its report under a new id, so reports go by name, and the latest job counts.
    reports: dict[object, JobRecord] = {}
    for at, part in enumerate(parts):
        head = part[0].text
        if REPORT_HEADER.search(head):
            record = read_record(_without_output(part))
            element = (record.get("jobid") or "").partition("[")[2]
            key = record.get("job_name") or record.get("jobid"), element
            reports[key] = max(record, reports.get(key, record), key=_number)
        elif row := ROW.match(head):
            yield _row(row, part)
        elif at or len(parts) == 1 or LONG_HEADER.search(head):
            record = read_record(_without_queues(_without_output(part)))
            if record.values or record.reasons.found:
                yield record
    yield from reports.values()


def _number(record: JobRecord) -> int:
    return int((record.get("jobid") or "0").partition("[")[0])


def _without_output(part: list[Line]) -> list[Line]:
    ends = [at for at, line in enumerate(part) if "The output (if any)" in line.text]
    if not ends:
        return part
    pointers = [line for line in part[ends[0] + 1 :] if line.text.startswith("Read file <")]
    return part[: ends[0] + 1] + pointers[:1]


def _without_queues(part: Sequence[Line]) -> list[Line]:
    """`bqueues -l` and `bapp -l` print their limits just as a job's record does."""
    before = (takewhile(lambda x: not _POLICY.match(x.text), each) for each in sections(part))
    return [line for lines in before for line in lines]


def _row(row: re.Match[str], part: Sequence[Line]) -> JobRecord:
    """A row of the default table. `bjobs -p` and `-s` print the reasons under it."""
    rest = part[0].text[row.end() :]
    element = _ELEMENT.search(rest)
    job_id = f"{row[1]}[{element[1]}]" if element else row[1]
    values = {"jobid": job_id, "user": row[2], "stat": row[3], "queue": "".join(rest.split()[:1])}
    # In a flattened paste the reasons share the row's line.
    below = read_record(_without_queues(part if ";" in rest else part[1:]))
    return merged(JobRecord(values, {"stat": part[0]}), below)
