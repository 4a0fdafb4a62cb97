"""Did the coaster workers ever start?"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from diagnosis.case.case import Case
from diagnosis.case.probes import LOG_TAIL
from diagnosis.model import Basis, Candidate, Cause, Fix, Job, Line, State, Support
from diagnosis.model.finding import sentences
from diagnosis.rules.rows import from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.swift import lookup, probes
from diagnosis.schedulers.swift.logpath import coasters_in
from diagnosis.schedulers.swift.lookup import Run
from diagnosis.schedulers.swift.parsers.files import LogFile, pasted_worker_logs
from diagnosis.schedulers.swift.parsers.log import TASKS_RAN
from diagnosis.schedulers.swift.rules import batch
from diagnosis.schedulers.swift.rules.chain import deepest_cause
from diagnosis.schedulers.swift.rules.experiments import with_experiments
from diagnosis.text.patterns import Pattern

# Older releases leave out the space after the block's id.
_BLOCK_FAILED = Pattern(
    r"Block task (?:ended prematurely|failed)|BLOCK_FAILED|Exitcode file .* not found"
)
_REFUSED = Pattern(r"Error submitting block task|submit job \(\w+ reported an exit code")
_TASKS_WAIT = Pattern(r"Submitted:\s*[1-9]")
_TODAY = Pattern(r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +(\d\d?) \d\d:\d\d:\d\d ")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_MOST_READ = 2
# A worker may go on writing for a while after Swift has gone.
_GRACE = timedelta(minutes=10)


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    if not isinstance(job, Run) or job.state is State.COMPLETED:
        return
    story = job.story
    failure = _REFUSED.first(story.trouble) or _BLOCK_FAILED.first(story.trouble)
    ran = "worker" in story.marks or story.shows(TASKS_RAN)
    waits = not ran and ("requested" in story.marks or story.shows(_TASKS_WAIT))
    if (ran and job.state is State.RUNNING) or not (failure or waits or "lost" in story.marks):
        return
    logs = _worker_logs(case, job)
    own = [log for log in logs if _is_of_this_run(case, job, log)]
    yield from _in_worker_logs(case, job, own)
    evidence = (failure[0],) if failure else story.cite("requested", "progress")
    if failure and (deepest := deepest_cause(story.trouble)):
        evidence += (deepest[0],)
    if "lost" in story.marks:
        return
    if failure and (ran or own):
        evidence += (*story.cite("worker"), *(log.line for log in own[:1]))
        yield from_state(case, job, "block ended", *evidence).adding(
            fixes=[_ask_about_the_job(job)]
        )
    elif failure or "cause" not in story.marks:
        older = [] if own or not _can_date(case, job) else logs
        yield _never_started(case, job, evidence, older, bool(failure))


def _worker_logs(case: Case, run: Run) -> Sequence[LogFile]:
    if not case.live:
        return pasted_worker_logs(case.paste)
    moved = run.story.settings.get("worker_logs")
    if moved and probes.WORKER_LOGS.accepts("path", moved.value):
        folder: str | None = moved.value
    else:
        account = case.output(probes.ACCOUNT, user=run.owner)
        folder = coasters_in(account.text) if account else None
    return (lookup.listing(case, probes.WORKER_LOGS, folder) if folder else None) or ()


def _days(case: Case, run: Run) -> set[str]:
    """The run's days as MMdd, by its log or by a pasted `date`."""
    days = {f"{moment:%m%d}" for moment in (run.story.began, run.story.last_heard) if moment}
    dated = _TODAY.hits(line for line in case.paste if "worker-" not in line.text)
    return days or {f"{_MONTHS.index(hit[1]) // 3 + 1:02}{int(hit[2]):02}" for _, hit in dated}


def _can_date(case: Case, run: Run) -> bool:
    return bool(run.story.blocks or _days(case, run))


def _is_of_this_run(case: Case, run: Run, log: LogFile) -> bool:
    story, block = run.story, log.name.removeprefix("worker-")
    if story.blocks:
        return block.startswith(tuple(story.blocks))
    if log.written and story.began and story.last_heard:
        return story.began <= log.written <= story.last_heard + _GRACE
    return block[:4] in _days(case, run)


def _in_worker_logs(case: Case, run: Run, logs: Sequence[LogFile]) -> Iterator[Candidate]:
    for log in logs[:_MOST_READ] if run.log else ():
        if not log.folder.endswith("/.globus/coasters"):
            case.could_not_check("the worker logs' text (I read them only in ~/.globus/coasters)")
        elif run.log and (capture := lookup.read_log(case, run.log.folder, log.name, LOG_TAIL)):
            yield from scan(case, run, capture.parse(lookup.cleaned))


def _ask_about_the_job(run: Run) -> Fix:
    job_id = next(reversed(run.story.batch_jobs), None)
    which = f"batch job {job_id}" if job_id else "that batch job, by its id"
    return Fix(f"Ask me about {which}: its scheduler knows how it ended.")


def _never_started(
    case: Case, run: Run, evidence: tuple[Line, ...], older: Sequence[LogFile], failed: bool
) -> Candidate:
    story = run.story
    logging = story.settings.get("worker_logging")
    by_logs = bool(older) and not (logging and logging.value.upper() == "NONE")
    by_markers = run.whole and "requested" in story.marks
    refused = _REFUSED.first(evidence)
    details = []
    if by_logs:
        details.append("There are worker logs from other runs, and none from this one.")
        evidence += (older[0].line,)
    elif by_markers:
        details.append("Swift asked for a block, and no worker ever registered.")
        evidence += story.cite("requested")
    elif not refused:
        details.append(
            "A lack of worker logs proves nothing, as they are off by default: set"
            " workerLoggingLevel to DEBUG, and look in ~/.globus/coasters after the next run."
        )
    if any("stage out" in line.text for line in evidence):
        details.append("The stage-out error (GRAM 155) only hides the block's own output.")
    details += [finding.summary for finding in case.once(batch.findings, run.id)[:1]]

    sure = failed and bool(by_logs or by_markers or refused)
    if refused:
        summary = "failed because its workers never started: their batch job was refused."
    elif failed:
        summary = f"failed because its workers {'' if sure else 'probably '}never started."
    elif run.state is State.RUNNING or not case.live:
        summary = "has no workers yet: their batch job still waits, or they cannot connect back."
    else:
        summary = "ended before any of its workers had started."
    finding = Candidate(
        Cause.WORKFLOW_WORKERS_NOT_STARTED,
        "swift.workers_not_started",
        f"{run.label} {summary}",
        Support.MESSAGE if sure else Support.ASSUMPTION,
        # A scheduler's refusal says more, even one that it leaves vague.
        basis=Basis.GENERIC if failed and not refused else Basis.SYMPTOM,
        detail=sentences(*details),
        evidence=evidence,
        fixes=(_ask_about_the_job(run),) if story.batch_jobs and not case.live else (),
    )
    return with_experiments(case, run, finding)
