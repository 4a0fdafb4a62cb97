"""HTCondor's parts, wired to the shared interface."""

from collections.abc import Mapping
from typing import ClassVar

from diagnosis.case.case import Scheduler
from diagnosis.schedulers.htcondor import activity, inventory, logpath, lookup, probes
from diagnosis.schedulers.htcondor.parsers.paste import unclaimed_lines
from diagnosis.schedulers.htcondor.rules import dag, holds, interrupted, waiting
from diagnosis.schedulers.htcondor.syntax import CondorSyntax
from diagnosis.text.patterns import Pattern


class HTCondor(Scheduler):
    name = "htcondor"
    title = "HTCondor"
    programs = ("condor_q", "condor_status", "condor_history")
    job_id = probes.JOB_ID + r"(@[A-Za-z0-9][A-Za-z0-9_.@-]{0,127})?"
    id_examples = "5521.0, 5521 for all its jobs, or 5521.0@node01 to ask about one machine"
    down = Pattern(
        r"Failed to fetch ads|Can't find address|Failed to connect|CEDAR:6001|SECMAN:2007"
    )
    # A pool may keep no history.
    not_found = Pattern(
        r"(?i)no history file|history.* (?:not (?:defined|configured)|No such file)"
    )
    event_log = Pattern(r"(?m)^\d{3} \((?P<job>\d+\.\d+)\.\d+\) +\d")
    rules = (
        interrupted.by_a_signal,
        holds.rule,
        dag.rule,
        interrupted.rule,
        waiting.rule,
        interrupted.without_an_exit_code,
    )
    syntax = CondorSyntax()
    words: ClassVar[Mapping[str, str]] = {"host": "machine", "queue": "pool"}
    locate_log = logpath.locate
    probes = probes.PROBES

    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)
    log_lines = staticmethod(unclaimed_lines)
    jobs_of_user = staticmethod(lookup.jobs_of_user)
    jobs_by_id = staticmethod(lookup.jobs_by_id)
    earlier_runs = staticmethod(lookup.earlier_runs)
    jobs_around = staticmethod(lookup.jobs_around)
    activity = staticmethod(activity.activity)
    inventory = staticmethod(inventory.inventory)


SCHEDULER = HTCondor()
