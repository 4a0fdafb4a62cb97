"""Limits that a script sets for one of its commands, below those of the job."""

from collections.abc import Iterator

from diagnosis.model import MEMORY, Cause, Job
from diagnosis.scripts.checks.suspects import MOST_OF_A_KIND, code_lines, suspect
from diagnosis.scripts.model import Edit, Mistake
from diagnosis.scripts.options import read_options
from diagnosis.scripts.script import Script
from diagnosis.scripts.shell import Command
from diagnosis.text.patterns import Pattern

_ULIMIT = Pattern(r"^\s*ulimit +-[SH]?([vft]) +\d+\s*$")
_BY_FLAG = {
    "v": ("memory", Cause.APP_MEMORY),
    "f": ("file size", Cause.ENV_ULIMIT),
    "t": ("CPU time", Cause.KILLED_CPUTIME),
}
_SIGNS = {"f": Pattern(r"(?i)file (?:size|too large)|XFSZ")}
_OF_A_STEP = {MEMORY: Cause.KILLED_MEMORY, "walltime": Cause.KILLED_WALLTIME}


def own_limits(job: Job, script: Script) -> Iterator[Mistake]:
    for line, found in _ULIMIT.hits(code_lines(script)):
        what, cause = _BY_FLAG[found[1]]
        yield suspect(
            "own_ulimit",
            line,
            f"sets a limit of its own on {what}, which no larger request lifts",
            "Remove that `ulimit`, or raise its number.",
            Edit(line, line.text, ""),
            leads_to=(cause,),
            shown_by=_SIGNS.get(found[1]),
            doubt="The job may be over another limit too.",
        )
    sruns = script.code.runs_of("srun")
    for number, srun in enumerate(sruns[:MOST_OF_A_KIND] if script.dialect.name == "slurm" else ()):
        # Steps count from 0, and one line in a loop makes several.
        step = str(number) if len(sruns) > 1 else r"\d+"
        yield from _of_a_step(job, script, srun, Pattern(rf"(?:StepId=|STEP |^)[\d_]+\.{step}\b"))


def srun_options(script: Script, srun: Command) -> Iterator[str]:
    """The words up to the program that it starts, which has options of its own."""
    takes_value = False
    for word in srun.words[1:]:
        if not (takes_value or word.startswith("-")):
            return
        takes_value = script.dialect.options.get(word, ("", ""))[1] == "one"
        yield word


def _of_a_step(job: Job, script: Script, srun: Command, ended: Pattern) -> Iterator[Mistake]:
    """srun's options for memory and time are those of sbatch."""
    has = {MEMORY: job.request.on_a_host(MEMORY), "walltime": job.request.walltime}
    if (job.usage.walltime or 0) >= (job.request.walltime or 0):
        del has["walltime"]  # It was the job's own time that ran out.
    for setting in read_options(script.dialect, srun.line, " ".join(srun_options(script, srun)))[0]:
        kind, amount = setting.kind, setting.amount
        if kind in has and amount and amount < (has[kind] or 0) and "per" not in setting.name:
            yield suspect(
                "step_limit",
                srun.line,
                f"gives its step `{setting.text}`, which is less than the job has",
                "Take that option off the `srun` line, so that the step can use what the job has.",
                Edit(srun.line, f" {setting.text}", ""),
                leads_to=(_OF_A_STEP[kind],),
                shown_by=ended,
            )
