"""How a job or its last run ended, with the quirks of Slurm's exit codes."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import MEMORY, Candidate, Cause, Change, Fix, Job, State, Support
from diagnosis.model.facts import Actor, Cancelled, Fact, HostLost, Killed, OverLimit, Preempted
from diagnosis.resources import offers
from diagnosis.rules import endings
from diagnosis.rules.rows import from_row, from_state
from diagnosis.schedulers.slurm.logpath import directives, split_options
from diagnosis.schedulers.slurm.parsers.reasons import NEVER_SATISFIED, reason_named
from diagnosis.schedulers.slurm.parsers.states import state_named
from diagnosis.schedulers.slurm.syntax import target
from diagnosis.scripts.source import script_of
from diagnosis.text import shell, units

_OUT_OF_MEMORY = "slurm.out_of_memory"
# Not a real signal: what is left in the status of slurmstepd's error number for failed I/O.
_NO_OUTPUT_FILE = 53
# sacct takes 128 off an exit code, so these may be a shell's report of a signal.
_MAYBE_SIGNALS = (4, 6, 7, 8, 9, 11)


def memory(case: Case, job: Job) -> Iterator[Fact]:
    step, state, remarks = job.native.get("oomstep"), job.own_state, []
    if step and state != "OUT_OF_MEMORY":
        remarks.append(f"It was the step {step} that ran out; the job shows as {state}.")
    if memory_option_unknown(job):
        remarks.append("If its script sets --mem-per-cpu, raise that in place of --mem.")
    evidence, remark = job.cite("oomstep", "state"), " ".join(remarks)
    if _out_of_memory(job):
        yield OverLimit(rule=_OUT_OF_MEMORY, evidence=evidence, remark=remark, resource=MEMORY)
    elif _killed(job):
        rules = {MEMORY: _OUT_OF_MEMORY}
        yield Killed(rule=_OUT_OF_MEMORY, evidence=evidence, remark=remark, rule_by_limit=rules)


def ending(case: Case, job: Job) -> Iterator[Fact]:
    state, evidence = job.own_state, job.cite("state")
    removed = reason_named(job.native.get("reason")) == NEVER_SATISFIED
    if state == "TIMEOUT":
        evidence = job.cite("state", "walltime")
        yield OverLimit(rule="slurm.timeout", evidence=evidence, resource="walltime")
    elif state == "NODE_FAIL":
        yield HostLost(rule="slurm.node_fail", evidence=evidence, host=job.native.get("failednode"))
    elif state == "PREEMPTED":
        yield Preempted(rule="slurm.preempted", evidence=evidence)
    elif state == "CANCELLED" and not (_out_of_memory(job) or removed):
        yield _cancelled(job)


def last_run(case: Case, job: Job) -> Iterator[Fact]:
    """Why a job that had started is waiting again."""
    how = state_named(job.native.get("earlier")) if job.state.waiting else None
    nodes = job.native.get("earliernodes", "")
    if how == "NODE_FAIL":
        host = None if "[" in nodes or "," in nodes else nodes or None
        yield HostLost(rule="slurm.requeued", evidence=job.cite("earlier"), host=host)
    elif how == "PREEMPTED":
        yield Preempted(rule="slurm.requeued", evidence=job.cite("earlier"))


def memory_option_unknown(job: Job) -> bool:
    """sacct does not say which option set the memory, and sbatch refuses two different ones."""
    known = "--mem" in (job.submit_line or "--mem") or "mincpusnode" in job.native
    return not known and "scriptread" not in job.native and (_out_of_memory(job) or _killed(job))


def _out_of_memory(job: Job) -> bool:
    return job.state.ended and (job.reason == "OUT_OF_MEMORY" or job.signal == 125)


def _killed(job: Job) -> bool:
    """Without cgroups, Slurm cancels a job that outgrows its memory, and gives no reason."""
    by_slurm = job.native.get("batchstate", "").startswith("CANCELLED")
    killed = (by_slurm and _canceller(job) in ("", "0")) or job.signal == 9
    ended_so = job.own_state in ("FAILED", "CANCELLED")
    return ended_so and bool(job.usage.memory) and (killed or job.exit_code in (9, 137))


def _canceller(job: Job) -> str:
    return job.native.get("jobstate", "").partition(" by ")[2].rstrip("+")


def _cancelled(job: Job) -> Cancelled:
    uid = _canceller(job)
    owner = job.native.get("userid", "").partition("(")[2].rstrip(")") or job.native.get("uid")
    by = {owner: Actor.OWNER, "": Actor.UNKNOWN, "0": Actor.SCHEDULER}.get(uid, Actor.PERSON)
    someone = by is Actor.PERSON and uid.isdecimal()
    return Cancelled(
        rule="slurm.cancelled",
        evidence=job.cite("state"),
        remark=f"`id -un {uid}` shows who that is." if someone else None,
        by=by,
        name=f"the user with id {uid}" if someone else None,
    )


def by_state(case: Case, job: Job) -> Iterator[Candidate]:
    if row := table("slurm", "states").get(job.own_state):
        node = f"its node {job.only_host}" if job.only_host else "one of its nodes"
        yield from_row(case, row, job, *job.cite("state", "deadline"), node=node, job=target(job))


def failed(case: Case, job: Job) -> Iterator[Candidate]:
    """It ended by itself, and the record hints at how."""
    evidence, reason = job.cite("state", "exit"), job.native.get("reason", "")
    step = job.native.get("failedstep", "")
    if job.signal == _NO_OUTPUT_FILE or reason.startswith(f"RaisedSignal:{_NO_OUTPUT_FILE}"):
        yield _no_output_file(case, job)
    elif job.state is State.COMPLETED and step:
        code, _, signal = step.partition(":")
        found = endings.by_exit(
            f"A step of {job.label.lower()}", units.parse_int(code), units.parse_int(signal)
        )
        if found:
            detail = (
                "Slurm calls the job COMPLETED only because its script's last command succeeded."
            )
            yield replace(found, detail=detail, evidence=(*job.cite("failedstep"), *evidence))
    elif job.own_state != "FAILED":
        return
    elif reason == "JobLaunchFailure" and not 0 < (job.signal or 0) < 32:
        yield from_state(case, job, reason)
    elif job.exit_code in _MAYBE_SIGNALS and not any("ExitCode=" in line.text for line in evidence):
        codes = {"code": str(job.exit_code), "whole": str(job.exit_code + 128)}
        name = endings.signal_name(job.exit_code)
        yield from_state(case, job, "exit code or signal", signal=name, **codes)
    elif reason == "NonZeroExitCode" and not job.exit_code:
        yield from_state(case, job, reason)


def _no_output_file(case: Case, job: Job) -> Candidate:
    recorded = [path for key in ("stdout", "stderr") if (path := job.native.get(key))]
    paths = dict.fromkeys(recorded or _logs_asked_for(case, job))
    folders = [folder for path in paths if (folder := path.rpartition("/")[0])]
    # What Slurm fills in for a `%` may differ in the next run.
    folders = [] if any("%" in folder for folder in folders) else folders
    again = offers.resubmission(case, job, Change())
    text = "Create the folder of its --output and --error, and submit it again."
    make = (
        shell.command("mkdir", "-p", *map(shell.path, dict.fromkeys(folders))) if folders else None
    )
    return Candidate(
        Cause.FILE_WORKDIR,
        "slurm.no_output_file",
        f"{job.label} failed at once because Slurm could not create its log file"
        + (f" {' or '.join(paths)}." if paths else "."),
        Support.MESSAGE,
        detail="The folder is missing, not writable or over quota. That is why there is no log.",
        evidence=job.cite("state", "exit", "stdout"),
        fixes=(Fix(text, make and shell.chain(make, again)),),
    )


def _logs_asked_for(case: Case, job: Job) -> list[str]:
    """Going by the submit line and the script, for a job whose record has lost the paths."""
    if case.blind or (case.live and not case.inquiry.deep):
        return []
    script = script_of(case, job)
    given = dict(directives("\n".join(line.text for line in script.lines)) if script else ())
    given |= split_options((job.submit_line or "").split()[1:])[0]
    paths = filter(None, map(given.get, ("output", "error")))
    return [posixpath.join(job.workdir or "", path) for path in paths]
