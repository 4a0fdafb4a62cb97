"""A job's script: pasted, kept by the scheduler, or read as a file."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import Job, Line
from diagnosis.scripts.dialect import WITH_SCRIPTS, dialect_named
from diagnosis.scripts.model import Setting
from diagnosis.scripts.pasted import find_script
from diagnosis.scripts.script import MOST_BYTES, Script, is_submit_file, read_script
from diagnosis.scripts.shell import Assignment, Command, Redirection

# The name under which a scheduler's `logpath.locate` finds the script's file.
STREAM = "script"
_PLACEHOLDER = re.compile(r"%\d*[A-Za-z]")
# A plain variable, or anything else that the shell fills in.
_EXPANSION = re.compile(r"\$\{(\w+)\}|\$(\w+)|\$\{[^{}]*\}|\$\([^()]*\)|`[^`]*`")
# The variables that hold a task's index in its array.
TASK_VARIABLES = (
    "SLURM_ARRAY_TASK_ID",
    "LSB_JOBINDEX",
    "PBS_ARRAY_INDEX",
    "PBS_ARRAYID",
    "SGE_TASK_ID",
)


def script_of(case: Case, job: Job) -> Script | None:
    """The script as it was submitted. None while it is being fetched, or if it is not there."""
    name = case.scheduler.name
    if name not in WITH_SCRIPTS:
        return None
    lines: Sequence[Line] = ()
    if case.live and job.id:
        lines = dialect_named(name).kept_script(case, job)
        if not lines and not case.awaiting:
            lines = _file(case, job)
    pasted = None if lines or case.awaiting else case.in_paste(find_script)
    if pasted and is_submit_file(pasted.lines) == (name == "htcondor"):
        lines = pasted.lines
    if not lines or sum(len(line.text) for line in lines) > MOST_BYTES:
        return None
    return case.once(_read, tuple(lines))


def output_files(script: Script, job: Job) -> list[Redirection]:
    """Where the script sends output, with full paths.

    An unknown part of a file's name becomes `*`. A file whose folder is unknown is left out.
    """
    dialect, folder = script.dialect, job.workdir or ""
    known = {dialect.submit_folder: folder, "USER": job.owner, "SLURM_JOB_NAME": job.name}
    if job.array_id and job.array_tasks:
        # A task has an id of its own, which `job.id` is not.
        known |= dict.fromkeys(TASK_VARIABLES, str(job.array_tasks[0]))
        known["SLURM_ARRAY_JOB_ID"] = job.array_id
    else:
        known[dialect.id_variable] = job.id

    def filled(text: str) -> str:
        here = {**known, "PWD": folder}
        return _EXPANSION.sub(lambda found: here.get(found[1] or found[2]) or "*", text)[:2000]

    steps: list[Assignment | Command | Redirection]
    steps = [*script.code.assignments, *script.code.runs_of("cd"), *script.code.redirections]
    files = []
    for step in sorted(steps, key=lambda step: step.line.number):
        if isinstance(step, Assignment):
            known[step.name] = filled(step.value)
        elif isinstance(step, Command):
            target = step.words[-1].strip("\"'") if step.words[1:] else "~"
            folder = posixpath.join(folder, filled(target))
        else:
            path = re.sub(r"\*+", "*", posixpath.join(folder, filled(step.path)))
            parent, name = posixpath.split(path)
            plain = not (set(path) & set("$`~?") or "*" in parent or name == "*")
            if path.startswith("/") and plain:
                files.append(replace(step, path=posixpath.normpath(path)))
    return files


def log_settings(script: Script, job: Job) -> dict[Setting, str]:
    """The directives that name a log, each with its path. An unknown part becomes `*`."""
    known = {"%x": job.name, "%u": job.owner}
    if job.array_id and job.array_tasks:
        known |= {"%A": job.array_id, **dict.fromkeys(("%a", "%I"), str(job.array_tasks[0]))}
    else:
        known |= dict.fromkeys(("%j", "%J"), job.id)
    return {
        s: _PLACEHOLDER.sub(lambda mark: known.get(mark[0]) or "*", s.value)
        for s in script.settings
        if s.name in script.dialect.table.get("logs", ()) and s.value
    }


def with_log_paths(case: Case, job: Job) -> Job:
    """The job, with the files that its script's directives and redirections name."""
    script = script_of(case, job)
    if script is None:
        return job
    redirected = (redirection.path for redirection in output_files(script, job))
    return replace(
        job, log_paths=(*job.log_paths, *log_settings(script, job).values(), *redirected)
    )


def _read(case: Case, lines: tuple[Line, ...]) -> Script | None:
    return read_script(lines, case.scheduler.name)


def _file(case: Case, job: Job) -> Sequence[Line]:
    file = case.log(job.id or "", STREAM, MOST_BYTES)
    # A gate from before scripts were read sends a log instead, and no time.
    if not (file and file.usable and file.changed and job.submitted):
        return ()
    if file.changed > job.submitted.timestamp():
        case.could_not_check("the job's script (it may have changed since the job was submitted)")
        return ()
    if file.source.startswith("tail ") or "\0" in file.text:
        return ()
    return private_lines(file.source, file.text)


def private_lines(source: str, text: str) -> list[Line]:
    """Splits a script into lines. Carriage returns are kept, since they may be the mistake."""
    texts = text.removesuffix("\n").split("\n") if text else []
    return [Line(source, number, text, True) for number, text in enumerate(texts, 1)]
