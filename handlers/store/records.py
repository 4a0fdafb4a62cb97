"""All that the bot remembers. Text is redacted before it is put in a record."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from handlers.ports.chat import Place

# The `cause` of an answer to a question that is not about a job.
NOT_A_JOB = "input.not_a_job"


@dataclass(frozen=True, kw_only=True)
class Record:
    key: str
    at: datetime
    # Whose data this is, so that it can be erased: the chat user, as "PLATFORM:ID", and the cluster
    # account that owns the job.
    user: str = ""
    account: str = ""
    version: int = 0


@dataclass(frozen=True, kw_only=True)
class Accepted(Record):
    """An event that one replica has accepted, and must answer."""

    replica: str
    # The event as JSON. It is emptied once the event has been answered.
    event: str
    done: bool = False
    attempts: int = 1


@dataclass(frozen=True, kw_only=True)
class Claim(Record):
    """A lock on work that must be done only once. It also serves as a replica's heartbeat."""

    holder: str = ""


@dataclass(frozen=True, kw_only=True)
class Answered(Record):
    """An answer, with what is needed to make it again. It holds no text from a log."""

    channel: str
    thread: str = ""
    # Whether only the asker could see it.
    private: bool = False
    # Whether the asker addressed the bot. It is False if the bot answered without being asked.
    invited: bool = False
    cluster: str = ""
    job_id: str = ""
    versus: str = ""
    # The posts that it was made from, and text that came in a slash command.
    posts: tuple[str, ...] = ()
    typed: str = ""
    # A cause id, or "input.PROBLEM" if the lookup failed. It is empty if the bot has only asked
    # which job is meant.
    cause: str = ""
    # Whether the reply asked for more text. If so, the bot reads what is next posted in the thread.
    wants_more: bool = False
    handover: str = ""
    staff_replied: bool = False

    @property
    def place(self) -> Place:
        return Place(self.channel, self.thread or None)

    @property
    def is_diagnosis(self) -> bool:
        return bool(self.cause) and not self.cause.startswith("input.")


@dataclass(frozen=True, kw_only=True)
class Vote(Record):
    answer: str
    helpful: bool


@dataclass(frozen=True, kw_only=True)
class Kept(Record):
    """The bundle of an answer that was `wrong` or `unknown`."""

    reason: str
    bundle: str


@dataclass(frozen=True, kw_only=True)
class Puzzle(Record):
    """The most suspicious line of an `unknown` answer, with its numbers taken out."""

    line: str


class Stage(StrEnum):
    # On-call has not been told yet. Failures are counted, in case they become an incident.
    QUIET = "quiet"
    OPEN = "open"
    CLAIMED = "claimed"
    RESOLVED = "resolved"


@dataclass(frozen=True, kw_only=True)
class Handover(Record):
    """A problem for on-call, as its first report describes it. It holds no text from a log."""

    # Reports with the same topic join one hand-over.
    topic: str
    stage: str
    last_seen: datetime
    answer: str
    cluster: str
    job_id: str
    cause: str
    summary: str
    hosts: tuple[str, ...] = ()
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    link: str = ""
    incident: bool = False
    claimed_by: str = ""
    sent_at: datetime | None = None
    reminded: bool = False
    # The alerts that were posted, each as "PLATFORM CHANNEL POST".
    alerts: tuple[str, ...] = ()
    # The events that have been sent to the webhook.
    paged: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Sighting(Record):
    """One job that a hand-over is about."""

    handover: str
    answer: str
    cluster: str
    job_id: str
    culprit: str = ""
    # A link to the asker's thread, unless they asked in private.
    link: str = ""


@dataclass(frozen=True, kw_only=True)
class Duty(Record):
    """Who is on call."""


@dataclass(frozen=True, kw_only=True)
class Notice(Record):
    text: str
    until: datetime
    # The notice is added only to answers that match these. An empty one matches every answer.
    cluster: str = ""
    cause: str = ""
    node: str = ""


@dataclass(frozen=True, kw_only=True)
class Watch(Record):
    cluster: str
    job_id: str
    due: datetime
    until: datetime
    # The last state seen: pending, held or running. It is "quiet" once the owner has been told that
    # the job's log has stopped growing.
    state: str
    told_of_start: bool = False
    polls: int = 0


@dataclass(frozen=True, kw_only=True)
class Audit(Record):
    """Who asked about what, and which commands ran. `key` is the question's id in the logs."""

    channel: str
    action: str
    subjects: tuple[str, ...]
    commands: tuple[str, ...]
    outcome: str
    # Where text from a log or script was shown, and to whom.
    disclosed: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Link(Record):
    """Says that the chat user `user` owns `account` on a cluster."""

    cluster: str
    # The job that proved it, or the staff member who made the link.
    proof: str


@dataclass(frozen=True, kw_only=True)
class LinkCode(Record):
    """A one-time code. A job of `account` with this name proves that `user` owns the account."""

    cluster: str
    code: str


@dataclass(frozen=True, kw_only=True)
class SupportPost(Record):
    """A question in a support channel that may still wait for a reply. Its text is not kept."""

    channel: str
    post: str

    @property
    def place(self) -> Place:
        return Place(self.channel, self.post)


KINDS = tuple(Record.__subclasses__())
