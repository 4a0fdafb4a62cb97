"""From a rule's fix to one for this job, in its scheduler's syntax."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from diagnosis.case.case import Case
from diagnosis.catalogue.signature import FixTemplate
from diagnosis.catalogue.template import Missing, Values
from diagnosis.model import Change, Fix, Job
from diagnosis.resources import offers
from diagnosis.rules import overuse, record


def fixes(
    case: Case, job: Job, templates: Iterable[FixTemplate], values: Values
) -> tuple[Fix, ...]:
    """A fix that needs a value which the message did not give is left out."""
    found: list[Fix] = []
    for template in templates:
        with suppress(Missing):
            found += list(_fix(case, job, template, values))
    return tuple(found)


def _fix(case: Case, job: Job, template: FixTemplate, values: Values) -> Iterator[Fix]:
    text, syntax = values.text(template.text), case.scheduler.syntax
    if template.more:
        read = values.seconds if template.more == "walltime" else values.size
        sized, *others = overuse.fixes(case, job, template.more, read("asked"), read("used"))
        yield replace(sized, text=f"{text} {sized.text}".strip())
        yield from others
    elif template.change:
        yield from offers.offer_fixes(case, job, template.change, text) or (Fix(text),)
    elif template.action == "avoid_host":
        host = values.groups.get("host") or job.only_host
        change = Change(exclude=(host,) if host else ())
        directive = syntax.directive(job, change) if host else None
        yield Fix(text, syntax.resubmit(job, change) or directive)
    elif template.action == "resubmit":
        yield Fix(text, syntax.resubmit(job, Change()))
    elif template.action == "inspect":
        yield from record.look_at(case, job, text)
    elif template.action:
        yield Fix(text, syntax.cancel(job))
    else:
        yield Fix(text, template.command and values.command(template.command))
