"""Swift's parts, wired to the shared interface."""

from collections.abc import Sequence

from diagnosis.case.case import Scheduler
from diagnosis.case.probes import PATH
from diagnosis.model import Line
from diagnosis.schedulers.swift import logpath, lookup
from diagnosis.schedulers.swift.probes import PROBES
from diagnosis.schedulers.swift.rules import batch, chain, workers
from diagnosis.text.patterns import Pattern


class Swift(Scheduler):
    name = "swift"
    title = "Swift"
    job_id = PATH
    id_examples = "swift:/home/alice/work/run014, with the run directory's full path"
    probes = PROBES
    not_found = Pattern(r"No such file|Not a directory")
    rules = (batch.rule, workers.rule, chain.rule, chain.without_an_end)
    # The rules read the logs, whose names depend on the run.
    log_streams = ()
    locate_log = logpath.locate
    look_up = staticmethod(lookup.look_up)
    pasted_jobs = staticmethod(lookup.pasted_jobs)

    def log_lines(self, lines: Sequence[Line]) -> Sequence[Line]:
        """None: `chain.rule` reads them, from the bottom up."""
        return ()


SCHEDULER = Swift()
