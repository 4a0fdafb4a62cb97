"""Fits the fix of a common error to what it names: `docker` and `bwa` are missing differently."""

from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.hints import cause_hints, fix_for
from diagnosis.model import Finding, Job, Line
from diagnosis.rules.job_log import log_lines
from diagnosis.text.prefixes import message

# A hint's `near` may stand this many lines from the error, which is room for a traceback.
NEARBY = 30


def for_subject(case: Case, job: Job, finding: Finding, tool: str | None = None) -> Finding:
    """Uses the hints for this workflow tool, or those for none. Unchanged if no hint fits."""
    hints = [h for h in cause_hints(finding.cause) if finding.rule in h.rules and h.tool == tool]
    if not hints or not finding.evidence or _is_the_sites(case, finding.rule):
        return finding
    error = finding.evidence[0]
    text = message(error.text)
    near = "\n".join(message(line.text[:600]) for line in lines_near(case, job, error, NEARBY))
    for hint in hints:
        if (fix := fix_for(text, [hint])) and (not hint.near or hint.near.search(near)):
            return replace(finding, fixes=(fix, *finding.fixes) if hint.keep else (fix,))
    return finding


def _is_the_sites(case: Case, rule: str) -> bool:
    return any(entry.id == rule and entry.signature.from_site for entry in case.catalogue.entries)


def lines_near(case: Case, job: Job, error: Line, reach: int) -> list[Line]:
    same_log = (line for line in log_lines(case, job) if line.source == error.source)
    return [line for line in same_log if abs(line.number - error.number) <= reach]
