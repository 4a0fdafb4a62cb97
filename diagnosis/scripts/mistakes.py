"""Runs the checks on a script, and turns the mistakes into findings, notes and fixes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from diagnosis.case.case import Case
from diagnosis.model import Candidate, Doubt, Fix, Job, Note, Support
from diagnosis.scripts.checks import environment, exits, habits, slips
from diagnosis.scripts.checks.dead import dead_directives
from diagnosis.scripts.checks.first_line import first_line
from diagnosis.scripts.checks.suspects import MOST_OF_A_KIND
from diagnosis.scripts.checks.values import values
from diagnosis.scripts.diff import diff
from diagnosis.scripts.model import Mistake, Severity
from diagnosis.scripts.script import Script

MOST_TOLD = 5
_OF_THE_CODE = (*slips.CHECKS, *exits.CHECKS, *environment.CHECKS, *habits.CHECKS)


def job_of(case: Case, script: Script) -> Job:
    """The job that the script would submit, going by the values that can be read."""
    sound = [s for s in script.settings if s.value is None or s.shape.admits(s.value)]
    job = script.dialect.job(case, [s for s in sound if "$" not in (s.value or "")])
    lines = {s.kind: s.line for s in sound if s.kind}
    return replace(job, lines={**job.lines, **lines})


def mistakes_in(case: Case, script: Script) -> list[Mistake]:
    """In the order of their lines."""
    found = [
        *script.unreadable,
        *first_line(script),
        *dead_directives(script),
        *values(script),
        *(m for check in _OF_THE_CODE for m in islice(check(script), MOST_OF_A_KIND)),
        *habits.no_launcher(script, job_of(case, script).request),
    ]
    return sorted(found, key=lambda mistake: mistake.line.number)


def sentence(script: Script, mistake: Mistake) -> str:
    if mistake.line not in script.lines:
        return f"The submit command {mistake.says}."
    if not script.numbered:
        return f"The line `{mistake.line.text.strip()[:60]}` {mistake.says}."
    return f"Line {script.number(mistake.line)} {mistake.says}."


def fixes(script: Script, mistakes: Sequence[Mistake]) -> tuple[Fix, ...]:
    """One diff for all that can be corrected, and then the others."""
    edited = [mistake for mistake in mistakes if mistake.edits]
    found = []
    if edited:
        text = " ".join(list(dict.fromkeys(mistake.fix for mistake in edited))[:MOST_TOLD])
        found.append(Fix(text, diff(script, (e for m in edited for e in m.edits))))
    for mistake in [mistake for mistake in mistakes if not mistake.edits][:MOST_TOLD]:
        several = len(mistakes) > 1 and mistake.line in script.lines and script.numbered
        where = f"Line {script.number(mistake.line)}: " if several else ""
        found.append(Fix(where + mistake.fix, mistake.command))
    return tuple(found)


def candidate(script: Script, mistakes: Sequence[Mistake]) -> Candidate:
    first, *others = sorted(mistakes, key=lambda mistake: bool(mistake.doubt))
    told = [sentence(script, mistake) for mistake in others[: MOST_TOLD - 1]]
    if untold := len(others) - len(told):
        told.append(f"There {'is' if untold == 1 else 'are'} {untold} more.")
    return Candidate(
        first.cause,
        f"script.{first.rule}",
        sentence(script, first),
        Support.MESSAGE,
        detail=" ".join(told) or None,
        evidence=tuple(dict.fromkeys(mistake.line for mistake in mistakes)),
        fixes=fixes(script, mistakes),
        doubts=(Doubt(first.doubt),) if first.doubt else (),
    )


def candidates(script: Script, mistakes: Sequence[Mistake]) -> Iterator[Candidate]:
    """One candidate for each cause, so that its mistakes share a diff."""
    sure = [mistake for mistake in mistakes if mistake.severity is Severity.MISTAKE]
    for cause in dict.fromkeys(mistake.cause for mistake in sure):
        yield candidate(script, [mistake for mistake in sure if mistake.cause is cause])


def notes(script: Script, mistakes: Sequence[Mistake], lead: str) -> tuple[Note, ...]:
    """One note for each kind of mistake. Each begins with `lead`."""
    by_rule: dict[str, list[Mistake]] = {}
    for mistake in mistakes:
        by_rule.setdefault(mistake.rule, []).append(mistake)
    return tuple(
        Note(
            "script",
            f"{lead}: {sentence(script, alike[0])}",
            tuple(mistake.line for mistake in alike),
            fixes(script, alike),
        )
        for alike in list(by_rule.values())[:MOST_TOLD]
    )
