"""Slurm's parts, wired to the shared interface."""

from typing import ClassVar

from diagnosis.case.case import Scheduler
from diagnosis.schedulers.slurm import activity, inventory, load, logpath, lookup, rights
from diagnosis.schedulers.slurm.parsers import log
from diagnosis.schedulers.slurm.probes import PROBES
from diagnosis.schedulers.slurm.rules import dependencies, ended, refusals, waiting
from diagnosis.schedulers.slurm.syntax import SlurmSyntax
from diagnosis.text.patterns import Pattern


class Slurm(Scheduler):
    name = "slurm"
    title = "Slurm"
    programs = ("scontrol", "squeue")
    job_id = (
        r"[1-9][0-9]{0,9}(_[0-9]{1,7}|_\[[0-9,:%-]{1,200}\]|\+[0-9]{1,3})?"
        r"(\.(batch|extern|interactive|[0-9]{1,9}))?"
    )
    id_examples = "41007, or 41007_3 for a task of an array"
    probes = PROBES
    not_found = lookup.NOT_FOUND
    down = Pattern(
        r"Unable to contact slurm controller|Socket timed out|Zero Bytes were transmitted"
        r"|Connection refused|Problem talking to the database|in standby mode"
    )
    rules = (
        waiting.waiting,
        dependencies.depends,
        ended.memory,
        ended.ending,
        ended.last_run,
        refusals.refused,
        ended.by_state,
        ended.failed,
    )
    syntax = SlurmSyntax()
    words: ClassVar = {"queue": "partition", "host": "node"}
    locate_log = logpath.locate

    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)
    queues = staticmethod(inventory.queues)
    log_lines = staticmethod(log.evidence_lines)
    jobs_of_user = staticmethod(lookup.jobs_of_user)
    jobs_by_id = staticmethod(lookup.jobs_by_id)
    earlier_runs = staticmethod(lookup.earlier_runs)
    jobs_around = staticmethod(lookup.jobs_around)
    contested_queues = staticmethod(lookup.contested_queues)
    jobs_beside = staticmethod(lookup.jobs_beside)
    waiting_jobs = staticmethod(load.waiting_jobs)
    allocations = staticmethod(load.allocations)
    activity = staticmethod(activity.activity)
    hiding = staticmethod(rights.hiding)
    inventory = staticmethod(inventory.inventory)


SCHEDULER = Slurm()
