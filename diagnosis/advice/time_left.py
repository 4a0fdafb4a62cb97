"""The time that a job still needed at its limit, going by its progress bar or its counter."""

from dataclasses import replace
from itertools import pairwise

from diagnosis.case.case import Case
from diagnosis.model import Cause, Finding, Job
from diagnosis.resources import offers, sizing
from diagnosis.rules.job_log import log_lines
from diagnosis.rules.signatures import quote
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

_LAST_LINES = 10
# tqdm: "11/50 [1:55:26<6:49:05, 629.37s/it]".
_BAR = Pattern(r"(?P<count>\d+/\d+) \[(?P<done>[\d:]{5,12})<(?P<left>[\d:]{5,12}),")
# A bar that ran for less of the job's time than this is the bar of some part, such as one epoch.
_MOST_OF_THE_RUN = 0.5
# "frame 18/40", "Epoch 3 of 50".
_COUNTER = Pattern(r"^\W*(\pL+):? \[?(\d{1,9})(?:/| of )(\d{1,9})(?:[^\d/]|$)")
_STEPS_FOR_A_PACE = 3


def with_time_left(case: Case, job: Job, finding: Finding) -> Finding:
    if finding.cause is not Cause.KILLED_WALLTIME:
        return finding
    lines = [line for line in log_lines(case, job) if line.text.strip()][-_LAST_LINES:]
    bars = [(line, bar) for line in lines for bar in _BAR.finditer(line.text[-2000:])]
    if not bars:
        return _by_counter(case, job, finding)
    # Workers may each draw a bar, and the job ends with the slowest. One bar alone only advances.
    counts = [int(bar["count"].partition("/")[0]) for _, bar in bars]
    several = counts != sorted(counts) and len({b["count"].partition("/")[2] for _, b in bars}) == 1
    line, bar = max(bars, key=lambda pair: _seconds(pair[1]["left"])) if several else bars[-1]
    took = job.usage.walltime
    done, left = _seconds(bar["done"]), _seconds(bar["left"])
    whole_run = took and done >= took * _MOST_OF_THE_RUN
    if not (left and (whole_run or left >= units.HOUR)):
        return _by_counter(case, job, finding)
    needed = (
        f"Its progress bar was at {bar['count']}, with {units.duration(left)} to go: "
        "the new limit must be at least that much longer than the old one."
    )
    finding = finding.leading_with(needed).adding(evidence=[quote(line, bar[0])])
    return _sized(case, job, finding, took + left) if took else finding


def _seconds(clock: str) -> int:
    return units.parse_clock(clock) or 0


def _by_counter(case: Case, job: Job, finding: Finding) -> Finding:
    """Uses only a counter that rose through the whole log. Any other counts an inner loop."""
    lines, took = log_lines(case, job), job.usage.walltime
    counts = [(line, count) for line in lines if (count := _COUNTER.search(line.text[:200]))]
    if not (took and counts and counts[-1][0] in lines[-_LAST_LINES:]):
        return finding
    line, last = counts[-1]
    steps = [int(count[2]) for _, count in counts if (count[1], count[3]) == (last[1], last[3])]
    done, total = steps[-1], int(last[3])
    steady = len(steps) >= _STEPS_FOR_A_PACE and all(a < b for a, b in pairwise(steps))
    if not (steady and steps[0] <= steps[1] - steps[0] and done < total):
        return finding
    needed = took * total / done
    pace = f"It had reached {done:,} of {total:,}, so it needs about {units.duration(needed)}."
    finding = finding.leading_with(pace).adding(evidence=[quote(line, last[0])])
    return _sized(case, job, finding, needed)


def _sized(case: Case, job: Job, finding: Finding, needed: float) -> Finding:
    """Raises the limit that is offered, if the job needs more than that."""
    offered = max((fix.change.walltime or 0 for fix in finding.fixes if fix.change), default=0)
    wanted = sizing.after_success("walltime", needed)
    offer = offers.largest(case, job, "walltime", wanted, offered) if 0 < offered < wanted else None
    if offer is None:
        return finding
    text = f"Ask for {units.duration(offer.change.walltime or 0)}"
    text += "." if offer.change.walltime == wanted else ", the most that is allowed."
    others = (fix for fix in finding.fixes if not (fix.change or fix.command))
    return replace(finding, fixes=(*offers.fixes(case, job, offer, text), *others))
