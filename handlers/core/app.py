"""What all handlers share."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime

from cachetools import LRUCache

from handlers.lookups.lookup import Answer, Lookup
from handlers.lookups.queue import LookupQueue
from handlers.ports.chat import Chat
from handlers.ports.cluster import Cluster
from handlers.ports.message import Message
from handlers.ports.metrics import MetricsSink
from handlers.settings import Settings
from handlers.store import Store, StoreDown
from handlers.store.records import Answered, Claim, Record

# Sends an event to a pager or a ticket system, and returns whether it arrived.
Pager = Callable[[Mapping[str, object]], Awaitable[bool]]

_CHARACTERS_REMEMBERED = 2_000_000
# The size of a remembered answer without its text, counted in characters.
_OVERHEAD = 10_000


def _characters(entry: tuple[Answered, Answer]) -> int:
    inquiry = entry[1].inquiry
    if inquiry is None:
        return _OVERHEAD
    captured = sum(len(capture.text) for capture in inquiry.captures.values())
    return _OVERHEAD + captured + sum(len(line.text) for line in inquiry.paste)


@dataclass
class App:
    clusters: Mapping[str, Cluster]
    store: Store
    settings: Settings
    lookup: Lookup
    lookups: LookupQueue
    observer: MetricsSink
    pager: Pager | None
    # By platform.
    chats: dict[str, Chat] = field(default_factory=dict)
    # The latest answers, for their buttons. An older answer is looked up again when it is needed.
    answers: LRUCache[str, tuple[Answered, Answer]] = field(
        default_factory=lambda: LRUCache(_CHARACTERS_REMEMBERED, _characters)
    )
    # How many questions are accepted and not yet answered.
    in_hand: int = 0
    # Set when the service is stopping.
    draining: bool = False
    # Files are read two at a time, to bound the memory that they take.
    downloads: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    # Reading a picture takes a whole core for some seconds.
    pictures: asyncio.Lock = field(default_factory=asyncio.Lock)
    # Held while an alert is updated, so that an older state cannot overwrite a newer one.
    alerting: asyncio.Lock = field(default_factory=asyncio.Lock)
    alerts_shown: LRUCache[str, Message] = field(default_factory=lambda: LRUCache(100))
    # Each user's linked accounts as last read, for use while the store is down.
    links: LRUCache[str, dict[str, str]] = field(default_factory=lambda: LRUCache(10_000))
    _claims: LRUCache[str, str] = field(default_factory=lambda: LRUCache(2000))

    def now(self) -> datetime:
        return self.lookup.clock()

    def keep(self, record: Answered, answer: Answer) -> None:
        """Remember an answer for its buttons, unless it alone is larger than the whole cache."""
        self.answers.pop(record.key, None)
        with suppress(ValueError):
            self.answers[record.key] = record, answer

    @property
    def has_oncall(self) -> bool:
        return bool(self.settings.staff or self.settings.staff_groups or self.pager)

    @contextmanager
    def despite_store(self) -> Iterator[None]:
        """Ignores a store failure, for steps that an answer does not depend on."""
        try:
            yield
        except StoreDown:
            self.observer.store_failed()

    async def try_add(self, record: Record) -> None:
        with self.despite_store():
            await self.store.add(record)

    async def holder(self, key: str) -> str | None:
        """Who has claimed `key`, if anyone has."""
        with self.despite_store():
            if claim := await self.store.get(Claim, key):
                return claim.holder
        return self._claims.get(key)

    async def claim(self, key: str, holder: str) -> bool:
        """Claim `key`, and return whether `holder` has it.

        While the store is down, only this replica knows of the claim.
        """
        if self._claims.get(key) not in (None, holder):
            return False
        self._claims[key] = holder
        with self.despite_store():
            if not await self.store.add(Claim(key=key, at=self.now(), holder=holder)):
                self._claims[key] = await self.holder(key) or holder
        return self._claims.get(key) in (None, holder)
