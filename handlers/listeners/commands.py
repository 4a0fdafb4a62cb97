"""Commands such as `status` and `watch`. They work after /whyjob and after a mention."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from diagnosis.text.patterns import Pattern
from handlers.asking import cluster
from handlers.asking.followups.reasons import READ_ONLY
from handlers.asking.ids import find_ids
from handlers.asking.spelling import Speller
from handlers.core.context import Context, Refusal
from handlers.listeners import accounts, help_text, morning, staff_lookups, watch
from handlers.oncall import digest, duty, handovers, notices
from handlers.ports.message import Message

_FIRST_WORD = Pattern(r"(?s)(\S+)\s*(.*)")
_WHO_AM_I = Pattern(r"(?i)^who ?am ?i\??$")
_NOTHING = Pattern("")
_ONE_WORD = Pattern(r"\S*")
# The name of a queue or a cluster. It must not match a job's id, or CLUSTER:ID.
_A_NAME = Pattern(r"(?:(?:[A-Za-z][\w.-]*:)?[`'\"]?(?:[A-Za-z_]|\d{1,3}[A-Za-z])[^\s:]*)?")
_MOST_WATCHED_AT_ONCE = 5
_ALIASES = dict.fromkeys(("h", "?", "hi", "hello", "hey"), "help")
_ALIASES |= dict.fromkeys(("thank", "thx"), "thanks")
_ALIASES |= dict.fromkeys(("kill", "delete", "hold", "release", "requeue", "resubmit"), "cancel")
_SPELLER = Speller(("help", "status", "limits", "allocation", "watch", "unwatch", "whoami"))


@dataclass(frozen=True)
class Verb:
    run: Callable[[Context, str], Awaitable[None]]
    # What may follow the word. If other text follows, it is a question or a paste, not a command.
    argument: Pattern
    staff_only: bool = False


async def run_command(context: Context, text: str) -> bool:
    """Run the command in `text`. Returns False if the text is not a command."""
    words = _FIRST_WORD.fullmatch(_WHO_AM_I.sub("whoami", text.strip()))
    name = words[1].lower().strip("-–—*`!.,").replace("on-call", "oncall") if words else ""
    name = _ALIASES.get(name) or _SPELLER.corrected(name)
    verb = VERBS.get(name)
    if not (words and verb and verb.argument.fullmatch(words[2])):
        return False
    argument = words[2]
    if (
        name in ("watch", "unwatch")
        and argument not in ("", "all")
        and not _jobs(context, argument)
    ):
        return False
    await run_verb(context, name, argument)
    return True


async def run_verb(context: Context, name: str, argument: str) -> None:
    context.trail.action = name
    if VERBS[name].staff_only and not context.viewer.staff:
        raise Refusal(
            "That is for the cluster's support staff.",
            "/whyjob help lists the commands that you can use.",
        )
    await VERBS[name].run(context, argument)


async def _thanks(context: Context, _: str) -> None:
    await context.tell("You are welcome.")


async def _decline(context: Context, job: str) -> None:
    raise Refusal(
        READ_ONLY,
        "Do that on the cluster."
        f" If the job has a problem, /whyjob {job.split()[-1]} gives the fix.",
    )


async def _about_clusters(
    card: Callable[[Context, list[str]], Awaitable[Message]], context: Context, name: str
) -> None:
    """`name` is a queue, a cluster, CLUSTER:QUEUE or nothing."""
    context.require_clusters()
    async with context.reply.working(publicly=False):
        names = name.strip("`'\"?.").replace(":", " ").split()
        await context.show(await card(context, names))


def _jobs(context: Context, text: str) -> tuple[str, ...]:
    return find_ids(text, context.app.clusters).best


async def _watch(context: Context, argument: str) -> None:
    jobs = _jobs(context, argument)
    if len(jobs) > _MOST_WATCHED_AT_ONCE:
        raise Refusal(f"Give me at most {_MOST_WATCHED_AT_ONCE} jobs to watch at a time.")
    if not jobs:
        await watch.show(context)
    for job in jobs:
        await watch.start(context, job)


async def _unwatch(context: Context, argument: str) -> None:
    for job in _jobs(context, argument) or (argument,):
        await watch.stop(context, job)


VERBS = {
    "help": Verb(help_text.command, _NOTHING),
    "thanks": Verb(_thanks, Pattern(r"(?i)(?:you|a lot|so much|very much|:\S+:|\W)*")),
    "cancel": Verb(_decline, Pattern(r"(?i)(?:(?:my )?job )?\d[\w.\[\]-]{0,40}")),
    "status": Verb(partial(_about_clusters, cluster.status_with_jobs), _A_NAME),
    "limits": Verb(partial(_about_clusters, partial(cluster.limits, exact=True)), _A_NAME),
    "allocation": Verb(partial(_about_clusters, cluster.allocation), _A_NAME),
    "watch": Verb(_watch, Pattern(r".{0,200}")),
    "unwatch": Verb(_unwatch, Pattern(r".{0,200}")),
    "whoami": Verb(accounts.whoami, _ONE_WORD),
    "link": Verb(accounts.link, Pattern(r"\S*|\S+ +\S+")),
    "unlink": Verb(accounts.unlink, _ONE_WORD),
    "morning": Verb(morning.command, _NOTHING, staff_only=True),
    "oncall": Verb(duty.command, _ONE_WORD, staff_only=True),
    "open": Verb(handovers.list_open, _NOTHING, staff_only=True),
    "claim": Verb(handovers.claim, _ONE_WORD, staff_only=True),
    "resolve": Verb(handovers.resolve, _ONE_WORD, staff_only=True),
    "user": Verb(staff_lookups.user, _ONE_WORD, staff_only=True),
    "node": Verb(staff_lookups.node, _ONE_WORD, staff_only=True),
    "notice": Verb(notices.command, Pattern(r"(?s).*"), staff_only=True),
    "digest": Verb(digest.command, Pattern(r"(?i)\S*(?: days?)?"), staff_only=True),
}
