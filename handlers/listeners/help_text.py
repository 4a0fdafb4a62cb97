"""`/whyjob help`."""

from handlers.core.cards import section
from handlers.core.context import Context
from handlers.ports.message import Literal, Part, compose, paragraph

_FOR_ALL = {
    "ID": "why a job failed or is waiting. Several ids, CLUSTER:ID and swift:PATH work too",
    "my last job": 'the same, for your latest job. "my NAME job" finds a job by its name',
    "ID private": "the same, but only you see the answer",
    "ID vs ID": "what differs between two jobs",
    "PASTED TEXT": "what an error, a log or a command's output means",
    "": "your waiting and recently failed jobs",
    "status": "what is free, what is down, and your jobs. Use status QUEUE for one queue",
    "limits QUEUE": "the most time, CPUs, memory and GPUs that a job may ask for there",
    "allocation": "how many computing hours you have left",
    "where would 4 GPUs for 8 hours start soonest?": "the best queue for a request",
    "check SCRIPT": "find mistakes in a job script before you submit it",
    "watch ID": "get a message when the job starts, ends or is held",
    "unwatch ID": "stop those messages",
    "whoami": "which cluster account I think is yours",
    "link ACCOUNT": "prove that a cluster account is yours. Undo it with unlink",
}
_FOLLOW_UPS = (
    'After an answer, ask more in its thread: "when will it start?", "what should I ask for?",'
    ' "show the log", or the id of your next try.'
)
_FOR_STAFF = {
    "morning": "incidents, hand-overs, unanswered posts and drained nodes",
    "oncall take": "go on call, so that hand-overs come to you. Stop with oncall off",
    "open": "list the open hand-overs. Then use claim ID or resolve ID",
    "user NAME": "someone's waiting and failed jobs",
    "node NAME": "a node's state, and the failed jobs that it may have caused",
    "notice for 2h TEXT": "add your text to my answers. Limit it with cluster=, cause= or node=",
    "link CHAT_ID ACCOUNT": "link someone's account. unlink and whoami take a CHAT_ID too",
    "digest": "a summary of the last week's questions",
}


async def command(context: Context, _: str) -> None:
    reactions = sorted(context.app.settings.reactions)
    emoji = " or ".join("🔍" if name == "mag" else f":{name}:" for name in reactions)
    react = f"react with {emoji} to a message or a log file, " if emoji else ""
    blocks = [*_usage(_FOR_ALL), f"Or {react}mention me, or message me directly.", _FOLLOW_UPS]
    if context.viewer.staff:
        blocks += section("For staff", *_usage(_FOR_STAFF))
    clusters = ", ".join(context.access.clusters)
    headline = "I tell you why a batch job failed, is held or has not started."
    await context.show(compose(headline, *blocks, footer=clusters and f"Clusters: {clusters}"))


def _usage(table: dict[str, str]) -> list[Part]:
    return [
        paragraph(Literal(f"/whyjob {how}".strip()), f" – {what}") for how, what in table.items()
    ]
