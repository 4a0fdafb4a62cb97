"""When the bot may not see a job or its log, says so and asks the owner to paste it."""

from collections.abc import Iterable
from dataclasses import replace

from diagnosis.advice.log_end import shows_a_log
from diagnosis.case.case import Case
from diagnosis.model import Basis, Capture, Cause, Fix, Job, Report
from diagnosis.model.capture import CLOSED

PASTE = "It only reads. Check its output for secrets, and paste it here or in a message to me."


def ask_owner(case: Case, job: Job, lead: str) -> Fix | None:
    command = case.scheduler.syntax.show(job)
    return Fix(f"{lead} {PASTE}", command) if command else None


def with_closed_log(case: Case, report: Report, read: Iterable[Capture]) -> Report:
    """`read` is all that the full answer looked at. The command names no private path."""
    first, job = report.findings[0], report.job
    shallow = first.cause is Cause.UNKNOWN or first.basis in (Basis.EXIT, Basis.STATUS)
    closed = any(capture.errors == CLOSED for capture in read)
    if not (shallow and closed and job and job.state.ended):
        return report
    lead = "My account may not read its log. The job's owner can show it with this command."
    ask = ask_owner(case, job, lead)
    # It takes the place of advice to read the log, whose path may only be a guess.
    kept = [fix for fix in first.fixes if not shows_a_log(fix)]
    first = replace(first, fixes=(ask, *kept)) if ask else first
    return replace(report, findings=(first, *report.findings[1:]), unseen=True)
