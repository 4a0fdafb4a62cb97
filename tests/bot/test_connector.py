"""The connector on this machine's own shell; tests/lab/ssh has the same over OpenSSH."""

import asyncio
import getpass
import os

import pytest

from bot.config.clusters import ClusterConfig
from bot.connector import wire
from bot.connector.breaker import Breaker
from bot.connector.cluster import Connector
from bot.connector.file_systems import file_system
from bot.connector.local import LocalRunner
from bot.connector.runner import Output
from bot.connector.site import describe_site
from bot.gate.runtime import FRAME, REFUSED, UNREADABLE
from diagnosis.case.probes import NAME, LogProbe, ProbeSpec
from diagnosis.engine.rounds import not_recorded
from diagnosis.model import Outcome, Site


@pytest.fixture
def sent():
    return []


@pytest.fixture
def local(sent):
    def make(**settings):
        return Connector(
            "here", ClusterConfig(**settings), observer=lambda *call: sent.append(call)
        )

    return make


async def ask(connector, probe, seconds=10):
    probe = ProbeSpec("t", probe, "").bind() if isinstance(probe, str) else probe
    return (await connector.run([probe], asyncio.get_running_loop().time() + seconds))[probe.key]


async def test_a_failure_is_a_capture_too(local):
    failed, absent = await ask(local(), "ls /no/such"), await ask(local(), "no-such-program")
    assert (failed.outcome, absent.outcome) == (Outcome.FAILED, Outcome.NOT_INSTALLED)
    assert "/no/such" in failed.errors


async def test_output_that_looks_like_the_frame_is_still_output(local):
    assert (await ask(local(), "echo '@@whyjob@@ 3'")).text == "@@whyjob@@ 3\n"


async def test_cluster_wide_facts_are_fetched_once_however_many_ask(local, sent):
    connector = local()
    shared = ProbeSpec("t", "echo all", "", cluster_wide=True).bind()
    await asyncio.gather(*(ask(connector, shared) for _ in range(50)))
    await ask(connector, shared)
    assert len(sent) == 1
    await ask(connector, "echo own")
    await ask(connector, "echo own")
    assert len(sent) == 3


async def test_the_deadline_holds_and_nothing_is_sent_after_it(local, sent):
    connector = local()
    assert (await ask(connector, "sleep 30", 0.05)).outcome is Outcome.TIMED_OUT
    assert (await ask(connector, "true", 0)).outcome is Outcome.TIMED_OUT
    await connector.close()
    assert sent == []


async def test_repeated_time_outs_pause_that_program_alone(local, sent):
    connector = local(timeout=0.05)
    for _ in range(6):
        assert (await ask(connector, "sleep 30")).outcome is Outcome.TIMED_OUT
    assert len(sent) == 3
    await ask(connector, "true")
    assert len(sent) == 4


def test_after_a_pause_one_command_decides_for_the_rest():
    now = [0]
    breaker = Breaker(30, lambda: now[0])
    for _ in range(3):
        breaker.record(timed_out=True)
    now[0] = 31
    assert [breaker.allows(), breaker.allows()] == [True, False]
    breaker.record(timed_out=False)
    assert breaker.allows()


def log(path, size=99, owner=None):
    return LogProbe("slurm", "1", "stdout", size, str(path), owner or getpass.getuser())


async def test_a_logs_path_is_never_read_by_a_shell(local, tmp_path):
    path = tmp_path / "it's $(a) `log`! *.out"
    path.write_text("first\nsecond\nthird\n")
    whole, tail = await ask(local(), log(path)), await ask(local(), log(path, 9))
    assert (whole.source, whole.text, whole.private) == (str(path), "first\nsecond\nthird\n", True)
    assert (tail.source, tail.text) == (f"tail -c 9 {path}", "\nthird\n")


async def test_only_the_owners_regular_files_are_read(local, tmp_path):
    (tmp_path / "file").write_text("text")
    (tmp_path / "link").symlink_to(tmp_path / "file")
    os.mkfifo(tmp_path / "fifo")

    async def outcome(name, owner=None):
        return (await ask(local(), log(tmp_path / name, owner=owner))).outcome

    assert await outcome("file") is Outcome.OK
    assert await outcome("gone/file") is Outcome.NO_SUCH_FILE
    for refused in ("link",), ("fifo",), (".",), ("file", "someone-else"), ("file\nroot",):
        assert await outcome(*refused) is Outcome.DENIED


@pytest.mark.parametrize("value", ["-f", "a b", "a;b", "$(a)", "a\n", "'", "", None])
def test_an_argument_of_the_wrong_shape_makes_no_probe(value):
    assert ProbeSpec("t", "echo {name}", "", {"name": NAME}).bind(name=value) is None


@pytest.mark.parametrize(
    ("said", "zone"),
    [
        ("offset +0900\nzone ../usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"),
        ("offset +0530\nzone /usr/share/zoneinfo/UTC", "+0530"),
        ("offset -0300\nzone ", "-0300"),
    ],
)
def test_the_zone_is_named_only_when_the_clock_agrees(said, zone):
    assert describe_site(Site(), said).timezone == zone


@pytest.mark.parametrize(
    ("path", "disk"),
    [
        ("/gpfs/scratch/alice/1.out", "/gpfs/scratch"),
        ("/home/alice/1.out", "/home"),
        ("/data/1.out", "/data"),
        ("/data", "/data"),
        ("/", "/"),
    ],
)
def test_a_file_system_is_its_outermost_mount_point(path, disk):
    assert file_system(path, {"/", "/gpfs/scratch", "/home", "/home/alice"}) == disk


class HungScratch(LocalRunner):
    """Reads under /scratch hang until `released` is set, and then time out."""

    def __init__(self):
        self.released, self.hung = asyncio.Event(), 0

    async def execute(self, argv, stdin, *limits):
        if not stdin.startswith(b"/scratch") and "/scratch" not in argv:
            return await super().execute(argv, stdin, *limits)
        self.hung += 1
        await self.released.wait()
        return Output(timed_out=True)


async def test_a_hung_file_system_delays_nothing_else_and_is_then_left_alone(monkeypatch, tmp_path):
    monkeypatch.setattr("bot.connector.file_systems.STUCK_AFTER", 0.05)
    runner = HungScratch()
    connector = Connector("here", ClusterConfig(), runner)
    (tmp_path / "log").write_text("fine\n")
    reads = [LogProbe("slurm", f"{n}0", "stdout", 9, f"/scratch/{n}", "alice") for n in range(20)]
    first, second, *others = [asyncio.create_task(ask(connector, read)) for read in reads]
    assert {c.outcome for c in await asyncio.gather(*others)} == {Outcome.TIMED_OUT}
    assert (await ask(connector, "df /scratch")).outcome is Outcome.TIMED_OUT
    assert (await ask(connector, log(tmp_path / "log"))).text == "fine\n"
    assert (await ask(connector, "echo up")).text == "up\n"
    assert (runner.hung, first.done()) == (2, False)
    runner.released.set()
    await asyncio.gather(first, second)
    for read in reads:
        assert (await ask(connector, read)).outcome is Outcome.TIMED_OUT
    assert runner.hung == 3


async def test_a_read_that_only_waits_for_a_channel_is_not_taken_for_hung(monkeypatch, tmp_path):
    monkeypatch.setattr("bot.connector.file_systems.STUCK_AFTER", 0.2)
    connector = Connector("here", ClusterConfig(max_commands=1))
    (tmp_path / "log").write_text("fine\n")
    reads = [log(tmp_path / "log", size) for size in (7, 8, 9)]
    _, *logs = await asyncio.gather(*(ask(connector, probe) for probe in ("sleep 0.5", *reads)))
    assert [capture.text for capture in logs] == ["fine\n"] * 3


def test_a_probe_that_was_never_run_is_told_from_one_that_failed():
    def ended(status):
        return wire.unframe("x", Output(bytearray(f"{FRAME}\n{FRAME} {status}\n".encode())))

    assert ended(REFUSED).refused
    assert not_recorded(ProbeSpec("t", "true", "").bind()).refused
    assert not any(ended(status).refused for status in (0, 1, UNREADABLE, 124, 127))
