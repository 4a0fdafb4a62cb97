"""Accepts a limited number of questions at a time, and answers each once, whatever fails."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from datetime import datetime

import structlog
from cachetools import LRUCache

from handlers.core.app import App
from handlers.core.context import Context, Refusal, asker_of, context_for, reply_to
from handlers.core.reply import Reply
from handlers.lookups import computing
from handlers.lookups.turnstile import Turnstile
from handlers.ports.chat import Chat, ChatError, Event
from handlers.ports.message import Message, compose
from handlers.runtime import routing
from handlers.runtime.ledger import Ledger, load_event
from handlers.runtime.rate_limit import RateLimit
from handlers.store import StoreDown
from handlers.store.records import Accepted

log = structlog.get_logger()

_LONGEST_RECEIVE = 1.0
# In a burst, at most this many answers start in one second, unless they finish sooner. That leaves
# the event loop time to acknowledge the other questions.
_STARTED_AT_ONCE = 24
_GIVEN_UP = compose(
    "I could not answer your earlier question, and have stopped trying.",
    "Please ask again. If you sent a large file, send only its last 200 lines.",
)
_BUSY = compose("I am too busy to take this question now.", "Ask again in a minute.")
_NO_STORE = compose(
    "I cannot do that just now, because my database is not answering.",
    "Try again in a few minutes. I can still explain jobs and pastes.",
)


class Intake:
    def __init__(self, app: App, ledger: Ledger) -> None:
        self._app = app
        self._ledger = ledger
        self._seen: LRUCache[str, bool] = LRUCache(2000)
        self._rate_limit = RateLimit(app.settings.per_user_per_minute)
        self._starting = Turnstile(_STARTED_AT_ONCE)
        self._trying_suspects = False
        self._unacknowledged = 0
        self.tasks: set[asyncio.Task[None]] = set()

    async def receive(self, chat: Chat, event: Event) -> None:
        key = routing.question_key(self._app, chat, event)
        if key is None or self._seen.get(key):
            return
        queue = self._app.settings.queue
        # A refused question is remembered too, because Slack delivers a mention twice.
        self._seen[key] = True
        if self._app.in_hand < queue:
            stored = asyncio.Event()
            self._spawn_question(self._admit(chat, event, key, stored), key)
            self._unacknowledged += 1
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(stored.wait(), _LONGEST_RECEIVE)
            finally:
                self._unacknowledged -= 1
        elif routing.is_addressed(event):
            self._app.observer.question(chat.platform, _kind(event), "busy", 0)
            log.warning("queue full", question=key)
            # The refusal needs a task too, so the number of refusals is also limited.
            if len(self.tasks) < 10 * queue:
                self._spawn(
                    _report_failure(reply_to(self._app, chat, event, key), event, _BUSY), key
                )

    async def recover(self) -> None:
        """Resume the questions of dead replicas, and those whose answer could not be sent."""
        suspects = []
        for chat, entry in await self._ledger.orphans():
            if self._app.in_hand >= self._app.settings.queue:
                break
            # The service crashed twice while answering it, so it may be the cause.
            if entry.replica and entry.attempts > 1:
                suspects.append((chat, entry))
            else:
                await self._resume(chat, entry)
        if suspects and not self._trying_suspects:
            self._trying_suspects = True
            self._spawn(self._one_by_one(suspects), "recovery")

    async def _one_by_one(self, suspects: list[tuple[Chat, Accepted]]) -> None:
        """Retry one at a time, so that a question that crashes the service harms no other."""
        try:
            for chat, entry in suspects:
                with self._app.despite_store():
                    if not self._app.draining and (task := await self._resume(chat, entry)):
                        await asyncio.wait([task])
        finally:
            self._trying_suspects = False

    async def _resume(self, chat: Chat, entry: Accepted) -> asyncio.Task[None] | None:
        if not await self._ledger.take_over(entry):
            return None
        if self._ledger.is_hopeless(entry):
            work = self._give_up(chat, entry)
        else:
            work = self._wait_and_answer(chat, load_event(entry.event), entry.key, entry.at)
        return self._spawn_question(work, entry.key)

    async def _give_up(self, chat: Chat, entry: Accepted) -> None:
        log.error("question given up", attempts=entry.attempts)
        await self._ledger.finish(entry.key)
        event = load_event(entry.event)
        await _report_failure(reply_to(self._app, chat, event, entry.key), event, _GIVEN_UP)

    def _spawn_question(self, work: Coroutine[None, None, None], key: str) -> asyncio.Task[None]:
        self._count(+1)
        task = self._spawn(work, key)
        task.add_done_callback(lambda _: self._count(-1))
        return task

    def _count(self, change: int) -> None:
        self._app.in_hand += change
        self._app.observer.in_hand(self._app.in_hand)

    def _spawn(self, work: Coroutine[None, None, object], key: str) -> asyncio.Task[None]:
        async def logged() -> None:
            try:
                await work
            except Exception:
                log.exception("fault")

        with structlog.contextvars.bound_contextvars(question=key):
            task = asyncio.create_task(logged())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def _admit(self, chat: Chat, event: Event, key: str, stored: asyncio.Event) -> None:
        try:
            ours = await routing.may_concern_us(self._app, chat, event)
            new = ours and await self._ledger.accept(chat, event, key)
        finally:
            stored.set()
        if new:
            await self._wait_and_answer(chat, event, key)

    async def _wait_and_answer(
        self, chat: Chat, event: Event, key: str, resumed: datetime | None = None
    ) -> None:
        began = time.monotonic()
        computing.asker.set(f"{chat.platform}:{asker_of(event)}")
        # Platforms wait only 3 s for an acknowledgement, so in a burst those are sent first.
        for _ in range(12):
            if self._unacknowledged <= _STARTED_AT_ONCE:
                break
            await asyncio.sleep(0.25)
        async with self._starting.place(1):
            await self._answer(chat, event, key, resumed, began)

    async def _answer(
        self, chat: Chat, event: Event, key: str, resumed: datetime | None, began: float
    ) -> None:
        app = self._app
        reply = reply_to(app, chat, event, key)
        reply.resumed = resumed
        context, outcome, delivered = None, "failed", True
        try:
            context = await context_for(app, event, reply)
            outcome = await self._handle(context, event)
        except ChatError as error:
            log.warning("undelivered", error=str(error))
            delivered = False
        except StoreDown:
            app.observer.store_failed()
            await _report_failure(reply, event, _NO_STORE)
        except Exception:
            log.exception("fault")
            await _report_failure(reply, event, _fault(key))
        if context:
            await context.audit(outcome)
        await (self._ledger.finish(key) if delivered else self._ledger.give_back(key))
        seconds = time.monotonic() - began
        log.info("question", kind=_kind(event), outcome=outcome, seconds=round(seconds, 3))
        app.observer.question(chat.platform, _kind(event), outcome, seconds)

    async def _handle(self, context: Context, event: Event) -> str:
        addressed = routing.is_addressed(event)
        # Posts that do not address the bot are counted apart, so they use up no questions.
        who = f"{context.viewer.user} {addressed}"
        exempt = context.viewer.staff or context.reply.resumed
        if not (exempt or self._rate_limit.allows(who, self._app.now())):
            if addressed:
                most = self._app.settings.per_user_per_minute
                await context.tell(
                    f"I can answer only {most} questions a minute from one person.",
                    "Wait a moment, and ask again.",
                )
            return "limited"
        try:
            await routing.dispatch(context, event)
        except Refusal as refusal:
            context.trail.refused = True
            await context.show(refusal.message)
        await context.reply.finish()
        if context.trail.refused:
            return "refused"
        return "answered" if context.reply.said_something else "silent"


async def _report_failure(reply: Reply, event: Event, message: Message) -> None:
    """Tell only someone who waits for an answer. It replaces "Looking into it…" if that is up."""
    try:
        if reply.left_working:
            await reply.say(message)
        elif routing.is_addressed(event):
            await reply.aside(message)
    except ChatError as error:
        log.warning("undelivered", error=str(error))


def _fault(key: str) -> Message:
    remedy = f"Tell an administrator. They can find the details in my log under {key}."
    return compose("I could not answer, because of a fault in whyjob.", remedy)


def _kind(event: Event) -> str:
    return type(event).__name__.lower()
