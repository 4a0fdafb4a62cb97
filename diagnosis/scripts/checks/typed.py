"""Mistakes in the command that submitted the script."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Job, Line
from diagnosis.scripts.checks.slips import LACKS_BASH, NEEDS_BASH
from diagnosis.scripts.checks.suspects import NOT_SET_UP, suspect
from diagnosis.scripts.dialect import last
from diagnosis.scripts.model import Mistake, Setting, Severity, asks
from diagnosis.scripts.options import read_options
from diagnosis.scripts.script import Script
from diagnosis.text import shell

_USES_ARGUMENTS = re.compile(r"\$\{?[1-9@*]|getopts")
_PLAIN = re.compile(r"[\w ./:=,+%@-]+")


def in_submit_command(case: Case, job: Job, script: Script) -> Iterator[Mistake]:
    settings = list(script.settings)
    if script.dialect.prefix and (found := _submit_line(case, job, script)):
        yield from _options_after_name(job, script, *found)
        settings += read_options(script.dialect, *found)[0]
    given = last(settings)
    if wrap := given.get("--wrap"):
        yield suspect(
            "wrap_not_bash",
            wrap.line,
            "uses `--wrap`, which runs its command with `sh`, but the command needs bash",
            "Write `--wrap \"bash -c 'COMMAND'\"`, or put the command in a script that begins with"
            " `#!/bin/bash`.",
            leads_to=LACKS_BASH,
            shown_by=NEEDS_BASH,
        )
    if (export := given.get("--export")) and _only_variables(export.value or ""):
        yield suspect(
            "export_without_all",
            export.line,
            "has `--export` without `ALL`, so the job did not get your shell's `PATH`, modules or"
            " active environment",
            "Put `ALL` first in the list: `--export=ALL,NAME=VALUE`.",
            leads_to=NOT_SET_UP,
            doubt="That explains it only if the command works in the shell that submits.",
        )


def _only_variables(exported: str) -> bool:
    names = {item.partition("=")[0].upper() for item in exported.strip("\"'").split(",")}
    return "=" in exported and not names & {"ALL", "NONE", "PATH"}


def _options_after_name(job: Job, script: Script, line: Line, whole: str) -> Iterator[Mistake]:
    """After the script's name, an option is the script's and not the scheduler's."""
    dialect = script.dialect
    before = [s.text for s in read_options(dialect, line, whole)[0] if s.text.startswith("-")]
    text = whole
    for option in before:
        text = text.partition(option)[2]
    name, _, arguments = text.strip().partition(" ")
    plain, dash, options = f" {arguments}".partition(" -")
    settings, unreadable = read_options(dialect, line, dash + options)
    meant = _resources(settings)
    # What follows a program such as `python` is meant for it.
    if not meant or dialect.runs_commands or "." not in name.lstrip("./"):
        return
    its_own = any(_USES_ARGUMENTS.search(line.text) for line in script.lines)
    # "-n 4" and "-t 8" are as likely to be the script's own, unless it is seen to take none.
    if (its_own or not script.lines) and not meant[0].text.startswith(("--", "mem", "wall", "h_")):
        return
    # The record has lost its quotes, so only plain words can be repeated as they were.
    exact = not unreadable and not plain.strip() and _PLAIN.fullmatch(whole)
    words = (dialect.submit, *" ".join([*before, dash + options]).split(), name)
    yield Mistake(
        "option_after_name",
        line,
        f"{asks(meant)} after the script's name, so `{meant[0].text}` went to the script"
        f" and not to {dialect.submit}",
        "Put the options before the script's name.",
        command=_in_folder(job, shell.command(*words)) if exact and not its_own else None,
        severity=Severity.SUSPECT if its_own or not script.lines else Severity.MISTAKE,
        ignored=meant,
    )


def given_as_command(job: Job, script: Script) -> Iterator[Mistake]:
    """`bsub job.sh` runs the file as a program, and reads none of its directives."""
    given, dialect = last(script.settings), script.dialect
    if not (dialect.runs_commands and job.script and (meant := _resources(script.settings))):
        return
    # A site can have it read them all the same, so the job's record must show that it did not.
    shown = {"-J": job.name, "-q": job.queue}
    unread = any(
        name in given and has and has.partition("[")[0] not in (given[name].value or "")
        for name, has in shown.items()
    )
    if unread and len(job.script.split()) == 1:
        sized = [setting for setting in meant if setting.amount] or meant
        again = shell.command(dialect.submit, shell.Raw("<"), shell.path(job.script))
        yield Mistake(
            "given_as_command",
            sized[0].line,
            f"{asks(sized)}, but no directive was read, because the script was given to"
            f" {dialect.submit} as a command",
            f"Give it on {dialect.submit}'s input, with `<`.",
            command=_in_folder(job, again),
            ignored=meant,
        )


def _submit_line(case: Case, job: Job, script: Script) -> tuple[Line, str] | None:
    """The line, and what follows the submit command on it."""
    submit = script.dialect.submit
    lines = [x for x in case.paste if submit in x.text and x not in script.lines]
    if job.submit_line and case.live:
        lines = [Line("submit line", 1, job.submit_line, private=True)]
    elif row := next((x for x in lines if job.submit_line and job.submit_line in x.text), None):
        lines = [replace(row, text=job.submit_line or "")]
    typed = re.compile(rf"(?:^|[$#>%/] ?){submit} (.{{1,2000}})")
    found = [(line, m[1].strip()) for line in lines if (m := typed.search(line.text))]
    return found[-1] if found else None


def _resources(settings: Iterable[Setting]) -> tuple[Setting, ...]:
    return tuple(s for s in settings if s.is_request and s.shape.admits(s.value or ""))


def _in_folder(job: Job, command: str) -> str:
    return shell.chain(job.workdir and shell.command("cd", shell.path(job.workdir)), command)
