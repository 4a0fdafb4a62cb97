"""The shell goes on after a command that it cannot run. The script tells whether that mattered."""

from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.judge.timeline import SURVIVED
from diagnosis.logs.frames import traceback_start
from diagnosis.model import Candidate, Cause, Doubt, Job, State
from diagnosis.rules.job_log import log_lines
from diagnosis.rules.signatures import scan
from diagnosis.scripts.script import Script
from diagnosis.scripts.shell import Command
from diagnosis.text.patterns import Pattern

_OF_THE_SHELL = Pattern(r": (?:line )?(\d+): ([^\s:]+): ")
_CANNOT_RUN = (Cause.ENV_COMMAND, Cause.FILE_PERMISSION, Cause.FILE_MISSING, Cause.FILE_FORMAT)
_GIVES_UP = Pattern(r"(?i)\b(?:exit|die|false|fail\w*|error)\b")
# A command that works on files is a step. `git rev-parse HEAD` only prints something.
_WORKS_ON_FILES = Pattern(r"[\w}]\.\w|/|[<>|]")
# These only tidy up, print something about the machine or the job, or tell someone of it.
_ON_THE_SIDE = {
    *("rm", "rmdir", "ls"),
    *("nvidia-smi", "rocm-smi", "hostname", "lscpu", "free", "uptime", "which"),
    *("seff", "sacct", "sstat", "scontrol", "quota", "tree", "mail", "sendmail", "notify-send"),
}
_ECHO = Pattern(r"""echo +["']?([^"'$]{8,200})["']?""")
_WENT_ON = Doubt("The script went on without that step, so some of its results may be missing.")


def by_the_script(
    case: Case, job: Job, script: Script, found: Sequence[Candidate]
) -> list[Candidate]:
    """Sets aside an error that the script expects, and brings back one that lost a step."""
    others = any(not c.set_aside and c.place is not None and not _command(script, c) for c in found)
    judged, succeeded = [], job.state is State.COMPLETED
    excused = _excused(case, job, script)
    for candidate in found:
        command = _command(script, candidate)
        place = [line.place for line in candidate.evidence[:1]]
        expected = _needless(script, command) if command else not excused.isdisjoint(place)
        if expected and (others or succeeded) and not candidate.set_aside:
            judged.append(replace(candidate, set_aside=SURVIVED))
        elif succeeded and candidate.set_aside == SURVIVED and not expected and _is_a_step(command):
            # A candidate that was set aside has no wording or fixes, so its line is read again.
            again = scan(case, job, candidate.evidence[:1])[:1]
            judged += [replace(c, place=candidate.place).adding(doubts=[_WENT_ON]) for c in again]
        else:
            judged.append(candidate)
    return judged


def _excused(case: Case, job: Job, script: Script) -> set[tuple[str, int]]:
    """The places of each message under which the script's own `|| echo` was printed."""
    harmless = (text for text in script.code.tested.values() if not _GIVES_UP.search(text))
    echoes = {found[1] for text in harmless if (found := _ECHO.fullmatch(text))}
    lines = log_lines(case, job) if echoes and job.state is State.COMPLETED else []
    places = set()
    for at in (at for at, line in enumerate(lines) if at and line.text.strip() in echoes):
        frames = traceback_start(lines, at - 1)
        # A traceback's heading stands above its frames.
        above = lines[max(0, frames - 1) if frames < at - 1 else frames : at]
        places |= {line.place for line in above}
    return places


def _command(script: Script, candidate: Candidate) -> Command | None:
    """The script's command that the candidate is about, if it is about one."""
    if not (script.lines and candidate.evidence and candidate.cause in _CANNOT_RUN):
        return None
    text = candidate.evidence[0].text
    if not (said := _OF_THE_SHELL.search(text) if script.numbered else None):
        # A tool's own complaint has no line number, so it counts only if every use expects one.
        uses = [c for c in script.code.commands if text.startswith(f"{c.program}: ")]
        return uses[0] if uses and all(_needless(script, use) for use in uses) else None
    there = (c for c in script.code.commands if script.number(c.line) == int(said[1]))
    return next((c for c in there if c.program == said[2].rpartition("/")[2]), None)


def _needless(script: Script, command: Command) -> bool:
    fallback = script.code.tested.get(command)
    expected = fallback is not None and not _GIVES_UP.search(fallback)
    return expected or command.program in _ON_THE_SIDE or "--version" in command.words


def _is_a_step(command: Command | None) -> bool:
    return bool(command and _WORKS_ON_FILES.search(command.line.text))
