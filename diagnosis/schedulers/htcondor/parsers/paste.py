"""Puts together what the parts of a paste say about each job."""

from collections.abc import Iterator, Sequence

from diagnosis.model import Line
from diagnosis.schedulers.htcondor.parsers import ads
from diagnosis.schedulers.htcondor.parsers.ads import Draft, id_of, read_ads
from diagnosis.schedulers.htcondor.parsers.analysis import Analysis
from diagnosis.schedulers.htcondor.parsers.events import Event, read_events, read_user_log
from diagnosis.schedulers.htcondor.parsers.listings import read_reasons, read_rows
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

_OF_A_JOB = frozenset(
    [
        "jobstatus",
        "clusterid",
        "holdreasoncode",
        "exitcode",
        "exitsignal",
        "lastrejmatchreason",
        "numjobstarts",
        "requestmemory",
        "requestdisk",
        "memoryusage",
        "diskusage",
    ]
)
_REASONS = "holdreason", "removereason", "lastholdreason"
_NAMES_A_JOB = Pattern(
    r"\bcondor_(?:q|history)\b(?: +[^ |]+)*? +(\d{1,10}\.\d{1,9}|\d{3,10})(?: |$)"
    r"|ULOG_JOB_HELD for .*\((\d{1,10}\.\d{1,9})[.)]"
)
# What a person chose, and what is over: neither says what went wrong this time.
_NO_EVIDENCE = Pattern(
    r"(?i)^\s*(?:Cmd|Args|Arguments|Env|Environment|Executable|JobBatchName|batch_name|\w*Reason"
    r"|JobDescription|(?:periodic|on_?exit)_?\w+|transfer_?\w+) *= "
)
# The rest of DAGMan's log is full of errors that it expects.
_DAG_NEWS = Pattern(r"ERROR|Error:|failed (?:with|after)|died on|Node Name:|DAG status|halt")
_HAS_OUR_TEXT = Pattern(
    r"(?im)reason|held|hold|removed|Job (?:was|has|exec|term|disc|reco)|Shadow exc"
    r"|Error from|exceeded|files failure|condor_|^\s*\w+ *= "
)


def read_jobs(
    lines: Sequence[Line], events: Sequence[Event], analyses: Sequence[Analysis]
) -> list[Record]:
    outside = _outside_events(lines, events)
    parts = [
        *(ad for ad in read_ads(outside) if _is_a_job(ad)),
        *map(_analysed, analyses),
        *read_rows(outside),
        *read_user_log(events),
        *(reason.ad for reason in read_reasons(outside)),
    ]
    naming = (line for line in lines if "condor_" in line.text or "ULOG_" in line.text)
    named = [(line, hit[1] or hit[2]) for line, hit in _NAMES_A_JOB.hits(naming)]
    jobs: list[Draft] = []
    by_id: dict[str | None, Draft] = {}
    for part, job_id in _identified([part for part in parts if part.lines], named):
        draft = by_id.get(job_id)
        # Reasons with no ids, one under the other, are those of different jobs.
        if draft is None or (job_id is None and _has_other_reason(draft, part)):
            draft = by_id[job_id] = Draft().identify(next(iter(part.lines.values())), job_id)
            jobs.append(draft)
        draft.values.update(part.values)
        draft.lines.update(part.lines)
    return [_with_status(draft) for draft in jobs]


def unclaimed_lines(lines: Sequence[Line]) -> Sequence[Line]:
    """Without the events and reasons, which the rules weigh, and without the job's own words."""
    if lines and lines[0].private and lines[0].source.endswith(".dagman.out"):
        return [line for line in lines if _DAG_NEWS.search(line.text)]
    if not _HAS_OUR_TEXT.search("\n".join(line.text for line in lines)):
        return lines
    outside = _outside_events(lines, read_events(lines))
    claimed = {number for reason in read_reasons(outside) for number in reason.numbers}
    return [x for x in outside if x.number not in claimed and not _NO_EVIDENCE.match(x.text)]


def _outside_events(lines: Sequence[Line], events: Sequence[Event]) -> list[Line]:
    inside = {id(line) for event in events for line in event.lines}
    return [line for line in lines if id(line) not in inside]


def _is_a_job(ad: Record) -> bool:
    names = ad.values.keys()
    indented = all(line.text.startswith("  ") for line in ad.lines.values())
    # An analysis lists attributes too, indented, and is read by itself.
    if indented and not names & {"jobstatus", "clusterid", "holdreasoncode", "exitcode"}:
        return False
    return bool(names & _OF_A_JOB) and not names & {"slotid", "totalslotcpus", "start"}


def _analysed(analysis: Analysis) -> Record:
    line = next(iter(analysis.lines.values()), None) or analysis.conditions[0].line
    names = analysis.attributes
    draft = Draft(dict(names), {name: analysis.lines[name] for name in names})
    return draft.identify(line, analysis.job_id).set(line, analysed=True)


def _identified(
    parts: Sequence[Record], named: Sequence[tuple[Line, str]]
) -> Iterator[tuple[Record, str | None]]:
    """A part with no id is about the job that was last named above it, or the only one there is."""

    def start(part: Record) -> int:
        return min(line.number for line in part.lines.values())

    own = [(part, id_of(part)) for part in parts]
    by_line = {
        line.number: job_id for part, job_id in own if job_id for line in part.lines.values()
    }
    by_line = {**{line.number: job_id for line, job_id in named}, **by_line}
    ids = {job_id for _, job_id in own if job_id}
    only = next(iter(ids)) if len(ids) == 1 else None
    for part, job_id in own:
        above = range(start(part), max(start(part) - 300, 0), -1)
        job_id = job_id or next((by_line[n] for n in above if n in by_line), only)
        yield part, only if only and only.startswith(f"{job_id}.") else job_id


def _has_other_reason(draft: Draft, part: Record) -> bool:
    return any(
        name in draft.lines and draft.lines[name].number != part.lines[name].number
        for name in _REASONS
        if name in part.lines
    )


def _with_status(draft: Draft) -> Record:
    """Where the paste does not show the state, what it does show implies it."""
    implied = (
        ("removereason", ads.REMOVED),
        ("holdreason", ads.HELD),
        ("holdreasoncode", ads.HELD),
        ("analysed", ads.IDLE),
        ("exitcode", ads.COMPLETED),
        ("exitsignal", ads.COMPLETED),
    )
    for name, status in implied:
        if name in draft.values and "jobstatus" not in draft.values:
            draft.values["jobstatus"] = str(status)
    return draft
