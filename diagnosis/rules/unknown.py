"""The answer when nothing names a cause: the suspicious lines, and what to paste next."""

from collections.abc import Collection, Iterator, Sequence

from diagnosis.case.case import Case
from diagnosis.catalogue.hints import cause_hints, fix_for
from diagnosis.judge.timeline import in_time
from diagnosis.logs.mentions import is_speech, script_places
from diagnosis.logs.suspects import suspects
from diagnosis.model import Basis, Candidate, Cause, Fix, Job, Line, State, Support
from diagnosis.rules import record
from diagnosis.rules.job_log import log_lines
from diagnosis.rules.no_failure import SHORT_LOG, no_failure
from diagnosis.rules.signatures import quote, recognised

_LONGEST_QUESTION = 80


def unknown_finding(case: Case, job: Job) -> Candidate:
    lines = tuple(log_lines(case, job))
    known = case.once(recognised, lines)
    harmless = [hit for hit in known if hit.signature.harmless]
    details = list(dict.fromkeys(hit.signature.summary for hit in harmless))[:2]
    survived = []
    with case.guard("the order of the log"):
        aside = (hit for hit in in_time(known, lines, job) if hit.set_aside)
        survived = [x for x in aside if x.basis is not Basis.WARNING or x.signature.stops_nothing]
    if calm := no_failure(case, job, lines, {hit.line.number for hit in (*harmless, *survived)}):
        return calm.adding(" ".join(details))
    shown = suspicious(lines, {hit.line.number for hit in harmless})
    if shown:
        details.insert(0, "The lines below are the most suspicious, but none settles it.")
    return Candidate(
        Cause.UNKNOWN,
        "unknown",
        f"I don't know yet: {_what_is_there(case, job, lines)}.",
        Support.HINT,
        detail=" ".join(details) or None,
        evidence=(*job.cite("state"), *shown),
        fixes=tuple(_fixes(case, job)),
    )


def suspicious(lines: Sequence[Line], known: Collection[int] = ()) -> list[Line]:
    """The lines that look most like errors, ready to be quoted."""
    return [quote(line, part) for line, part in suspects(lines, known)]


def _what_is_there(case: Case, job: Job, lines: Sequence[Line]) -> str:
    if case.live:
        return f"nothing that I could see of {job.label.lower()} names a cause"
    if not any(line.text.strip() for line in case.paste):
        return "the text is empty"
    if len(script_places(case.paste)) > len(case.paste) * 0.7:
        return "this is a job script, and I need what the job or the scheduler printed"
    return "nothing here names a cause"


def _fixes(case: Case, job: Job) -> Iterator[Fix]:
    if fix := _for_symptom(case, job):
        yield fix
    # A hint with a command has already said what to collect.
    if not (fix and fix.command):
        yield from _next_steps(case, job)


def _for_symptom(case: Case, job: Job) -> Fix | None:
    """What to try if the asker describes trouble that prints no error, such as an empty log."""
    if case.live or job.state is not State.UNKNOWN:
        return None
    said = (line.text[:1000] for line in case.paste[:_LONGEST_QUESTION])
    text = " ".join(text for text in said if is_speech(text) or len(case.paste) <= SHORT_LOG)
    fix = fix_for(text, cause_hints(Cause.UNKNOWN))
    # The scheduler's own command is better than a list for all of them.
    return None if fix and fix.command and case.scheduler.name else fix


def _next_steps(case: Case, job: Job) -> Iterator[Fix]:
    if case.to_run:
        yield Fix("Run this, and paste the result here.", case.to_run[0])
    else:
        yield from record.look_at(case, job, "Paste the job's record here, or give me its id.")
    if not (job.state.waiting or case.scheduler.windows or case.live):
        yield Fix("If it ran, paste the end of its error output.", "tail -n 100 ERRORFILE")
