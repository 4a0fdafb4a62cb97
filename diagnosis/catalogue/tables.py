"""The one format of the tables that give a scheduler's reasons and codes their meaning."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from diagnosis.catalogue.signature import SUPPORT_OF
from diagnosis.model import Basis, Cause, Doubt, Fix, Support
from diagnosis.text.patterns import Pattern


@dataclass(frozen=True)
class Row:
    """The keys are described in docs/adding-a-scheduler.md."""

    # The id of its rule, as `--json` shows it. It is empty where a fact gives the id.
    rule: str
    cause: Cause
    # Goes on from "Job 123". Like all the wording here, it is a template.
    # It is empty in a row that the scheduler turns into a fact, which the shared rules word.
    says: str
    # Pastes that must get this cause, by this rule.
    examples: tuple[str, ...]
    # The scheduler's names, phrases or codes for it; or else a pattern for free text.
    keys: tuple[str, ...] = ()
    pattern: Pattern | None = None
    # Further words that the text must hold.
    near: Pattern | None = None
    support: Support = Support.MESSAGE
    basis: Basis = Basis.VERDICT
    # The whole first sentence, where that does not begin with the job.
    summary: str | None = None
    detail: str | None = None
    fixes: tuple[Fix, ...] = ()
    # The keys of the job's lines that are its evidence.
    cite: tuple[str, ...] = ()
    # What else the same reason may mean.
    doubts: tuple[Doubt, ...] = ()
    # Marks for the scheduler's own code.
    tags: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Table:
    rows: tuple[Row, ...]

    @cached_property
    def by_key(self) -> dict[str, Row]:
        return {key: row for row in self.rows for key in row.keys}

    def get(self, key: str | int | None) -> Row | None:
        return self.by_key.get(str(key))

    def matching(self, text: str) -> list[Row]:
        """By the tags "first", "late" and "last"; then by where in the text each matches."""
        hits = [
            (row, m.start()) for row in self.rows if (m := row.pattern and row.pattern.search(text))
        ]
        return [
            row for row, _ in sorted(hits, key=lambda hit: (_turn(hit[0]), hit[1], hit[0].rule))
        ]


@cache
def table(scheduler: str | None, name: str) -> Table:
    """`tables/NAME.toml` in this scheduler's folder or, with None, in that of the shared rules."""
    folder = f"schedulers/{scheduler}" if scheduler else "rules"
    file = files("diagnosis") / folder / "tables" / f"{name}.toml"
    return Table(tuple(map(_row, tomllib.loads(file.read_text("utf-8"))["row"])))


def _turn(row: Row) -> int:
    return -("first" in row.tags) + ("late" in row.tags) + 2 * ("last" in row.tags)


def _row(entry: dict[str, Any]) -> Row:
    example, pattern = entry.pop("example"), entry.pop("pattern", None)
    by_words = "confidence" not in entry and pattern
    first = [Fix(entry.pop("fix"), entry.pop("command", None))] if "fix" in entry else []
    return Row(
        rule=entry.pop("rule", ""),
        cause=Cause(entry.pop("cause")),
        says=entry.pop("says", ""),
        examples=(example,) if isinstance(example, str) else tuple(example),
        keys=tuple(map(str, entry.pop("keys", ()))),
        pattern=pattern and Pattern(pattern),
        near=Pattern(entry.pop("near")) if "near" in entry else None,
        support=Support.KEYWORD if by_words else SUPPORT_OF[entry.pop("confidence", "high")],
        basis=Basis[entry.pop("basis", "verdict").upper()],
        fixes=(*first, *(Fix(**fix) for fix in entry.pop("more_fixes", ()))),
        cite=tuple(entry.pop("cite", ())),
        doubts=tuple(
            Doubt(also["text"], also.get("cause") and Cause(also["cause"]), also.get("command"))
            for also in entry.pop("also", ())
        ),
        tags=frozenset(entry.pop("tags", ())),
        **entry,
    )
