"""The last step for every finding: secrets out, sizes bounded, and a fix where it had none."""

from collections.abc import Iterable
from dataclasses import replace

from diagnosis.model import Finding, Fix, Line, Note
from diagnosis.model.capture import CUT
from diagnosis.text.redact import redact

MOST_EVIDENCE = 8
LONGEST_LINE = 380
LONGEST_SUMMARY = 300


def finish(finding: Finding) -> Finding:
    fixes = finding.fixes if finding.cause.startswith("ok.") else finding.advice
    return replace(
        finding,
        summary=shorten(" ".join(finding.summary.split()), LONGEST_SUMMARY),
        detail=finding.detail and redact(finding.detail),
        evidence=_evidence(finding.evidence),
        fixes=_fixes(fixes),
    )


def finish_note(note: Note) -> Note:
    return replace(
        note,
        text=redact(note.text),
        evidence=_evidence(note.evidence),
        fixes=_fixes(note.fixes),
    )


def shorten(text: str, most: int) -> str:
    # Secrets go first: a cut could take away the part by which one is recognised.
    text = redact(text)
    return text if len(text) <= most else text[: most - 1].rstrip() + CUT


def _evidence(lines: Iterable[Line]) -> tuple[Line, ...]:
    shown = (
        replace(line, text=shorten(line.text.strip(), LONGEST_LINE))
        for line in lines
        if line.text.strip()
    )
    distinct = list(dict.fromkeys(shown))
    kept = distinct[:MOST_EVIDENCE]
    # A private line is what marks the wording as private, so one must stay.
    if not any(line.private for line in kept):
        kept[-1:] = [line for line in distinct if line.private][:1] or kept[-1:]
    return tuple(kept)


def _fixes(fixes: Iterable[Fix]) -> tuple[Fix, ...]:
    safe = (
        replace(fix, text=redact(fix.text), command=fix.command and redact(fix.command))
        for fix in fixes
    )
    return tuple(dict.fromkeys(safe))
