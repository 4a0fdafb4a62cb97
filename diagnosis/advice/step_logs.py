"""Points at the file that holds the real error, where a wrapper says only that a step failed."""

from dataclasses import replace

from diagnosis.advice.log_end import shows_a_log
from diagnosis.advice.subjects import lines_near
from diagnosis.case.case import Case
from diagnosis.judge.relations import VAGUE
from diagnosis.model import Cause, Finding, Fix, Job
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import show_ends

# The wrapper may name the file this many lines from its complaint.
REACH = 3

_STEP_FAILED = Pattern(r"(?i)fail|non-zero|error (?:running|occurred)|\bdied\b")
_FILE = r"""['"`]?(?P<path>[\w~./][\w./+-]*\w)"""
_REDIRECTED = (Pattern(rf"[2&]>>? ?{_FILE}"), Pattern(rf">>? ?{_FILE}\S* 2>&1"))
_NAMED = Pattern(
    r"(?i)\b(?:see|check|inspect|consult|refer to|look (?:at|in))\b[^/.]{0,50}?[ :]"
    r"""['"`]?(?P<path>[\w~./+-]*(?:\.(?:log|err|stderr)|/(?:stderr|syslog)))\b"""
)


def with_step_log(case: Case, job: Job, finding: Finding) -> Finding:
    shallow = finding.cause in VAGUE or (finding.cause is Cause.APP_EXCEPTION and not finding.sure)
    if not shallow or not finding.evidence or finding.place is None:
        return finding
    if any(map(shows_a_log, finding.fixes)):
        return finding
    near = lines_near(case, job, finding.evidence[0], REACH)
    failed = [line for line in near if _STEP_FAILED.search(line.text)]
    named = [*(x for way in _REDIRECTED for x in way.hits(failed)), *_NAMED.hits(near)]
    files = (match["path"] for _, match in named if not match["path"].startswith("/dev/"))
    if not failed or not (file := next(files, None)):
        return finding
    text = "The step that failed wrote its own messages to this file. Read its end, or paste it."
    # With a bare exit code, the other fixes only ask where that message is.
    others = () if finding.cause is Cause.APP_EXIT_CODE else finding.fixes
    return replace(finding, fixes=(Fix(text, show_ends([file])), *others))
