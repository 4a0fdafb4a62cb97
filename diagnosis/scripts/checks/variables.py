"""Variables that were empty in a job, and what the script then did with them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from diagnosis.model import Cause, Job, Line, State
from diagnosis.scripts.checks.suspects import (
    BAD_PATH_CAUSES,
    MOST_OF_A_KIND,
    code_lines,
    complaint_about,
    suspect,
)
from diagnosis.scripts.dialect import PREFIXES, dialect_named
from diagnosis.scripts.inherited import inherited
from diagnosis.scripts.model import Edit, Mistake, Severity
from diagnosis.scripts.script import Script
from diagnosis.scripts.source import TASK_VARIABLES
from diagnosis.text.patterns import Pattern

_UNDER_A_VARIABLE = Pattern(r"""\$\{?(\w+)\}?"?(/[\w./-]+)(["'\s;$]|$)""")
_USUAL_ROOTS = ("home", "scratch", "data", "work", "project", "projects", "tmp", "opt", "usr")
# One with a default, `${NAME:-4}`, is left out.
_VARIABLE = Pattern(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*|\d))")
_WORD = Pattern(r"[\w./${}-]+")
_LACKS_AN_ARGUMENT = Pattern(
    r"(?i)expected (?:one|an|at least one) argument|arguments? (?:are|is) required"
    r"|requires an argument|missing (?:\w+ )?(?:operand|argument)"
    r"|IndexError: list index|(?:value|base 10|directory|float): ''|: : No such|: '': No such"
)
_PASSES_NOTHING_ON = ("echo", "printf", "test", "[", "cd", "logger")
_CHECKS_ARGUMENTS = Pattern(r"\$#|\bset +--|\bshift\b")
_TESTS_IT = Pattern(r"""\[ +(?:! +)?-[nzv] +["${]*(\w+)""")
_THE_SAME_COMMAND = "That explains it if this is the command that failed."
_IN_ITS_FOLDER = "That explains it if the missing file is in the folder that you meant."
_TROUBLE = (*BAD_PATH_CAUSES, Cause.APP_EXCEPTION, Cause.APP_EXIT_CODE)
# Slurm sets each of these only if the job has the option.
_SET_BY = {"SLURM_CPUS_PER_TASK": "--cpus-per-task", "SLURM_MEM_PER_NODE": "--mem"}


def variables(job: Job, script: Script) -> Iterator[Mistake]:
    if not script.dialect.prefix:
        return
    found = list(islice(_known_to_be_empty(job, script), MOST_OF_A_KIND))
    told = {mistake.line for mistake in found}
    yield from found
    for guessed in _empty_variable(script), _left_a_gap(script):
        yield from islice((m for m in guessed if m.line not in told), MOST_OF_A_KIND)


def _known_to_be_empty(job: Job, script: Script) -> Iterator[Mistake]:
    text = "\n".join(line.text for line in code_lines(script))
    tested = {found[1] for found in _TESTS_IT.finditer(text)}
    passing_on = {c.line for c in script.code.commands if c.program not in _PASSES_NOTHING_ON}
    for line, name, word in _uses(script):
        handled = name in tested or (name.isdigit() and _CHECKS_ARGUMENTS.search(text))
        if handled or not (why := _why_empty(job, script, name)):
            continue
        because, fix, other = why
        mistake = Mistake(
            "empty_variable",
            line,
            f"uses `${name}`, which is empty: {because}",
            fix,
            (Edit(line, name, other),) if other else (),
            severity=Severity.SUSPECT,
            leads_to=_TROUBLE,
        )
        if _is_all_of_a_cd(line, name, word):
            yield replace(mistake, doubt=_IN_ITS_FOLDER, leads_to=(Cause.FILE_MISSING,))
        elif gap := _gap(word, name):
            yield replace(mistake, shown_by=complaint_about(gap))
        elif line in passing_on:
            yield replace(mistake, doubt=_THE_SAME_COMMAND, shown_by=_LACKS_AN_ARGUMENT)


def _why_empty(job: Job, script: Script, name: str) -> tuple[str, str, str | None] | None:
    """The reason, the fix, and the variable to use in its place."""
    dialect, typed = script.dialect, job.submit_line or ""
    if name in script.code.defined:
        return None
    for other in (dialect_named(other) for other in PREFIXES if other != dialect.name):
        theirs = (other.submit_folder, other.id_variable, other.task_variable)
        own = (dialect.submit_folder, dialect.id_variable, dialect.task_variable)
        # PBS has had two names for a task's index, and a site may define `JOB_ID` itself.
        if (like := name.replace("PBS_ARRAYID", "PBS_ARRAY_INDEX")) in theirs and name != "JOB_ID":
            right = own[theirs.index(like)]
            # A script that has both is written for both schedulers.
            both = right in script.code.used
            return None if both else ("another scheduler sets that", f"Use `${right}`.", right)
    if name in TASK_VARIABLES and job.id and job.state is not State.UNKNOWN and not job.array_id:
        fix = f"Submit it as an array, with a directive such as `{dialect.array_directive}`."
        return "the job was not submitted as an array", fix, None
    option = _SET_BY.get(name)
    if option and typed and " -" not in typed and all(s.name != option for s in script.settings):
        return f"the job does not ask for `{option}`", f"Add a directive with `{option}`.", None
    # The words after the submit command and the script can be no fewer than the arguments.
    given = len(typed.split()) - 2
    if name.isdigit() and typed and int(name) > max(given, 0) and not script.code.has_functions:
        return "no such argument was given", "Give that argument after the script's name.", None
    return None


def _left_a_gap(script: Script) -> Iterator[Mistake]:
    """`in_$ID.csv` becomes `in_.csv`, and the error names that."""
    unset = inherited(script)
    for line, name, word in _uses(script):
        fix = f"Set the variable `{name}` in the script, or correct its name."
        if name in unset and _is_all_of_a_cd(line, name, word):
            yield suspect(
                "empty_variable",
                line,
                f"runs `cd {word}`, but does not set `{name}`: if it is empty, `cd` goes to your"
                " home folder",
                fix,
                leads_to=(Cause.FILE_MISSING,),
                shown_by=complaint_about(r"/home/[\w.-]+/[\w.-]+(?:[ :']|$)"),
                doubt="Your own shell may have set it.",
            )
        elif name not in script.code.defined and word[0] != "$" and (gap := _gap(word, name)):
            yield suspect(
                "empty_variable",
                line,
                f"uses `${name}`, which was empty in the job, so `{word}` lost that part",
                fix,
                leads_to=BAD_PATH_CAUSES,
                shown_by=complaint_about(gap),
            )


def _uses(script: Script) -> Iterator[tuple[Line, str, str]]:
    """Each variable that is expanded, with the word that it stands in."""
    for line in code_lines(script):
        for word in _WORD.finditer(line.text[:2000]):
            names = (found[1] or found[2] for found in _VARIABLE.finditer(word[0]))
            yield from ((line, name, word[0]) for name in names if name in script.code.used)


def _is_all_of_a_cd(line: Line, name: str, word: str) -> bool:
    return line.text.split()[:2] == ["cd", word] and word.strip("${}") == name


def _gap(word: str, name: str) -> str | None:
    """A pattern for the word with that variable empty, if enough is left to know it by."""
    rest = _VARIABLE.sub(lambda found: "" if name in found.groups() else "\0", word)
    if "\0" in rest or len(rest.strip("/")) < 4:
        return None
    return rf"""(?:^|[ '"`/]){re.escape(rest.removeprefix("./"))}(?:[ :'"]|$)"""


def _empty_variable(script: Script) -> Iterator[Mistake]:
    """`$DATA/in.csv` becomes `/in.csv`, and the error names that."""
    code = script.without_comments
    words = {word.strip("\"'") for line in code for word in line.text.split()}
    text = "\n".join(line.text for line in code)
    for line in code:
        for found in _UNDER_A_VARIABLE.finditer(line.text):
            name, rest = found[1], found[2]
            # Another variable may follow, as in `$SCRATCH/run_$ID`.
            more, end = ("…", "") if found[3] == "$" else ("", """(?:[:'"]|$)""")
            if rest not in words and not (more and _is_written_out(rest, text)):
                yield suspect(
                    "empty_variable",
                    line,
                    f"uses `${name}`, which was empty in the job, so the path became"
                    f" `{rest}{more}`",
                    "Give that argument after the script's name."
                    if name.isdigit()
                    else f"Set the variable `{name}` in the script, or correct its name.",
                    leads_to=BAD_PATH_CAUSES,
                    shown_by=complaint_about(rf"""(?: |[ (]['"`]){re.escape(rest)}{end}"""),
                )


def _is_written_out(start: str, text: str) -> bool:
    """Whether a path that begins so may be meant: the script has one, or it is a usual place."""
    usual = f"{start}/".split("/")[1] in _USUAL_ROOTS
    return usual or any(mark + start in text for mark in " =\"'")
