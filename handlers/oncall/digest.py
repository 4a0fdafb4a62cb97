"""The digest: how many asked, how many needed a person, and what keeps going wrong."""

from collections import Counter
from datetime import datetime, timedelta

from diagnosis.model import Bar, Cause
from diagnosis.report.display import bar_chart
from diagnosis.text import units
from handlers.core.app import App
from handlers.core.cards import code_block, section
from handlers.core.context import Context
from handlers.oncall import duty
from handlers.ports.message import Message, Part, compose
from handlers.settings import Logs
from handlers.store.records import Answered, Claim, Puzzle, Sighting, Vote

WEEK = 7


async def command(context: Context, argument: str) -> None:
    days = argument.lower().partition("d")[0].strip() or str(WEEK)
    if days.isdecimal() and len(days) <= 3 and 0 < int(days) <= 366:
        await context.show(await digest(context.app, int(days)))
    else:
        await context.tell("Give a number of days up to 366, as in /whyjob digest 30.")


async def send_weekly(app: App) -> None:
    if app.settings.weekly_digest is None:
        return
    due = _last_due(app.now(), *app.settings.weekly_digest)
    if app.now() - due >= timedelta(days=1):
        return
    claim = Claim(key=f"digest {due:%F}", at=app.now())
    if not await app.store.add(claim):
        return
    card = await digest(app, WEEK)
    if not await duty.notify(app, lambda _: card):
        # Nobody got it, so the next run tries again.
        await app.store.remove(claim)


async def digest(app: App, days: int) -> Message:
    store, since = app.store, app.now() - timedelta(days=days)
    answers = [answer for answer in await store.find(Answered, since) if answer.cause]
    period = f"in the last {units.count(days, 'day')}"
    if not answers:
        return compose(f"No questions {period}.")
    votes = await store.find(Vote, since)
    wrong = {vote.answer for vote in votes if not vote.helpful}
    confirmed = {vote.answer for vote in votes if vote.helpful}
    alone = {answer.key for answer in answers if _needed_nobody(answer)} - wrong
    solved = len(alone & confirmed)
    handed = sum(bool(answer.handover) for answer in answers)
    helpful = sum(vote.helpful for vote in votes)
    blamed = Counter(s.culprit for s in await store.find(Sighting, since) if s.culprit)
    several = [(name, jobs) for name, jobs in blamed.most_common(5) if jobs > 1]
    puzzles = [] if app.settings.logs is Logs.NEVER else await store.find(Puzzle, since)
    lines = Counter(puzzle.line for puzzle in puzzles).most_common(5)
    unknown = code_block(f"{count:>3} × {line}" for line, count in lines)
    share = f"{solved:,} confirmed as solved without a person ({solved / len(answers):.0%})"
    return compose(
        f"{units.count(len(answers), 'question')} {period}, {share}.",
        f"{len(alone) - solved:,} more got a cause, but nobody said whether it helped.",
        f"{handed:,} handed over; {helpful:,} voted helpful, {len(votes) - helpful:,} wrong.",
        *section("Top causes", _chart(Counter(answer.cause for answer in answers).most_common(8))),
        *section("Nodes and file systems with several failures", _chart(several)),
        *section("Most common errors that no rule knows", unknown),
    )


def _needed_nobody(answer: Answered) -> bool:
    named = answer.is_diagnosis and answer.cause != Cause.UNKNOWN
    return named and not (answer.handover or answer.staff_replied)


def _chart(counts: list[tuple[str, int]]) -> Part:
    bars = [Bar(label, count, f"{count:,}") for label, count in counts]
    return code_block(bar_chart(bars)) if bars else None


def _last_due(now: datetime, weekday: int, hour: int) -> datetime:
    day = now - timedelta(days=(now.weekday() - weekday) % WEEK)
    due = day.replace(hour=hour, minute=0, second=0, microsecond=0)
    return due if due <= now else due - timedelta(days=WEEK)
