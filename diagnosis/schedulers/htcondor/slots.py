"""The pool's slots, with every attribute that a job and they mention about each other."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from diagnosis.case.case import Case
from diagnosis.model import Capture, Job, Line
from diagnosis.schedulers.htcondor import probes
from diagnosis.schedulers.htcondor.classad.evaluator import number_in
from diagnosis.schedulers.htcondor.classad.parser import parse
from diagnosis.schedulers.htcondor.classad.values import Ad, Unsupported
from diagnosis.schedulers.htcondor.job import machine_of
from diagnosis.schedulers.htcondor.parsers.ads import assignment, read_ads, split_ads
from diagnosis.text.table import Record

# A projection does not follow references, so each level of them takes one more fetch.
_MOST_FETCHES = 7
_MOST_CARDS = 64
_JOB_BASE = frozenset(probes.JOB_ATTRIBUTES.lower().split(","))
# Every card has an attribute of its own, too many to fetch: `_cards` stands in for the list.
_SLOT_BASE = frozenset([*probes.SLOT_ATTRIBUTES.lower().split(","), "availablegpus", "currenttime"])


class Slot:
    """A partitionable slot advertises what is left of it: `now`. `ever` is the same slot empty."""

    def __init__(self, pool: "Pool", ad: Ad, span: slice) -> None:
        self._pool, self._span = pool, span
        self.name = ad["name"].strip('"')
        self.machine = machine_of(self.name)
        self.state = ad.get("state", "Unclaimed").strip('"')
        self.now = self.ever = ad
        if ad.get("partitionableslot", "").lower() == "true":
            self.ever = {**ad, **{part: ad[total] for total, part in pool.totals if total in ad}}
        if self.ever.get("gpus", "0") != "0":
            self.now, self.ever = ({**x, "availablegpus": _cards(x)} for x in (ad, self.ever))

    @cached_property
    def record(self) -> Record:
        return read_ads([self._pool.line(at) for at in range(self._span.start, self._span.stop)])[0]

    @property
    def heading(self) -> Line:
        """The line that names it."""
        places = range(self._span.start, self._span.stop)
        texts = self._pool.texts
        return self._pool.line(next((a for a in places if texts[a][:7] == "Name = "), places[0]))

    def cite(self, *names: str) -> tuple[Line, ...]:
        """The lines behind these attributes of the empty slot."""
        lines = self.record.lines
        found = (lines.get(f"totalslot{name}") or lines.get(name) for name in names)
        return tuple(line for line in found if line)


class Pool:
    """A large pool's output is read only as far as needed: most of it is never quoted."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self.texts = capture.text.split("\n")
        self._assignments = {assignment(text) for text in set(self.texts)}
        self.defined = {name for name, _ in self._assignments}
        self.totals = [(name, name[9:]) for name in self.defined if name.startswith("totalslot")]
        # What was worked out about this pool, for the rounds and the questions that share it.
        self.memo: dict[object, Any] = {}

    def line(self, at: int) -> Line:
        pasted = self._capture.pasted
        return pasted[at] if pasted else self._capture.line(at + 1, self.texts[at])

    @cached_property
    def slots(self) -> list[Slot]:
        return [
            Slot(self, ad, span)
            for ad, span in split_ads(self.texts)
            if "name" in ad and ad.get("dynamicslot", "").lower() != "true"
        ]

    @cached_property
    def mentions(self) -> set[tuple[str, str]]:
        texts = {
            text for _, text in self._assignments if text[:1] not in '"0123456789' or " " in text
        }
        return {mention for text in texts for mention in _mentions(text)}


def gather(case: Case, job: Job, edits: Ad) -> tuple[Record, Pool, bool] | None:
    """The job's ad with the edits made, the pool, and whether that is all of the pool."""
    ad = own = Record({**job.native, **edits}, dict(job.lines))
    if not case.live:
        pasted = case.output(probes.SLOTS)
        pool = pasted and pasted.read(Pool)
        return (ad, pool, False) if pool and "requirements" in pool.defined else None
    of_job: set[str] = set()
    of_slots: set[str] = set()
    pool, whole = None, False
    for _ in range(_MOST_FETCHES):
        for_job, for_slots = _wanted(ad.values, pool)
        if pool and for_job <= of_job and for_slots <= of_slots:
            return ad, pool, whole
        of_job, of_slots = of_job | for_job, of_slots | for_slots
        spec = probes.SLOTS_MORE if of_slots else probes.SLOTS
        capture = case.output(spec, attributes=",".join(sorted(of_slots)))
        more = _more_of_job(case, job, of_job)
        if capture is None or more is None:
            return None
        ad = more.updated(own)
        pool, whole = capture.read(Pool), capture.whole
    case.could_not_check("the requirements (their references go too deep)")
    return None


def _more_of_job(case: Case, job: Job, names: set[str]) -> Record | None:
    if not (names and job.id):
        return Record()
    spec = probes.HISTORY_MORE if job.state.ended else probes.JOB_MORE
    found = case.parsed(spec, read_ads, job=job.id, attributes=",".join(sorted(names)))
    return found[0] if found else None


def _wanted(job: Ad, pool: Pool | None) -> tuple[set[str], set[str]]:
    """The attributes beyond the usual ones that are needed of the job, and of the slots."""
    if "requirements" not in job:
        return set(), set()
    of_job, of_slots = {"requirements"}, set[str]()
    for scope, name in pool.mentions if pool else ():
        if scope != "target":
            of_slots.add(name)
        if scope == "target" or (not scope and pool and name not in pool.defined):
            of_job.add(name)
    waiting = list(of_job)
    while waiting:
        source = waiting.pop()
        for scope, name in _mentions(job.get(source, "0")):
            if scope == "target" or (not scope and name not in job):
                of_slots.add(f"gpus_{name}" if source == "requiregpus" else name)
            if scope != "target" and name not in of_job:
                of_job.add(name)
                waiting.append(name)
    of_slots |= {f"totalslot{name}" for name in of_slots if f"request{name}" in job}
    return _fetchable(of_job - _JOB_BASE - _SLOT_BASE), _fetchable(of_slots - _SLOT_BASE - _USAGE)


# What a job has used is never the machine's, although a claimed slot shows its present job's.
_USAGE = frozenset({"memoryusage", "residentsetsize"})


def _fetchable(names: Iterable[str]) -> set[str]:
    return {name for name in names if probes.JOB_MORE.accepts("attributes", name)}


@lru_cache(maxsize=1024)
def _mentions(text: str) -> frozenset[tuple[str, str]]:
    with suppress(Unsupported):
        names = (node for node in parse(text).walk() if node.kind == "name")
        return frozenset((node.scope, node.name.lower()) for node in names)
    return frozenset()


def _cards(ad: Ad) -> str:
    """`AvailableGPUs`, rebuilt from the properties that all the slot's cards share."""
    count = min(int(number_in(ad, "gpus") or 0), _MOST_CARDS)
    if count and "gpus_devicename" not in ad:
        return "cardsOfMixedModels()"
    return "{" + ",".join([f"[{';'.join(_properties(ad))}]"] * count) + "}"


def _properties(ad: Ad) -> Iterator[str]:
    for name, text in ad.items():
        if name.startswith("gpus_") and not text.startswith("["):
            yield f"{name[5:]}={text}"
