"""The `Store` on SQLAlchemy. After a database failure, calls fail at once for a few seconds."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from threading import Lock
from typing import TypeVar

import sqlalchemy as sa
import structlog
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from bot.store.engine import POSTGRESQL_CONNECTIONS, make_engine, migrate
from bot.store.tables import TABLES
from diagnosis.text.redact import redact
from handlers.store import R, StoreDown
from handlers.store.records import Record

T = TypeVar("T")

log = structlog.get_logger()

# Alembic keeps the migration that it is running in a global.
_migrating = Lock()
# SQLite's -wal file keeps deleted text until it is emptied.
_EMPTY_WAL_SECONDS = 4


class SqlStore:
    def __init__(self, url: str, pause: float = 5) -> None:
        self._engine = make_engine(url)
        shared = self._engine.name == "postgresql"
        self._insert = postgresql.insert if shared else sqlite.insert
        # The store has its own threads, so that a long diagnosis cannot delay accepting a question.
        self._threads = ThreadPoolExecutor(POSTGRESQL_CONNECTIONS if shared else 1, "store")
        self._pause = pause
        self._migrated = False
        self._retry_at = 0.0
        self._emptied_at = 0.0
        self._trouble = ""

    @property
    def up(self) -> bool:
        return self._migrated and not self._trouble

    async def open(self) -> None:
        await self._run(lambda connection: None, timeout=120)

    async def close(self) -> None:
        if self.up:
            self._threads.submit(self._empty_wal)
        self._threads.submit(self._engine.dispose)
        if self.up:
            await asyncio.to_thread(self._threads.shutdown)
        else:
            self._threads.shutdown(wait=False)

    async def add(self, record: Record) -> bool:
        # Without RETURNING, which the SQLite of RHEL 8 and 9 lacks.
        insert = self._insert(TABLES[type(record)]).on_conflict_do_nothing()
        counted = insert.execution_options(preserve_rowcount=True)
        return await self._run(lambda db: db.execute(counted, vars(record)).rowcount > 0)

    async def get(self, kind: type[R], key: str) -> R | None:
        return next(iter(await self.find(kind, key=key)), None)

    async def find(self, kind: type[R], since: datetime | None = None, **equal: object) -> list[R]:
        table = TABLES[kind]
        query = sa.select(table).filter_by(**equal).order_by(table.c.at)
        if since:
            query = query.where(table.c.at >= since)
        return await self._run(lambda db: [kind(**row) for row in db.execute(query).mappings()])

    async def swap(self, record: R) -> R | None:
        saved = replace(record, version=record.version + 1)
        same = sa.update(TABLES[type(record)]).filter_by(key=record.key, version=record.version)
        return saved if await self._changes(same.values(vars(saved))) else None

    async def remove(self, record: Record) -> bool:
        return await self._changes(sa.delete(TABLES[type(record)]).filter_by(key=record.key))

    async def prune(self, kind: type[Record], before: datetime) -> None:
        table = TABLES[kind]
        await self._changes(sa.delete(table).where(table.c.at < before))

    async def _changes(self, statement: sa.Executable) -> bool:
        return await self._run(lambda db: db.execute(statement).rowcount > 0)

    async def _run(self, work: Callable[[sa.Connection], T], timeout: float = 8) -> T:
        self._fail_if_paused()
        running = asyncio.get_running_loop().run_in_executor(self._threads, self._transact, work)
        try:
            result = await asyncio.wait_for(running, timeout)
        except (SQLAlchemyError, CommandError, OSError) as error:
            said = str(getattr(error, "orig", error)).partition("\n")[0] or "no answer in time"
            if not self._trouble:
                log.error("store down", error=redact(said))
            self._trouble, self._retry_at = redact(said), time.monotonic() + self._pause
            raise StoreDown(self._trouble) from None
        if self._trouble:
            log.info("store up")
        self._trouble = ""
        return result

    def _transact(self, work: Callable[[sa.Connection], T]) -> T:
        self._fail_if_paused()
        if not self._migrated:
            with _migrating:
                migrate(self._engine)
            self._migrated = True
        if time.monotonic() - self._emptied_at > _EMPTY_WAL_SECONDS:
            self._empty_wal()
        with self._engine.begin() as connection:
            return work(connection)

    def _empty_wal(self) -> None:
        self._emptied_at = time.monotonic()
        if self._engine.name == "sqlite":
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _fail_if_paused(self) -> None:
        if time.monotonic() < self._retry_at:
            raise StoreDown(self._trouble)
