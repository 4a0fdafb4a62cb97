"""Small shell mistakes. Working scripts have them too, so they only explain a failure."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from diagnosis.model import Cause
from diagnosis.scripts.checks.own_limits import srun_options
from diagnosis.scripts.checks.suspects import (
    BAD_PATH_CAUSES,
    NOT_SET_UP,
    code_lines,
    complaint_about,
    suspect,
)
from diagnosis.scripts.dialect import last
from diagnosis.scripts.model import Edit, Mistake
from diagnosis.scripts.script import Script
from diagnosis.text import shell, units
from diagnosis.text.patterns import Pattern

_SPACED = Pattern(r"^\s*([A-Za-z_]\w*) +=\s*")
_ONLY_BASH = Pattern(
    r"""\d: (?:Syntax error: (?:"\(" unexpected|redirection unexpected|Bad for loop)"""
    r"|Bad substitution|\[\[: not found|set: Illegal option -o pipefail)"
)
NEEDS_BASH = Pattern(rf"source: not found|{_ONLY_BASH.source}")
LACKS_BASH = (*NOT_SET_UP, Cause.ENV_CONDA, Cause.APP_EXCEPTION, Cause.FILE_FORMAT)
# A path with a space in it, as opposed to a list of files: the first word has no suffix.
_SPACED_PATH = Pattern(r"((?:[\w./~-]*/)?\w[\w-]*) [\w -]+[./][\w ./-]+")
_SPACE_AT_THE_END = Pattern(r"\\[ \t]+$")
_CURLY = Pattern(r"“([\w./-]*)")
_SETS_TASKS = Pattern(r"-[nN]|--(?:ntasks|nodes|mpi|multi-prog)")
_CLASH = Pattern(r"File exists|Address already in use")


def _spaced(script: Script) -> Iterator[Mistake]:
    for line in code_lines(script):
        if found := _SPACED.search(line.text):
            yield suspect(
                "spaced_assignment",
                line,
                f"has spaces around `=`, so the shell runs `{found[1]}` as a command",
                "Remove the spaces.",
                Edit(line, found[0].lstrip(), f"{found[1]}="),
                leads_to=(Cause.ENV_COMMAND,),
                shown_by=Pattern(rf"\b{found[1]}: (?:command )?not found"),
            )


def _path_replaced(script: Script) -> Iterator[Mistake]:
    for name, value, line in script.code.assignments:
        kept = "PATH" in value or "/usr/bin" in value.split(":") or "$(" in value
        if name == "PATH" and not kept and line.text.rstrip().endswith((value, f'{value}"')):
            yield suspect(
                "path_replaced",
                line,
                "replaces `PATH`, so the commands after it are no longer found",
                "Keep the old `PATH` too. If the variable is meant for data, give it another name.",
                Edit(line, value, f"{value}:$PATH"),
                leads_to=(Cause.ENV_COMMAND,),
            )


def _bash_under_sh(script: Script) -> Iterator[Mistake]:
    if script.interpreter in ("/bin/sh", "/usr/bin/sh"):
        top, sources = script.lines[0], script.code.runs_of("source")
        yield suspect(
            "not_bash",
            top,
            "asks for `sh`, but the script uses a command or syntax that only bash has",
            "Ask for bash.",
            Edit(top, top.text, "#!/bin/bash"),
            leads_to=LACKS_BASH,
            shown_by=NEEDS_BASH if sources else _ONLY_BASH,
        )


def _no_folder(script: Script) -> Iterator[Mistake]:
    for output in script.code.redirections:
        folder, line = posixpath.dirname(output.path), output.line
        if folder and "$" not in folder and line not in script.code.continued:
            start = re.escape(output.path.removeprefix("~").partition("$")[0])
            yield suspect(
                "no_folder",
                line,
                f"writes into the folder `{folder}`, which does not exist",
                "Create the folder first.",
                Edit(line, above=(shell.command("mkdir", "-p", shell.path(folder)),)),
                leads_to=(Cause.FILE_MISSING,),
                shown_by=Pattern(
                    rf"(?:line {script.number(line)}|tee): \S*{start}\S*: No such file"
                ),
            )


def _cannot_write(script: Script) -> Iterator[Mistake]:
    """The shell words this just as it does a program that is not executable."""
    for output in script.code.redirections:
        name = re.escape(re.split(r"/|\$\{?\w+\}?", output.path)[-1])
        if name and script.numbered:
            yield suspect(
                "cannot_write",
                output.line,
                f"writes to `{output.path}`, where you may not write",
                "Write to a folder of your own. If the file or its folder is yours, make it"
                " writable with `chmod u+w`.",
                leads_to=(Cause.FILE_PERMISSION,),
                shown_by=Pattern(rf"line {script.number(output.line)}: \S*{name}: Permission"),
            )


def _unquoted_path(script: Script) -> Iterator[Mistake]:
    values = {name: _SPACED_PATH.fullmatch(value) for name, value, _ in script.code.assignments}
    for command in script.code.commands:
        for word in command.words[1:]:
            used = re.fullmatch(r"\$\{?(\w+)\}?[\w./-]*", word)
            if used and (path := values.get(used[1])) and f" {word}" in command.line.text:
                yield suspect(
                    "unquoted_path",
                    command.line,
                    f"has no quotes around `{word}`, so the shell splits `{path[0]}` at the space",
                    "Put double quotes around it.",
                    Edit(command.line, f" {word}", f' "{word}"'),
                    leads_to=BAD_PATH_CAUSES,
                    shown_by=complaint_about(rf"""[ '"]{re.escape(path[1])}[:'"]"""),
                )


def _curly_quotes(script: Script) -> Iterator[Mistake]:
    for line in code_lines(script):
        if (found := _CURLY.search(line.text)) and found[1]:
            # The quote as the core utilities escape it, as it is, and as cleaning leaves it.
            quoted = rf"""(?:\\342\\200\\234'*|“|[' ]"){re.escape(found[1])}"""
            yield suspect(
                "curly_quotes",
                line,
                "has curly quotes, which the shell takes as part of the name",
                "Use straight quotes.",
                Edit(line, line.text, line.text.replace("“", '"').replace("”", '"')),
                leads_to=BAD_PATH_CAUSES,
                shown_by=complaint_about(quoted),
            )


def _broken_line(script: Script) -> Iterator[Mistake]:
    for line, below in pairwise(script.lines):
        if (found := _SPACE_AT_THE_END.search(line.text)) and (next_words := below.text.split()):
            yield suspect(
                "space_after_backslash",
                line,
                "has a space after its backslash, so the command does not go on in the next line",
                "Remove the space after the `\\`.",
                Edit(line, line.text, line.text[: found.start() + 1]),
                leads_to=(
                    Cause.ENV_COMMAND,
                    Cause.APP_EXCEPTION,
                    Cause.FILE_MISSING,
                    Cause.FILE_PERMISSION,
                ),
                shown_by=Pattern(
                    rf"{re.escape(next_words[0])}: (?:command not found|No such|Permission)"
                ),
            )


def _copies(script: Script) -> Iterator[Mistake]:
    """srun starts its command once for each task, whether or not the program uses MPI."""
    setting = last(script.settings).get("--ntasks")
    tasks = units.parse_int(setting.value if setting else None) or 0
    for command in script.code.runs_of("srun")[:1]:
        if tasks > 1 and not any(map(_SETS_TASKS.match, srun_options(script, command))):
            yield suspect(
                "copies",
                command.line,
                f"starts {tasks} copies of its command, one for each task, and they got in each"
                " other's way",
                f"If the program does not use MPI, ask for `--ntasks=1 --cpus-per-task={tasks}`,"
                " and remove what this run left behind.",
                leads_to=(Cause.APP_EXCEPTION, Cause.SYSTEM_NETWORK),
                shown_by=_CLASH,
                doubt="An earlier run or another job could give the same error.",
            )


CHECKS = (
    _spaced,
    _path_replaced,
    _bash_under_sh,
    _no_folder,
    _cannot_write,
    _unquoted_path,
    _curly_quotes,
    _copies,
    _broken_line,
)
