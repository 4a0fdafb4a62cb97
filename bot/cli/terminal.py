"""Prints reports, as JSON or for a person."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import NoReturn

import click

from diagnosis.model import Finding, Fix, Report
from diagnosis.report.as_json import to_json
from diagnosis.report.display import bar_chart, evidence_table, footer, printable, rulings_table


def print_reports(
    reports: Iterable[Report], as_json: bool, why: bool = False, failed: bool = False
) -> NoReturn:
    """Print the reports and exit. The status is 1 if `failed`, or if any input had no answer."""
    for at, report in enumerate(reports):
        failed |= report.problem is not None
        for fault in report.faults:
            click.echo(f"whyjob: a rule crashed on {fault.what}\n{fault.traceback}", err=True)
        if as_json:
            print(json.dumps(to_json(report, why)), flush=True)
        else:
            click.echo("\n" * bool(at) + "\n".join(_lines(report)))
            if why and report.rulings:
                click.secho("\nHow the answer was chosen", bold=True)
                click.echo(printable("\n".join(rulings_table(report.rulings))))
    sys.exit(int(failed))


def _lines(report: Report) -> Iterator[str]:
    for at, finding in enumerate(report.findings):
        yield from _finding(finding, "\nAlso: " if at else "")
    for note in report.notes:
        yield f"\n{printable(note.text)}"
        yield from _fixes(note.fixes, "")
    if report.not_checked:
        yield click.style(printable(f"\nNot checked: {'; '.join(report.not_checked)}."), dim=True)
    if not report.problem:
        yield click.style(f"\n{footer(report)}", dim=True)


def _finding(finding: Finding, lead: str) -> Iterator[str]:
    family = finding.cause.partition(".")[0]
    colour = {"ok": "green", "queue": "yellow", "hold": "yellow", "unknown": None}.get(
        family, "red"
    )
    yield lead + click.style(printable(finding.summary), fg=colour, bold=True)
    if finding.detail:
        yield printable(finding.detail)
    if finding.bars:
        yield ""
        yield from (f"  {row}" for row in bar_chart(finding.bars))
    if finding.evidence:
        yield click.style("\nEvidence", bold=True)
        yield from (f"  {printable(row)}" for row in evidence_table(finding.evidence))
    yield from _fixes(finding.fixes, "\n" + click.style("Fix: ", bold=True))
    yield from (f"{link.title}: {link.url}" for link in finding.links)


def _fixes(fixes: Iterable[Fix], lead: str) -> Iterator[str]:
    for at, fix in enumerate(fixes):
        yield ("" if at else lead) + printable(fix.text)
        for line in (fix.command or "").splitlines():
            yield click.style(f"  {printable(line)}", fg="cyan")
