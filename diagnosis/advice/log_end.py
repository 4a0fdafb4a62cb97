"""When only a job's exit code is known, says what its log shows or why it was not read."""

from dataclasses import replace

from diagnosis.case.captures import why_not
from diagnosis.case.case import Case
from diagnosis.logs.banners import bare
from diagnosis.model import Basis, Cause, Finding, Fix, Job, Line, Outcome, Support
from diagnosis.rules.job_log import log_lines
from diagnosis.rules.log_files import job_logs
from diagnosis.rules.signatures import quote
from diagnosis.rules.stated_reason import last_words
from diagnosis.rules.unknown import suspicious
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import show_ends

_LAST_LINES = 3
_OWN_ADVICE = Pattern(
    r"(?i)(?:[.,;:] |\(| - |\bplease )((?:please )?(?:re-?)?(?:run|try|use|set|ask|contact|renew"
    r"|request|load|remove|delete|install|recall|submit|wait) [^()]{3,160})"
)


def shows_a_log(fix: Fix) -> bool:
    return (fix.command or "").startswith("tail ")


def with_log_outcome(case: Case, job: Job, finding: Finding) -> Finding:
    shallow = finding.cause == Cause.UNKNOWN or finding.basis is Basis.EXIT
    if not (shallow and case.live and job.id and job.state.ended):
        return finding
    logs = job_logs(case, job)
    closed = [log for log in logs if not log.usable and log.outcome is not Outcome.NO_SUCH_FILE]
    if closed:
        text = f"I could not read its log ({why_not(closed[0])}). Run this, and paste the result."
        return finding.leading_with(fixes=[Fix(text, show_ends([closed[0].source]))])
    if (
        not logs
        or case.scheduler.windows
        or finding.cause not in (Cause.APP_EXIT_CODE, Cause.UNKNOWN)
    ):
        return finding
    if not any(log.usable for log in logs):
        return finding.leading_with(f"I found no log at {logs[0].source}.")
    lines = [line for line in log_lines(case, job) if line.private and line.text.strip()]
    if not lines:
        return _told(finding, "Its log is empty.")
    shown = suspicious(lines) or [quote(line, "") for line in lines[-_LAST_LINES:]]
    return _told(finding, "Its log names no error that I know.").adding(evidence=shown)


def with_last_words(case: Case, job: Job, finding: Finding) -> Finding:
    """A script that stops by itself mostly says why first, and in words of its own."""
    if finding.cause is not Cause.APP_EXIT_CODE or finding.basis is not Basis.EXIT:
        return finding
    if not (said := last_words(case, log_lines(case, job), finding.evidence)):
        return finding
    # The shell would have printed a signal, so the code is only a code.
    how = f"{job.label} failed with exit code {job.exit_code}" if job.exit_code else finding.summary
    how = how.partition("; nothing here")[0].rstrip(".")
    said = quote(said, "")
    fix = Fix("If that line gives the reason, fix what it names and submit the job again.")
    fix = _own_advice(said) or fix
    return replace(
        finding.adding(evidence=[said]),
        summary=f"{how}. The last thing that it printed was: {bare(said)}",
        detail=None if job.exit_code else finding.detail,
        fixes=(fix, *finding.advice),
    )


def with_own_advice(case: Case, job: Job, finding: Finding) -> Finding:
    """An error that no rule knows may itself say what to do."""
    unknown = finding.cause is Cause.APP_EXCEPTION and finding.support is Support.HINT
    # Each service has its own way to log in.
    unknown |= finding.cause is Cause.SYSTEM_CREDENTIALS
    fix = _own_advice(finding.evidence[0]) if unknown and finding.evidence else None
    return finding.leading_with(fixes=[fix]) if fix else finding


def _own_advice(said: Line) -> Fix | None:
    found = _OWN_ADVICE.search(bare(said))
    advice = found[1].rstrip(". ") if found else None
    return Fix(f'Follow its advice, "{advice}", and submit the job again.') if advice else None


def _told(finding: Finding, sentence: str) -> Finding:
    trace = Fix(
        "Put this at the top of the job script and submit it again: it then stops at the command "
        "that fails, and its log shows which that is.",
        "set -ex",
    )
    # Advice to read the log is of no use now. A command, such as one to resubmit, still is.
    kept = (fix for fix in finding.fixes if fix.command and not shows_a_log(fix))
    return replace(finding.leading_with(sentence), fixes=(trace, *kept))
