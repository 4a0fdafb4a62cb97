"""Replies about what to do next: the fix, where it goes, trying again, and what is lost."""

from diagnosis.case.registry import scheduler_named
from diagnosis.model import Cause, Confidence, Job, Report, State
from handlers.asking.followups.reasons import READ_ONLY
from handlers.core.cards import command_block, fix_blocks
from handlers.ports.message import Message, compose

# The same job may well succeed on a second try.
_BAD_LUCK = (
    Cause.KILLED_PREEMPTED,
    Cause.SYSTEM_NODE_FAILURE,
    Cause.SYSTEM_LAUNCH,
    Cause.SYSTEM_SCHEDULER,
    Cause.SYSTEM_NETWORK,
    Cause.SYSTEM_GPU,
    Cause.SYSTEM_FILESYSTEM,
)
# Something outside the job may have caused these, and it may be over.
_UNCLEAR = (Cause.UNKNOWN, Cause.KILLED_CANCELLED, Cause.KILLED_SIGNAL, Cause.ENV_LICENSE)
_OTHER_SETUP = compose(
    "A job does not always see what you see when you log in.",
    "It may run in another folder, with other modules or another environment, or on a node"
    " without that disk. Put this line in the job script, just before the step that fails."
    " Run it in your terminal too, and compare the two.",
    command_block('hostname; pwd; echo "$PATH"'),
)
_NOT_COPIED = (
    "HTCondor usually copies a job's output files back only when it ends by itself. Unless the job"
    " writes to a shared disk or saves checkpoints, a run that is stopped loses them."
)
_KEPT = (
    "What it had not yet written is lost, and its last file may be incomplete. Files on the"
    " node's own disk, such as /tmp, are usually deleted."
)
_NEW_RUN = (
    "A new run starts from the beginning, unless your program can continue from a checkpoint."
    " It may overwrite the old files, so first copy those that you need."
)


def fix(report: Report) -> Message:
    first = report.findings[0]
    if not first.fixes:
        return compose(f"I see nothing to fix: it {first.cause.says}.")
    sure = first.confidence is Confidence.HIGH
    return compose("Do this:" if sure else "Try this:", *fix_blocks(first.fixes))


def where_to_put(report: Report) -> Message:
    """For someone who cannot tell a command to type from a line for the job script."""
    if not any(fix.command for fix in report.findings[0].fixes):
        return fix(report)
    in_script = (
        'A line under "Next time, submit with" goes in your job script or submit file, with its'
        " other options and above the first command. A line that I say to add to the job script"
        " goes there too, before your program starts."
    )
    return compose("Type commands in a terminal on the login node.", in_script)


def cancel(report: Report) -> Message:
    job = report.job
    if job and job.state.ended:
        return compose(f"{job.label} has already ended, so there is nothing to cancel.")
    command = job and job.id and scheduler_named(report.scheduler).syntax.cancel(job)
    if not command:
        return compose(READ_ONLY)
    return compose(READ_ONLY, "To cancel it, run this on the login node:", command_block(command))


def do_it_yourself(report: Report) -> Message:
    return compose(READ_ONLY, *fix_blocks(report.findings[0].fixes, "What you can do: "))


def done_already(report: Report) -> Message:
    """The reply to "but I have installed it" and "the file is there"."""
    since = "If you changed it after the job ran, submit again and give me the new id."
    if not report.findings[0].cause.startswith(("env.", "file.")):
        return compose("Then this job may be from before your change.", since)
    return _OTHER_SETUP.adding(since)


def works_elsewhere(report: Report) -> Message:
    """The reply to "but it works on my laptop" and "it runs on the login node"."""
    first = report.findings[0]
    if first.cause.startswith(("env.", "file.", "app.")) or first.cause == Cause.UNKNOWN:
        return _OTHER_SETUP
    headline = "Unlike a program that you start yourself, a job must keep to the cluster's limits."
    return compose(headline, f"This one {first.cause.says}.")


def retry(report: Report) -> Message:
    """The reply to "should I just submit it again?"."""
    first, job = report.findings[0], report.job or Job(None)
    reason, fixes = f"It {first.cause.says}.", fix_blocks(first.fixes[:1], "Fix: ")
    if first.cause.startswith("ok."):
        return compose(f"I see no need: it {first.cause.says}.")
    if first.cause.startswith("queue.") or (job.state.waiting and first.cause == Cause.UNKNOWN):
        return compose("No: the same job, submitted again, would go to the back of the queue.")
    if job.state is State.RUNNING:
        return compose("Not yet: it is still running.", reason, *fixes)
    if first.cause in _BAD_LUCK:
        return compose("Yes, another try may well work.", reason, *fixes)
    if first.cause in _UNCLEAR or first.confidence is Confidence.LOW:
        return compose("I cannot tell whether another try would work.", reason, *fixes)
    return compose("Without a change, it will most likely have the same problem.", *fixes)


def results(report: Report) -> Message:
    """The reply to "will I lose my results?". The bot does not look at the job's files."""
    first, job = report.findings[0], report.job or Job(None)
    footer = "I have not looked at the job's files."
    before_start = job.state.waiting or first.cause.startswith(("queue.", "request.", "hold."))
    # A job that waits may have run before, and been put back.
    has_run = job.started or job.usage.walltime or job.usage.memory
    if first.cause == Cause.OK_COMPLETED:
        return compose("It finished successfully, so its results should be there.", footer=footer)
    if (before_start and not has_run) or first.cause == Cause.OK_SCRIPT:
        return compose("It has not started, so there are no results to lose.")
    if job.state in (State.RUNNING, State.SUSPENDED):
        stopped = "If it is stopped, it keeps only what it has written to a shared disk."
        return compose("It has not ended, so nothing is lost so far.", stopped)
    if report.scheduler == "htcondor":
        blocks = _NOT_COPIED, _NEW_RUN
        return compose("That depends on where it writes its files.", *blocks, footer=footer)
    tasks = " In an array, the tasks that succeeded need not run again." if job.array_id else ""
    blocks = _KEPT + tasks, _NEW_RUN
    return compose(
        "Any files that it wrote to a shared disk should be there.", *blocks, footer=footer
    )
