"""The rule that reads a job's log, from the cluster or from a paste."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from diagnosis.case.case import Case
from diagnosis.case.named_logs import path_of
from diagnosis.case.probes import LOG_TAIL, MAX_LOG
from diagnosis.judge.rank import ranked
from diagnosis.logs.by_job import logs_by_job, logs_by_task
from diagnosis.logs.long_logs import sift
from diagnosis.model import Basis, Candidate, Capture, Doubt, Job, Line, Support
from diagnosis.rules.log_files import job_logs
from diagnosis.rules.signatures import read_log
from diagnosis.rules.stated_reason import stated_reason
from diagnosis.text.clean import clean_lines

MOST_JOBS = 200


def log_findings(case: Case, job: Job) -> Iterator[Candidate]:
    """The candidates from the log, including those that are set aside."""
    lines = log_lines(case, job)
    logs = {} if job.id or case.live else logs_by_job(lines)
    ids = [job_id for job_id in logs if job_id]
    if len(ids) > 1:
        yield from _in_order(_job_by_job(case, job, logs))
        return
    if ids:
        job = replace(job, id=ids[0])
    found, size = read_log(case, job, lines), LOG_TAIL
    # An end that shows only consequences has its cause further back.
    if case.live and not case.awaiting and not any(map(_names_a_cause, found)):
        longer = log_lines(case, job, MAX_LOG)
        if more := read_log(case, job, longer):
            lines, found, size = longer, more, MAX_LOG
    reason = stated_reason(case, job, lines, found)
    logs_read = _live_logs(case, job, size)
    yield from _in_order([_doubting(c, logs_read) for c in (*found, reason) if c])


def _doubting(found: Candidate, logs: Sequence[Capture]) -> Candidate:
    """Adds a doubt if the deciding line is from a log that is only guessed to be the job's."""
    deciding = {line.source for line in found.evidence[:1]}
    return found.adding(
        doubts=(
            Doubt(
                f"I take {path_of(log)} for this job's log only because it was last written while"
                " the job ran. Check that no other program wrote it."
            )
            for log in logs
            if log.guessed and log.source in deciding
        )
    )


def root_in(case: Case, job: Job, lines: Sequence[Line]) -> Candidate | None:
    """The error that these lines show to be the cause."""
    return next(iter(ranked(_in_order(read_log(case, job, lines))).kept), None)


def _in_order(found: list[Candidate]) -> list[Candidate]:
    return [replace(candidate, place=at) for at, candidate in enumerate(found)]


def _job_by_job(case: Case, job: Job, logs: Mapping[str | None, list[Line]]) -> list[Candidate]:
    """Each job's root cause, the commonest first."""
    if len(logs) > MOST_JOBS:
        case.could_not_check(f"the output of {len(logs) - MOST_JOBS:,} more jobs")
    roots = [
        replace(root, jobs=(job_id,) if job_id else root.jobs)
        for job_id, lines in islice(logs.items(), MOST_JOBS)
        if (root := root_in(case, replace(job, id=job_id), lines))
    ]
    counts = Counter(root.cause for root in roots)
    return sorted(roots, key=lambda root: -counts[root.cause])


def _names_a_cause(finding: Candidate) -> bool:
    sure = finding.basis is Basis.GENERIC and finding.support.weakness <= Support.PATTERN.weakness
    return not finding.set_aside and (finding.basis <= Basis.FATAL or sure)


def log_lines(case: Case, job: Job, size: int = LOG_TAIL) -> list[Line]:
    """The pasted lines that may be evidence and, for a job that has ended, its logs' last lines."""
    if tasks := pasted_tasks(case, job):
        own = [*tasks.get(None, ()), *tasks.get(job.array_tasks[0], ())]
        lines = list(case.scheduler.log_lines(own))
    else:
        lines = list(case.in_paste(case.scheduler.log_lines))
    for capture in _live_logs(case, job, size):
        if capture.usable:
            lines += case.scheduler.log_lines(case.once(_lines_of, capture))
        else:
            case.could_not_check(f"the job's log {capture.source}", capture)
    return lines


def _live_logs(case: Case, job: Job, size: int) -> list[Capture]:
    return job_logs(case, job, size) if case.live and job.id and job.state.ended else []


def pasted_tasks(case: Case, job: Job) -> Mapping[int | None, list[Line]]:
    """Empty unless the paste shows logs of this array's tasks under their names."""
    logs = case.in_paste(logs_by_task, job.array_id) if job.array_id and job.array_tasks else {}
    return logs if set(logs) - {None} else {}


def _lines_of(case: Case, log: Capture) -> list[Line]:
    if len(log.text) > 4 * LOG_TAIL:
        return sift([log.text.encode(errors="replace")], log.source, case.catalogue, private=True)
    return clean_lines(log.text, log.source, private=True)
