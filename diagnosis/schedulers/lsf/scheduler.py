"""LSF's parts, wired to the shared interface."""

from collections.abc import Sequence

from diagnosis.case.case import Case, Scheduler
from diagnosis.model import Job
from diagnosis.schedulers.lsf import evidence, inventory, limits, logpath, lookup, probes
from diagnosis.schedulers.lsf.options import Options
from diagnosis.schedulers.lsf.rules import dependencies, ended, holds, refusals, waiting
from diagnosis.schedulers.lsf.syntax import LsfSyntax
from diagnosis.text.patterns import Pattern


class Lsf(Scheduler):
    name = "lsf"
    title = "LSF"
    programs = ("bjobs", "bhist", "lshosts")
    job_id = probes.JOB_ID
    id_examples = "1135202 or 1135202[4]"
    options = Options
    probes = probes.ALL
    # A bjobs that is older than -json shows no job in that way either.
    not_found = Pattern(r"is not found|No matching job|No job found|(?:illegal|invalid) option")
    down = Pattern(r"LSF is down|Cannot connect to LSF|daemon not responding|LIM is down")
    locate_log = logpath.locate
    rules = (
        holds.holds,
        dependencies.depends,
        ended.ending,
        waiting.waiting,
        waiting.suspended,
        ended.terminated,
        ended.limit_below_reservation,
        ended.far_over_its_reservation,
        refusals.refused,
    )
    syntax = LsfSyntax()

    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)
    queues = staticmethod(limits.queues)
    log_lines = staticmethod(evidence.log_lines)
    jobs_of_user = staticmethod(lookup.jobs_of_user)
    earlier_runs = staticmethod(lookup.earlier_runs)
    jobs_around = staticmethod(lookup.jobs_around)
    inventory = staticmethod(inventory.inventory)

    def jobs_by_id(self, case: Case, job_ids: Sequence[str]) -> Sequence[Job]:
        return lookup.jobs_by_id(case, job_ids) if case.live else super().jobs_by_id(case, job_ids)


SCHEDULER = Lsf()
