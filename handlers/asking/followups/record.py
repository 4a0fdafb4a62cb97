"""The reply to a question for a plain fact: where and when a job ran, and what it asked for."""

from collections.abc import Callable
from datetime import datetime

from diagnosis.case.registry import scheduler_named
from diagnosis.model import CPUS, GPUS, MEMORY, Report
from diagnosis.text import units
from handlers.asking.amounts import WALLTIME, requested
from handlers.core.cards import fact
from handlers.ports.message import Message, compose


def facts(report: Report, show: Callable[[datetime], str]) -> Message:
    job, word = report.job, scheduler_named(report.scheduler).word
    if job is None:
        return compose("I have not seen the job's record. Give me its id, and I will look.")
    sizes = {kind: requested(job.request, kind) for kind in (CPUS, MEMORY, GPUS, WALLTIME)}
    asked = [units.amount(kind, size) for kind, size in sizes.items() if size]
    known = {
        "State": job.state.value,
        word("queue").capitalize(): job.queue,
        "Asked for": units.listing(asked),
        "Submitted": job.submitted and show(job.submitted),
        "Started": job.started and not job.state.waiting and show(job.started),
        "Ended": job.ended and job.state.ended and show(job.ended),
        "Ran on": not job.state.waiting and units.listing(job.hosts),
        "Exit code": job.state.ended and job.exit_code is not None and str(job.exit_code),
        "Signal": job.signal,
    }
    rows = (fact(name, str(it)) for name, it in known.items() if it)
    footer = "This is all that I can see of it."
    return compose(f"{job.label}, as the scheduler recorded it:", *rows, footer=footer)
