"""Heavy work can be stopped, and one user's does not hold up another's."""

import asyncio
import os
import pickle
import threading
import time
from functools import partial

import pytest
from structlog.testing import capture_logs

from bot.demo.recorded import load_recordings
from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.probes import LogProbe, ProbeSpec
from diagnosis.engine.rounds import settled
from diagnosis.model import Capture, Line, Problem, Site
from handlers.lookups import computing, lookup, probing, queue
from handlers.lookups.computing import TooHeavy, in_process, in_thread
from handlers.lookups.lookup import Lookup
from tests.fakes.chat.platform import until
from tests.handlers.slurm import Clock, MemorySlurm

PACK = """
[[signature]]
id = "site.frob"
cause = "app.exception"
pattern = 'frobnicator jammed'
summary = "The frobnicator jammed."
fixes = [{ text = "Restart it." }]
example = "frobnicator jammed"
near_miss = "frobnicator runs"
"""


def for_ever(ended):
    try:
        while True:
            time.sleep(0.001)
    finally:
        ended.set()


async def test_a_thread_is_really_ended_and_the_next_work_is_unharmed():
    ended = threading.Event()
    with pytest.raises(TooHeavy):
        await in_thread(partial(for_ever, ended), 0.2)
    await until(ended.is_set)
    assert await in_thread(lambda: sum(range(10**5)), 10) == 4999950000


async def test_the_line_goes_round_the_users():
    order = []

    async def ask(user):
        computing.asker.set(user)
        await in_thread(lambda: order.append(user), 10)

    await asyncio.gather(*map(ask, ["alice"] * 6 + ["bob"]))
    assert order.index("bob") <= 1


async def test_a_process_is_bounded_in_memory_and_time_and_uses_the_sites_rules(monkeypatch):
    monkeypatch.setattr(lookup, "QUICK", 0)
    answer = await Lookup(packs=(("site.toml", PACK),)).paste(
        (Line("paste", 1, "frobnicator jammed"),)
    )
    assert answer.report.findings[0].rule == "site.frob"
    worker = await in_process(os.getpid, 60)
    assert worker != os.getpid()
    with pytest.raises(TooHeavy):
        await in_process(partial(bytearray, computing.PROCESS_BYTES), 60)
    with pytest.raises(TooHeavy):
        await in_process(partial(time.sleep, 60), 0.1)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_every_schedulers_report_can_come_back_from_a_process():
    for recording in {r.name: r for r in load_recordings()}.values():
        report = settled(recording.inquiry)
        assert pickle.loads(pickle.dumps(report)).findings == report.findings


async def test_the_deadline_covers_computing_and_the_asker_is_told(monkeypatch):
    ended = threading.Event()
    monkeypatch.setattr(probing, "GRACE", 0.1)
    monkeypatch.setattr(lookup, "diagnose", lambda *_, **__: for_ever(ended))
    answer = await Lookup(seconds=0.1).job(MemorySlurm(), "1")
    assert answer.report.problem is Problem.LOOKUP_FAILED
    assert "took too long" in answer.report.findings[0].summary
    await until(ended.is_set)


async def test_a_crashed_rule_is_logged_once_with_its_traceback(monkeypatch):
    monkeypatch.setattr("diagnosis.case.captures.RAISE_FAULTS", False)
    monkeypatch.setattr("diagnosis.schedulers.slurm.scheduler.SCHEDULER.rules", [lambda *_: 1 / 0])
    cluster = MemorySlurm()
    cluster.queue(41008)
    with capture_logs() as logged:
        answer = await Lookup(clock=Clock()).job(cluster, "41008")
    crashes = [entry for entry in logged if entry["event"] == "rule crashed"]
    assert len(crashes) == len(answer.report.faults) > 0
    assert crashes[0]["log_level"] == "error"
    assert "1 / 0" in crashes[0]["traceback"]


class Stalling:
    """What begins with "slow" or "log" comes back only when `go` is set."""

    name, scheduler = "main", "slurm"

    def __init__(self):
        self.go = asyncio.Event()

    async def site(self, deadline):
        return Site()

    async def run(self, probes, deadline):
        if probes[0].key == "next":
            self.go.set()
        if probes[0].key.startswith(("slow", "log")):
            await self.go.wait()
        return {probe.key: Capture(probe.key) for probe in probes}


async def test_a_probe_starts_before_the_slowest_of_the_round_is_back(monkeypatch):
    monkeypatch.setattr(probing, "_CHEAP_PASS", 60)

    def ask(inquiry):
        needed = ["slow", "quick", *(["next"] if "quick" in inquiry.captures else [])]
        absent = [name for name in needed if name not in inquiry.captures]
        return Round(set(inquiry.captures), tuple(ProbeSpec(n, n, "").bind() for n in absent))

    async with asyncio.timeout(20):
        assert await Lookup().query(Stalling(), ask) == {"slow", "quick", "next"}


async def test_lookups_that_wait_for_a_file_do_not_fill_the_lane(monkeypatch):
    monkeypatch.setattr(queue, "SLOW_FILE", 0.01)
    lookups, cluster = queue.LookupQueue(Lookup(), 100), Stalling()
    log = LogProbe("slurm", "1", "stdout", 9, "/scratch/1.out", "alice")

    def read_log(inquiry: Inquiry):
        return Round(None, () if inquiry.captures else (log,))

    hung = asyncio.gather(*(lookups.query(cluster, read_log) for _ in range(queue.LANE_WIDTH + 1)))
    await until(lambda: lookups.under_way > queue.LANE_WIDTH)
    async with asyncio.timeout(20):
        assert await lookups.query(cluster, lambda _: Round("answered", ())) == "answered"
    cluster.go.set()
    await hung
