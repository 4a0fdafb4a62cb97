"""Replies about the cause: why it happened, whether it is the job or the cluster, what changed."""

from diagnosis.model import Cause, Confidence, Finding, Report
from diagnosis.text import units
from handlers.core.cards import command_block, evidence_block, fix_blocks, prose, withheld_note
from handlers.ports.message import Message, Part, compose
from handlers.settings import Logs

_SURE = {
    Confidence.HIGH: "I am sure of this.",
    Confidence.MEDIUM: "This is likely, but not certain.",
    Confidence.LOW: "This is only a guess.",
}
READ_ONLY = "I cannot do that for you: I only look at jobs, and never change them."
_CANNOT_TELL = "I cannot tell yet whether it is the job or the cluster."
# By cause, or else by the first part of its id. None means that it could be either side.
_SIDES = {
    "system": "the cluster, and not you",
    "queue.nodes_down": "the cluster, and not you",
    "queue": "ordinary waiting, and nobody's mistake",
    "queue.maintenance": "planned maintenance, and nobody's mistake",
    "request.allocation": "the account's budget, and not a fault of the cluster",
    "killed.preempted": "a more urgent job that needed the nodes, and nobody's mistake",
    "request.dependency": "the job that it depends on",
    "hold.admin": "an administrator's decision",
    "killed.policy": "a site rule that the job broke, not a fault of the cluster",
    "hold.user": "a hold that the job's owner can release",
    "system.credentials": "a password, ticket or token, and not the job itself",
    **dict.fromkeys(("request", "killed"), "the job's own request, and not the cluster"),
    **dict.fromkeys(("env", "file"), "the job's setup, and not the cluster"),
    "app": "the program, and not the cluster",
    **dict.fromkeys(("killed.signal", "killed.cancelled", "killed.restarts", "app.hang")),
    **dict.fromkeys(("app.exit_code", "app.tasks_failed", "env.license", "env.cuda")),
    **dict.fromkeys(("file.quota", "file.transfer", "request.machine_policy")),
}


def why(report: Report, logs: Logs) -> Message:
    first = report.findings[0]
    if first.cause == Cause.UNKNOWN:
        return compose("I do not know why yet.", *fix_blocks(first.fixes, "Next: "))
    blocks: list[Part] = [evidence_block(first.evidence), withheld_note(report, logs)]
    doubts = " ".join(doubt.text for doubt in first.doubts)
    blocks.append(prose(f"{_SURE[first.confidence]} {doubts}".strip()))
    if command := next((doubt.command for doubt in first.doubts if doubt.command), None):
        blocks += "To find out, run:", command_block(command)
    shown = f"It {first.cause.says}." + " These lines show it:" * bool(first.evidence)
    return compose(_from_figures(first) or shown, *blocks)


def blame(report: Report) -> Message:
    first = report.findings[0]
    if first.cause.startswith("ok."):
        return compose(f"I see nothing wrong: it {first.cause.says}.")
    reason = f"It {first.cause.says}."
    if suspect := next((note for note in report.notes if note.culprit), None):
        return compose("It may be the cluster.", reason, prose(suspect.text))
    side = _SIDES.get(first.cause, _SIDES.get(first.cause.partition(".")[0]))
    if side is None or first.confidence is Confidence.LOW:
        return compose(_CANNOT_TELL, reason)
    # A file or a module that is missing may also be a mount that a node has lost.
    sure = first.confidence is Confidence.HIGH and not first.cause.startswith(
        ("env", "file", "app")
    )
    return compose(f"The cause is {'' if sure else 'most likely '}{side}.", reason)


def changed(report: Report) -> Message:
    for note in report.notes:
        if note.kind in ("history", "comparison"):
            return compose("Compared with the earlier job:", prose(note.text))
    if not report.cluster:
        how = "Give me both ids, as in `/whyjob NEW vs OLD`."
    else:
        how = 'Write "compare with job ID" here, with the id of a run that worked.'
    return compose("I have no earlier successful run to compare it with.", prose(how))


def _from_figures(finding: Finding) -> str | None:
    figures = finding.figures
    if figures is None or not figures.asked:
        return None
    resource = figures.resource
    asked = units.amount(resource, figures.asked)
    if figures.possible is not None:
        most = units.figure(resource, figures.possible)
        return f"It asks for {asked}, and the most that it can get is {most}."
    if figures.free is not None:
        free = units.figure(resource, figures.free)
        return f"It needs {asked}, and other jobs leave {free} free for it."
    if finding.cause.startswith("killed."):
        return f"A job may use only what it is given, and this one was given {asked}."
    return None
