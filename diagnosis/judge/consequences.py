"""Finds the errors that are only a result of another error near them in the log."""

from collections.abc import Sequence

from diagnosis.judge.kinds import is_error, is_stop
from diagnosis.logs.banners import message_under
from diagnosis.logs.matching import Hit
from diagnosis.model import Basis, Cause, Line, Support
from diagnosis.text.patterns import Pattern
from diagnosis.text.prefixes import message, unprefixed

_NEIGHBOURS = 40
_DEATHS = (Cause.APP_CRASH, Cause.KILLED_SIGNAL)
_CRASH_THEN_NETWORK = (Cause.APP_CRASH, Cause.SYSTEM_NETWORK)
_LINES_OF_DYING = 10
_TASK_FAILED = (Cause.APP_EXIT_CODE, Cause.APP_TASKS_FAILED)
_WRAPS = Pattern(r"^(?:Original Traceback|Caused by: |nested task error|Original error)")
# Java, R and Julia print an error's cause below it, and Python chains its tracebacks.
GIVES_CAUSE = Pattern(r"(?i)caused by|in addition|warning message|nested task|above exception")
_WRAPPER_REACH = 60
_SET_UP_FAILED = Pattern(r"(?i)failed to (?:pull|create conda)|could not create conda")
# Causes that a missing or closed file may well bring about.
_NEED_FILES = (
    "file.",
    "env.co",
    Cause.ENV_MODULE,
    Cause.ENV_PACKAGE,
    Cause.ENV_LIBRARY,
    Cause.ENV_LICENSE,
)


def is_consequence(at: int, hits: Sequence[Hit], lines: Sequence[Line]) -> bool:
    hit = hits[at]
    if hit.basis not in (Basis.FATAL, Basis.GENERIC) or hit.signature.from_site:
        return False
    earlier = [other for other in hits[max(0, at - _NEIGHBOURS) : at] if other.last < hit.first]
    later = [other for other in hits[at + 1 : at + _NEIGHBOURS] if other.first > hit.last]
    return (
        any(_lacks_output(hit, other, lines) or _is_teardown(hit, other) for other in earlier)
        or any(_was_only_tried(hit, other) or _is_heading(hit, other) for other in later)
        or any(_gives_reason_below(hit, other) for other in later)
        or any(_warns_of_same(hit, other, lines) for other in earlier)
        or any(_follows_stop(hit, other) or _lost_peer(hit, other) for other in earlier)
        or _was_handled(hit, later, lines)
        or _announces(hit, later, lines)
        or _wraps(hit, later, lines)
    )


def is_cleanup(at: int, hits: Sequence[Hit]) -> bool:
    """Once one task has failed, a scheduler's launcher kills the others, and reports that too."""
    signature = hits[at].signature
    if signature.cause != Cause.KILLED_SIGNAL or not signature.scheduler:
        return False
    earlier = [other.signature for other in hits[max(0, at - _NEIGHBOURS) : at]]
    first = next((other for other in earlier if other.scheduler == signature.scheduler), None)
    return bool(first and first.cause in _TASK_FAILED and signature.basis is Basis.EXIT)


def _lacks_output(hit: Hit, failure: Hit, lines: Sequence[Line]) -> bool:
    """A later step of the script misses the file that a failed step should have written."""
    if hit.signature.cause != Cause.FILE_MISSING or failure.basis > Basis.SYMPTOM:
        return False
    if failure.signature.cause in _DEATHS:
        return True
    if failure.signature.cause != Cause.APP_EXCEPTION or failure.support is Support.HINT:
        return False
    if hit.line.number in {line.number for line in message_under(lines, failure.first)}:
        return False
    between = "\n".join(line.text for line in lines[failure.last + 1 : hit.last + 1][:400])
    ended = failure.support is not Support.ASSUMPTION or "Traceback (most" in between
    return ended and not GIVES_CAUSE.search(between)


def _is_teardown(hit: Hit, failure: Hit) -> bool:
    """An exception of no known kind, after a process was killed, crashed or timed out."""
    ends_it = (
        failure.signature.cause in (*_DEATHS, Cause.APP_HANG) and failure.basis is Basis.SYMPTOM
    )
    return ends_it and _is_unspecific(hit) and not failure.signature.teardown


def _follows_stop(hit: Hit, stop: Hit) -> bool:
    """What a job prints while it is being stopped is not why it was stopped."""
    near = hit.line.source == stop.line.source and hit.first - stop.last <= _LINES_OF_DYING
    return near and is_stop(stop) and not hit.signature.scheduler


def _lost_peer(hit: Hit, crash: Hit) -> bool:
    """The other ranks lose their connection to one that has crashed."""
    near = hit.line.source == crash.line.source and hit.first - crash.last <= _WRAPPER_REACH
    return near and (crash.signature.cause, hit.signature.cause) == _CRASH_THEN_NETWORK


def _was_only_tried(hit: Hit, other: Hit) -> bool:
    """A path that did not work, before an unrelated known error. Programs often just try a path."""
    tried = hit.signature.broad and hit.signature.cause in (
        Cause.FILE_MISSING,
        Cause.FILE_PERMISSION,
    )
    known = other.basis is Basis.FATAL and not other.signature.broad
    return tried and known and not other.signature.cause.startswith(_NEED_FILES)


def _is_heading(hit: Hit, other: Hit) -> bool:
    """An exception of no known kind, whose next lines say what it is about."""
    if not _is_unspecific(hit) or other.first - hit.last > 3 or other.basis > Basis.GENERIC:
        return False
    specific = other.support is not Support.HINT and not other.signature.scheduler
    return specific and other.signature.cause not in (
        Cause.APP_CRASH,
        Cause.APP_EXCEPTION,
        Cause.FILE_MISSING,
    )


def _gives_reason_below(hit: Hit, other: Hit) -> bool:
    """A container or environment could not be made, and the lines below say why not."""
    near = other.first - hit.last <= _LINES_OF_DYING and other.basis is Basis.FATAL
    set_up = near and _SET_UP_FAILED.search(hit.text)
    return bool(set_up) and other.signature.cause in (Cause.ENV_COMMAND, Cause.FILE_QUOTA)


def _warns_of_same(hit: Hit, error: Hit, lines: Sequence[Line]) -> bool:
    """R adds its warnings under an error. A catch-all there is no news beside a known error."""
    if not hit.signature.broad or error.signature.broad or error.basis is not Basis.FATAL:
        return False
    between = lines[error.last + 1 : hit.first]
    return len(between) < _LINES_OF_DYING and any("In addition: Warn" in x.text for x in between)


def _announces(hit: Hit, later: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """A banner, under which stands a message of a known kind."""
    below = {line.number for line in message_under(lines, hit.first)} if hit.signature.broad else ()
    return any(other.line.number in below for other in later if is_error(other))


def _wraps(hit: Hit, later: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """An exception that only passes on another, which is printed below it."""
    if not (hit.signature.broad and hit.signature.cause == Cause.APP_EXCEPTION):
        return False
    below = range(hit.last + 1, min(len(lines), hit.last + 1 + _WRAPPER_REACH))
    for at in below:
        text = message(lines[at].text[:200])
        if _WRAPS.match(text):
            inner = (x for x in later if at <= x.first < at + _WRAPPER_REACH)
            return any(map(is_error, inner))
        # Only frames may stand between the two.
        if text and not unprefixed(lines[at].text).startswith((" ", "\t", "Stacktrace")):
            break
    return False


def _was_handled(hit: Hit, later: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """An everyday exception that the program caught, before it raised the one that ended it."""
    below = lines[hit.last + 1 : hit.last + 4]
    caught = any("During handling of the above exception" in line.text for line in below)
    return caught and hit.basis is Basis.GENERIC and any(h.basis <= Basis.GENERIC for h in later)


def _is_unspecific(hit: Hit) -> bool:
    vague = hit.signature.broad and hit.support.weakness > Support.PATTERN.weakness
    return vague and hit.signature.cause == Cause.APP_EXCEPTION
