"""`select=2:ncpus=4:mem=8gb` and `nodes=2:ppn=4` as the shared request."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from diagnosis.model import CPUS, GPUS, MEMORY, Request
from diagnosis.text import units

# Job-wide; those that begin with "p" count for each process.
MEMORY_NAMES = ("mem", "pmem", "vmem", "pvmem")
PRO_NAMES = {CPUS: "ncpus", MEMORY: "mem", GPUS: "ngpus"}
_MODES = ("shared", "exclusive_thread", "exclusive_process", "default", "reseterr", "prohibited")


@dataclass(frozen=True)
class Chunk:
    count: int
    # A property, in Torque, has no value.
    resources: Mapping[str, str]
    host: str | None = None

    def __str__(self) -> str:
        parts = (f"{name}={value}" if value else name for name, value in self.resources.items())
        return ":".join([self.host or str(self.count), *parts])

    @property
    def cpus(self) -> int:
        return units.parse_int(self.resources.get("ncpus") or self.resources.get("ppn")) or 1

    @property
    def gpus(self) -> int:
        return units.parse_int(self.resources.get("ngpus") or self.resources.get("gpus")) or 0

    @property
    def memory(self) -> int:
        return size(self.resources.get("mem")) or 0


@lru_cache(maxsize=1024)
def size(text: str | None) -> int | None:
    """PBS also counts in words, of eight bytes."""
    if text and text[-1] in "wW":
        return (units.parse_size(text[:-1]) or 0) * 8 or None
    return units.parse_size(text)


def amount(text: str | None) -> int | None:
    """A count or a size, quick for the forms that a long list of nodes has."""
    if text and text.isdecimal():
        return units.parse_int(text)
    if text and text.endswith("kb") and (kilobytes := units.parse_int(text[:-2])) is not None:
        return kilobytes * units.KB
    return size(text) if text else None


def layout(asked: Mapping[str, str]) -> tuple[str | None, list[Chunk]]:
    """The form that the owner used, and its chunks. PBS Pro adds a `select` to old `nodes`."""
    name = next((name for name in ("nodes", "select") if asked.get(name)), None)
    return name, [_chunk(part) for part in asked[name].split("+")] if name else []


def _chunk(text: str) -> Chunk:
    first, *rest = text.partition("#")[0].split(":")
    count = units.parse_int(first)
    parts = [first, *rest] if "=" in first else rest
    host = first if count is None and "=" not in first else None
    return Chunk(count or 1, dict(part.partition("=")[::2] for part in parts), host)


def largest(chunks: list[Chunk]) -> Chunk:
    return max(chunks, key=lambda chunk: (chunk.gpus, chunk.memory, chunk.cpus))


def request(asked: Mapping[str, str], queue: str | None) -> Request:
    """Of chunks that differ, the largest kind stands for the job."""
    return _request(tuple(asked.items()), queue)


# An array's tasks all ask for the same.
@lru_cache(maxsize=64)
def _request(items: tuple[tuple[str, str], ...], queue: str | None) -> Request:
    asked = dict(items)
    form, chunks = layout(asked)
    chunk, tasks, _ = _shape(asked)
    memory = next(filter(None, (memory_of(asked, name) for name in MEMORY_NAMES)), 0)
    per_task = {CPUS: chunk.cpus, MEMORY: memory, GPUS: chunk.gpus}
    place = asked.get("place", "scatter" if form == "nodes" else "free").split(":")
    scattered = "scatter" in place and tasks > 1
    named = [c.host or c.resources.get("host") or c.resources.get("vnode") for c in chunks]
    return Request(
        tasks=tasks,
        per_task={resource: amount for resource, amount in per_task.items() if amount},
        nodes=tasks if scattered else 1 if "pack" in place or tasks == 1 else None,
        tasks_per_host=1 if scattered else None,
        walltime=units.parse_seconds(asked.get("walltime") or asked.get("min_walltime")),
        queues=(queue,) if queue else (),
        features=tuple(frozenset({name}) for name in features(chunk.resources)),
        allowed_hosts=frozenset(short(name) for name in named if name and all(named)),
        exclusive=any(word.startswith("excl") for word in place),
    )


def short(host: str) -> str:
    return host.partition(".")[0]


def _job_wide(asked: Mapping[str, str]) -> dict[str, str]:
    return {name: asked[name] for name in ("ncpus", "ngpus", "gpus") if name in asked}


def memory_of(asked: Mapping[str, str], name: str) -> int:
    """What one chunk of the largest kind may use by the limit of this name."""
    chunk, _, chunks = _shape(asked)
    if own := size(chunk.resources.get(name)):
        return own
    total = size(asked.get(name)) or 0
    return total * chunk.cpus if name[0] == "p" else total // chunks


def features(resources: Mapping[str, str]) -> list[str]:
    """Torque's properties, and PBS Pro's resources that are no amount."""
    return [
        f"{name.lower()}={'True' if value.lower() == 'true' else value}" if value else name
        for name, value in resources.items()
        if name not in ("host", "vnode", "aoe", *_MODES)
        and value.lower() != "false"
        and not value[:1].isdigit()
    ]


def _shape(asked: Mapping[str, str]) -> tuple[Chunk, int, int]:
    """The largest kind of chunk, how many there are of it, and how many of all kinds."""
    form, chunks = layout(asked)
    spread = units.parse_int(asked.get("procs")) if not form else None
    chunk = largest(chunks) if chunks else Chunk(spread or 1, _job_wide(asked))
    tasks = sum(other.count for other in chunks if other.resources == chunk.resources)
    return chunk, tasks or chunk.count, sum(other.count for other in chunks) or chunk.count
