"""Who sees what. Every report from a cluster passes through here on its way to a chat."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from diagnosis.case.registry import scheduler_named
from diagnosis.engine import problems
from diagnosis.model import Fix, Problem, Report
from diagnosis.report.privacy import without_private
from handlers.core.people import Viewer
from handlers.lookups.lookup import Answer
from handlers.settings import Logs, Settings

OWNERS_ONLY = "This site shows a job only to its owner and to staff."


class Room(Enum):
    """Who reads what is posted."""

    # The asker's own conversation with the bot.
    DIRECT = auto()
    CHANNEL = auto()
    # A channel that is shared with another organisation, or that the bot could not check.
    OUTSIDE = auto()


@dataclass(frozen=True)
class Visibility:
    posted: Report | None
    # What the asker gets privately, if they may see more than is posted.
    aside: Report | None


def owns(viewer: Viewer, report: Report) -> bool:
    account, owner = viewer.account(report.cluster), report.job and report.job.owner
    if not account or not owner:
        return False
    if scheduler_named(report.scheduler).windows:
        # Windows ignores case, and writes DOMAIN\name.
        name = owner if "\\" in account else owner.rpartition("\\")[2]
        return name.casefold() == account.casefold()
    return owner == account


def may_see_record(viewer: Viewer, report: Report, settings: Settings) -> bool:
    if viewer.barred:
        return False
    return not settings.owners_only or viewer.staff or owns(viewer, report)


def private_view(viewer: Viewer, answer: Answer, settings: Settings) -> Report | None:
    """The report as this person may see it in private, or None if they may not see it."""
    report = answer.report
    if answer.pasted or report.problem:
        return report
    if not may_see_record(viewer, report, settings):
        return None
    trusted = viewer.staff or owns(viewer, report)
    if settings.logs is Logs.EVERYONE or (settings.logs is Logs.OWNER and trusted):
        return report
    return without_private(report)


def sight(
    viewer: Viewer, answer: Answer, settings: Settings, room: Room, invited: bool
) -> Visibility:
    """Decide what is posted, and what is sent privately.

    `invited` means that the viewer addressed the bot in this channel.
    """
    most = private_view(viewer, answer, settings)
    if most is None or room is Room.DIRECT or answer.pasted:
        return Visibility(most, None)
    if room is Room.OUTSIDE and most.problem is not Problem.UNREADABLE:
        return Visibility(None, most)
    if most.problem or (invited and owns(viewer, most)):
        return Visibility(most, None)
    if settings.owners_only:
        return Visibility(None, most)
    posted = most if settings.logs is Logs.EVERYONE else without_private(most)
    return Visibility(posted, most if posted.withheld and not most.withheld else None)


def not_yours(cluster: str, job_id: str) -> Answer:
    """The reply both for another user's job and for a missing job, so it reveals no ids."""
    report = problems.problem_report(
        Problem.NOT_FOUND,
        f"I see no job {job_id} of yours on {cluster}.",
        Fix("Check the id. For someone else's job, ask its owner or staff."),
        OWNERS_ONLY,
    )
    return Answer(replace(report, cluster=cluster))
