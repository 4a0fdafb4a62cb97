"""What the checks share whose mistakes only explain a failure."""

from diagnosis.model import Cause, Line
from diagnosis.scripts.model import Edit, Mistake, Severity
from diagnosis.scripts.script import Script
from diagnosis.text.patterns import Pattern

MOST_OF_A_KIND = 20
NOT_SET_UP = (Cause.ENV_PACKAGE, Cause.ENV_COMMAND, Cause.ENV_LIBRARY)
_BAD_PATH = "No such file|Permission denied|not found|[Cc]annot"
BAD_PATH_CAUSES = (
    Cause.FILE_MISSING,
    Cause.FILE_WORKDIR,
    Cause.FILE_PERMISSION,
    Cause.ENV_COMMAND,
)


def suspect(
    rule: str,
    line: Line,
    says: str,
    fix: str,
    *edits: Edit,
    leads_to: tuple[Cause, ...] = (Cause.APP_EXIT_CODE,),
    shown_by: Pattern | None = None,
    doubt: str | None = None,
    command: str | None = None,
    silent: bool = False,
) -> Mistake:
    """The first of `leads_to` becomes the cause of a job that shows only an exit code."""
    return Mistake(
        rule,
        line,
        says,
        fix,
        edits,
        command,
        leads_to[0],
        Severity.SUSPECT,
        doubt,
        leads_to=leads_to,
        shown_by=shown_by,
        silent=silent,
    )


def code_lines(script: Script) -> list[Line]:
    inside = script.code.continued
    return [x for x in script.lines if x.text.strip()[:1] not in ("", "#") and x not in inside]


def complaint_about(path: str) -> Pattern:
    """An error message with this pattern in it, before or after the reason."""
    return Pattern(rf"{path}.*(?:{_BAD_PATH})|(?:{_BAD_PATH}).*{path}")
