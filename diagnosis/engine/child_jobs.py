"""A script that submits jobs and waits for them fails when one of them does. That one says why."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.jobs import Diagnosis, diagnose_jobs
from diagnosis.judge.relations import VAGUE
from diagnosis.logs.submissions import submitted_ids
from diagnosis.model import Job, Line, Report, State, Support
from diagnosis.report.finish import finish
from diagnosis.rules.job_log import log_lines

# Each costs several commands, and the one that failed is most often the last.
MOST_CHILDREN = 4


def with_children(case: Case, report: Report) -> Report:
    job, root = report.job, report.findings[0]
    says_little = root.cause in VAGUE or root.support is Support.HINT
    if not (case.live and case.inquiry.deep and job and job.state is State.FAILED and says_little):
        return report
    ids = submitted_ids(log_lines(case, job))[-MOST_CHILDREN:]
    children = [child for number in ids for child in owners_jobs(case, job, number)]
    failed = [c for c in children if c.state is State.FAILED and _is_its_child(case, job, c)]
    if not failed:
        return report
    found = [f for f in diagnose_apart(case, failed).findings if f.cause not in VAGUE]
    parent = f"{job.label} submitted that job, and then failed too."
    told = tuple(finish(finding.leading_with(parent)) for finding in found)
    return replace(report, findings=told or report.findings)


def owners_jobs(case: Case, parent: Job, job_id: str | None) -> list[Job]:
    """Anyone can write an id in a log. It gives no right to another user's job."""
    if not (parent.owner and job_id and case.scheduler.is_id(job_id)):
        return []
    return [job for job in case.scheduler.jobs(case, job_id) if job.owner == parent.owner]


def diagnose_apart(case: Case, jobs: Sequence[Job], said: tuple[Line, ...] = ()) -> Diagnosis:
    """Reads the jobs with no more of their parent's output than what is said of them."""
    alone = case.under(case.scheduler)
    alone.paste = said
    return diagnose_jobs(alone, jobs)


def _is_its_child(case: Case, job: Job, other: Job) -> bool:
    started, submitted, ended = map(case.local, (job.started, other.submitted, job.ended))
    in_its_time = started and submitted and ended and started <= submitted <= ended
    return bool(other.id != job.id and in_its_time)
