import re
from pathlib import Path

import pytest

import diagnosis
from diagnosis.catalogue.tables import table
from diagnosis.model import Site
from tests.support.core import explain

FILES = sorted(Path(diagnosis.__file__).parent.glob("schedulers/*/tables/*.toml"))
ROWS = [(f.parts[-3], row) for f in FILES for row in table(f.parts[-3], f.stem).rows]
ROWS += [("slurm", row) for row in table(None, "exits").rows]
STOPS, WAITS = table(None, "stops").rows, table(None, "waits").rows


@pytest.mark.parametrize("row", WAITS, ids=lambda row: row.keys[0])
def test_a_running_job_whose_log_ends_in_a_waits_example_gets_that_row(row):
    paste = f"JobId=7 JobState=RUNNING\n==> slurm-7.out <==\n{row.examples[0]}\n"
    finding = explain(paste).findings[0]
    assert (finding.cause, finding.fixes[0]) == (row.cause, row.fixes[0])


@pytest.mark.parametrize("row", STOPS, ids=lambda row: row.keys[0])
def test_a_stops_example_gets_its_cause_in_its_words(row):
    finding = explain(row.examples[0]).findings[0]
    assert finding.cause == row.cause
    assert all(part in finding.summary for part in re.split(r"\[\?.*?\?\]|{\w+}", row.says))
    assert finding.fixes[0].text.startswith(row.fixes[0].text.partition("{")[0])


@pytest.mark.parametrize(("scheduler", "row"), ROWS, ids=[row.rule for _, row in ROWS])
def test_a_rows_example_gets_its_cause_by_its_rule(scheduler, row):
    assert row.examples
    for example in row.examples:
        finding = explain(example, Site(scheduler=scheduler)).findings[0]
        assert (finding.cause, finding.rule) == (row.cause, row.rule), example


def test_no_row_changes_its_cause_unnoticed():
    """An example only repeats what its row says, so the causes are written down a second time."""
    meanings = {
        " ".join(filter(None, (scheduler, row.rule, row.cause, *row.keys[:1])))
        for scheduler, row in [
            *ROWS,
            *(("shared", row) for row in (*table(None, "topics").rows, *STOPS)),
        ]
    }
    assert meanings == set(Path(__file__).with_name("row_causes.txt").read_text().splitlines())


CUT = [
    "JobId=-x JobState=PENDING Reason=job_requeued_in_held_state",
    "job_number: 7\nscheduling info: job requests unknown resource ()",
    "-- Slot: slot1@n1 : Analyzing matches for 1 Jobs\n\n  START = \n\n"
    "The Requirements expression for this slot reduces to these conditions:\n\n"
    "Step    Matched  Condition\n-----  --------  ---------\n[0]           0  START\n",
]


@pytest.mark.parametrize("paste", CUT)
def test_a_value_that_a_paste_lacks_does_not_crash_its_row(paste):
    assert "a fault in whyjob" not in str(explain(paste).not_checked)
