"""On-call's notices, which are added to matching answers until they expire."""

from collections.abc import Sequence
from datetime import timedelta

from diagnosis.model import Cause
from diagnosis.report.display import printable
from diagnosis.report.finish import shorten
from diagnosis.text.patterns import Pattern
from diagnosis.text.redact import redact
from handlers.core.app import App
from handlers.core.cards import fact
from handlers.core.context import Context
from handlers.lookups.choosing import cluster_named
from handlers.lookups.lookup import Answer
from handlers.ports.message import Block, Literal, paragraph
from handlers.store.records import Notice

DEFAULT_LIFE = timedelta(hours=4)
LONGEST_LIFE = timedelta(days=30)
_LONGEST_TEXT = 500
_MOST_SHOWN = 3

_OPTION = Pattern(
    r"(?is)(?:(?P<name>cluster|cause|node)=(?P<value>\S+)"
    r"|for (?P<count>\d{1,5}) ?(?P<unit>m|h|d|w)(?:in|inute|our|r|ay|eek)?s?:?)(?:\s+|$)"
)
_CLEAR = Pattern(r"(?i)clear(?: (\w+))?")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_USAGE = "/whyjob notice [for 2h] [cluster=NAME] [cause=system] [node=NAME] TEXT"


async def command(context: Context, argument: str) -> None:
    if clear := _CLEAR.fullmatch(argument):
        await _clear(context, clear[1])
    elif not argument:
        await _list(context, "")
    else:
        try:
            notice = _parsed(context, argument)
        except ValueError as mistake:
            await context.tell(str(mistake), paragraph(Literal(_USAGE)))
            return
        await context.app.store.add(notice)
        await context.tell("I will add this notice to my answers:", _described(notice))


async def matching(app: App, answer: Answer) -> list[Block]:
    with app.despite_store():
        return shown([notice for notice in await current(app) if _matches(notice, answer)])
    return []


def shown(notices: Sequence[Notice]) -> list[Block]:
    return [fact("Notice from on-call", notice.text) for notice in notices[-_MOST_SHOWN:]]


async def current(app: App) -> list[Notice]:
    return [notice for notice in await app.store.find(Notice) if notice.until > app.now()]


def _matches(notice: Notice, answer: Answer) -> bool:
    report = answer.report
    nodes = {
        *(report.job.hosts[:10_000] if report.job else ()),
        *(f.culprit for f in report.findings),
    }
    if not (notice.cause or notice.node) and answer.cause.startswith("ok."):
        return False
    return (
        notice.cluster in ("", report.cluster)
        and (not notice.cause or any(_is_under(f.cause, notice.cause) for f in report.findings))
        and (not notice.node or notice.node in nodes)
    )


def _is_under(cause: str, wanted: str) -> bool:
    return wanted in (cause, cause.partition(".")[0])


def _parsed(context: Context, text: str) -> Notice:
    app, now = context.app, context.app.now()
    life, about = DEFAULT_LIFE, {"cluster": "", "cause": "", "node": ""}
    while option := _OPTION.match(text):
        if option["name"]:
            about[option["name"].lower()] = option["value"]
        else:
            life = timedelta(**{_UNITS[option["unit"].lower()]: int(option["count"])})
        text = text[option.end() :]
    cluster = cluster_named(app.clusters, about["cluster"])
    if about["cluster"] and cluster is None:
        raise ValueError(
            f"I do not know that cluster. Use one of these: {', '.join(app.clusters)}."
        )
    if about["cause"] and not any(_is_under(cause, about["cause"]) for cause in Cause):
        raise ValueError(
            "I do not know that cause. Give one like system.filesystem, or a family like queue."
        )
    if not text or not timedelta() < life <= LONGEST_LIFE:
        raise ValueError(f"A notice needs a text, and lasts at most {LONGEST_LIFE.days} days.")
    if len(text) > _LONGEST_TEXT:
        raise ValueError(
            f"A notice can have at most {_LONGEST_TEXT} characters. This one has {len(text):,}."
        )
    return Notice(
        key=context.reply.key[:6],
        at=now,
        user=context.viewer.user,
        text=printable(redact(text)),
        until=now + life,
        cluster=cluster.name if cluster else "",
        cause=about["cause"],
        node=shorten(about["node"], 128),
    )


def _described(notice: Notice) -> Block:
    filters = {"cluster": notice.cluster, "cause": notice.cause, "node": notice.node}
    scope = ", ".join(f"{name} {value}" for name, value in filters.items() if value)
    until = f"until {notice.until:%a %d %b %H:%M} UTC"
    return paragraph(
        Literal(notice.key), f" ({scope or 'every job with a problem'}; {until}) {notice.text}"
    )


async def _clear(context: Context, key: str | None) -> None:
    chosen = [notice for notice in await current(context.app) if key in (None, "all", notice.key)]
    for notice in chosen:
        await context.app.store.remove(notice)
    await _list(context, "Cleared. " if chosen else "There was no such notice. ")


async def _list(context: Context, lead: str) -> None:
    notices = await current(context.app)
    blocks = tuple(map(_described, notices)) or (paragraph(Literal(_USAGE)),)
    await context.tell(lead + ("Current notices:" if notices else "There are no notices."), *blocks)
