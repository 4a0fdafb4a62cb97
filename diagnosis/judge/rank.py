"""Puts the root cause first, drops what it explains, and records why each candidate lost."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from diagnosis.judge.relations import VAGUE, follows_from, is_failure, lead
from diagnosis.model import Basis, Candidate, Cause, Ruling, Support

C = TypeVar("C", bound=Candidate)

MOST_FINDINGS = 4


@dataclass(frozen=True)
class Ranking:
    # The root cause first, then those that stand beside it.
    kept: tuple[Candidate, ...]
    lost: tuple[Ruling, ...]


def ranked(candidates: Iterable[Candidate]) -> Ranking:
    """The order in which the candidates come plays no part."""
    ordered = sorted(dict.fromkeys(candidates), key=_order)
    lost = [Ruling(c, False, c.set_aside) for c in ordered if c.set_aside]
    standing = [c for c in ordered if not c.set_aside]
    merged = [_borne_out(c, standing) for c in merge_causes(standing)]
    speakers = {c.cause: c for c in reversed(standing)}
    lost += (
        Ruling(c, False, f"{speakers[c.cause].rule} names the same cause, and takes its evidence")
        for c in standing
        if c is not speakers[c.cause]
    )
    roots = {c.cause: next((root for root in merged if explains(root, c)), None) for c in merged}
    free = [c for c in merged if not roots[c.cause]] or merged
    if not free:
        return Ranking((), tuple(lost))
    first, *others = free
    kept = [first, *(c for c in others if _stands_beside(first, c))]
    for c in merged:
        if c not in kept[:MOST_FINDINGS]:
            lost.append(Ruling(c, False, _why_lost(c, first, roots[c.cause], c in kept)))
    return Ranking((_with_ending(first, merged), *kept[1:MOST_FINDINGS]), tuple(lost))


def _stands_beside(first: Candidate, other: Candidate) -> bool:
    """An error in the log that the answer names as its rival is shown too, with its own fix."""
    rival = other.place is not None and any(d.rival is other.cause for d in first.doubts)
    deep = other.basis <= Basis.FATAL or (rival and other.basis is Basis.GENERIC)
    return deep or other_jobs(first, other)


def explains(root: Candidate, other: Candidate) -> bool:
    if root.basis > Basis.FATAL or root.support is Support.HINT or root.cause == other.cause:
        return False
    if other_jobs(root, other):
        return False
    # If it is not sure that the job can never start, the scheduler's reason is shown too.
    if root.cause.startswith("request.") and not root.sure:
        return False
    if other.cause in VAGUE:
        return is_failure(root.cause) and root.cause not in VAGUE
    return follows_from(root.cause, other.cause)


def other_jobs(one: Candidate, other: Candidate) -> bool:
    return bool(one.jobs and other.jobs) and set(one.jobs).isdisjoint(other.jobs)


def merge_causes(candidates: Iterable[C]) -> list[C]:
    """Merges candidates with the same cause. It keeps the first one's words, and all evidence."""
    by_cause: dict[Cause, C] = {}
    for candidate in candidates:
        first = by_cause.setdefault(candidate.cause, candidate)
        if first is not candidate:
            by_cause[candidate.cause] = replace(
                first.adding(evidence=candidate.evidence[:2]),
                jobs=tuple(dict.fromkeys((*first.jobs, *candidate.jobs))),
                fixes=first.fixes or candidate.fixes,
            )
    return list(by_cause.values())


def _borne_out(merged: Candidate, standing: Sequence[Candidate]) -> Candidate:
    """Removes a candidate's doubts if other evidence proves the same cause."""
    proofs = (c for c in standing if c.cause is merged.cause and c.basis <= Basis.FATAL)
    proof = next((c for c in proofs if c.sure and not other_jobs(c, merged)), None)
    return (
        replace(merged, support=proof.support, doubts=()) if proof and not merged.sure else merged
    )


def _order(c: Candidate) -> tuple[object, ...]:
    """A sort key: by basis; then the scheduler's record before the log; then by place in it."""
    line = c.evidence[0].number if c.evidence else 0
    place = -math.inf if c.place is None else c.place
    bare = not (c.fixes or c.detail)
    return _depth(c), place, not c.support.firm, lead(c.cause), bare, line, c.rule, c.summary


def _depth(c: Candidate) -> tuple[int, int]:
    """Among symptoms and exit codes, one that names a cause comes before one that does not."""
    if c.basis is Basis.GENERIC:
        return c.basis, c.support is Support.HINT
    if c.basis not in (Basis.SYMPTOM, Basis.EXIT):
        return c.basis, 0
    if c.cause is Cause.APP_TASKS_FAILED and c.basis is Basis.SYMPTOM:
        return Basis.EXIT, 1
    if c.cause is Cause.UNKNOWN:
        return Basis.EXIT, 4
    if c.cause in VAGUE or c.teardown or (c.cause, c.basis) == (Cause.KILLED_CANCELLED, Basis.EXIT):
        return Basis.EXIT, 3
    return (Basis.EXIT, 2) if c.support is Support.HINT else (c.basis, 0)


def _why_lost(c: Candidate, first: Candidate, root: Candidate | None, too_many: bool) -> str:
    if too_many:
        return f"only {MOST_FINDINGS} findings are shown"
    if root:
        return f"it follows from {root.cause}"
    if _depth(first) == _depth(c):
        return f"{first.rule} is as near to the root, and comes earlier or is better supported"
    depths = f"{first.basis.name} against {c.basis.name}".lower()
    return f"{first.rule} is nearer to the root ({depths})"


def _with_ending(first: Candidate, all_: Sequence[Candidate]) -> Candidate:
    """Adds the line that shows how the job ended to the evidence for an error in its log."""
    endings = (c for c in all_ if c.basis in (Basis.EXIT, Basis.STATUS) and c is not first)
    ending = next((c for c in endings if not other_jobs(first, c)), None)
    if ending is None or first.basis not in (Basis.FATAL, Basis.GENERIC, Basis.SYMPTOM):
        return first
    succeeded = ending.cause is Cause.OK_COMPLETED and ending.place is None
    remark = "The scheduler calls it successful only because its last command was."
    return first.adding(remark if succeeded else None, ending.evidence)
