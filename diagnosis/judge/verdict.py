"""The one place where candidates become findings, and get their confidence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

from diagnosis.judge.rank import other_jobs, ranked
from diagnosis.judge.relations import follows_from
from diagnosis.model import (
    Basis,
    Candidate,
    Cause,
    Confidence,
    Doubt,
    Finding,
    Fix,
    Ruling,
    Support,
)

MOST_DOUBTS = 2


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...]
    rulings: tuple[Ruling, ...]


def judge(candidates: Iterable[Candidate]) -> Verdict:
    ranking = ranked(candidates)
    findings = tuple(
        _finding(replace(c, doubts=(*c.doubts, *_rivals(c, ranking.kept))), ranking.kept[0])
        for c in ranking.kept
    )
    kept = (Ruling(finding, True, _why(finding)) for finding in findings)
    return Verdict(findings, (*kept, *ranking.lost))


def _rivals(candidate: Candidate, kept: Sequence[Candidate]) -> Iterator[Doubt]:
    """A doubt for each other candidate that could be the real cause instead."""
    for other in kept:
        if other is candidate or other_jobs(candidate, other):
            continue
        if follows_from(other.cause, candidate.cause) and other.cause.startswith("request."):
            yield Doubt("By my own figures, it may never be able to start.", other.cause)
        elif any(doubt.rival is other.cause for doubt in candidate.doubts):
            continue
        elif candidate is kept[0] and _as_strong(other, candidate):
            yield Doubt("The log shows another error too. Either may have ended it.", other.cause)


def _as_strong(other: Candidate, first: Candidate) -> bool:
    in_the_log = first.place is not None and other.place is not None
    return in_the_log and other.sure and other.basis is first.basis is Basis.FATAL


def _finding(candidate: Candidate, first: Candidate) -> Finding:
    if candidate.support is Support.HINT or candidate.cause is Cause.UNKNOWN:
        confidence = Confidence.LOW
    elif candidate.sure:
        confidence = Confidence.HIGH
    else:
        confidence = Confidence.MEDIUM
    # Under the answer, it is no news that the answer "may be the real cause".
    news = [d for d in candidate.doubts if candidate.cause is first.cause or d.rival != first.cause]
    told = _with_doubts(candidate, tuple(news[:MOST_DOUBTS]))
    values = {field.name: getattr(told, field.name) for field in fields(Candidate)}
    return Finding(**values, confidence=confidence)


def _with_doubts(candidate: Candidate, doubts: tuple[Doubt, ...]) -> Candidate:
    """The reply says what else it may be, and gives the one command that would tell."""
    detail = candidate.detail or ""
    detail = " ".join([detail, *(d.text for d in doubts if d.text not in detail)]).strip()
    fixes = candidate.fixes
    command = next((doubt.command for doubt in doubts if doubt.command), None)
    if command and all(fix.command != command for fix in fixes):
        ask = Fix("To be sure, run this and paste the result here.", command)
        fixes = (*candidate.advice, ask)
    return replace(candidate, detail=detail or None, fixes=fixes)


def _why(finding: Finding) -> str:
    doubts = "".join(f" {doubt.text}" for doubt in finding.doubts)
    return f"{finding.confidence} confidence: it rests on {finding.support}.{doubts}"
