"""Who is asking: their cluster account, and whether they are staff or a guest."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import structlog

from diagnosis.case.probes import NAME
from diagnosis.text.patterns import Pattern
from handlers.core.app import App
from handlers.ports.chat import Chat, ChatError, Person
from handlers.settings import Settings, on_platform
from handlers.store.records import Link

log = structlog.get_logger()

# One account for all clusters, or an account for each cluster.
Accounts = str | Mapping[str, str]

_LISTED = "by the site's table"
_ACCOUNT = Pattern(NAME)
_NO_GUESTS = "Cluster lookups are for members of this workspace, not guests or external users."


@dataclass(frozen=True)
class Viewer:
    platform: str
    id: str
    accounts: Accounts | None = None
    staff: bool = False
    # If the bot may look nothing up for this person: the reason to give them.
    barred: str | None = None
    # For each cluster: how the bot knows the account, as `whoami` says it.
    sources: Mapping[str, str] = field(default_factory=dict)

    @property
    def user(self) -> str:
        """The person's name in the store: "PLATFORM:ID"."""
        return f"{self.platform}:{self.id}"

    def account(self, cluster: str | None) -> str | None:
        if isinstance(self.accounts, Mapping):
            return self.accounts.get(cluster or "")
        return self.accounts

    def accounts_on(self, clusters: Iterable[str]) -> dict[str, str]:
        return {name: account for name in clusters if (account := self.account(name))}

    def is_listed(self, cluster: str) -> bool:
        """Whether the account comes from the site's table, which a link cannot override."""
        return self.sources.get(cluster) == _LISTED


async def identify(app: App, chat: Chat, user: str, is_bot: bool = False) -> Viewer:
    try:
        person = await chat.person(user)
    except ChatError as error:
        why = f"I could not check who you are, so I cannot look up jobs for you. {error}"
        return Viewer(chat.platform, user, barred=why)
    if person.guest or person.external:
        return Viewer(chat.platform, user, barred=_NO_GUESTS)
    # A webhook posts under the id of the person who made it, but must not get their rights.
    if is_bot:
        return Viewer(chat.platform, user)
    staff = user in await staff_on(chat, app.settings)
    viewer = Viewer(chat.platform, user, staff=staff)
    return await _with_accounts(app, viewer, person)


async def staff_on(chat: Chat, settings: Settings) -> frozenset[str]:
    members = set(on_platform(chat.platform, settings.staff))
    for group in on_platform(chat.platform, settings.staff_groups):
        try:
            members |= await chat.group_members(group)
        except ChatError as error:
            log.warning("staff group unreadable", group=group, error=str(error))
    return frozenset(members)


def split_user(user: str) -> tuple[str, str]:
    """Split "PLATFORM:ID" into its two parts."""
    platform, _, user_id = user.partition(":")
    return platform, user_id


async def _table(settings: Settings) -> Mapping[str, Accounts]:
    from_file = await asyncio.to_thread(settings.read_accounts) if settings.read_accounts else {}
    return {**from_file, **settings.accounts} if from_file else settings.accounts


async def _links(app: App, user: str) -> dict[str, str]:
    """The user's linked account on each cluster."""
    with app.despite_store():
        links = await app.store.find(Link, user=user)
        app.links[user] = {link.cluster: link.account for link in links}
    return app.links.get(user) or {}


async def _with_accounts(app: App, viewer: Viewer, person: Person) -> Viewer:
    """Add the accounts: from the site's table, else a link, else a trusted name or address."""
    table, email = await _table(app.settings), (person.email or "").lower()
    listed = next((table[key] for key in (viewer.user, viewer.id, email) if key in table), None)
    given = replace(viewer, accounts=listed or _by_name(person, table, app.settings))
    links = await _links(app, viewer.user) if app.clusters else {}
    by_name = "by your user name" if person.account else "by e-mail address"
    accounts, sources = {}, {}
    for cluster in app.clusters:
        account, source = given.account(cluster), _LISTED if listed else by_name
        if cluster in links and not (listed and account):
            account, source = links[cluster], "by a link"
        if account:
            accounts[cluster], sources[cluster] = account, source
    return replace(given, accounts=accounts if links else given.accounts, sources=sources)


def _by_name(person: Person, table: Mapping[str, Accounts], settings: Settings) -> str | None:
    name, _, domain = (person.email or "").lower().rpartition("@")
    name = person.account or (name if domain in settings.email_domains else "")
    if not _ACCOUNT.fullmatch(name):
        return None
    # If the table gives an account to someone, a matching e-mail address does not get it too.
    listed = ((a,) if isinstance(a, str) else a.values() for a in table.values())
    return None if any(name in accounts for accounts in listed) else name
