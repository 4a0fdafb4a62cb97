"""`tracejob`: replays the daemons' log lines into a record with the names of `qstat -f`."""

from collections.abc import Iterator, Sequence

from diagnosis.model import Line
from diagnosis.schedulers.pbs.parsers.records import ID
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

# The letter names the log: S the server's, L the scheduler's, M a node's, A the accounting.
LINE = Pattern(r"(\d\d/\d\d)/(\d{4}) (\d\d:\d\d:\d\d)\S* +([SLMA]) +(.*\S)")
_HEAD = Pattern(r"^\s*Job: (\d\S*)")
_COUNTED = Pattern(r"(Exit_status|(?:resources_used|Resource_List)\.\w+)=(\S+)")
# The scheduler's lines that give no reason for a wait.
_NO_REASON = Pattern(
    r"Considering |Job run|Job preempted|Job is a top job|Job will never run|Fairshare|Formula"
    r"|Simulation|Employing|Limited running|Evaluating|Allocated|Failed to satisfy"
    r"|Preempt|No preempt"
)
_IN_RECORD = Pattern(r"Job Queued at|Job to be deleted|Post job file|^Exit_status=|Job requeued")
# Each sets fields from its groups. tracejob sorts by the second only, and within one second
# things happen in this order.
_EVENTS = [
    (Pattern(source), fields)
    for source, fields in (
        (
            r"enqueuing into (\S+), state ([QHW])",
            {"queue": "{0}", "job_state": "{1}", "traced": "1"},
        ),
        (
            r"Job Queued at .*owner = (\S+), job name = (\S+),",
            {"job_owner": "{0}", "job_name": "{1}"},
        ),
        (r"^Not Running: (.*)", {"job_state": "Q", "comment": "Not Running: {0}"}),
        (r"Job will never run with", {"never": "1"}),
        (r"Job Run at request", {"job_state": "", "comment": "", "last_started": "1"}),
        (
            r"Holds (\w+) set at request of ([\w.-]+)",
            {"job_state": "H", "hold_types": "{0}", "comment": "Job held by {1}"},
        ),
        (r"Holds \w+ released", {"job_state": "Q", "hold_types": "", "comment": ""}),
        (r"suspend job by Scheduler", {"job_state": "S", "substate": "45"}),
        (r"signaled with suspend by (?:[^S]|S[^c])", {"job_state": "S", "substate": "43"}),
        (r"resume job by", {"job_state": "", "substate": ""}),
        (r"Post job file processing error", {"stageout_status": "0"}),
        (r"Exit_status=", {"job_state": "F"}),
        (r"Job (?:Rerun at request|requeued)", {"job_state": "Q", "requeued": "1"}),
        (r"Job preempted by requeuing", {"job_state": "Q", "exit_status": "-11"}),
        (
            r"Job to be deleted at request of ([\w.-]+)",
            {"job_state": "F", "comment": "terminated by {0}"},
        ),
        (r"Job deleted (?:at|as)|not satisfy dependency|Dependency request", {"job_state": "?"}),
    )
]


def jobs(lines: Sequence[Line]) -> list[Record]:
    traces: list[tuple[Line | None, list[Line]]] = [(None, [])]
    for line in lines:
        if _HEAD.search(line.text):
            traces.append((line, []))
        elif LINE.search(line.text):
            traces[-1][1].append(line)
    found = (_replayed(head, own) for head, own in traces if own)
    return [r for r in found if r.get("job_state", "last_started", "job_owner")]


def is_replayed(line: Line) -> bool:
    """Whether all that it says is in the record, so that no signature need read it."""
    match = LINE.search(line.text) if line.text[:40].count("/") > 1 else None
    return bool(match and (match[4] == "L" or _IN_RECORD.search(match[5])))


def _replayed(head: Line | None, lines: Sequence[Line]) -> Record:
    match = head and _HEAD.search(head.text)
    job = Record.on(head, {ID: match[1]}) if head and match else Record()
    values = job.values
    for _, line, fields in sorted(_events(lines), key=lambda event: event[0]):
        if "last_started" in fields:
            fields |= {"exit_status": "", "never": "", "requeued": ""}
        elif "job_state" in fields:
            values.pop("last_started", None)
        job.put(line, fields)
    if values.get("requeued") and values.get("job_state") == "F" and not values.get("comment"):
        values["job_state"] = "Q"
    if values.get("never") and values.get("job_state") == "Q":
        values["comment"] = values.get("comment", "").replace("Not Running", "Can Never Run", 1)
    return job.only(*(name for name, value in values.items() if value not in ("", "?")))


def _events(lines: Sequence[Line]) -> Iterator[tuple[tuple[str, int], Line, dict[str, str]]]:
    for line, match in LINE.hits(lines):
        day, year, time, log, text = match.groups()
        if log == "L" and not _NO_REASON.match(text):
            text = f"Not Running: {text}"
        if log == "A":
            # Its exit status is 0 for an attempt that was lost, so only the request is taken.
            asked = (m for m in _COUNTED.finditer(text) if m[1].startswith("Resource_List"))
            for m in asked:
                yield ("", 0), line.excerpt(m[0]), {m[1].lower(): m[2]}
            continue
        for rank, (pattern, templates) in enumerate(_EVENTS):
            if found := pattern.search(text):
                fields = {name: value.format(*found.groups()) for name, value in templates.items()}
                fields |= {m[1].lower(): m[2] for m in _COUNTED.finditer(text)}
                yield (f"{year}/{day} {time}", rank), line, fields
