"""bsub's refusals that need more than one line to read: wrapped ones, and a site filter's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import Basis, Candidate, Fix, Job, Line, State, Support
from diagnosis.report.finish import shorten
from diagnosis.resources.offers import hosts_for
from diagnosis.rules import refusals
from diagnosis.rules.placement import nearest_name
from diagnosis.rules.rows import from_row, from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.lsf.limits import queue_records
from diagnosis.schedulers.lsf.syntax import directive
from diagnosis.text.patterns import Pattern
from diagnosis.text.squashed import Squashed, loose

_REFUSED = loose(r"(?i)Job not submitted|Request aborted by esub")
_BY_FILTER = loose(r"Request aborted by esub")
_NOT_THE_MESSAGE = Pattern(r"(?:^|[$#%>\]] ?)bsub |^#BSUB|^Traceback|^\s*File \"|\?\s*$")
_UNKNOWN_NAME = Pattern(r"([\w.-]+): (No such queue|Bad host name)")
_MOST_LINES = 16


def refused(case: Case, job: Job) -> Iterator[Candidate]:
    if case.live or job.state is not State.UNKNOWN:
        return
    lines = [line for line in case.paste if line.text.strip()]
    text = Squashed(lines)
    hits = list(text.finditer(_REFUSED))
    if not hits:
        yield from _unseen(case, job, lines)
        return
    end = lines.index(text.line_at(hits[-1].end() - 1)) + 1
    message = _message(lines[max(0, end - _MOST_LINES) : end])
    if "Jobnotsubmitted" not in hits[-1][0] and not Squashed(message).search(_BY_FILTER):
        # In other letters than LSF's, it is a wrapper's banner, and its reasons follow it.
        yield _by_filter(case, job, _message(lines[end : end + _MOST_LINES]))
    elif Squashed(message).search(_BY_FILTER):
        yield _by_filter(case, job, message)
    else:
        yield from _by_lsf(case, job, message)


def _message(lines: Sequence[Line]) -> Sequence[Line]:
    """The last lines, back to the command or the question that stands before them."""
    before = [at for at, line in enumerate(lines[:-1]) if _NOT_THE_MESSAGE.search(line.text)]
    return lines[before[-1] + 1 :] if before else lines


def _by_lsf(case: Case, job: Job, message: Sequence[Line]) -> Iterator[Candidate]:
    for count in range(1, min(len(message), 4) + 1):
        joined = " ".join(line.text.strip() for line in message[-count:])
        found = scan(case, job, [replace(message[-count], text=joined)])
        if verdicts := [finding for finding in found if finding.basis is Basis.VERDICT]:
            cited = replace(verdicts[0], evidence=tuple(message[-count:]))
            yield _with_nearest_name(case, cited if count > 1 else verdicts[0], joined)
            return
    words, evidence = _own_words(message[-2:])
    summary = f'LSF refused the job: "{shorten(words or message[-1].text, 240)}"'
    fix = Fix("Change the bsub options as that message says, and submit it again.")
    cause = refusals.cause_of(words)
    yield Candidate(cause, "lsf.refused", summary, Support.KEYWORD, evidence=evidence, fixes=(fix,))


def _with_nearest_name(case: Case, found: Candidate, message: str) -> Candidate:
    """For a queue or a host that does not exist, where the paste also lists the real ones."""
    if not (named := _UNKNOWN_NAME.search(message)):
        return found
    name, is_queue = named[1], named[2] == "No such queue"
    noun, flag = ("queue", "-q") if is_queue else ("host or host group", "-m")
    found = replace(found, summary=f"The job was refused: there is no {noun} {name}.")
    real = queue_records(case) if is_queue else (h.name for h in hosts_for(case, Job(None)))
    nearest = nearest_name(name, real)
    if not nearest:
        return found
    fix = Fix(f"Ask for {nearest}, the nearest name that exists.", directive({flag: nearest}))
    return found.leading_with(fixes=[fix])


def _by_filter(case: Case, job: Job, message: Sequence[Line]) -> Candidate:
    words, evidence = _own_words(message)
    if words:
        return refusals.refused("lsf.esub", [words], evidence)
    return from_state(case, job, "refused in silence", *evidence)


def _own_words(message: Sequence[Line]) -> tuple[str, tuple[Line, ...]]:
    # Banners of dashes or stars, and a wrapper's exception name, say nothing.
    said = [line for line in message if len(line.text.strip(" -=*#!").split()) > 1]
    said = [line for line in said[:-1] if not refusals.is_beside_the_point(line)] + said[-1:]
    words = " ".join(line.text.strip(" -=*#") for line in said)
    words = words.partition("Request aborted by")[0].partition("Job not submitted")[0].strip()
    return words, tuple(dict.fromkeys([*said[:4], *said[-4:]]))


def _unseen(case: Case, job: Job, lines: Sequence[Line]) -> Iterator[Candidate]:
    """Pastes that show only that the answer is somewhere else."""
    for row in table("lsf", "states").rows:
        if row.pattern and (hit := row.pattern.first(lines)):
            yield from_row(case, row, job, hit[0], **hit[1].groupdict())
