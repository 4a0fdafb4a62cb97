from pathlib import Path

import pytest

import diagnosis
from diagnosis.catalogue.tables import table
from diagnosis.model import Site
from tests.support.core import explain

FILES = sorted(Path(diagnosis.__file__).parent.glob("schedulers/*/tables/*.toml"))
ROWS = [(f.parts[-3], row) for f in FILES for row in table(f.parts[-3], f.stem).rows]
ROWS += [("slurm", row) for row in table(None, "exits").rows]


@pytest.mark.parametrize(("scheduler", "row"), ROWS, ids=[row.rule for _, row in ROWS])
def test_a_rows_example_gets_its_cause_by_its_rule(scheduler, row):
    assert row.examples
    for example in row.examples:
        finding = explain(example, Site(scheduler=scheduler)).findings[0]
        assert (finding.cause, finding.rule) == (row.cause, row.rule), example


def test_no_row_changes_its_cause_unnoticed():
    """An example only repeats what its row says, so the causes are written down a second time."""
    meanings = {
        f"{scheduler} {row.rule} {row.cause} {''.join(row.keys[:1])}".strip()
        for scheduler, row in [*ROWS, *(("shared", row) for row in table(None, "topics").rows)]
    }
    assert meanings == set(Path(__file__).with_name("row_causes.txt").read_text().splitlines())
