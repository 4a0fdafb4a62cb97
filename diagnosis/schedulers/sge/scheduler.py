"""Grid Engine's parts, wired to the shared interface."""

from diagnosis.case.case import Scheduler
from diagnosis.schedulers.sge import inventory, logpath, lookup, probes
from diagnosis.schedulers.sge.parsers import records
from diagnosis.schedulers.sge.rules import ended, holds, waiting
from diagnosis.schedulers.sge.syntax import GridEngineSyntax
from diagnosis.text.patterns import Pattern


class GridEngine(Scheduler):
    name = "sge"
    title = "Grid Engine"
    programs = ("qstat", "qconf")
    job_id = probes.JOB_ID
    id_examples = "8812 or 8812.3"
    probes = probes.PROBES
    not_found = Pattern(r"do not exist|job id \S+ not found|no jobs running since startup")
    down = Pattern(
        r"commlib error|unable to (?:contact|send message to) qmaster|failed receiving gdi"
    )
    rules = (
        holds.error_state,
        holds.holds,
        holds.suspension,
        waiting.waiting,
        ended.ending,
        ended.in_own_terms,
    )
    syntax = GridEngineSyntax()
    locate_log = logpath.locate

    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)
    queues = staticmethod(inventory.queues)
    log_lines = staticmethod(records.without_fields)
    jobs_of_user = staticmethod(lookup.jobs_of_user)
    jobs_by_id = staticmethod(lookup.jobs_by_id)
    waiting_jobs = staticmethod(lookup.waiting_jobs)
    earlier_runs = staticmethod(lookup.earlier_runs)
    jobs_around = staticmethod(lookup.jobs_around)
    inventory = staticmethod(inventory.inventory)


SCHEDULER = GridEngine()
