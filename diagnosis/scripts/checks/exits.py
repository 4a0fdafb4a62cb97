"""Why a script ended with an exit code, although its log names no error."""

import re
from collections.abc import Iterator

from diagnosis.model import Cause
from diagnosis.scripts.checks.suspects import code_lines, suspect
from diagnosis.scripts.model import Edit, Mistake
from diagnosis.scripts.script import Script
from diagnosis.text.patterns import Pattern

_STOPS_ON_ERROR = Pattern(r"^\s*set\b.* (?:-[a-z]*e|-o errexit)|^#!\S+ -[a-z]*e")
_COUNTS = Pattern(r"^\s*(\(\( *(\w+)\+\+ *\)\)|let +(\w+)\+\+)\s*$")
_NO_ERRORS = Pattern(r" *(?:2> */dev/null|&> */dev/null|> */dev/null +2>&1)")
# Each exits with 1 to answer "no".
_ANSWERS_NO = {
    "grep": "finds nothing",
    "diff": "finds a difference",
    "cmp": "finds a difference",
    "[": "is false",
    "[[": "is false",
    "test": "is false",
}
_CODE_1 = Pattern(r"exited with code 1\b")
_CODE_124 = Pattern(r"exited with code 124\b")
# Slurm keeps only the low seven bits of 141, which is 128 and SIGPIPE.
_BROKEN_PIPE = Pattern(r"(?:exited with code|signal) (?:141|13)\b")
_STOPS_READING = Pattern(r"\| *(head|grep -\w*[qm])\b")
_TESTED = Pattern(r"^\s*(?:if|elif|while|until|!)\s|\|\||&&")
_EXIT_IF_NOT = Pattern(r"^\s*([^|&#]{1,120}?) *\|\| *exit (\d+)\s*(?:#.*)?$")
_ANOTHER_LINE = "Another command may have failed without a word. `set -x` would show which."


def _has_pipefail(script: Script) -> bool:
    # The `#!` line may set it too.
    return any("pipefail" in line.text for line in (*script.lines[:1], *code_lines(script)))


def _last_command(script: Script) -> Iterator[Mistake]:
    """A job's exit code is that of its last command."""
    for line in code_lines(script)[-1:]:
        text = line.text.strip()
        program = text.rpartition("| ")[2].split()[0]
        # With `pipefail`, the code may be that of an earlier command in the pipe.
        unclear = "| " in text and _has_pipefail(script)
        if program in _ANSWERS_NO and not unclear and "||" not in text and not text.endswith("\\"):
            yield suspect(
                "last_command",
                line,
                f"is the last command, and `{program}` exits with 1 when it {_ANSWERS_NO[program]}:"
                " the job may have done all its work, and still counts as failed",
                "If that result is no error, end the script with `exit 0`.",
                Edit(line, below=("exit 0",)),
                shown_by=_CODE_1,
            )
        elif hidden := _NO_ERRORS.search(line.text):
            yield suspect(
                "errors_discarded",
                line,
                "sends its error messages to `/dev/null`, so the reason for the failure is lost",
                "Take that out, so that the next run's log shows the error.",
                Edit(line, hidden[0], ""),
            )


def _counter(script: Script) -> Iterator[Mistake]:
    if not _STOPS_ON_ERROR.first(script.lines):
        return
    from_zero = {name for name, value, _ in script.code.assignments if value == "0"}
    for line in code_lines(script):
        if (found := _COUNTS.search(line.text)) and (name := found[2] or found[3]) in from_zero:
            yield suspect(
                "counter_stops_script",
                line,
                f"has `{found[1]}`, which counts as failed when `{name}` is 0, so `set -e` ends"
                " the script there",
                "Count with an assignment.",
                Edit(line, found[1], f"{name}=$(({name} + 1))"),
                shown_by=_CODE_1,
                silent=True,
            )


def _own_timeout(script: Script) -> Iterator[Mistake]:
    for command in script.code.runs_of("timeout")[-1:]:
        yield suspect(
            "own_timeout",
            command.line,
            "runs its command under `timeout`, and exit code 124 means that its time ran out",
            "Give `timeout` more time, or take it out. A longer time limit for the job alone does"
            " not help.",
            shown_by=_CODE_124,
        )


def _broken_pipe(script: Script) -> Iterator[Mistake]:
    if not _has_pipefail(script):
        return
    whole = (line for line in code_lines(script) if not line.text.rstrip().endswith(("\\", "|")))
    for line, found in _STOPS_READING.hits(whole):
        yield suspect(
            "broken_pipe",
            line,
            f"pipes into `{found[1].split()[0]}`, which stops reading early, and with `pipefail`"
            " that counts as a failure",
            "Turn `pipefail` off for that line.",
            Edit(line, above=("set +o pipefail",), below=("set -o pipefail",)),
            leads_to=(Cause.APP_EXIT_CODE, Cause.KILLED_SIGNAL),
            shown_by=_BROKEN_PIPE,
        )


def _answers_no(script: Script) -> Iterator[Mistake]:
    """Under `set -e`, a "no" in the middle of the script ends it too."""
    lines, strict = code_lines(script), _STOPS_ON_ERROR.first(script.lines)
    pipes_count = _has_pipefail(script)
    for line in lines[:-1] if strict else ():
        parts = line.text.rpartition("$(")[2].split("| ")
        programs = [part.split()[0] for part in parts[0 if pipes_count else -1 :] if part.strip()]
        program = next((name for name in programs if name in _ANSWERS_NO), None)
        in_an_argument = "$(" in line.text and not re.match(r"\s*\w+=", line.text)
        if program and not (in_an_argument or _TESTED.search(line.text)):
            yield suspect(
                "no_stops_script",
                line,
                f"runs `{program}`, which exits with 1 when it {_ANSWERS_NO[program]}, and"
                " `set -e` then ends the script without a message",
                "If that result is no error, add `|| true` after the command. If it is one, check"
                " the file or value that the line looks at.",
                shown_by=_CODE_1,
                doubt=_ANOTHER_LINE,
                silent=True,
            )


def _own_exit(script: Script) -> Iterator[Mistake]:
    for line, found in _EXIT_IF_NOT.hits(code_lines(script)):
        # Any other command says why it fails, and any program may exit with 1.
        if found[2] == "1" and found[1].split()[0] not in _ANSWERS_NO:
            continue
        yield suspect(
            "own_exit",
            line,
            f"ends the job with code {found[2]}, and no message, if `{found[1]}` fails",
            "Check what that command needs, such as the file that it names.",
            shown_by=Pattern(rf"exited with code {found[2]}\b"),
            doubt=_ANOTHER_LINE,
            silent=True,
        )


CHECKS = (_last_command, _counter, _own_timeout, _broken_pipe, _answers_no, _own_exit)
