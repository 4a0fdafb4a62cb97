"""Clusters that answer from the bundles in `recordings/`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar, Unpack

from diagnosis.case.inquiry import Inquiry, Round
from diagnosis.case.probes import AnyProbe
from diagnosis.engine import bundle, problems
from diagnosis.engine.rounds import not_recorded
from diagnosis.model import Capture, Fix, Problem, Site
from handlers.lookups.lookup import SWIFT_PREFIX, Answer, How, Lookup
from handlers.ports.cluster import Cluster

T = TypeVar("T")

RECORDINGS = Path(__file__).with_name("recordings")


@dataclass
class Recording:
    """A cluster as it was at the moment of one question."""

    name: str
    scheduler: str | None
    inquiry: Inquiry
    # Written from the scheduler's documentation, and not recorded from a real one.
    synthetic: bool

    @property
    def job_id(self) -> str:
        return (SWIFT_PREFIX if self.scheduler == "swift" else "") + (self.inquiry.job_id or "")

    async def site(self, deadline: float) -> Site:
        site = replace(self.inquiry.site, name=self.name)
        if self.scheduler == "swift":
            return replace(site, scheduler=site.options.get("batch"))
        return site

    async def run(self, probes: Sequence[AnyProbe], deadline: float) -> dict[str, Capture]:
        return {p.key: self.inquiry.captures.get(p.key) or not_recorded(p) for p in probes}


def load_recordings() -> list[Recording]:
    recordings = []
    for path in sorted(RECORDINGS.glob("*/*.json")):
        text = path.read_text("utf-8")
        inquiry, synthetic = bundle.loads(text), json.loads(text)["origin"] != "recorded"
        recordings.append(Recording(path.parent.name, inquiry.site.scheduler, inquiry, synthetic))
    return sorted(recordings, key=lambda found: (found.synthetic, found.name, found.job_id))


def _spellings(job_id: str) -> tuple[str, ...]:
    """People type "25[]" or "25" for the PBS array "25[].login"."""
    short = job_id.partition(".")[0]
    return job_id, short, short.removesuffix("[]")


@dataclass(frozen=True)
class RecordedLookup(Lookup):
    """Looks up each job in its own recording, since each was recorded at a different time."""

    recordings: Sequence[Recording] = ()

    async def job(self, cluster: Cluster, job_id: str, **how: Unpack[How]) -> Answer:
        recording = self._recording_of(cluster, job_id)
        if recording is None:
            summary = f"The recordings of {cluster.name} have no job {job_id}."
            fix = Fix("Type `list` to see the demo's jobs, or paste an error of your own.")
            report = problems.problem_report(Problem.NOT_FOUND, summary, fix)
            return Answer(replace(report, cluster=cluster.name))
        if job_id in _spellings(recording.job_id):
            job_id = recording.job_id
        then = Lookup(self.catalogue, clock=lambda: recording.inquiry.now)
        how["deep"] = True
        return await then.job(recording, job_id, **how)

    async def query(self, cluster: Cluster, ask: Callable[[Inquiry], Round[T]]) -> T:
        """Run the query on the recording that has the most output of that cluster."""
        here = (recording for recording in self.recordings if recording.name == cluster.name)
        fullest = max(here, key=lambda r: (len(r.inquiry.captures), r.job_id))
        return await Lookup(self.catalogue, clock=lambda: fullest.inquiry.now).query(fullest, ask)

    def _recording_of(self, cluster: Cluster, job_id: str) -> Recording | None:
        """The job's own recording, or else another job's that also looked it up."""
        here = [recording for recording in self.recordings if recording.name == cluster.name]
        own = (r for r in here if job_id in _spellings(r.job_id))
        met = (r for r in here if any(key.endswith(f" {job_id}") for key in r.inquiry.captures))
        return next(own, None) or (next(met, None) if job_id[:1].isdecimal() else None)
