"""Reads a record's message: by its code where it has one, since messages are translated."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import Candidate, Line
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.hpcpack.job import Work
from diagnosis.text.patterns import Pattern

_NODE = Pattern(r"(?i)\bnode:? '?([\w-]+)'?(?:[.:,]|$| became)")
_UNNAMED = "(unnamed)"


def meaning(case: Case, work: Work, text: str, evidence: Sequence[Line]) -> Candidate | None:
    """What the catalogue makes of the text. Its commands name the job, also for a task."""
    subject = replace(work, id=work.job_id, title=work.label)
    found = scan(case, subject, [Line("", 1, text)])
    root = min(found, key=lambda finding: finding.basis, default=None)
    return root and replace(root, evidence=tuple(evidence))


def error(case: Case, work: Work) -> Candidate | None:
    row = table("hpcpack", "errors").get(work.entry.get("errorcode"))
    english = (
        row
        and row.detail
        and row.detail.format(node=node_of(work) or _UNNAMED, exit=work.exit_code)
    )
    said = work.entry.cite("errormessage")
    # The message is kept behind the code's, for what Windows has added to it.
    by_code = english and meaning(
        case, work, f"{english} {work.message}", (*said, *work.entry.cite("errorcode"))
    )
    by_text = meaning(case, work, work.message, said)
    if by_code and not (by_text and by_text.rule == by_code.rule):
        return _without_placeholder(by_code)
    return by_text


def tags_of(finding: Candidate) -> set[str]:
    """Those of the error code that the finding's message goes with."""
    rows = table("hpcpack", "errors").rows
    return {tag for row in rows if row.rule == finding.rule for tag in row.tags}


def _without_placeholder(finding: Candidate) -> Candidate:
    named = tuple(fix for fix in finding.fixes if _UNNAMED not in f"{fix.text} {fix.command}")
    return replace(
        finding,
        summary=finding.summary.replace(_UNNAMED, "a node"),
        fixes=named,
        culprit=None if finding.culprit == _UNNAMED else finding.culprit,
    )


def node_of(work: Work) -> str | None:
    """The node that the message is about."""
    if named := _NODE.search(work.message):
        return named[1]
    words = {word.strip(".,:'\"").upper() for word in work.message.split()}
    mentioned = [host for host in work.hosts if host.upper() in words]
    return next(iter(mentioned), work.only_host)
