"""Errors in the log that are not the answer, but that the job's owner may want to know of."""

from collections.abc import Iterator

from diagnosis.jobs import Diagnosis
from diagnosis.judge.timeline import EARLIER_RUN, SURVIVED
from diagnosis.model import Basis, Note, Support
from diagnosis.report.finish import shorten

_LONGEST_QUOTE = 140

_NOTES = {
    SURVIVED: (
        "survived",
        "The job went on after an error at line {line}, which may have harmed its results: "
        '"{text}"',
    ),
    EARLIER_RUN: (
        "earlier_run",
        "This log also holds an earlier run, which {says} (line {line}). My answer is about the "
        "latest.",
    ),
}


def notes(diagnosis: Diagnosis) -> Iterator[Note]:
    told = {finding.cause for finding in diagnosis.findings}
    for why, (kind, wording) in _NOTES.items():
        errors = (
            error
            for error in (ruling.candidate for ruling in diagnosis.rulings)
            if error.set_aside == why and error.place is not None
            if error.cause not in told and error.basis <= Basis.GENERIC
        )
        if error := min(errors, key=lambda e: (e.support is Support.HINT, e.place), default=None):
            told.add(error.cause)
            line = error.evidence[0]
            text = shorten(line.text.strip(), _LONGEST_QUOTE)
            said = wording.format(says=error.cause.says, line=line.number, text=text)
            yield Note(kind, said, (line,))
