"""Ads as `-long` prints them, and a way to build one from other output."""

from collections.abc import Iterator, Sequence

from diagnosis.model import Line
from diagnosis.schedulers.htcondor.classad.evaluator import number_in
from diagnosis.schedulers.htcondor.classad.values import Value, show
from diagnosis.text.table import Record

IDLE, RUNNING, REMOVED, COMPLETED, HELD, SENDING_OUTPUT, SUSPENDED = range(1, 8)


def read_ads(lines: Sequence[Line]) -> list[Record]:
    return [
        Record(values, {name: line for line in lines[span] if (name := assignment(line.text)[0])})
        for values, span in split_ads([line.text for line in lines])
    ]


def split_ads(texts: Sequence[str]) -> Iterator[tuple[dict[str, str], slice]]:
    """Each ad and where it stands.

    It ends at an empty line or, where `grep` took those out, when a name comes again.
    """
    values: dict[str, str] = {}
    start = 0
    # Most lines are the same in every ad.
    known = {text: assignment(text) for text in set(texts)}
    for at, (name, value) in enumerate(map(known.__getitem__, texts)):
        if name in values or (not name and values and not texts[at].strip()):
            yield values, slice(start, at)
            values, start = {}, at
        if name:
            values[name] = value
    if values:
        yield values, slice(start, len(texts))


def assignment(text: str) -> tuple[str, str]:
    """The name in lower case and the expression, or two empty strings."""
    name, equals, value = text.partition(" = ")
    name = name.strip().lower()
    return (name, value.strip()) if equals and name.isidentifier() else ("", "")


def id_of(ad: Record) -> str | None:
    cluster, proc = number_in(ad.values, "clusterid"), number_in(ad.values, "procid")
    if cluster is None:
        return None
    return f"{cluster:.0f}" if proc is None else f"{cluster:.0f}.{proc:.0f}"


class Draft(Record):
    """An ad in the making."""

    def set(self, line: Line, **values: "Value | None") -> "Draft":
        self.put(line, {name: show(value) for name, value in values.items() if value is not None})
        return self

    def identify(self, line: Line, job_id: str | None) -> "Draft":
        """The analysis and the user log pad the numbers: 5521.003."""
        if job_id:
            cluster, _, proc = job_id.partition(".")
            self.set(line, clusterid=int(cluster), procid=int(proc) if proc else None)
        return self

    def forget(self, *names: str) -> None:
        for name in names:
            self.values.pop(name, None)
            self.lines.pop(name, None)
