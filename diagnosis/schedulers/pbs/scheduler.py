"""PBS's parts, wired to the shared interface."""

from collections.abc import Sequence

from diagnosis.case.case import Scheduler
from diagnosis.model import Line
from diagnosis.schedulers.pbs import inventory, logpath, lookup, probes, queues
from diagnosis.schedulers.pbs.parsers import records, trace
from diagnosis.schedulers.pbs.rules import ended, holds, waiting
from diagnosis.schedulers.pbs.syntax import PbsSyntax
from diagnosis.text.patterns import Pattern


class Pbs(Scheduler):
    name = "pbs"
    title = "PBS"
    programs = ("qstat", "pbsnodes")
    job_id = probes.JOB_ID
    id_examples = "771204, 771204.pbs01 or 771204[3]"
    probes = probes.PROBES
    not_found = Pattern(r"Unknown Job|Job has finished|maintain job history|(?i:usage:)")
    no_history = Pattern(r"not configured to maintain job history")
    down = Pattern(r"(?i)cannot connect to (?:default |specified )?server|Connection refused")
    rules = (holds.holds, waiting.waiting, ended.ending, ended.lost_output)
    syntax = PbsSyntax()
    words = {"host": "node", "task": "subjob"}  # noqa: RUF012
    locate_log = logpath.locate

    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)
    jobs_of_user = staticmethod(lookup.jobs_of_user)
    jobs_by_id = staticmethod(lookup.jobs_by_id)
    waiting_jobs = staticmethod(lookup.waiting_jobs)
    earlier_runs = staticmethod(lookup.earlier_runs)
    is_called = staticmethod(lookup.is_called)
    inventory = staticmethod(inventory.inventory)
    queues = staticmethod(queues.queues)

    def log_lines(self, lines: Sequence[Line]) -> Sequence[Line]:
        return [line for line in records.without_fields(lines) if not trace.is_replayed(line)]


SCHEDULER = Pbs()
