"""Finds the program's own reason, in words that no signature knows, just before the log's end."""

from collections.abc import Sequence
from itertools import takewhile

from diagnosis.case.case import Case
from diagnosis.logs.banners import bare
from diagnosis.logs.mentions import is_speech, is_warning, script_places
from diagnosis.logs.suspects import SCHEDULER_COMMAND, STATED, suspects
from diagnosis.model import Basis, Candidate, Cause, Fix, Job, Line, State, Support
from diagnosis.rules import record
from diagnosis.rules.error_details import with_hint
from diagnosis.rules.no_failure import ENDING_LINES, ending_of, is_progress
from diagnosis.rules.signatures import quote, recognised
from diagnosis.text.patterns import Pattern
from diagnosis.text.sections import is_prompt, last_file, sections

# How many lines the reason may stand above the line that says only that the program failed.
REASON_REACH = 12
# With no such line, it must be among this many last lines. Before those, the program went on.
LAST_WORDS = 2
# Nearer than this, the same line is more likely from another rank.
LONG_BEFORE = 100
_LONGEST_REASON = 200
_SAYS_NO_REASON = (Cause.APP_EXIT_CODE, Cause.APP_TASKS_FAILED, Cause.APP_EXCEPTION)
_LAUNCHER = Pattern(r"\b(?:mpirun|mpiexec|HYD\w+)\b")
_NO_NEWS = Pattern(
    r"(?i)\b(?:jobs?|tasks?|steps?|it|run|command|process|pipeline|workflow|script|execution|has"
    r"|\d+) failed"
)
_SENTENCE = Pattern(r"(?:\b[A-Za-z']+[,:;]? +){3}[A-Za-z]")
_NO_ENDING = "The log stops there, and does not say how the job ended."
_FIX = Fix(
    "This is the program's own message. Change the input or setting that it names, and try a small "
    "case. If it names none, search the program's manual or forum for its exact words."
)


def stated_reason(
    case: Case, job: Job, lines: Sequence[Line], found: Sequence[Candidate]
) -> Candidate | None:
    """Only if all that was `found` in these lines says no more than that the program failed."""
    standing = [c for c in found if not c.set_aside]
    if job.signal or job.state not in (State.FAILED, State.FAILED if case.live else State.UNKNOWN):
        return None
    if job.state is State.FAILED:
        lines = _own_output(case, lines)
    if not all(map(_gives_no_reason, standing)):
        return None
    ends = [c for c in standing if (c.cause in _SAYS_NO_REASON or _is_abort(c)) and c.evidence]
    if ends:
        end = min((c.evidence[0] for c in ends), key=lambda line: line.number)
        first = end.number - REASON_REACH
        near = [x for x in lines if x.source == end.source and first <= x.number < end.number]
    else:
        near = [line for line in lines if line.text.strip()][-ENDING_LINES:]
        if standing or ending_of(near):
            return None
        near = near[-LAST_WORDS:]
    if not (said := suspects(near, kinds=(STATED,))):
        return None
    known = {hit.line.number for hit in case.once(recognised, tuple(lines))}
    said = [x for x in said if x[0].number not in known and _is_the_programs(x[0])]
    said = [x for x in said if not _is_routine(x[0], lines)]
    if not said or not (ends or case.live or not record.is_pasted(case, lines)):
        return None
    line = quote(*said[-1])
    finding = Candidate(
        Cause.APP_CRASH if any(map(_is_abort, ends)) else Cause.APP_EXCEPTION,
        "log.stated_reason",
        f"{job.label} most likely stopped for this reason: {bare(line)[:_LONGEST_REASON]}",
        Support.HINT,
        Basis.GENERIC,
        detail=None if ends or job.state is State.FAILED else _NO_ENDING,
        evidence=(line,),
        fixes=(_FIX,),
    )
    return with_hint(finding, [line])


def last_words(case: Case, lines: Sequence[Line], ending: Sequence[Line]) -> Line | None:
    """The job's last line before the `ending`, if that is a sentence and not ordinary progress."""
    known = {hit.line.place for hit in case.once(recognised, tuple(lines))}
    printed = [line for line in _own_output(case, lines) if line.text.strip()]
    reported = {line.place for line in ending} & known
    printed = list(takewhile(lambda line: line.place not in reported, printed))
    if not printed or script_places(printed):
        return None
    last, text = printed[-1], bare(printed[-1])
    if last.place in known or is_prompt(last.text) or is_speech(text):
        return None
    routine = is_warning(text) or is_progress(text) or ending_of([last])
    says = _SENTENCE.search(text) and _is_the_programs(last) and not text.endswith(":")
    return last if says and not routine else None


def _own_output(case: Case, lines: Sequence[Line]) -> Sequence[Line]:
    """Without the scheduler's record, if that was pasted too."""
    if case.live:
        return lines
    if under_tail := last_file(lines):
        return under_tail
    records = (part for part in sections(case.paste) if record.is_pasted(case, part))
    theirs = {line.number for part in records for line in part}
    return [line for line in lines if line.number not in theirs]


def _gives_no_reason(found: Candidate) -> bool:
    if found.cause is Cause.APP_EXCEPTION:
        # A hint already quotes a line of its own.
        return found.basis is Basis.SYMPTOM and found.support is not Support.HINT
    cancelled_step = found.cause is Cause.KILLED_CANCELLED and found.basis >= Basis.SYMPTOM
    return found.cause in _SAYS_NO_REASON or _is_abort(found) or found.teardown or cancelled_step


def _is_routine(line: Line, lines: Sequence[Line]) -> bool:
    """Whether the program printed the same line long before, and went on."""
    earlier = (x for x in lines if x.source == line.source and x.number < line.number - LONG_BEFORE)
    return any(x.text == line.text for x in earlier)


def _is_abort(found: Candidate) -> bool:
    """A program aborts itself, and most print why before they do."""
    bare_crash = found.cause is Cause.APP_CRASH and found.basis >= Basis.SYMPTOM
    return bare_crash and ("SIGABRT" in found.summary or "Aborted" in found.summary)


def _is_the_programs(line: Line) -> bool:
    """Whether this is the program's own line, and says more than that something failed."""
    return not any(words.search(line.text) for words in (SCHEDULER_COMMAND, _LAUNCHER, _NO_NEWS))
