"""For a question that names no job: offers the asker their own jobs to choose from."""

from collections.abc import Collection, Mapping

from diagnosis.text.patterns import Pattern
from handlers.asking import remember
from handlers.asking.listing import NO_ACCOUNT, account_names, list_jobs, listing_card
from handlers.asking.material import Material
from handlers.core.cards import prose
from handlers.core.context import Context
from handlers.ports.message import Message, compose

_MY_JOBS = Pattern(
    r"(?i)\b(?:jobs?|queue[ds]?|pending|stuck|held|runs?|array|submi\w+)\b"
    r"|^\W*(?:status|list|ls|me|mine|all|last|latest|failed)\W*$"
)
WHICH_JOB = compose(
    "Which job do you mean?", "Give me its id, or paste the error or the end of its log."
)


def is_about_my_jobs(material: Material) -> bool:
    return any(_MY_JOBS.search(line.text) for line in material.lines)


async def my_jobs(context: Context) -> None:
    """For /whyjob with nothing after it."""
    context.trail.action = "list"
    context.require_member()
    if card := await own_jobs_card(context, context.access.clusters):
        await context.show(card)
    else:
        how = prose("Ask with `/whyjob ID`, or paste the error after it.")
        why = NO_ACCOUNT if context.app.clusters else None
        await context.tell("Which job do you mean?", how, why)


async def own_jobs_card(context: Context, clusters: Collection[str]) -> Message | None:
    """None if the asker has no account there."""
    accounts = context.viewer.accounts_on(clusters)
    if not accounts:
        return None
    return listing_card(context, await list_jobs(context, accounts), _you_have(accounts))


async def offer_jobs(context: Context, material: Material) -> None:
    """For a question without an id: the asker's likely jobs, or a request for the id."""
    if context.private or context.reply.parent:
        await my_jobs(context)
    else:
        await ask_which(context, material, await likely_jobs(context))


async def ask_which(context: Context, material: Material, jobs: Message | None) -> None:
    """Post the request for an id, with the `jobs` to choose from where they may be shown."""
    await context.app.try_add(remember.new_record(context, material))
    await context.reply.say(jobs if jobs and context.posts_lookups else WHICH_JOB)
    if jobs and not context.posts_lookups:
        await context.reply.aside(jobs)


async def likely_jobs(context: Context) -> Message | None:
    accounts = context.viewer.accounts_on(context.access.clusters)
    listing = await list_jobs(context, accounts)
    if not listing.groups and not listing.hidden:
        return None
    return listing_card(context, listing, f"Is it one of these? {_you_have(accounts)}")


def _you_have(accounts: Mapping[str, str]) -> str:
    return f"As {account_names(accounts)}, you have"
