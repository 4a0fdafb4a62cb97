"""A running job whose log ends in an error, a question or a wait."""

from collections.abc import Iterator
from dataclasses import dataclass

from diagnosis.case.case import Case
from diagnosis.case.named_logs import modified
from diagnosis.catalogue.tables import table
from diagnosis.logs.progress import TROUBLE
from diagnosis.model import Basis, Candidate, Capture, Cause, Doubt, Fix, Job, Line, State, Support
from diagnosis.rules.job_log import root_in
from diagnosis.rules.log_files import job_logs
from diagnosis.rules.signatures import quote
from diagnosis.text.clean import clean_lines
from diagnosis.text.patterns import Pattern
from diagnosis.text.prefixes import message
from diagnosis.text.redact import redact
from diagnosis.text.sections import last_file

_LAST_LINES = 40
# After this many seconds, the log's last line is not one that the job is about to move on from.
_PAUSED_AFTER = 10
# A wait that is announced this many times in a row goes on although the log grows.
_REPEATS = 5
_QUESTION = Pattern(r"(?i)(?:\by(?:es)?\]?/\[?no?\b\S{0,12}|password[^:]{0,40}:|^\(i?Pdb\))\s*$")
# This is a question only where the line is left open for the answer.
_PROMPT = Pattern(r"(?i)^\W*(?:please )?(?:enter|type|choose|select|press) .{0,80}$|\?\s*$")
_WAITS = Pattern(r"(?i)(?:^|[:,;.\]] +|still )(?:waiting|blocking waiting|acquiring) \S")
_COUNTS_THE_WAIT = Pattern(r"(?i)\d+ ?(?:s|sec\w*|min\w*)\b|(?:attempt|try) #?\d+(?:/\d+)?")

_ANSWER = Fix(
    "Nobody can type an answer in a job. Give the program its option for that, such as `--yes`,"
    " give it the answer as input (`echo y | PROGRAM`), or do this step before you submit."
)


@dataclass(frozen=True)
class LastLog:
    """The end of the log that was written to last."""

    lines: list[Line]
    # For how many seconds it has not grown. A paste and an older gate do not tell.
    silent: float | None
    # Whether the last line has no line end yet.
    open_line: bool = False

    @property
    def paused(self) -> bool:
        return (self.silent or 0) >= _PAUSED_AFTER


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    # Reading the logs must not delay a first answer, and one task does not speak for the others.
    if job.state is not State.RUNNING or job.more_alike or (case.live and not case.inquiry.deep):
        return
    log = last_log(case, job)
    if not (log and log.lines and (why := _why(case, job, log))):
        return
    ends_in, detail, evidence, fixes = why
    yield Candidate(
        Cause.APP_HANG,
        "running.stuck",
        f"{job.label} is still running, but it may be stuck: its log ends in {ends_in}.",
        Support.ASSUMPTION,
        Basis.GENERIC,
        detail,
        evidence,
        (*fixes, *end_it(case, job)),
        doubts=(Doubt("If its other output files still grow, it is working."),),
        while_running=True,
    )


def end_it(case: Case, job: Job) -> tuple[Fix, ...]:
    cancel = case.scheduler.syntax.cancel(job)
    return (Fix("If you are sure that it is stuck, end it.", cancel),) if cancel else ()


def last_log(case: Case, job: Job) -> LastLog | None:
    usable = [log for log in job_logs(case, job) if log.usable]
    if not usable:
        return _pasted_log(case)
    log = max(usable, key=lambda log: (bool(log.text.strip()), log.modified or 0))
    return case.once(_end_of, job, log)


def _end_of(case: Case, job: Job, log: Capture) -> LastLog:
    # Before it is cut, since a key's first line is what marks the others as secret.
    lines = [x for x in clean_lines(redact(log.text), log.source, private=True) if x.text.strip()]
    written, started = modified(log), case.local(job.started)
    since = written and max(written, started or written)
    silent = (case.now - since).total_seconds() if since else None
    return LastLog(lines[-_LAST_LINES:], silent, not log.text.endswith("\n"))


def _pasted_log(case: Case) -> LastLog | None:
    lines = [line for line in last_file(case.paste) if line.text.strip()]
    return LastLog(lines[-_LAST_LINES:], None) if lines else None


def _why(
    case: Case, job: Job, log: LastLog
) -> tuple[str, str | None, tuple[Line, ...], tuple[Fix, ...]] | None:
    """What the log ends in, more about that, the lines, and the fixes."""
    last = log.lines[-1]
    shown, text = (quote(last, ""),), message(last.text)
    if _QUESTION.search(text) or (log.open_line and log.paused and _PROMPT.search(text)):
        return "a question", None, shown, (_ANSWER,)
    said = [_COUNTS_THE_WAIT.sub("", message(line.text)) for line in log.lines]
    repeated = said[-_REPEATS:] == said[-1:] * _REPEATS
    waits = (log.paused or repeated or not case.live) and _WAITS.search(text)
    wait = next(iter(table(None, "waits").matching(text)), None) if waits else None
    # The lines above a wait may say why what it waits for never comes.
    above = log.lines[: said.index(said[-1])] if wait else log.lines
    if (wait or log.paused) and (error := _error(case, job, above)):
        detail = error.summary.replace(job.label, "A program in it", 1)
        return "an error", detail, (*error.evidence[:3], *shown[: bool(wait)]), error.fixes[:1]
    return (wait.says, None, shown, wait.fixes) if wait else None


def _error(case: Case, job: Job, lines: list[Line]) -> Candidate | None:
    """One that these lines end in. After an error that it has handled, a program prints more."""
    error = root_in(case, job, case.scheduler.log_lines(lines))
    if not (error and error.basis <= Basis.GENERIC and error.last_words):
        return None
    last = lines[-1]
    ends_badly = last.text[:1].isspace() or TROUBLE.search(last.text)
    return error if ends_badly or last in error.evidence else None
