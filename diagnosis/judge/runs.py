"""Finds the part of a log that counts, where several jobs or attempts wrote to it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from diagnosis.judge.kinds import is_chore, is_error, is_stop
from diagnosis.logs import progress
from diagnosis.logs.matching import Hit
from diagnosis.model import Basis, Cause, Job, Line, State
from diagnosis.text.patterns import Pattern
from diagnosis.text.prefixes import unprefixed

_RUNS_AGAIN = (Cause.KILLED_PREEMPTED, Cause.SYSTEM_NODE_FAILURE)
_TIME = Pattern(r"\S*\d:\d\d:\d\d")
_RESTART_WORDS = ("start", "tempt", "retri", "Re-")
_RESTART = Pattern(
    r"Trying to restart job|Execution is retried|Re-submitted process|will restart worker group"
    r"|(?i:^\W*(?:starting |retry |restart )?attempt #?(?:[2-9]|\d\d)\b)"
    r"|(?i:^\W*restarting (?:job|run|from))"
)
_OPENS = Pattern(r"(?i)^\W*(?:job|run|start)\w*\b|\bstart(?:ed|ing)\b|^\W+\w.*\d\d:\d\d")
_DATE_WORD = Pattern(
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b"
    r"|\b(?:[A-Z]{1,3}T|UTC) \d{4}\b"
)
_SUCCEEDED = Pattern(
    r"\(100%\) done|(?i:(?:completed|finished) successfully|successfully (?:completed|finished))"
    r"|(?i:\b(?:attempt|try|retry) #?\d+ succe|\bsucceeded (?:on|after|at) )"
)


def this_run(hits: Sequence[Hit], lines: Sequence[Line], job: Job) -> tuple[int, int]:
    """The places at which it begins and ends."""
    return _own_part(hits, lines, job) or (_latest_run(hits, lines, job), len(lines))


def succeeds_after(lines: Sequence[Line], at: int, job: Job) -> bool:
    """Whether the log, or a calm last line with the job's record, shows that a retry worked."""
    rest = lines[at + 2 :][-200:]
    calm = job.state is State.COMPLETED and rest and not progress.TROUBLE.search(rest[-1].text)
    return bool(calm or _SUCCEEDED.first(rest))


def _own_part(hits: Sequence[Hit], lines: Sequence[Line], job: Job) -> tuple[int, int] | None:
    """Where the job that was asked about begins and ends, in a log that names other jobs too."""
    stops = [hit for hit in hits if is_stop(hit)]
    own = [hit for hit in stops if hit.groups["job"] == job.id]
    others = [hit for hit in stops if hit.groups["job"] != job.id]
    # With no record, the id was only read from this log.
    if not own or not others or job.state is State.UNKNOWN:
        return None
    start = max((hit.last + 1 for hit in others if hit.last < own[0].first), default=0)
    return start, own[-1].last + 1 if others[-1].first > own[-1].last else len(lines)


def _latest_run(hits: Sequence[Hit], lines: Sequence[Line], job: Job) -> int:
    """The place at which the last attempt begins, if the log shows enough of it to judge."""
    if not hits:
        return 0
    start = 0
    retry = _last_retry(lines, hits[0].last)
    if retry and (
        any(hit.first > retry and hit.basis <= Basis.GENERIC for hit in hits)
        or _SUCCEEDED.first(lines[retry:][-200:])
    ):
        start = retry
    stops = [hit for hit in hits if is_stop(hit)]
    start = max(start, _own_heading(hits, lines, job), _after_requeue(hits))
    for hit in stops:
        # Without output between them, these are lines picked from several logs.
        other_job = hit.groups["job"] != stops[-1].groups["job"]
        if other_job and progress.calm_lines(lines, hit.last, stops[-1].first):
            start = max(start, hit.last + 1)
    first = next((hit for hit in hits if is_error(hit) and not is_chore(hit)), None)
    again = first and _last_reopening(lines, first.last)
    if again and lines[0].source == lines[-1].source:
        ended = any(is_stop(hit) for hit in hits if hit.last < again)
        failed_again = any(is_error(hit) for hit in hits if hit.first > again)
        if ended or failed_again or job.state is State.COMPLETED:
            start = max(start, again)
    return start


def _after_requeue(hits: Sequence[Hit]) -> int:
    """A job that is put back in the queue appends to its log. Each attempt ends at its own time."""
    ends = [
        (hit, (hit.groups["job"], when[0]))
        for hit in hits
        if hit.signature.scheduler and "job" in hit.groups and (when := _TIME.search(hit.matched))
    ]
    job, last = ends[-1][1] if ends else ("", "")
    requeued = {end for hit, end in ends if hit.signature.cause in _RUNS_AGAIN and end[0] == job}
    return max((hit.last + 1 for hit, end in ends if end in requeued - {(job, last)}), default=0)


def _own_heading(hits: Sequence[Hit], lines: Sequence[Line], job: Job) -> int:
    """Where the job prints its id, if an earlier run printed another in the same words."""
    if job.state is State.UNKNOWN or not job.id:
        return 0
    own = Pattern(rf"(?:^|\D){re.escape(job.id)}(?:\D|$)")
    known = {hit.first for hit in hits}
    places = range(hits[0].last + 1, len(lines))
    at = next((at for at in places if job.id in lines[at].text and at not in known), 0)
    if not (at and own.search(lines[at].text) and (shape := _shape(lines[at]))):
        return 0
    above = (line for line in lines[: hits[0].first] if line.source == lines[at].source)
    alike = [line for line in above if _shape(line) == shape]
    return at if alike and not any(job.id in line.text for line in alike) else 0


def _last_retry(lines: Sequence[Line], after: int) -> int | None:
    """The place of the last line that announces another attempt."""
    later = range(len(lines) - 1, after, -1)
    likely = (at for at in later if any(word in lines[at].text for word in _RESTART_WORDS))
    return next((at for at in likely if _RESTART.search(unprefixed(lines[at].text))), None)


def _last_reopening(lines: Sequence[Line], after: int) -> int | None:
    """Where the log's first two lines come again, as when another job appends to the file."""
    # In a paste, the log begins under the heading that `tail` gives it.
    top = max((at + 1 for at in range(after) if lines[at].text.startswith("==> ")), default=0)
    own = range(top, len(lines))
    places = [at for at in own if lines[at].source == lines[after].source and lines[at].text]
    opening = [_shape(lines[at]) for at in places[:2]]
    if len(set(opening)) < 2 or not opening[0] or places[0] >= after:
        return None
    first, second = (lines[at].text[:400] for at in places[:2])
    if progress.TROUBLE.search(first):
        return None
    # Where the error follows at once, the first line alone must mark a start.
    alone = progress.TROUBLE.search(second) or places[1] >= after or not opening[1]
    if alone and not _OPENS.search(first):
        return None
    again = [
        at
        for at, following in pairwise(places[2:])
        if lines[at].text[:1] == first[:1]
        and _shape(lines[at]) == opening[0]
        and (
            _OPENS.search(lines[at].text[:400]) if alone else _shape(lines[following]) == opening[1]
        )
    ]
    # If they also come again before the error, each rank or each round of a loop prints them.
    return again[-1] if again and again[0] > after else None


def _shape(line: Line) -> str:
    """Its first words, without the numbers and dates that differ from run to run."""
    words = _DATE_WORD.sub("", line.text[:80]).split()
    return " ".join([word for word in words if word.rstrip(":,").isalpha()][:2])
