"""A job that crashed and then sat there until its time limit needs a fix, and not more time."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.model import Candidate, Cause, Doubt, Fix

_DOUBT = Doubt(
    "It printed no progress after this error, and was stopped only at its time limit: it seems to "
    "have crashed and then hung, so a longer limit would not help. If its other output files show "
    "that it kept working, the limit is the cause after all.",
    Cause.KILLED_WALLTIME,
)
_FAIL_FAST = Fix(
    "Make the whole job end when one of its processes fails, so that it does not use up its time."
)


def crash_before_limit(candidates: Sequence[Candidate]) -> list[Candidate]:
    standing = [c for c in candidates if not c.set_aside]
    limits = [c for c in standing if c.cause is Cause.KILLED_WALLTIME]
    # Several jobs' logs may be pasted together.
    crashes = [c for c in standing if c.last_words and len({*c.jobs, *_jobs(limits)}) <= 1]
    if not limits or not crashes:
        return list(candidates)

    def judged(c: Candidate) -> Candidate:
        if c in limits:
            return replace(c, set_aside="the job had crashed before it reached the limit")
        if c not in crashes:
            return c
        return replace(
            c,
            evidence=(*c.evidence, *limits[0].evidence[:1]),
            fixes=(*c.advice, _FAIL_FAST),
            doubts=(_DOUBT, *c.doubts),
        )

    return list(map(judged, candidates))


def _jobs(candidates: Sequence[Candidate]) -> set[str]:
    return {job for candidate in candidates for job in candidate.jobs}
