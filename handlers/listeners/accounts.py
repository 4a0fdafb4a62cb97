"""The commands `whoami`, `link` and `unlink`, which tie a chat user to a cluster account."""

import secrets
from contextlib import suppress
from datetime import timedelta

from diagnosis.case.probes import NAME
from diagnosis.case.registry import scheduler_named
from diagnosis.model import Job, Report
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from handlers.asking import cluster, general, listing
from handlers.core.cards import command_block
from handlers.core.context import Context
from handlers.core.people import Viewer, identify
from handlers.core.visibility import owns
from handlers.ports.chat import ChatError
from handlers.ports.message import Block, Button, Literal, compose, paragraph
from handlers.store import key_of, put
from handlers.store.records import Link, LinkCode

CODE_LIFE = timedelta(hours=1)

_ACCOUNT = Pattern(rf"(?:(?P<cluster>[A-Za-z][\w.-]*):)?(?P<name>(?:\w+\\)?{NAME})")
_CHAT_ID = Pattern(r"[A-Za-z0-9]{1,64}")
_HOW = "Write /whyjob link ACCOUNT, where ACCOUNT is your user name on the cluster."


async def whoami(context: Context, who: str) -> None:
    """Show the asker's accounts. Staff can give a chat id to see someone else's."""
    viewer = await _other_person(context, who) if who else context.viewer
    if viewer is None:
        return
    if viewer.barred:
        await context.refuse(viewer.barred)
        return
    accounts = {name: viewer.account(name) for name in context.app.clusters}
    blocks: list[Block] = [
        paragraph(f"On {name}: {account}, {viewer.sources[name]}.")
        for name, account in accounts.items()
        if account
    ]
    if (missing := [name for name, account in accounts.items() if not account]) and not who:
        blocks.append(
            paragraph(f"No account on {units.listing(missing, 10)}. ", *_how_to_link(context))
        )
    known = listing.account_names({name: each for name, each in accounts.items() if each})
    subject = "That person is" if who else "You are"
    unknown = (
        "I do not know their cluster account." if who else "I do not know your cluster account."
    )
    headline = f"{subject} {known} on the cluster." if known else unknown
    footer = f"Chat id {viewer.id}" + (" · staff" if viewer.staff else "")
    await context.show(compose(headline, *blocks, footer=footer))


async def link(context: Context, argument: str) -> None:
    """Link an account.

    `link ACCOUNT` gives the asker a one-time code, and `link` alone looks for the job that has it.
    Staff write `link CHAT_ID ACCOUNT`, which needs no proof.
    """
    if not await general.may_ask_clusters(context):
        return
    *who, account = argument.replace("`", "").split() or [""]
    named = _ACCOUNT.fullmatch(account)
    if not account:
        await _check_proof(context)
    elif not named:
        await context.refuse("That is not a valid account name.", _HOW)
    elif named["cluster"] and named["cluster"].casefold() not in map(
        str.casefold, context.app.clusters
    ):
        await context.refuse(
            "I do not know that cluster.", f"Use one of these: {', '.join(context.app.clusters)}."
        )
    elif who:
        clusters = (
            cluster.chosen(context, [named["cluster"]])
            if named["cluster"]
            else context.app.clusters
        )
        await _link_for(context, who[0], list(clusters), named["name"])
    else:
        await _begin_proof(
            context, list(cluster.chosen(context, [named["cluster"] or ""])), named["name"]
        )


async def unlink(context: Context, who: str) -> None:
    viewer = await _other_person(context, who) if who else context.viewer
    if viewer is None:
        return
    links = await context.app.store.find(Link, user=viewer.user)
    for each in links:
        await context.app.store.remove(each)
        _audit(context, each, "unlinked", "from")
    # Or the link would come back from this cache if the store went down next.
    context.app.links[viewer.user] = {}
    if not links:
        why = (
            "If the account comes from the site's table or an e-mail address, ask an administrator."
        )
        await context.tell("There is no link to remove.", why)
        return
    names = listing.account_names({each.cluster: each.account for each in links})
    await context.tell(f"I have removed the link to {names}.")
    await _tell_them(context, viewer, f"Staff have removed your link to the account {names}.")


async def _begin_proof(context: Context, clusters: list[str], account: str) -> None:
    app, viewer = context.app, context.viewer
    if not app.settings.self_link:
        await context.refuse(
            "On this site only staff link accounts.", _how_staff_link(viewer, account)
        )
        return
    if len(clusters) > 1:
        choices = units.listing([f"/whyjob link {name}:{account}" for name in clusters], 10, "or")
        await context.tell("On which cluster?", f"Write {choices}.")
        return
    (name,) = clusters
    if await _refuse_if_listed(context, viewer, clusters):
        return
    # Ten characters, since Grid Engine's list cuts longer names.
    code = f"wj{secrets.token_hex(4)}"
    # Asking for the account's jobs also finds the scheduler, if the config does not name it.
    reachable = await listing.jobs_of(context, name, account) is not None
    syntax = scheduler_named(app.clusters[name].scheduler).syntax
    command = syntax.held_job(code) if reachable else None
    if command is None:
        await context.refuse(
            f"I cannot list jobs on {name} just now.", _how_staff_link(viewer, account)
        )
        return
    user = viewer.user
    await put(
        app.store,
        LinkCode(key=user, at=app.now(), user=user, account=account, cluster=name, code=code),
    )
    blocks = (
        paragraph("It submits a held job, which never runs. Add any options that your site needs."),
        command_block(command),
        paragraph("Then press Check, or write ", Literal("/whyjob link"), ", within an hour."),
    )
    headline = f"To prove that you are {account}, run this on {name} as {account}."
    await context.tell(headline, *blocks, buttons=(Button("Check", "link"),))


async def _check_proof(context: Context) -> None:
    app = context.app
    code = await app.store.get(LinkCode, context.viewer.user)
    usable = code and app.now() - code.at <= CODE_LIFE and code.cluster in app.clusters
    if not (code and usable and app.settings.self_link):
        await context.tell("You have no link code to check.", paragraph(*_how_to_link(context)))
        return
    async with context.reply.working(publicly=False):
        jobs = await listing.jobs_of(context, code.cluster, code.account)
    scheduler = app.clusters[code.cluster].scheduler
    proof = next((job for job in jobs or () if _proves(job, code, scheduler)), None)
    if proof is None:
        why = f"I see no job named {code.code} that belongs to {code.account} yet."
        why = f"{code.cluster} did not answer." if jobs is None else why
        again = paragraph("Submit the job, wait a few seconds, and press Check.")
        await context.tell(why, again, buttons=(Button("Check", "link"),))
        return
    await app.store.remove(code)
    await _save(context, context.viewer, code.cluster, code.account, f"job {proof.id}")
    cancel = scheduler_named(scheduler).syntax.cancel(proof)
    tidy = (paragraph("You can now remove the held job:"), command_block(cancel)) if cancel else ()
    await context.tell(f"You are now {code.account} on {code.cluster}.", *tidy)


def _proves(job: Job, code: LinkCode, scheduler: str | None) -> bool:
    claimant = Viewer("", "", code.account)
    return job.name == code.code and owns(claimant, Report((), scheduler, code.cluster, job))


async def _link_for(context: Context, who: str, clusters: list[str], account: str) -> None:
    viewer = await _other_person(context, who)
    if viewer is None or await _refuse_if_listed(context, viewer, clusters):
        return
    if viewer.barred:
        await context.refuse("That person is a guest or an external user, so I cannot link them.")
        return
    for name in clusters:
        await _save(context, viewer, name, account, context.viewer.user)
    where = f"{account} on {units.listing(clusters, 10)}"
    await context.tell(f"{viewer.id} is now {where}.")
    await _tell_them(context, viewer, f"Staff have linked you to the account {where}.")


async def _refuse_if_listed(context: Context, viewer: Viewer, clusters: list[str]) -> bool:
    """Refuse, and return True, if the site's table already gives this person an account."""
    listed = [name for name in clusters if viewer.is_listed(name)]
    if listed:
        await context.refuse(
            f"The site's table gives the account {viewer.account(listed[0])} on {listed[0]}.",
            "A link cannot change that. An administrator can change the table.",
        )
    return bool(listed)


async def _other_person(context: Context, who: str) -> Viewer | None:
    """The person with this chat id, for staff only. On failure it refuses and returns None."""
    if not context.viewer.staff:
        await context.refuse("Only staff can do that for someone else.", _HOW)
        return None
    user = who.strip("`@").removeprefix(f"{context.chat.platform}:")
    with suppress(ChatError):
        if _CHAT_ID.fullmatch(user) and await context.chat.person(user):
            return await identify(context.app, context.chat, user)
    await context.refuse(
        "I do not know that chat id.", "They can see their id with /whyjob whoami."
    )
    return None


async def _save(context: Context, viewer: Viewer, name: str, account: str, by: str) -> None:
    user, now = viewer.user, context.app.now()
    made = Link(key=key_of(user, name), at=now, user=user, account=account, cluster=name, proof=by)
    await put(context.app.store, made)
    _audit(context, made, "linked", "to")


def _audit(context: Context, each: Link, verb: str, preposition: str) -> None:
    context.trail.account = each.account
    change = f"{verb} {each.user} {preposition} {each.cluster}:{each.account}"
    context.trail.subjects.append(f"{change} (vouched for by {each.proof})")


async def _tell_them(context: Context, viewer: Viewer, news: str) -> None:
    if viewer.id != context.viewer.id:
        with suppress(ChatError):
            await context.chat.post(await context.chat.direct_place(viewer.id), compose(news))


def _how_to_link(context: Context) -> list[str]:
    staff = _how_staff_link(context.viewer, "ACCOUNT")
    return [f"{_HOW} {staff}" if context.app.settings.self_link else staff]


def _how_staff_link(viewer: Viewer, account: str) -> str:
    return f"Staff can link you with /whyjob link {viewer.id} {account}"
