"""Follows the `Caused by` chain to its deepest useful line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Basis, Candidate, Cause, Fix, Job, Line, State, Support
from diagnosis.report.finish import shorten
from diagnosis.rules.rows import from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.swift.lookup import Run
from diagnosis.schedulers.swift.rules.changes import with_changes
from diagnosis.text.patterns import Pattern

_CAUSED_BY = "Caused by:"
_KEEPS_BLOCKS_OUT = ("request.", Cause.SYSTEM_CREDENTIALS, Cause.SYSTEM_SCHEDULER, "workflow.")
# What a site's settings can bring about.
_FROM_SETTINGS = (
    Cause.KILLED_WALLTIME,
    Cause.KILLED_MEMORY,
    Cause.APP_MEMORY,
    Cause.REQUEST_WALLTIME,
)
_OWN_CLASS = Pattern(r"\borg\.(?:globus|griphyn)\.")
_CLASS = Pattern(r"^(?:[\w$]+\.)+\w*(?:Exception|Error)\b:?\s*")
_WRAPPER = Pattern(
    r"(?i)null$|$|Exception in |exception @|(?:Job|Application \S+) failed with and? exit code"
    r"|Job failed$|Task failed$|Block task|Error submitting block|(?:Could not|Cannot) submit job$"
)


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    if not isinstance(job, Run):
        return
    trouble = job.story.trouble
    # Of two errors of equal weight, the one further down the chain is nearer to the root.
    found = _known(case, job, trouble)[::-1]
    found = [replace(f, place=at - len(found) - 1) for at, f in enumerate(found)]
    if case.live and job.state is State.RUNNING:
        # Swift retries a task that fails, so only what keeps every block out counts yet.
        found = [f for f in found if f.cause.startswith(_KEEPS_BLOCKS_OUT)]
    for finding in found:
        yield with_changes(case, job, finding) if finding.cause in _FROM_SETTINGS else finding
    deepest = deepest_cause(trouble)
    if deepest and job.state is not State.RUNNING and not _known(case, job, [deepest[0]]):
        line, text = deepest
        yield from_state(case, job, "deepest cause", line, text=shorten(text, 160))


def _known(case: Case, run: Run, lines: Sequence[Line]) -> list[Candidate]:
    """The errors that the catalogue knows, without the exceptions that Swift wraps them in."""
    return [
        finding
        for finding in scan(case, run, lines)
        if not (finding.basis is Basis.GENERIC and finding.cause == Cause.APP_EXCEPTION)
        or not _OWN_CLASS.search(finding.evidence[0].text)
    ]


def deepest_cause(lines: Sequence[Line]) -> tuple[Line, str] | None:
    """The last cause that is more than a wrapper. Older releases put it on the next line."""
    deepest = None
    for at, line in enumerate(lines):
        if line.text.lstrip().startswith(_CAUSED_BY):
            text = line.text.strip().removeprefix(_CAUSED_BY).strip()
            if not text and lines[at + 1 : at + 2] and _CAUSED_BY not in lines[at + 1].text:
                line, text = lines[at + 1], lines[at + 1].text.strip()
            text = _CLASS.sub("", text)
            if not _WRAPPER.match(text):
                deepest = line, text
    return deepest


def without_an_end(case: Case, job: Job) -> Iterator[Candidate]:
    """A directory that tells nothing, or a log that just stops."""
    if not isinstance(job, Run) or not case.live or job.state is not State.UNKNOWN:
        return
    unknown = Candidate(Cause.UNKNOWN, "swift.no_log", "", Support.HINT, Basis.WARNING)
    if job.log is None:
        summary = f"I see no Swift log in {job.id} or in a run directory there."
        fix = Fix("Name the run's directory, such as run001, or paste what Swift printed.")
        yield replace(unknown, summary=summary, fixes=(fix,))
    elif job.story.last_heard is None and not job.story.marks:
        summary = f"I could read nothing of the run's log, {job.log.name}."
        yield replace(unknown, summary=summary, fixes=(Fix("Paste its last 200 lines here."),))
    elif job.log.written:
        yield Candidate(
            Cause.KILLED_SIGNAL,
            "swift.log_stops",
            f"{job.label} never finished: its log stops at {case.when(job.log.written)}, so Swift"
            " itself was probably killed.",
            Support.ASSUMPTION,
            Basis.EXIT,
            detail="A closed terminal and a login node's limits are the usual reasons.",
            evidence=job.cite("state"),
            fixes=(Fix("Start it again under nohup or tmux, with -resume and its restart log."),),
        )
