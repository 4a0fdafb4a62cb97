"""Variables that a script takes from the shell that submits it. No record keeps their values."""

from dataclasses import replace

from diagnosis.model import Finding, Job
from diagnosis.scripts.script import Script
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

# Set by the shell, the login, the scheduler or the site.
_ALWAYS_THERE = Pattern(
    r"\d+|(?:SLURM|SBATCH|LSB|LSF|LS|PBS|SGE|JOB|BASH|CUDA|OMP|CONDA|LC|XDG|_CONDOR)_?\w*|\w*PATH"
    r"|HOME|USER|LOGNAME|(?:OLD)?PWD|HOSTNAME|SHELL|LANG|RANDOM|SECONDS|LINENO|IFS|[EP]?[UP]ID|_"
    r"|PIPESTATUS|OPTARG|OPTIND|REPLY|NSLOTS|NCPUS|\w*(?:SCRATCH|TMP|TEMP)\w*|WORK|PROJECT"
)
_READS = ("read", "mapfile", "readarray", "getopts", "printf")
_MOST_NAMED = 3


def with_inherited(script: Script, job: Job, finding: Finding) -> Finding:
    """Adds to a command that submits the job again which variables it needs."""
    names = [name for name in inherited(script) if f"{name}=" not in (job.submit_line or "")]
    submits = Pattern(rf"(?:^|&& ){script.dialect.submit} ")
    at = next((n for n, f in enumerate(finding.fixes) if submits.search(f.command or "")), None)
    if at is None or not names:
        return finding
    listed = units.listing([f"`{name}`" for name in names[:_MOST_NAMED]])
    needs = f" First set {listed} as you did before, since the script does not."
    fixes = list(finding.fixes)
    fixes[at] = replace(fixes[at], text=fixes[at].text + needs)
    return replace(finding, fixes=tuple(fixes))


def inherited(script: Script) -> list[str]:
    code = script.code
    if code.set_ups:
        return []
    own = {word for c in code.commands if c.program in _READS for word in c.words} | code.defined
    return [name for name in code.used if name not in own and not _ALWAYS_THERE.fullmatch(name)]
