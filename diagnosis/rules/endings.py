"""What a job's state and exit code say by themselves: the answers of last resort."""

from collections.abc import Iterator
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.tables import table
from diagnosis.catalogue.template import Values
from diagnosis.model import MEMORY, Basis, Candidate, Cause, Doubt, Job, State, Support
from diagnosis.rules import overuse, record
from diagnosis.text import shell, units

_KILL = 9
# With less than this share of its memory in use, memory is not the first suspect for a kill.
_FAR_BELOW = 0.5
_LOG_NOT_READ = Doubt(
    "That only shows that its last command worked. If results are missing, paste its log here."
)


def by_exit(label: str, code: int | None, signal: int | None = None) -> Candidate | None:
    """What an exit code or a signal means, with no evidence attached yet."""
    if not (code or signal):
        return None
    exits = table(None, "exits")
    keys = f"signal {signal or (code or 0) - 128}", "signal" if signal else code, "code"
    row = next(filter(None, map(exits.get, keys)))
    name = row.keys[0]
    how = f"was ended by {name}" if signal else f"exited with code {code}, which is {name}"
    values = Values(label, None, {"how": how, "code": str(code), "signal": str(signal)})
    summary, teardown = values.text(f"{{Job}} {row.says}."), "teardown" in row.tags
    return Candidate(
        row.cause, row.rule, summary, Support.ASSUMPTION, Basis.EXIT, teardown=teardown
    )


def signal_name(number: int) -> str:
    return table(None, "exits").by_key[f"signal {number}"].keys[0]


def signal_number(name: str) -> int | None:
    """For "KILL" or "SIGKILL"."""
    row = table(None, "exits").get(f"SIG{name.upper().removeprefix('SIG')}")
    return int(row.keys[1].split()[1]) if row else None


def explained(
    case: Case, job: Job, code: int | None, signal: int | None = None
) -> Candidate | None:
    """`by_exit`, and for a kill what to do about it."""
    found = by_exit(job.label, code, signal)
    if not found or found.cause is not Cause.KILLED_SIGNAL:
        return found
    fixes = record.look_at(case, job, "See whether its record shows a limit that it reached.")
    if _KILL in (signal, (code or 0) - 128):
        asked, used = job.request.on_a_host(MEMORY), job.usage.memory
        if asked and used and used < asked * _FAR_BELOW:
            had = f"{units.size(used)} of its {units.size(asked)}"
            summary = f"{job.label} was killed with SIGKILL. It had used only {had} of memory."
            return replace(found, summary=summary, fixes=fixes)
        more, *others = overuse.fixes(case, job, MEMORY)
        fixes += (replace(more, text=f"Suspect memory first. {more.text}"), *others)
    return replace(found, fixes=fixes)


def rule(case: Case, job: Job) -> Iterator[Candidate]:
    evidence = job.cite("state", "exit")
    if job.state is State.FAILED and job.log_paths and not case.live:
        case.to_run.insert(0, shell.show_ends(job.log_paths[:1]))
    if job.state is State.RUNNING:
        yield Candidate(
            Cause.OK_RUNNING,
            "state.running",
            _running(job),
            Support.MESSAGE,
            basis=Basis.STATUS,
            evidence=evidence,
        )
    elif job.state is State.COMPLETED:
        took = f" after {units.duration(job.usage.walltime)}" if job.usage.walltime else ""
        summary = f"{job.label} finished successfully{took}."
        yield Candidate(
            Cause.OK_COMPLETED,
            "state.completed",
            summary,
            Support.MESSAGE,
            doubts=() if record.log_was_read(case, job) else (_LOG_NOT_READ,),
            basis=Basis.STATUS,
            evidence=evidence,
        )
    elif not job.state.waiting and (found := explained(case, job, job.exit_code, job.signal)):
        yield replace(found, evidence=evidence)


def _running(job: Job) -> str:
    where = f" on {units.listing(job.hosts)}" if job.hosts else ""
    elapsed, limit = job.usage.walltime, job.request.walltime
    if elapsed is None or limit is None:
        return f"{job.label} is running{where}."
    return (
        f"{job.label} is running{where}, with {units.duration(limit - elapsed)} of its time left."
    )
