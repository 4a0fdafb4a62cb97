"""How a job or its last run ended, and whether its output arrived."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import MEMORY, Basis, Candidate, Cause, Change, Doubt, Fix, Job, State, Support
from diagnosis.model.facts import Actor, AnyFact, Cancelled, Fact, HostLost, Killed, Preempted
from diagnosis.resources import offers
from diagnosis.rules.rows import from_row, from_state
from diagnosis.rules.signatures import scan
from diagnosis.schedulers.pbs.job import PRO, TORQUE, asked_of, exit_status, is_array
from diagnosis.schedulers.pbs.rules import holds, overuse
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import chain, command, path

_DELETED_BY = Pattern(r"terminated by ([\w.-]*)")
# PBS Pro's exit statuses for a lost node, and for a job that was stopped to be run again.
_HOST_LOST, _RERUN = (-14, -20), -11
_FAILED = (State.FAILED, State.CANCELLED, State.UNKNOWN)
_RULES = {"walltime": "pbs.limit_walltime", MEMORY: "pbs.limit_mem", "cputime": "pbs.limit_cput"}


def ending(case: Case, job: Job) -> Iterator[AnyFact]:
    lost = _lost(job)
    if lost and (job.state is State.PENDING or job.state in _FAILED):
        yield lost
    if job.state not in _FAILED:
        return
    if exceeded := overuse.exceeded(case, job):
        yield from exceeded
        return
    stopped = None if lost or is_array(job) else _deleted(case, job) or _killed(job)
    yield from filter(None, [stopped])
    if job.signal or not (lost or stopped):
        yield from _in_own_terms(case, job)


def _lost(job: Job) -> Fact | None:
    status = exit_status(job)
    if status in _HOST_LOST and job.flavour != TORQUE:
        return HostLost(rule="pbs.exit_status", evidence=job.cite("exit"))
    if status == _RERUN and job.flavour == PRO:
        doubt = Doubt("An administrator's `qrerun` leaves the same record.", Cause.KILLED_POLICY)
        return Preempted(rule="pbs.exit_status", evidence=job.cite("exit"), doubts=(doubt,))
    return None


def _killed(job: Job) -> Fact | None:
    if job.fatal_signal not in (9, 15):
        return None
    limits = {"cputime": units.parse_seconds(asked_of(job).get("cput"))}
    return Killed(
        rule="pbs.terminated", evidence=job.cite("exit"), rule_by_limit=_RULES, limits=limits
    )


def _is_bare_row(job: Job) -> bool:
    """A row of a table that has no comment: it shows only that the job never ran."""
    return job.state is State.CANCELLED and "elapsed" in job.native and not job.comment


def _deleted(case: Case, job: Job) -> Fact | None:
    comment, evidence = job.comment, job.cite("comment", "state", "exit")
    if match := _DELETED_BY.search(comment):
        # qstat -s cuts a comment short.
        name = None if match[1].endswith("...") else match[1]
        if name == "Scheduler":
            return Preempted(rule="pbs.deleted", evidence=evidence)
        by = Actor.named(name, job.owner)
        return Cancelled(rule="pbs.deleted", evidence=evidence, by=by, name=name)
    ran = exit_status(job) is not None or job.hosts
    if job.state is not State.CANCELLED or ran or _is_bare_row(job):
        return None
    if dropped := holds.dropped(case, job):
        return dropped
    if any(not said.cause.startswith("queue.") for said in scan(case, job, job.cite("comment"))):
        return None
    why = comment.partition("Not Running: ")[2].partition(" and terminated")[0]
    return Cancelled(
        rule="pbs.unstarted",
        evidence=evidence,
        by=Actor.PERSON,
        remark="It had not started." + f" Until then it was waiting: {why}" * bool(why),
    )


def _in_own_terms(case: Case, job: Job) -> Iterator[Candidate]:
    """The exit statuses and last comments that only PBS has."""
    status = exit_status(job)
    if is_array(job) and job.state is State.FAILED:
        yield from_state(case, job, "array failed")
    elif by_status := _by_status(case, job, status):
        yield by_status
    elif job.state.ended and (said := scan(case, job, job.cite("comment"))):
        yield from (found for found in said if not found.cause.startswith("queue."))
    elif "and terminated" in job.comment:
        yield replace(from_state(case, job, "SIGTERM"), cause=Cause.KILLED_CANCELLED)
    elif job.signal == 15:
        yield from_state(case, job, "SIGTERM")
    elif status is None and job.state is State.FAILED:
        yield from_state(case, job, "failed")
    elif _is_bare_row(job):
        yield from_state(case, job, "never started")
    elif "last_started" in job.native:
        yield from_state(case, job, "started")


def _by_status(case: Case, job: Job, status: int | None) -> Candidate | None:
    """From -8 on, the same number means different things in each product."""
    statuses, flavour = table("pbs", "statuses"), job.flavour
    keys = (status, *(f"{name} {status}" for name in ((flavour,) if flavour else (PRO, TORQUE))))
    row = next(filter(None, map(statuses.get, keys)), None)
    row = row or (statuses.get("other") if status and status < 0 else None)
    if row is None or ("never_ran" in row.tags and (job.usage.walltime or job.usage.cputime)):
        return None
    return from_row(case, row, job, *job.cite("exit", "comment"), status=str(status))


def lost_output(case: Case, job: Job) -> Iterator[Candidate]:
    """`Stageout_status = 0` is a failure, whatever the exit status says."""
    status = exit_status(job)
    if job.native.get("stageout_status") != "0" or not job.state.ended or (status or 0) < 0:
        return
    places = (job.native.get(name, "").partition(":")[2] for name in ("output_path", "error_path"))
    folders = [*dict.fromkeys(posixpath.dirname(place) for place in places if place[:1] == "/")]
    # The job was submitted from its directory, so that one exists.
    folders = [folder for folder in folders if folder != job.workdir]
    text = "Check that the places for its output exist, and that you may write there."
    if "stageout" in job.native:
        text, folders = "Check the paths in `-W stageout`, and those of its output.", []
    fix = Fix(f"{text} Then submit it again.")
    if folders:
        fix = Fix(
            "PBS does not create the folder for the output. Create it, and submit the job again.",
            chain(
                command("mkdir", "-p", *map(path, folders)),
                offers.resubmission(case, job, Change()),
            ),
        )
    did = "ran to its end" if not status else f"ended with exit status {status}"
    yield Candidate(
        Cause.FILE_TRANSFER,
        "pbs.stage_out",
        f"{job.label} {did}, but PBS could not copy its output back from the node.",
        Support.MESSAGE,
        Basis.FATAL if status else Basis.VERDICT,
        detail="An administrator can find the files in the node's `undelivered` directory.",
        evidence=job.cite("stageout_status", "output_path", "stageout"),
        fixes=(fix,),
    )
