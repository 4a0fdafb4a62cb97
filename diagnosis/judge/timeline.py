"""Goes by the order of a log to set aside the errors that did not end the job."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from diagnosis.judge.consequences import GIVES_CAUSE, is_cleanup, is_consequence
from diagnosis.judge.kinds import SET_UP, ends_process, is_chore, is_error, is_stop, only_shows
from diagnosis.judge.relations import VAGUE, follows_from
from diagnosis.judge.runs import succeeds_after, this_run
from diagnosis.logs import progress
from diagnosis.logs.frames import traceback_end, traceback_start
from diagnosis.logs.matching import Hit
from diagnosis.logs.mentions import is_speech
from diagnosis.model import Basis, Cause, Doubt, Job, Line, State, Support
from diagnosis.text.patterns import Pattern
from diagnosis.text.prefixes import message, unprefixed

# This many lines of progress after an error show that the job went on.
WENT_ON = 20
MAY_HAVE_GONE_ON = 8
WENT_ON_AFTER_WARNING = 3
WENT_ON_AFTER_CHORE = 2
# With fewer than this after it, a crash is the last thing that the job did.
SIGNS_OF_LIFE = 5

# Why a hit is set aside.
EARLIER_RUN = "it is from an earlier run that wrote to the same log"
LATER_JOB = "it is from a later job that wrote to the same log"
ALREADY_FIXED = "the question says that it is fixed, and shows a newer error"
SURVIVED = "the job went on after it"
SHRUGGED_OFF = "the program only warned of it, or handled it"
CLEANUP = "the launcher killed these tasks after another had failed"

_RETRY = Pattern(r"(?i)\b(?:retrying|trying again|will retry|falling back|skipping)\b")
_FIXED_BUT_NOW = Pattern(
    r"(?i)\b(?:fixed|solved|resolved|corrected|got past|went away|is gone)\b.*"
    r"\b(?:now|new|another|different)\b"
)
_NOT_FIXED = Pattern(r"(?i)(?:\bnot|n't|\bnever|\bthought\b.*|\bbe) (?:\w+ )?(?:fix|solv|resolv)")
_LONGEST_QUESTION = 300
_OF_GPUS = Pattern(r"(?i)gpu|cuda|nvidia|rocm")
_SHELL_SAW_KILL = Pattern(r": line \d+: +\d+ Killed")
# Not a prompt, and not a line that a command signs.
_PLAIN_OUTPUT = Pattern(r"^[^$:]*\w[^$:]*$")
_IGNORED = ("Exception ignored", "Error in atexit", "--- Logging error ---")
# The chores that make nothing which a later step could need.
_MAKES_NOTHING = Pattern(r"^(?:\S*/)?(?:ls|find|rm|rmdir|du|stat): ")
_TIDIES = Pattern(r"^(?:\S*/)?rm(?:dir)?: ")
_SHELL_GOES_ON = (*SET_UP, Cause.ENV_COMMAND, Cause.FILE_MISSING, Cause.FILE_PERMISSION)
# A full disk is not among them: the job may go on, but it has lost output.
_OFTEN_SURVIVED = (
    *_SHELL_GOES_ON,
    *VAGUE,
    Cause.SYSTEM_NETWORK,
    Cause.APP_EXCEPTION,
    Cause.ENV_CUDA,
    Cause.FILE_WORKDIR,
)
_WRONG_VERSION = Pattern(r"(?:Syntax|Import|Attribute|Type)Error")
_STOPPED_FROM_OUTSIDE = Pattern(r"(?i)signal|SIGTERM|interrupt|SystemExit|time ?(?:limit|out)")


def in_time(hits: Sequence[Hit], lines: Sequence[Line], job: Job) -> list[Hit]:
    """Marks the hits that do not count with the reason, and makes consequences symptoms."""
    standing = [hit for hit in hits if not hit.signature.harmless]
    aside: list[Hit] = []

    def rule_out(why: str, applies: Callable[[Hit], bool]) -> None:
        verdicts = [(hit, applies(hit)) for hit in standing]
        aside.extend(replace(hit, set_aside=why) for hit, out in verdicts if out)
        standing[:] = [hit for hit, out in verdicts if not out]

    start, end = this_run(standing, lines, job)
    rule_out(EARLIER_RUN, lambda hit: hit.first < start)
    rule_out(LATER_JOB, lambda hit: hit.first >= end)
    rule_out(ALREADY_FIXED, _said_to_be_fixed(standing, lines))
    rule_out(SHRUGGED_OFF, lambda hit: _shrugged_off(hit, lines, job))
    if any(hit.signature.stops_nothing for hit in standing) and _all_is_well(standing, lines):
        rule_out(SURVIVED, lambda hit: hit.signature.stops_nothing)
    trouble = [hit for hit in standing if hit.basis < Basis.STATUS and not is_chore(hit)]
    rule_out(SURVIVED, lambda hit: _was_chore(hit, trouble, lines, job))
    rule_out(SURVIVED, _outlived(standing, lines, job))
    killed = {hit.first for at, hit in enumerate(standing) if is_cleanup(at, standing)}
    standing[:] = [
        replace(hit, basis=Basis.SYMPTOM) if is_consequence(at, standing, lines) else hit
        for at, hit in enumerate(standing)
    ]
    rule_out(CLEANUP, lambda hit: hit.first in killed)
    return [*_weighed(standing, lines), *aside]


def _said_to_be_fixed(hits: Sequence[Hit], lines: Sequence[Line]) -> Callable[[Hit], bool]:
    """A test for the errors above a person's "I fixed that, but now I get"."""
    between = range(hits[0].first, hits[-1].first) if hits else range(0)
    told = (at for at in between[::-1][:_LONGEST_QUESTION] if _moves_on(lines[at].text[:600]))
    turn = next(told, -1)
    newer = any(hit.first > turn and hit.basis <= Basis.GENERIC for hit in hits)
    # What follows "now" on that same line is the new error.
    return lambda hit: newer and (hit.last < turn or (hit.last == turn and _moves_on(hit.after)))


def _moves_on(text: str) -> bool:
    return bool(_FIXED_BUT_NOW.search(text)) and not _NOT_FIXED.search(text) and is_speech(text)


def _shrugged_off(hit: Hit, lines: Sequence[Line], job: Job) -> bool:
    """A warning or a retried error after which the job went on, or one that Python ignored."""
    if hit.signature.scheduler or hit.signature.from_site:
        return False
    if hit.basis is Basis.WARNING and hit.signature.broad:
        return True
    end = traceback_end(lines, hit.last)
    if hit.basis is Basis.WARNING or _RETRY.first(lines[end + 1 : end + 2]):
        recovered = succeeds_after(lines, end, job)
        return recovered or progress.goes_on(lines, end, len(lines), WENT_ON_AFTER_WARNING)
    start = traceback_start(lines, hit.first)
    above = (unprefixed(line.text) for line in lines[max(0, start - 2) : start])
    ignored = any(mark in text for text in above for mark in _IGNORED)
    # The logging module prints this after an error of its own, and goes on.
    ignored |= any(unprefixed(x.text) == "Call stack:" for x in lines[end + 1 : end + 2])
    return ignored and hit.signature.cause == Cause.APP_EXCEPTION


def _all_is_well(hits: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """Whether the job printed something, and no trouble beside the messages that stop nothing."""
    notices = {hit.first for hit in hits if hit.signature.stops_nothing}
    others = [line for at, line in enumerate(lines) if at not in notices]
    trouble = any(hit.first not in notices and hit.basis < Basis.STATUS for hit in hits)
    trouble |= any("?" in line.text or progress.TROUBLE.search(line.text) for line in others)
    return not trouble and bool(_PLAIN_OUTPUT.first(others))


def _was_chore(hit: Hit, trouble: Sequence[Hit], lines: Sequence[Line], job: Job) -> bool:
    """A failed `ls` or `module load`, of which nothing later in the log is the result."""
    cause = hit.signature.cause
    if hit.signature.from_site or hit.signature.scheduler or ends_process(hit):
        return False
    later = [other for other in trouble if other.first > hit.last]
    # A shell goes on after such an error, and this one ran until the scheduler stopped it.
    if cause.startswith(_SHELL_GOES_ON) and any(map(is_stop, later)):
        return not any(map(ends_process, (x for x in later if not is_stop(x))))
    if cause.startswith(_SHELL_GOES_ON) and any(_SHELL_SAW_KILL.search(x.line.text) for x in later):
        return not any(
            ends_process(x) and not x.signature.cause.startswith("killed.") for x in later
        )
    if only_shows(hit) and (errors := [x for x in trouble if x.basis <= Basis.GENERIC]):
        return not _needed_gpu(hit, errors[0], lines)
    if not is_chore(hit) or any(_may_result(hit, other) for other in later):
        return False
    if job.state is State.COMPLETED:
        return True
    if cause in SET_UP:
        return any(map(ends_process, later))
    text = message(hit.line.text[:200])
    if later and _MAKES_NOTHING.match(text):
        return True
    end = later[0].first if later else len(lines)
    calm = progress.calm_lines(lines, hit.last, end)
    # Tidying up comes last, so no output need follow it. But a missing file hints at a failed step.
    tidied = cause != Cause.FILE_MISSING and bool(_TIDIES.match(text))
    went_on = tidied or calm >= WENT_ON_AFTER_CHORE
    return went_on and bool(later or not _failed_by_itself(job))


def _needed_gpu(probe: Hit, error: Hit, lines: Sequence[Line]) -> bool:
    """Whether a failed `nvidia-smi` may explain this error, by the words just above or in it."""
    said = lines[max(probe.last + 1, error.first - SIGNS_OF_LIFE) : error.last + 1]
    about_gpus = any(_OF_GPUS.search(line.text) for line in said)
    return about_gpus and bool(_OF_GPUS.search(probe.line.text))


def _may_result(chore: Hit, later: Hit) -> bool:
    cause = later.signature.cause
    if chore.signature.cause not in SET_UP:
        return cause.startswith(("file.", chore.signature.cause, *VAGUE))
    wrong_software = cause.startswith(("env.", "file.", Cause.APP_CRASH, *VAGUE))
    return wrong_software or bool(_WRONG_VERSION.search(later.text))


def _failed_by_itself(job: Job) -> bool:
    return job.state is State.FAILED and 0 < (job.exit_code or 0) < 128


def _outlived(hits: Sequence[Hit], lines: Sequence[Line], job: Job) -> Callable[[Hit], bool]:
    """A test for errors that the job survived: progress follows, then another error or none."""
    errors = [hit for hit in hits if is_error(hit)]
    pairs = zip(errors[-2::-1], errors[:0:-1], strict=True)
    gaps = (a.last for a, b in pairs if progress.goes_on(lines, a.last, b.first, WENT_ON))
    before_last_error = next(gaps, -1)
    quiet_end = _quiet_end(hits, lines) and not _failed_by_itself(job)
    # Output that a program buffers lands after its last error, so that one may still be the end.
    fatal = any(ends_process(hit) for hit in hits if hit.last > before_last_error)

    def outlived(hit: Hit) -> bool:
        cause = hit.signature.cause
        if hit.basis in (Basis.VERDICT, Basis.STATUS):
            return False
        if hit.last <= before_last_error:
            return not follows_from(cause, errors[-1].signature.cause)
        # Every rank fails at the same import, so long work after it is another run's.
        if cause is Cause.ENV_PACKAGE and hits[-1].signature.cause is Cause.KILLED_SIGNAL:
            return progress.goes_on(lines, hit.last, hits[-1].first, WENT_ON)
        mild = cause.startswith(_OFTEN_SURVIVED) or hit.support is Support.HINT
        theirs = (hit.signature.scheduler and hit.support.firm) or hit.signature.from_site
        return quiet_end and mild and not theirs and not fatal

    return outlived


def _quiet_end(hits: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """Whether success, or a stretch of progress, comes after all the errors."""
    if not hits:
        return False
    last = hits[-1]
    if last.basis is Basis.STATUS or progress.goes_on(lines, last.last, len(lines), WENT_ON):
        return True
    # A dying program may still close its bar, so that counts only after an error of the shell's.
    return not any(map(ends_process, hits)) and progress.fills_bar(lines, last.last)


def _weighed(hits: Sequence[Hit], lines: Sequence[Line]) -> list[Hit]:
    """Adds the doubts that later lines raise, and marks an error that no progress follows."""
    went_on = _quiet_end(hits, lines)
    weighed = []
    for at, hit in enumerate(hits):
        if hit.basis is Basis.VERDICT or hit.signature.scheduler or not is_error(hit):
            weighed.append(hit)
        elif went_on or _shell_went_on(hit, hits, lines):
            doubt = Doubt("More output follows this error, so the job may have survived it.")
            weighed.append(replace(hit, doubt=doubt))
        else:
            last_words = _is_last_words(hit, hits, lines)
            other = _rival(hit, hits[at + 1 :]) or _earlier_failure(hit, hits[:at], lines)
            weighed.append(replace(hit, doubt=other, last_words=last_words))
    return weighed


def _shell_went_on(hit: Hit, hits: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """Some progress follows the log's last error, which was one that a shell goes on after."""
    if not hit.signature.cause.startswith(_SHELL_GOES_ON) or any(map(ends_process, hits)):
        return False
    return progress.goes_on(lines, hits[-1].last, len(lines), MAY_HAVE_GONE_ON)


def _rival(hit: Hit, later: Sequence[Hit]) -> Doubt | None:
    """A later error that this one does not explain, where the job could have survived this one."""
    if ends_process(hit):
        return None
    cause = hit.signature.cause
    for other in filter(is_error, later):
        rival = other.signature.cause
        related = rival == cause or follows_from(cause, rival) or rival is Cause.FILE_MISSING
        # The very next line may be the rest of the same message, but not under a shell tool's.
        begins = "tool" in hit.groups or other.text.startswith("Error in ")
        apart = other.first > hit.last + (not begins)
        if not related and ends_process(other) and apart:
            text = f"Line {other.line.number} of the log has another error, which may be the cause."
            return Doubt(text, rival)
    return None


def _earlier_failure(hit: Hit, earlier: Sequence[Hit], lines: Sequence[Line]) -> Doubt | None:
    """A program that died before the shell gave this error about a later line of the script."""
    if not hit.signature.cause.startswith(_SHELL_GOES_ON) or ends_process(hit):
        return None
    died = next((x for x in earlier if is_error(x) and ends_process(x) and not is_stop(x)), None)
    if not died or died.signature.cause == hit.signature.cause:
        return None
    between = lines[died.last + 1 : hit.first]
    if len(between) < SIGNS_OF_LIFE and any(GIVES_CAUSE.search(line.text) for line in between):
        return None
    text = f"Line {died.line.number} of the log has an earlier error, which you must fix too."
    return Doubt(text, died.signature.cause)


def _is_last_words(hit: Hit, hits: Sequence[Hit], lines: Sequence[Line]) -> bool:
    """Whether a process died of this, and the job printed no progress afterwards."""
    if not ends_process(hit) or hit.signature.cause.startswith("killed."):
        return False
    if _STOPPED_FROM_OUTSIDE.search(hit.matched + hit.after) and "SIGSEGV" not in hit.text:
        return False
    stops = [x.first for x in hits if is_stop(x) and x.line.source == hit.line.source]
    end = min(stops, default=len(lines))
    alive = progress.goes_on(lines, hit.last, end, SIGNS_OF_LIFE)
    return hit.last < end and not alive and not progress.shows_bar(lines, hit.last, end)
