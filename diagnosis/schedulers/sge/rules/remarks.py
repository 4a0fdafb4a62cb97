"""The scheduler's remarks in `qstat -j`. Each is about one queue or host, and most are noise."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import Row, table
from diagnosis.model import MEMORY, Candidate, Cause, Doubt, Job, Line, Support
from diagnosis.rules.rows import from_row
from diagnosis.schedulers.sge import request
from diagnosis.schedulers.sge.job import asked_of, detail_of
from diagnosis.schedulers.sge.syntax import verify
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_QUEUE = Pattern(r'queue(?: instance)? "([^"@]+)')
_OFFERED = Pattern(r"offers only (\w)(\w):([\w.-]+)=(\S+)")
_ASKED = Pattern(r"\(-l ([^)]*)\)")
_UNKNOWN = Pattern(r"unknown resource \(([^)]+)\)")


def about(job: Job, phrase: str) -> list[Line]:
    return [line for line in _relevant(job) if phrase.lower() in line.text.lower()]


def _relevant(job: Job) -> list[Line]:
    """Without those on queues that the job did not ask for."""
    detail = detail_of(job)
    lines = detail.remarks if detail else []
    named = [(line, match[1] if (match := _QUEUE.search(line.text)) else None) for line in lines]
    unwanted = {queue for line, queue in named if "hard queue list" in line.text}
    wanted = job.request.queues
    return [
        line
        for line, queue in named
        if queue is None or (queue not in unwanted and (not wanted or queue in wanted))
    ]


def stated(case: Case, job: Job, measured: bool) -> Candidate | None:
    """What the remarks say. Where the queues were `measured`, only what that cannot show."""
    meanings = {line: _meaning(job, line.text) for line in _relevant(job)}
    meant = [(line, row) for line, (row, _) in meanings.items() if row]
    if measured:
        meant = [(line, row) for line, row in meant if row.tags & {"whole", "unmeasured"}]
    if not meant:
        return None
    causes = [row.cause for _, row in meant]
    line, row = min(meant, key=lambda pair: _order(job, pair[0], pair[1], causes))
    alike = [other for other, its in meant if its.cause == row.cause and other is not line]
    rivals = {its.cause for _, its in meant if "vague" not in its.tags} - {row.cause}
    found = from_row(
        case, row, job, line, *alike[:2], *job.cite("resources", "pe")[:1], **meanings[line][1]
    )
    if row.support.firm and ("whole" in row.tags or not rivals):
        return found
    if row.cause.startswith("queue."):
        text = "Grid Engine's remarks are much the same for a job that can never start."
        rival = Cause.REQUEST_RESOURCES
    else:
        text, rival = "Another queue or host may be able to take it later.", Cause.QUEUE_RESOURCES
    doubt = Doubt(text, None if measured else rival, verify(job))
    return replace(found, support=Support.ASSUMPTION, doubts=(doubt,))


def _order(job: Job, line: Line, row: Row, causes: Sequence[str]) -> tuple[int, int]:
    """A remark on a queue that could take the job later comes before those on others."""
    text = line.text.lower()
    # A refusal by the one queue that it asks for, as a whole, leaves nothing to wait for.
    named = _QUEUE.search(line.text)
    by_its_queue = named and (named[1],) == job.request.queues and "@" not in text
    if "whole" in row.tags or (by_its_queue and row.cause.startswith("request.")):
        tier = 0
    elif "vague" in row.tags:
        tier = 5
    elif "dropped because" in text:
        # Said of every queue, so it counts for much only where the job asks for that one.
        tier = 2 if job.request.queues else 4
    else:
        tier = 1 if row.cause.startswith("queue.") else 3
    return tier, -causes.count(row.cause)


def _meaning(job: Job, text: str) -> tuple[Row | None, dict[str, str]]:
    """Its row of the table, and what fills that row's gaps."""
    if "reservation" not in text.lower() and (offered := _OFFERED.search(text)):
        return _shortage(job, text, *offered.groups())
    if unknown := _UNKNOWN.search(text):
        return _row("unknown resource", request.kind_of(unknown[1])), {"name": unknown[1]}
    if "because of cluster queue" in text.lower():
        name = (asked[1] if (asked := _ASKED.search(text)) else "").partition("=")[0]
        kind = "walltime" if name in request.TIME_LIMITS else request.kind_of(name)
        return _row("over the queue's limit", kind), {"name": name}
    return next(iter(table("sge", "remarks").matching(text)), None), {}


def _shortage(
    job: Job, text: str, level: str, source: str, name: str, left: str
) -> tuple[Row, dict[str, str]]:
    asked = asked_of(job).resources.get(name)
    if match := _ASKED.search(text):
        asked = dict(item.partition("=")[::2] for item in match[1].split(",")).get(name, asked)
    kind = "cpus" if name == "slots" else request.kind_of(name)
    wants, left = f"{name}={asked}" if asked else name, left.removesuffix(".000000")
    amount = request.amount(name, left)
    if kind == MEMORY and amount is not None:
        left = units.size(amount)
    gaps = {"name": name, "wants": wants, "left": left}
    if name in request.TIME_LIMITS or source == "f" or amount is None:
        kind = {"hostname": "nodes", "h_rt": "walltime", "s_rt": "walltime"}.get(name, kind)
        return _row("not on offer", kind), gaps
    row = _row(
        "in use", "license" if level == "g" and not kind else kind if kind != "disk" else None
    )
    return replace(row, tags=frozenset({"whole"})) if level == "g" else row, gaps


def _row(key: str, kind: str | None) -> Row:
    row = table("sge", "remarks").by_key[key]
    return replace(row, cause=Cause(f"{row.cause.partition('.')[0]}.{kind}")) if kind else row
