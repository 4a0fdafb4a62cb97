"""Runs that were cut short: by a signal, or again and again while the job stays in the queue."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import MEMORY, Basis, Candidate, Job, State, Support
from diagnosis.model.facts import Actor, Fact, Killed, Suspended
from diagnosis.rules.rows import from_row, from_state
from diagnosis.schedulers.htcondor.classad.evaluator import string_in
from diagnosis.schedulers.htcondor.job import is_dag, own_exit, whole
from diagnosis.schedulers.htcondor.rules import overuse, restarts
from diagnosis.schedulers.htcondor.rules.holds import by_words
from diagnosis.text import units

_MANY_STARTS = 5
# One more start does not show that these are over.
_NOT_OUTLIVED = "disconnected", "exception", "error"


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    if job.state not in (State.PENDING, State.RUNNING, State.UNKNOWN):
        return
    starts = whole(job.native, "numjobstarts") or 0
    false_starts = (whole(job.native, "numshadowstarts") or 0) - starts
    code, signal = own_exit(job.native)
    kind = string_in(job.native, "interruption")
    if (code or signal not in (None, 15)) and starts >= _MANY_STARTS:
        summary = (
            f"{job.label} keeps failing and starting over: it has been started {starts} times."
        )
        yield restarts.looping(case, job, summary, job.cite("numjobstarts"))
    elif kind and (job.state is not State.RUNNING or starts >= 3 or kind in _NOT_OUTLIVED):
        yield from _by_event(case, job, kind, starts)
    elif false_starts >= _MANY_STARTS and job.state is State.PENDING:
        times = units.count(false_starts, "time")
        yield _why_vacated(case, job) or from_state(case, job, "false starts", times=times)


def without_an_exit_code(case: Case, job: Job) -> Iterator[Candidate]:
    if job.state is State.COMPLETED and job.exit_code is None and not is_dag(job):
        yield from_state(case, job, "completed")


def _by_event(case: Case, job: Job, kind: str, starts: int) -> Iterator[Candidate]:
    line = job.lines["interruption"]
    if found := _why_vacated(case, job):
        yield found.adding(evidence=[line])
    elif kind == "evicted" and any(own_exit(job.native)):
        yield from (
            replace(e, basis=min(e.basis, Basis.SYMPTOM)) for e in restarts.last_error(case, job)
        )
    elif kind == "evicted" and (resource := overuse.outgrown(job)):
        yield replace(overuse.exceeded(case, job, resource, "", line), support=Support.ASSUMPTION)
    else:
        row = table("htcondor", "events").by_key[kind]
        found = from_row(case, row, job, *job.cite("interruption", "vacatereason"))
        detail = f"It has been started {starts} times." if starts > 1 else None
        yield replace(found, basis=Basis.GENERIC, detail=detail)


def _why_vacated(case: Case, job: Job) -> Candidate | None:
    text = string_in(job.native, "vacatereason")
    return by_words(case, job, text, job.lines["vacatereason"]) if text else None


def by_a_signal(case: Case, job: Job) -> Iterator[Fact]:
    if job.state is State.SUSPENDED:
        remark = "If you used condor_suspend, condor_continue lets it go on."
        yield Suspended(
            rule="htcondor.suspended", by=Actor.UNKNOWN, evidence=job.cite("state"), remark=remark
        )
    # Where the kernel enforces the request and nothing holds the job, SIGKILL is all there is.
    elif job.fatal_signal == 9:
        rule = "htcondor.killed_at_limit"
        yield Killed(rule=rule, rule_by_limit={MEMORY: rule}, evidence=job.cite("exit"))
