"""HPC Pack's parts, wired to the shared interface."""

from diagnosis.case.case import Scheduler
from diagnosis.schedulers.hpcpack import inventory, lookup
from diagnosis.schedulers.hpcpack.probes import JOB_ID, PROBES
from diagnosis.schedulers.hpcpack.rules import ended, exits, waiting
from diagnosis.schedulers.hpcpack.syntax import HpcSyntax
from diagnosis.text.patterns import Pattern


class HpcPack(Scheduler):
    name = "hpcpack"
    title = "HPC Pack"
    programs = ("job", "task", "node")
    windows = True
    job_id = JOB_ID
    id_examples = "6101, or 6101.3 for a task"
    probes = PROBES
    not_found = Pattern(r"(?i)specified (?:job|task or subtask) ID is not valid")
    down = Pattern(r"(?i)Could not connect to the scheduler|No connection could be made")
    rules = (waiting.waiting, ended.rule, exits.in_loose_text)
    syntax = HpcSyntax()
    words = {"host": "node"}  # noqa: RUF012
    # A task's output comes with its record: a key login cannot reach the shares.
    log_streams = ()

    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)
    log_lines = staticmethod(lookup.outside_records)
    jobs_by_id = staticmethod(lookup.jobs_by_id)
    earlier_runs = staticmethod(lookup.earlier_runs)
    inventory = staticmethod(inventory.inventory)
    jobs_of_user = staticmethod(lookup.recent_jobs)


SCHEDULER = HpcPack()
