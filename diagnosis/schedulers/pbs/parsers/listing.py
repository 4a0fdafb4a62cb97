"""The tables of `qstat` and of `qstat -a` or `-u`, as records with the names of `qstat -f`."""

from collections.abc import Sequence

from diagnosis.model import Line
from diagnosis.schedulers.pbs.parsers.records import ID
from diagnosis.text.table import Record

_STATES = frozenset("BCEFHMQRSTUWX")
# By the number of cells. Sizes and times are not read as the job's own: the table cuts them short.
_COLUMNS = {
    6: {ID: 0, "job_name": 1, "job_owner": 2, "job_state": 4, "queue": 5},
    11: {
        ID: 0,
        "job_owner": 1,
        "queue": 2,
        "job_name": 3,
        "allowed": 8,
        "job_state": 9,
        "elapsed": 10,
    },
}


def rows(lines: Sequence[Line]) -> list[Record]:
    found = []
    for line in lines:
        cells = line.text.split()
        columns = _COLUMNS.get(min(len(cells), 11))
        if columns and cells[0][0].isdigit() and cells[columns["job_state"]] in _STATES:
            values = {name: cells[at] for name, at in columns.items()}
            # The server's name is cut short too, and the number alone is a whole id.
            values[ID] = cells[0].partition(".")[0]
            found.append(Record.on(line, values))
    return found
