"""Fetches the probes that the core asks for, each as soon as it is known to be needed."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.probes import LogProbe
from diagnosis.engine.rounds import MOST_ROUNDS
from diagnosis.model import Capture, Outcome, Report
from handlers.lookups import computing
from handlers.ports.cluster import Cluster

T = TypeVar("T")
# Gives its result from the output so far, and the probes that it wants next.
Query = Callable[[Inquiry], Round[T]]

# After the deadline, the seconds that are left for making an answer from what has come.
GRACE = 5.0
# With only some probes back, the core is run again if that takes at most this long.
_CHEAP_PASS = 0.05


async def probe_until_done(
    cluster: Cluster, inquiry: Inquiry, ask: Query[T], deadline: float
) -> tuple[T, Inquiry]:
    """Raises `TooHeavy`."""
    now, rounds = asyncio.get_running_loop().time, 0
    fetching: dict[str, asyncio.Task[dict[str, Capture]]] = {}
    try:
        while True:
            began = now()
            seconds = max(deadline - began, 0) + GRACE
            step = await computing.in_thread(partial(ask, inquiry), seconds)
            if not step.wanted or rounds == MOST_ROUNDS:
                return step.result, inquiry
            came = _others_logs(step)
            new = [p for p in step.wanted if p.key not in came and p.key not in fetching]
            rounds += bool(new or came)
            fetching |= {p.key: asyncio.create_task(cluster.run([p], deadline)) for p in new}
            if not came:
                await _some_or_all([fetching[probe.key] for probe in step.wanted], now() - began)
            for key in [key for key, task in fetching.items() if task.done()]:
                came |= fetching.pop(key).result()
            inquiry = inquiry.with_captures(came)
    finally:
        for task in fetching.values():
            task.cancel()


async def _some_or_all(tasks: list[asyncio.Task[T]], pass_seconds: float) -> None:
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    # Those that come within the time of a pass are not worth a pass of their own.
    await asyncio.wait(tasks, timeout=pass_seconds)
    if pass_seconds > _CHEAP_PASS or computing.is_busy():
        await asyncio.wait(tasks)


def _others_logs(step: Round[T]) -> dict[str, Capture]:
    """Who may see log text is judged by the job's owner, so nobody else's log is ever read."""
    job = step.result.job if isinstance(step.result, Report) else None
    why = "it belongs to another user"
    return {
        probe.key: Capture(probe.path, "", Outcome.DENIED, None, why, private=True)
        for probe in step.wanted
        if isinstance(probe, LogProbe) and job and job.owner and probe.owner != job.owner
    }
