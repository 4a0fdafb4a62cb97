"""What a site's submission filter objects to. Sites word it freely, so this goes by the topic."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from diagnosis.catalogue.tables import Row, table
from diagnosis.model import Candidate, Cause, Fix, Line, Support
from diagnosis.report.finish import shorten
from diagnosis.text.patterns import Pattern
from diagnosis.text.sections import is_prompt

SITE_RULE = Cause.REQUEST_SITE_RULE
_MOST_LINES = 3

_TOO_MUCH = Pattern(
    r"(?i)exceed|too (?:much|many|long|large|high|big)|(?:more|greater|larger|longer|higher) than"
    r"|\bmax|at most|limited to|up to|above|over the|cannot be satisfied"
)
# A message about one of these that fits no topic may still be better described by one.
_OF_A_REQUEST = Pattern(r"(?i)time|qos|partition|queue|mem|cpu|core|gpu|node|account")
# A person's own words, the site's address for help, and the client's last line.
_BESIDE_THE_POINT = Pattern(
    r"\b(?:I|[Mm]y)\b|(?i:contact \S+@|for (?:more )?(?:help|information))|\?\s*$|^Exiting\.|^#"
)


def refused(
    rule: str, said: Iterable[str], evidence: Iterable[Line], confirmed: bool = True
) -> Candidate:
    """`confirmed`: the submit command's own last line says that the job was refused."""
    messages = list(dict.fromkeys(message.strip() for message in said))
    cause, telling = first_topic(messages) or (SITE_RULE, " ".join(messages))
    # That the site's rule refused it is certain. What the rule is about is read from keywords.
    sure = confirmed and cause is SITE_RULE and not _OF_A_REQUEST.search(telling)
    fix = Fix("Change the request as that message says, and submit it again.")
    return Candidate(
        cause,
        rule,
        f'The site\'s submission filter refused the job: "{shorten(telling, 220)}"',
        Support.MESSAGE if sure else Support.KEYWORD,
        evidence=tuple(dict.fromkeys(evidence)),
        fixes=(fix,) if cause is SITE_RULE else (fix, Fix(cause.fix)),
    )


def topic_of(message: str) -> Row | None:
    def holds(row: Row) -> bool:
        needs = [row.near, _TOO_MUCH if "too_much" in row.tags else None]
        return not any(needs) or any(need.search(message) for need in needs if need)

    return next(filter(holds, table(None, "topics").matching(f" {message}")), None)


def cause_of(message: str) -> Cause:
    return row.cause if (row := topic_of(message)) else SITE_RULE


def first_topic(messages: Iterable[str]) -> tuple[Cause, str] | None:
    """The cause and the text of the first message that has a topic."""
    topics = ((cause_of(message), message) for message in messages)
    return next((topic for topic in topics if topic[0] != SITE_RULE), None)


def is_beside_the_point(line: Line) -> bool:
    return bool(_BESIDE_THE_POINT.search(line.text))


def message_around(lines: Sequence[Line], at: int) -> list[Line]:
    """A refusal's line with its paragraph: filters print their reason above or below it."""

    def belongs(line: Line) -> bool:
        return (
            bool(line.text.strip()) and not is_prompt(line.text) and not is_beside_the_point(line)
        )

    above = takewhile(belongs, reversed(lines[max(0, at - _MOST_LINES) : at]))
    below = takewhile(belongs, lines[at + 1 : at + 1 + _MOST_LINES])
    return [*reversed(list(above)), lines[at], *below]
