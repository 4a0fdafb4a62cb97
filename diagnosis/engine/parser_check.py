"""A look at a whole cluster, to learn whether the parsers read what this site prints."""

from collections.abc import Sequence
from dataclasses import dataclass

from diagnosis.case.captures import FAULT
from diagnosis.case.case import Scheduler
from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.engine.rounds import open_case
from diagnosis.model import Host, Job, State
from diagnosis.resources.offers import hosts_for


@dataclass(frozen=True)
class ParserCheck:
    inquiry: Inquiry
    hosts: Sequence[Host]
    # Whether this scheduler lists its hosts at all.
    hosts_expected: bool
    queues: int
    # A recent job in each state, to try the other parsers on.
    sample_jobs: tuple[str, ...]
    faults: tuple[str, ...]


def check_parsers(inquiry: Inquiry) -> Round[ParserCheck]:
    case = open_case(inquiry)
    scheduler, nobody = case.scheduler, Job(None, State.FAILED, started=case.now, ended=case.now)
    hosts: Sequence[Host] = ()
    queues, recent = 0, {}
    for spec in scheduler.probes:
        if spec.cluster_wide and not spec.arguments:
            case.attempt(spec)
    with case.guard("the hosts"):
        hosts = hosts_for(case, Job(None))
    with case.guard("the queues"):
        queues = len(scheduler.queues(case, Job(None)))
    with case.guard("the recent jobs"):
        recent = {job.state: job.id for job in scheduler.jobs_around(case, nobody) if job.id}
    expected = type(scheduler).inventory is not Scheduler.inventory
    faults = tuple(note for note in case.not_checked if FAULT in note)
    return case.round(ParserCheck(inquiry, hosts, expected, queues, tuple(recent.values()), faults))
