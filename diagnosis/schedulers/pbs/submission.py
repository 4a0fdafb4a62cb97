"""A job's own `qsub` line, where the record proves that it would submit the same job again."""

from collections.abc import Collection

from diagnosis.model import Job
from diagnosis.schedulers.pbs import request
from diagnosis.schedulers.pbs.job import asked_of
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_FLAGS = ("-f", "-G", "-h", "-I", "-n", "-V", "-x", "-X", "-z")
# A hold, a start time and a dependency are over once the job has run.
_ONCE = ("-h", "-a")
_DEPEND = Pattern(r"(?:^|,)depend=.*?($|,\w+=)")
_THROTTLE = Pattern(r" -[Jt] ?\S*(%\d+)")
# What `qalter` or `qmove` may have changed since, by the record's name for it.
_ALTERABLE = {"-N": "job_name", "-A": "account_name", "-P": "project"}


def obstacle(job: Job) -> str | None:
    """Why its `qsub` line might not submit the same job again."""
    options, script = _split(job)
    flags = {flag for flag, _ in options}
    if "-V" in flags or "own_variables" in job.native:
        return "It took variables from your shell (`-v` or `-V`), and I do not repeat those."
    if "-I" in flags or not script:
        return "PBS has no record of a script file for it."
    if len(script) > 1 + (script[0] == "--"):
        return "PBS records arguments without their quotes, so I cannot tell where each one ends."
    if not job.started and job.native.keys() & {"depend", "execution_time"}:
        return "I cannot tell whether it still needs its dependency or its start time."
    return None


def repeated(
    job: Job, replaced: Collection[str], resources: Collection[str]
) -> tuple[list[str], list[str]]:
    """The options that stay, without these flags and resources; and the script."""
    options, script = _split(job)
    kept: list[str] = []
    for flag, typed in options:
        value = _as_recorded(job, flag, typed, resources)
        if flag not in (*replaced, *_ONCE) and (value or flag in _FLAGS):
            kept += filter(None, [flag, value])
    return kept, script


def _split(job: Job) -> tuple[list[tuple[str, str]], list[str]]:
    words = (job.submit_line or "").split()[1:]
    options = []
    while words and words[0].startswith("-") and words[0] != "--":
        word = words.pop(0)
        flag, value = word[:2], word[2:]
        options.append((flag, value if value or flag in _FLAGS or not words else words.pop(0)))
    return options, words


def throttle(job: Job) -> str:
    """ "%3" for an array that may run three subjobs at once."""
    if most := job.native.get("max_run_subjobs"):
        return f"%{most}"
    return match[1] if (match := _THROTTLE.search(job.submit_line or "")) else ""


def _as_recorded(job: Job, flag: str, value: str, without: Collection[str]) -> str:
    if flag == "-W":
        return _DEPEND.sub(lambda match: match[1], value).lstrip(",")
    if flag != "-l":
        return job.native.get(_ALTERABLE.get(flag, ""), value)
    asked, kept = asked_of(job), []
    for name, equals, typed in (item.partition("=") for item in value.split(",")):
        read = units.parse_seconds if name.endswith(("time", "cput")) else request.size
        now = asked.get(name.lower(), typed)
        same = now == typed or (read(now) is not None and read(now) == read(typed))
        if name not in without:
            kept.append(f"{name}{equals}{typed if same else now}")
    return ",".join(kept)
