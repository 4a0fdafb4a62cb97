"""Endings that only Slurm has, and the quirks of its exit codes."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.model import Candidate, Cause, Change, Fix, Job, State, Support
from diagnosis.resources import offers
from diagnosis.rules import endings
from diagnosis.rules.rows import from_row, from_state
from diagnosis.schedulers.slurm.logpath import directives, split_options
from diagnosis.schedulers.slurm.syntax import target
from diagnosis.scripts.source import script_of
from diagnosis.text import shell, units

# Not a real signal: what is left in the status of slurmstepd's error number for failed I/O.
_NO_OUTPUT_FILE = 53
# sacct takes 128 off an exit code, so these may be a shell's report of a signal.
_MAYBE_SIGNALS = (4, 6, 7, 8, 9, 11)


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
        name = table(None, "exits").by_key[f"signal {job.exit_code}"].keys[0]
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
