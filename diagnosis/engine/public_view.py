"""The answer for those who may not see a job's log, script or submit line.

It is made by a second, blind pass, in which the rules are given none of those. So no rule can leak
them, in words, in a command or in the name of a file. From the full answer it takes only each
finding's cause, rule and confidence, and whether a workflow tool submitted the job.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from diagnosis.advice.tailor import tailor
from diagnosis.advice.wrappers import without_submitting
from diagnosis.case.case import Case
from diagnosis.catalogue.template import Missing, Values
from diagnosis.jobs import as_public
from diagnosis.model import Capture, Finding, Fix, Job, Line, Report
from diagnosis.model.capture import CUT
from diagnosis.report.finish import finish
from diagnosis.report.privacy import cause_alone
from diagnosis.rules.fixes import fixes
from diagnosis.workflows.tools import submitter

# A shared stretch this long, with a space in it, is a quotation and no coincidence.
_QUOTED = 8


def public_view(full: Report, blind: Report, case: Case, read: Sequence[Capture]) -> Report:
    """`case` is the blind pass, and `read` all that the full one looked at."""
    job = as_public(full.job or Job(None))
    typed = list(_typed(full.job)) if full.job else []
    sources = {capture.source for capture in case.consulted.values()}
    sources |= {line.source for line in case.paste}

    def shown(lines: Sequence[Line]) -> tuple[Line, ...]:
        return tuple(_unquoted(x, typed) for x in lines if x.source in sources and not x.private)

    findings = tuple(
        replace(_reworded(case, job, finding, blind.findings), evidence=shown(finding.evidence))
        for finding in full.findings
    )
    if any(finding.while_running for finding in full.findings):
        # That it may be stuck is a guess from its log, and without the log it would read as a fact.
        findings = blind.findings or findings
    # Some private lines stand in a public command's output, as HPC Pack's task output does.
    notes = tuple(
        replace(n, evidence=shown(n.evidence)) for n in blind.notes if _is_public(n.evidence)
    )
    if full.job and submitter(full.job) and not submitter(job):
        findings = tuple(replace(f, fixes=_for_a_step(f.fixes)) for f in findings)
        notes = tuple(replace(n, fixes=without_submitting(n.fixes)) for n in notes)
    hidden = [capture for capture in read if capture.source not in sources]
    unread = ("the job's log or script",) if any(c.private and not c.usable for c in hidden) else ()
    return replace(
        blind,
        job=full.job and job,
        findings=findings,
        notes=notes,
        not_checked=(*blind.not_checked, *unread),
        commands=(*blind.commands, *dict.fromkeys(map(_name, hidden))),
        withheld=_words(findings) != _words(full.findings) or notes != full.notes,
        rulings=(),
    )


def _for_a_step(proposed: Sequence[Fix]) -> tuple[Fix, ...]:
    """A step has no job script to edit. The tool is not named: only private text shows it."""
    kept = without_submitting(proposed)
    if len(kept) == len(proposed):
        return kept
    change = next((fix.text for fix in proposed if fix not in kept and fix.change), "")
    ask = change.partition(". ")[0].rstrip(".:") + ". " if change.startswith("Ask for") else ""
    where = "A workflow tool submitted this job, so make the change in that tool's settings."
    return (Fix(ask + where), *kept)


def _reworded(case: Case, job: Job, finding: Finding, blind: Sequence[Finding]) -> Finding:
    alike = (b for b in blind if b.cause is finding.cause and _is_public(b.evidence))
    if same := next(alike, None):
        return replace(same, rule=finding.rule, confidence=finding.confidence, jobs=finding.jobs)
    told = replace(
        cause_alone(finding, job.label), fixes=(), jobs=finding.jobs if job.array_id else ()
    )
    with case.guard("the public wording"):
        told = tailor(case, job, _by_signature(case, job, told))
    return finish(told)


def _by_signature(case: Case, job: Job, told: Finding) -> Finding:
    """Uses the signature's summary and fixes, except those that quote the matched line."""
    entry = case.catalogue.entry(told.rule)
    if entry is None or entry.signature.cause is not told.cause:
        return told
    signature, values = entry.signature, Values(job.label, job.id)
    told = replace(told, fixes=fixes(case, job, signature.fixes, values), links=signature.links)
    try:
        return replace(told, summary=values.text(signature.summary))
    except Missing:
        return told


def _typed(job: Job) -> Iterator[str]:
    if job.submit_line:
        yield job.submit_line
    if job.script and not as_public(job).script:
        yield job.script


def _unquoted(line: Line, typed: Sequence[str]) -> Line:
    """Removes what the owner typed from a line, since a scheduler's record may repeat it."""
    text = line.text
    for private in typed:
        for block in reversed(
            SequenceMatcher(None, text, private[:4000], False).get_matching_blocks()
        ):
            if block.size >= _QUOTED and " " in text[block.a : block.a + block.size].strip():
                text = text[: block.a] + CUT + text[block.a + block.size :]
    return replace(line, text=text)


def _is_public(evidence: Sequence[Line]) -> bool:
    return not any(line.private for line in evidence)


def _name(capture: Capture) -> str:
    program = capture.source.partition(" ")[0]
    return "the job's log" if capture.source.startswith(("/", "tail ")) else f"{program} {CUT}"


def _words(findings: Sequence[Finding]) -> list[object]:
    return [
        (f.summary, f.detail, f.evidence, [(x.text, x.command) for x in f.fixes]) for f in findings
    ]
