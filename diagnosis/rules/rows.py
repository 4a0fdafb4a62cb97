"""Words a row of a scheduler's table for one job."""

from dataclasses import replace
from typing import cast

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import Row, table
from diagnosis.catalogue.template import Values
from diagnosis.model import Candidate, Change, Fix, Job, Line
from diagnosis.resources import offers

_OF_THE_SYNTAX = ("{inspect}", "{release}", "{resume}")


def from_row(case: Case, row: Row, job: Job, /, *evidence: Line, **gaps: str) -> Candidate:
    """`gaps` fill the row's templates, beside `{job}`. In a command each is quoted."""
    values = Values(job.label, job.id, gaps)

    def command(template: str | None) -> str | None:
        if template == "{resubmit}":
            return offers.resubmission(case, job, Change())
        if template in _OF_THE_SYNTAX:
            return cast(str | None, getattr(case.scheduler.syntax, template[1:-1])(job))
        return values.if_known(template, command=True)

    return Candidate(
        row.cause,
        row.rule,
        values.text(row.summary or f"{{Job}} {row.says}."),
        row.support,
        row.basis,
        detail=row.detail and values.text(row.detail),
        evidence=(*evidence, *job.cite(*row.cite)),
        fixes=tuple(Fix(values.text(fix.text), command(fix.command)) for fix in row.fixes),
        culprit=job.only_host if row.cause.startswith("system.") else None,
        doubts=tuple(replace(doubt, command=command(doubt.command)) for doubt in row.doubts),
    )


def from_state(case: Case, job: Job, key: str, /, *evidence: Line, **gaps: str) -> Candidate:
    """The row with this key in the scheduler's `tables/states.toml`."""
    return from_row(case, table(case.scheduler.name, "states").by_key[key], job, *evidence, **gaps)
