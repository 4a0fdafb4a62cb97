"""Settings that never reach the program. Working scripts have these too, so they only explain."""

import re
from collections.abc import Iterator

from diagnosis.model import Cause
from diagnosis.scripts.checks.suspects import MOST_OF_A_KIND, NOT_SET_UP, suspect
from diagnosis.scripts.model import Edit, Mistake
from diagnosis.scripts.script import Script
from diagnosis.scripts.shell import Command
from diagnosis.text.patterns import Pattern

_SEARCH_PATHS = {
    **dict.fromkeys(("PYTHONPATH", "PERL5LIB", "R_LIBS", "R_LIBS_USER"), Cause.ENV_PACKAGE),
    **dict.fromkeys(("CLASSPATH", "JULIA_PROJECT", "JULIA_DEPOT_PATH"), Cause.ENV_PACKAGE),
    "LD_LIBRARY_PATH": Cause.ENV_LIBRARY,
}
_MISSES_A_VALUE = (Cause.APP_EXCEPTION, Cause.APP_EXIT_CODE, Cause.FILE_MISSING, *NOT_SET_UP)
_NO_VALUE = r"(?i:not (?:set|defined)|unset|must be set|undefined|unbound|required|missing|empty)"
_EXPORTS_ALL = Pattern(r"^\s*set\b.* (?:-[a-z]*a|-o allexport)")
_SETS_UP = Pattern(
    r"(?i)(?:(?:set|setup|load|activate|my|project|site|conda)[_-]?)?"
    r"(?:env(?:ironment)?|vars|modules|paths)(?:[_-]?setup)?\.(?:ba)?sh"
)
_ACTIVATES = r"(?:(?:source|\.) +\S*activate|(?:conda|mamba|micromamba|source) activate +\S+)"
_ACTIVE = Pattern(rf"^\s*(?:{_ACTIVATES}|module load +(?i:python|\w*conda|R\b))")
_COMMENTED_OUT = Pattern(rf"^\s*(#+ *){_ACTIVATES}\s*$")
_PYTHON_FILE = Pattern(r"(?:^|\s)(?:\./)?(\w+)/[\w/*]+\.py\b")
_INTERPRETER = Pattern(r"python[\d.]*|Rscript|julia|perl")
_IN_THAT_ONE = "That holds if what is missing is in that environment."


def _not_sourced(script: Script) -> Iterator[Mistake]:
    for command in script.code.commands:
        *shell, file = command.words
        name = file.strip("\"'").rpartition("/")[2]
        run = shell in (["bash"], ["sh"]) or (not shell and "/" in file)
        written = " ".join(command.words)
        if not run or written not in command.line.text:
            continue
        if name == "activate" or _SETS_UP.fullmatch(name):
            sure = name == "activate"
            yield suspect(
                "not_sourced",
                command.line,
                f"runs `{file}` as a program, so what it sets up does not reach the job",
                "Read it in with `source`.",
                Edit(command.line, written, f"source {file}"),
                leads_to=(*NOT_SET_UP, *[Cause.FILE_PERMISSION] * sure),
                doubt=None if sure else f"That holds if `{name}` sets up the environment.",
            )


def _not_exported(script: Script) -> Iterator[Mistake]:
    if _EXPORTS_ALL.first(script.lines):
        return
    for name, _, line in script.code.assignments:
        alone = line.text.lstrip().startswith(f"{name}=") and line not in script.code.continued
        if not alone or name in script.code.exported:
            continue
        word = rf"(?:^|[^\w$]){re.escape(name)}\b"
        missed = rf"KeyError: .{name}.$"
        # A variable that the script passes on itself is not one that a program looks for.
        if name not in script.code.used and len(name) > 1:
            missed += rf"|{word}.{{0,30}}{_NO_VALUE}|{_NO_VALUE}.{{0,30}}{word}"
        cause = _SEARCH_PATHS.get(name)
        if cause or name.isupper():
            yield suspect(
                "not_exported",
                line,
                f"sets `{name}` without `export`, so the job's programs do not see it",
                "Export it.",
                Edit(line, f"{name}=", f"export {name}="),
                leads_to=(cause,) if cause else _MISSES_A_VALUE,
                shown_by=None if cause else Pattern(missed),
                doubt="That holds unless your own shell exports it." if cause else None,
            )


def _programs(script: Script) -> list[Command]:
    """Those that run code of the user's. `python -m venv` and `python --version` need nothing."""
    return [
        command
        for command in script.code.commands
        if any(_INTERPRETER.fullmatch(word) for word in command.words[:-1])
        and command.program not in ("which", "echo", "module", "conda", "type")
        and not {"venv", "--version", "-V"} & {*command.words}
    ]


def _own_package(script: Script) -> Iterator[Mistake]:
    """`python lab/fit.py` looks for modules in lab/, so it cannot import `lab` itself."""
    files = (found for line in script.lines for found in _PYTHON_FILE.finditer(line.text))
    folders = sorted({found[1] for found in files})
    run = next((c for c in _programs(script) if _PYTHON_FILE.search(" ".join(c.words))), None)
    if run and run.line not in script.code.continued and "PYTHONPATH" not in script.code.defined:
        yield suspect(
            "own_package",
            run.line,
            "runs a file in a subfolder, so Python does not look for your own package in the job's"
            " folder",
            "Put the job's folder on Python's path.",
            Edit(run.line, above=('export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"',)),
            leads_to=(Cause.ENV_PACKAGE,),
            shown_by=Pattern(rf"No module named '(?:{'|'.join(folders[:MOST_OF_A_KIND])})'"),
            doubt="That holds if the missing package is the folder of that name.",
        )


def _too_late(script: Script) -> Iterator[Mistake]:
    programs = _programs(script)
    active = [c.line for c in script.code.set_ups if _ACTIVE.search(c.line.text)]
    if not (programs and active) or script.code.has_functions:
        return
    if programs[-1].line.number < script.code.set_ups[0].line.number:
        yield suspect(
            "set_up_too_late",
            active[0],
            f"sets up the environment only after line {script.number(programs[0].line)} has run"
            " the program",
            "Move it up.",
            Edit(programs[0].line, above=(active[0].text,)),
            Edit(active[0], active[0].text, ""),
            leads_to=NOT_SET_UP,
            doubt=_IN_THAT_ONE,
        )


def _commented_out(script: Script) -> Iterator[Mistake]:
    if script.code.set_ups or any("/bin/python" in c.words[0] for c in script.code.commands):
        return
    for line, found in list(_COMMENTED_OUT.hits(script.lines))[-1:]:
        yield suspect(
            "set_up_commented_out",
            line,
            "would set up an environment, but it is commented out, and no other line does",
            "Remove the `#`.",
            Edit(line, found[1], ""),
            leads_to=NOT_SET_UP,
            doubt=_IN_THAT_ONE,
        )


CHECKS = (_not_sourced, _not_exported, _too_late, _commented_out, _own_package)
