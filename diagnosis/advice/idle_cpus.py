"""A job that ran out of time while most of its CPUs stood idle needs threads before more time."""

from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.model import CPUS, MEMORY, Cause, Finding, Fix, Job
from diagnosis.text import units

# A request is called too large when the job used at most this share of it, and at least so much
# would be saved.
A_FRACTION = 0.4
WORTH_SAVING = {MEMORY: units.GB, "walltime": units.HOUR, CPUS: 2}


def mostly_idle(asked: float, busy: float) -> bool:
    return busy <= asked * A_FRACTION and asked - max(busy, 1) >= WORTH_SAVING[CPUS]


def spread_advice(job: Job) -> str:
    """Why CPUs stand idle, by how they were asked for."""
    if job.request.tasks > 1:
        return (
            f"Asking for {job.request.tasks:,} tasks does not make a program parallel: it needs a"
            " launcher such as `mpirun` or `srun`, or its own option for threads."
        )
    return (
        "Most programs use more CPUs only when an option such as `--threads` or `--workers` tells"
        " them to."
    )


def busy_cpus(job: Job) -> float | None:
    """How many it kept busy on average, if its record tells."""
    usage = job.usage
    # A site that measures nothing records no memory, and a CPU time of 0.
    measured = usage.cputime or (usage.cputime == 0 and usage.memory)
    # On other hosts, processes that were started through ssh are not counted.
    if not (measured and usage.walltime) or len(job.hosts) > 1:
        return None
    return (usage.cputime or 0) / usage.walltime


def with_idle_cpus(case: Case, job: Job, finding: Finding) -> Finding:
    asked, busy = job.request.in_all(CPUS), busy_cpus(job)
    at_the_limit = finding.cause is Cause.KILLED_WALLTIME and finding.fixes
    if not at_the_limit or busy is None or not mostly_idle(asked, busy):
        return finding
    used = f"Its record shows only {busy:.1f} of its {units.amount(CPUS, asked)} busy, on average."
    fix = Fix(f"If it can use them all, it may finish in time. {spread_advice(job)}")
    # The new limit's command and its directive stay together.
    at = sum(bool(fix.command) for fix in finding.fixes)
    fixes = (*finding.fixes[:at], fix, *finding.fixes[at:])
    return replace(finding.adding(used, job.cite("cputime")), fixes=fixes)
