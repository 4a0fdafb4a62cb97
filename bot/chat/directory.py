"""Caches people, channels and groups for a short time, because every event needs them."""

from abc import ABC, abstractmethod

from async_lru import alru_cache

from handlers.ports.chat import Channel, Person

KEEP_SECONDS = 30.0


class Directory(ABC):
    def __init__(self) -> None:
        cached = alru_cache(None, ttl=KEEP_SECONDS)
        self.person = cached(self._person)
        self.channel = cached(self._channel)
        self.group_members = cached(self._group_members)

    @abstractmethod
    async def _person(self, user: str) -> Person: ...

    @abstractmethod
    async def _channel(self, channel: str) -> Channel: ...

    @abstractmethod
    async def _group_members(self, group: str) -> frozenset[str]: ...
