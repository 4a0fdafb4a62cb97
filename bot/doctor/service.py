"""Checks what the bot needs beside its clusters: rule packs, accounts, chat and the store."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

from bot import pictures
from bot.assembly import account_file, store_from
from bot.chat.adapter import Adapter
from bot.config.account_file import Accounts
from bot.config.file import Config, ConfigError
from bot.doctor.result import Result, Status, attempted, fail, ok, warn
from bot.packs import load_catalogue
from bot.service.platforms import adapter_for, settings_from_environment
from diagnosis.catalogue.index import RuleError
from diagnosis.text import units
from handlers.ports.chat import ChatError
from handlers.settings import on_platform
from handlers.store import StoreDown
from handlers.store.records import Claim

# An e-mail address, a Slack id or a Mattermost id.
_PERSON = re.compile(r"[^@\s<>:]+@[\w.-]+|(slack:)?[UW][A-Z0-9]+|(mattermost:)?[a-z0-9]{26}")
_UNKNOWN_ID = (
    "I cannot find this id. Give the id that `/whyjob whoami` shows, not a name."
    ' If you use both platforms, write "slack:ID" or "mattermost:ID".'
)


def check_rule_packs(config: Config) -> Result:
    try:
        catalogue = load_catalogue(config.rule_packs)
    except RuleError as error:
        return fail(str(error), "Fix that rule; `whyjob rules check` runs a pack's examples.")
    return ok(f"{len(catalogue.signatures)} signatures load")


def check_pictures(config: Config) -> Result:
    if not config.chat.read_pictures:
        return ok("screenshots are not read, as the config says")
    if needed := pictures.missing():
        return warn("screenshots cannot be read", f"To read them, install {needed}.")
    if not pictures.works():
        remedy = "Check that Tesseract has its English data: `tesseract --list-langs`."
        return warn("Tesseract did not read a test picture", remedy)
    return ok("screenshots are read with Tesseract")


def check_people(config: Config) -> Iterator[Result]:
    try:
        table = _account_table(config)
    except ConfigError as error:
        yield fail(str(error), "Correct the file. `serve` does not start until then.")
        return
    if table:
        yield ok(f"the table of accounts has {units.count(len(table), 'row')}")
    if nobody := [person for person in table if not _PERSON.fullmatch(person)]:
        yield warn(
            f"the table of accounts has rows that match nobody: {units.listing(nobody)}",
            "Give each person by e-mail address or by chat id, and not by name.",
        )
    named = {name for entry in table.values() if not isinstance(entry, str) for name in entry}
    if config.clusters and (unknown := sorted(named - set(config.clusters))):
        yield warn(
            f"the table of accounts names an unknown cluster: {units.listing(unknown)}",
            f"Those accounts are never used. The config has: {', '.join(config.clusters)}.",
        )


async def check_chat(config: Config) -> list[Result]:
    try:
        platforms = settings_from_environment()
    except ConfigError as error:
        return [fail(str(error), "Run the doctor with the same variables as `serve`.")]
    channels = *config.support.channels, *config.chat.default_clusters
    staff, by_email = config.staff, _maps_addresses(config)
    results = []
    for adapter in map(adapter_for, platforms):
        try:
            results += await check_platform(adapter, channels, staff.groups, staff.users, by_email)
        finally:
            await adapter.close()
    return results


async def check_platform(
    adapter: Adapter,
    channels: Sequence[str] = (),
    groups: Sequence[str] = (),
    users: Sequence[str] = (),
    by_email: bool = False,
) -> list[Result]:
    """Try the tokens, the rights, and these channels, groups and people. It posts nothing."""
    chat, title = adapter.chat, adapter.chat.platform.title()
    login = await attempted(f"{title}: bot token", adapter.log_in())
    if login.status is Status.FAIL:
        return [login]
    results = [login, *await adapter.check(by_email)]
    for name in on_platform(chat.platform, channels):
        results.append(await attempted(f"{title}: member of {name}", _membership(adapter, name)))
    for group in on_platform(chat.platform, groups):
        results.append(await attempted(f"{title}: group {group}", chat.group_members(group)))
    for user in on_platform(chat.platform, users):
        found = await attempted(f"{title}: staff {user}", chat.person(user))
        results.append(found if found.status is Status.OK else warn(found.what, _UNKNOWN_ID))
    return results


async def check_store(config: Config) -> Result:
    try:
        store = store_from(config)
    except ConfigError as error:
        return fail("its address cannot be used", str(error))
    try:
        await store.open()
        trial = Claim(key=f"doctor-{uuid4().hex}", at=datetime.now(UTC), holder="doctor")
        if not (await store.add(trial) and await store.remove(trial)):
            raise StoreDown("a row that I wrote was not there")
    except StoreDown as error:
        remedy = "Check `store.url`, and that the database is up and this account may write to it."
        return fail(f"it cannot be used: {error}", remedy)
    finally:
        await store.close()
    return ok("its tables are up to date, and I could write a row")


def _account_table(config: Config) -> Accounts:
    """The accounts from the file and from the config. Raises `ConfigError`."""
    file = account_file(config)
    return (file() if file else {}) | config.people.accounts


def _maps_addresses(config: Config) -> bool:
    """Whether any account is found by an e-mail address."""
    with suppress(ConfigError):
        if any("@" in person for person in _account_table(config)):
            return True
    return bool(config.people.email_domains)


async def _membership(adapter: Adapter, name: str) -> None:
    if not any(name.lstrip("#~") in (c["id"], c["name"]) for c in await adapter.own_channels()):
        raise ChatError(f"Type /invite @whyjob in {name}, or correct its name in the config.")
