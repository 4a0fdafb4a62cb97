"""Turns a report into a chat message. Callers must first remove what may not be shown."""

from collections.abc import Iterable, Iterator, Sequence, Sized

from diagnosis.model import Basis, Cause, Confidence, Finding, Fix, Line, Report
from diagnosis.report.display import bar_chart, evidence_table, footer, printable, short_source
from diagnosis.report.finish import shorten
from diagnosis.report.privacy import without_private
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.redact import redact
from handlers.ports.message import (
    Anchor,
    Block,
    Bold,
    Button,
    Code,
    Literal,
    Message,
    Paragraph,
    Part,
    Span,
    compose,
    paragraph,
)
from handlers.settings import Logs

_EVIDENCE_SHOWN = 5
_FINDINGS_SHOWN = 6
_PADDING = Pattern(r"[ \t]{3,}")


def answer_card(
    report: Report, logs: Logs, buttons: Sequence[Button] = (), remarks: Sequence[Part] = ()
) -> Message:
    """The main answer. `remarks` come first: a notice from on-call, for example."""
    first, *others = report.findings
    parts = [*remarks, *_cause(first)]
    if first.evidence:
        parts += _brief_evidence(first.evidence[:_EVIDENCE_SHOWN])
    parts.append(withheld_note(report, logs))
    parts += fix_blocks(first.fixes, "Next: " if _has_no_cause(report) else "Fix: ")
    parts += (paragraph(Anchor(link.title, link.url)) for link in first.links)
    for finding in others[: _FINDINGS_SHOWN - 1]:
        parts += fact("Also", finding.summary), _jobs(finding), *fix_blocks(finding.fixes[:1])
    if (more := len(report.findings) - _FINDINGS_SHOWN) > 0:
        parts.append(f"And {more} more: press Evidence.")
    parts += *_notes(report), *_to_run(report), not_checked(report.not_checked)
    return compose(
        first.summary,
        *parts,
        footer="" if report.problem else _footer(report),
        buttons=buttons,
        notification=_notification(report),
    )


def notes_card(report: Report) -> Message:
    """What the slower lookups added, for when the first answer cannot be edited."""
    about = f"job {report.job.id}" if report.job and report.job.id else "the job"
    return compose(f"More about {about}:", *_notes(report))


def evidence_card(report: Report, logs: Logs, remark: str | None = None) -> Message:
    """Every finding with all of its lines, and the commands that were run."""
    parts: list[Part] = [remark, withheld_note(report, logs)]
    for at, finding in enumerate(report.findings):
        if at:
            parts.append(fact("Also", finding.summary))
        parts += *_cause(finding), evidence_block(finding.evidence)
        parts += fix_blocks(finding.fixes, "Fix: ")
    for note in report.notes:
        parts += prose(note.text), evidence_block(note.evidence)
    parts += section("Commands run and files read", commands_run(report.commands))
    parts.append(not_checked(report.not_checked))
    headline = report.findings[0].summary
    return compose(headline, *parts, footer=_footer(report), notification=_notification(report))


def commands_run(commands: Iterable[str], longest: int = 600) -> Code | None:
    return code_block(shorten(command, longest) for command in commands)


def evidence_block(lines: Sequence[Line]) -> Code | None:
    return code_block(evidence_table(lines)) if lines else None


def general_words(report: Report) -> str:
    """The cause, in words that repeat nothing from a log or a paste."""
    label = report.job.label if report.job else "The job"
    return f"{label} {report.findings[0].cause.says}."


def wants_more(report: Report) -> bool:
    """Whether the reply asks for something to be pasted."""
    first = report.findings[0]
    unsure = first.confidence is not Confidence.HIGH or Basis.FATAL < first.basis < Basis.STATUS
    return _has_no_cause(report) or unsure or bool(report.not_checked or report.to_run)


def _has_no_cause(report: Report) -> bool:
    return report.problem is not None or report.findings[0].cause == Cause.UNKNOWN


def _cause(finding: Finding) -> Iterator[Part]:
    if finding.detail:
        yield prose(finding.detail)
    yield _jobs(finding)
    if finding.bars:
        yield code_block(bar_chart(finding.bars))


def _brief_evidence(lines: Sequence[Line]) -> Iterator[Part]:
    """The evidence for a phone's 40 columns: each source is named once, and spaces are cut."""
    sources: dict[str, str] = {}
    for line in lines:
        if line.source != "paste":
            source = short_source(line)
            sources.setdefault(source.partition(":")[0].partition(" ")[0], source)
    named = units.listing(list(sources.values()))
    yield paragraph(Bold("Evidence"), f" from {named}" if named else "")
    yield code_block(_PADDING.sub("  ", line.text) for line in lines)


def _footer(report: Report) -> str:
    return footer(report) if report.cluster else f"From the text alone · {footer(report)}"


def _jobs(finding: Finding) -> str | None:
    jobs = finding.jobs
    return f"{len(jobs):,} jobs: {units.listing(jobs, 5)}." if len(jobs) > 1 else None


def fix_blocks(fixes: Sequence[Fix], lead: str = "") -> Iterator[Block]:
    for at, fix in enumerate(fixes):
        text = prose(fix.text)
        yield paragraph(Bold(lead), *text.spans) if lead and not at else text
        if fix.command:
            yield command_block(fix.command)


def _notes(report: Report) -> Iterator[Block]:
    for note in report.notes:
        yield prose(note.text)
        yield from fix_blocks(note.fixes)


def _to_run(report: Report) -> Iterator[Part]:
    first = report.findings[0]
    offered = {fix.command for fix in first.fixes}
    if report.to_run and first.confidence is not Confidence.HIGH and not offered & {*report.to_run}:
        yield "To be sure, run this and paste the result here:"
        yield command_block(report.to_run[0])


def withheld_note(report: Report, logs: Logs) -> str | None:
    if not report.withheld:
        return None
    if logs is Logs.NEVER:
        return "Text from the job's log or script is withheld: it is kept out of chat."
    return (
        "Text from the job's log or script is withheld."
        " Its owner and staff can press Evidence to see it privately."
    )


def _notification(report: Report) -> str | None:
    public = without_private(report).findings[0].summary
    return None if public == report.findings[0].summary else public


def prose(text: str) -> Paragraph:
    """A paragraph in which what stands between backticks is inline code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return paragraph(text)
    return paragraph(*(Literal(part) if at % 2 else part for at, part in enumerate(parts) if part))


def fact(name: str, *spans: Span) -> Paragraph:
    return paragraph(Bold(f"{name}: "), *spans)


def section(title: str, *parts: Part) -> tuple[Part, ...]:
    """The parts under their title, or nothing if they are all empty."""
    return (paragraph(Bold(title)), *parts) if any(parts) else ()


def not_checked(what: Sequence[str]) -> str | None:
    return redact(f"Not checked: {'; '.join(what)}.") if what else None


def and_more(rows: Sized, shown: int) -> str | None:
    return f"And {len(rows) - shown} more." if len(rows) > shown else None


def code_block(rows: Iterable[str]) -> Code | None:
    text = "\n".join(rows)
    return Code(text) if text else None


def command_block(command: str) -> Code:
    # Cleaned here, since an adapter leaves out a command that it would have to change.
    return Code(printable(command), command=True)
