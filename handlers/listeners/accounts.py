"""The commands `whoami`, `link` and `unlink`, which tie a chat user to a cluster account."""

import secrets
from contextlib import suppress
from datetime import timedelta

from diagnosis.case.probes import NAME
from diagnosis.case.registry import scheduler_named
from diagnosis.model import Job, Report
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from handlers.asking import cluster, listing
from handlers.core.cards import command_block, prose
from handlers.core.context import Context, Refusal
from handlers.core.people import Viewer, identify
from handlers.core.visibility import owns
from handlers.lookups.choosing import cluster_named
from handlers.ports.chat import ChatError
from handlers.ports.message import Button, compose
from handlers.store import key_of, put
from handlers.store.records import Link, LinkCode

CODE_LIFE = timedelta(hours=1)

_ACCOUNT = Pattern(rf"(?:(?P<cluster>[A-Za-z][\w.-]*):)?(?P<name>(?:\w+\\)?{NAME})")
_CHAT_ID = Pattern(r"[A-Za-z0-9]{1,64}")
_HOW = "Write /whyjob link ACCOUNT, where ACCOUNT is your user name on the cluster."
_CHECK = Button("Check", "link")


async def whoami(context: Context, who: str) -> None:
    """Show the asker's accounts. Staff can give a chat id to see someone else's."""
    viewer = await _person(context, who)
    if viewer.barred:
        raise Refusal(viewer.barred)
    accounts = viewer.accounts_on(context.app.clusters)
    rows = [f"On {name}: {account}, {viewer.sources[name]}." for name, account in accounts.items()]
    if (missing := [name for name in context.app.clusters if name not in accounts]) and not who:
        rows.append(f"No account on {units.listing(missing, 10)}. {_how_to_link(context)}")
    subject, whose = ("That person is", "their") if who else ("You are", "your")
    headline = f"I do not know {whose} cluster account."
    if accounts:
        headline = f"{subject} {listing.account_names(accounts)} on the cluster."
    footer = f"Chat id {viewer.id}" + (" · staff" if viewer.staff else "")
    await context.show(compose(headline, *rows, footer=footer))


async def link(context: Context, argument: str) -> None:
    """Link an account.

    `link ACCOUNT` gives the asker a one-time code, and `link` alone looks for the job that has it.
    Staff write `link CHAT_ID ACCOUNT`, which needs no proof.
    """
    context.require_clusters()
    *who, account = argument.replace("`", "").split() or [""]
    if not account:
        await _check_proof(context)
        return
    named, known = _ACCOUNT.fullmatch(account), context.app.clusters
    if not named:
        raise Refusal("That is not a valid account name.", _HOW)
    where = named["cluster"] or ""
    if where and not cluster_named(known, where):
        raise Refusal("I do not know that cluster.", f"Use one of these: {', '.join(known)}.")
    chosen = cluster.chosen(context, [where])
    if who:
        await _link_for(context, who[0], chosen if where else list(known), named["name"])
    else:
        await _begin_proof(context, chosen, named["name"])


async def unlink(context: Context, who: str) -> None:
    viewer = await _person(context, who)
    links = await context.app.store.find(Link, user=viewer.user)
    for each in links:
        await context.app.store.remove(each)
        _audit(context, each, "unlinked", "from")
    # Or the link would come back from this cache if the store went down next.
    context.app.links[viewer.user] = {}
    if not links:
        await context.tell(
            "There is no link to remove.",
            "If the account comes from the site's table or an e-mail address,"
            " ask an administrator.",
        )
        return
    names = listing.account_names({each.cluster: each.account for each in links})
    await context.tell(f"I have removed the link to {names}.")
    await _tell_them(context, viewer, f"Staff have removed your link to the account {names}.")


async def _begin_proof(context: Context, clusters: list[str], account: str) -> None:
    app, viewer = context.app, context.viewer
    if not app.settings.self_link:
        raise Refusal("On this site only staff link accounts.", _how_staff_link(viewer, account))
    if len(clusters) > 1:
        choices = units.listing([f"/whyjob link {name}:{account}" for name in clusters], 10, "or")
        await context.tell("On which cluster?", f"Write {choices}.")
        return
    (name,) = clusters
    _refuse_if_listed(viewer, clusters)
    # Ten characters, since Grid Engine's list cuts longer names.
    code = f"wj{secrets.token_hex(4)}"
    # Asking for the account's jobs also finds the scheduler, if the config does not name it.
    reachable = await context.access.jobs_of(app.clusters[name], account) is not None
    syntax = scheduler_named(app.clusters[name].scheduler).syntax
    command = syntax.held_job(code) if reachable else None
    if command is None:
        raise Refusal(f"I cannot list jobs on {name} just now.", _how_staff_link(viewer, account))
    user = viewer.user
    await put(
        app.store,
        LinkCode(key=user, at=app.now(), user=user, account=account, cluster=name, code=code),
    )
    await context.tell(
        f"To prove that you are {account}, run this on {name} as {account}.",
        "It submits a held job, which never runs. Add any options that your site needs.",
        command_block(command),
        prose("Then press Check, or write `/whyjob link`, within an hour."),
        buttons=[_CHECK],
    )


async def _check_proof(context: Context) -> None:
    app = context.app
    code = await app.store.get(LinkCode, context.viewer.user)
    usable = code and app.now() - code.at <= CODE_LIFE and code.cluster in app.clusters
    if not (code and usable and app.settings.self_link):
        await context.tell("You have no link code to check.", _how_to_link(context))
        return
    async with context.reply.working(publicly=False):
        jobs = await context.access.jobs_of(app.clusters[code.cluster], code.account)
    scheduler = app.clusters[code.cluster].scheduler
    proof = next((job for job in jobs or () if _proves(job, code, scheduler)), None)
    if proof is None:
        why = f"I see no job named {code.code} that belongs to {code.account} yet."
        why = f"{code.cluster} did not answer." if jobs is None else why
        again = "Submit the job, wait a few seconds, and press Check."
        await context.tell(why, again, buttons=[_CHECK])
        return
    await app.store.remove(code)
    await _save(context, context.viewer, code.cluster, code.account, f"job {proof.id}")
    cancel = scheduler_named(scheduler).syntax.cancel(proof)
    tidy = ("You can now remove the held job:", command_block(cancel)) if cancel else ()
    await context.tell(f"You are now {code.account} on {code.cluster}.", *tidy)


def _proves(job: Job, code: LinkCode, scheduler: str | None) -> bool:
    claimant = Viewer("", "", code.account)
    return job.name == code.code and owns(claimant, Report((), scheduler, code.cluster, job))


async def _link_for(context: Context, who: str, clusters: list[str], account: str) -> None:
    viewer = await _person(context, who)
    _refuse_if_listed(viewer, clusters)
    if viewer.barred:
        raise Refusal("That person is a guest or an external user, so I cannot link them.")
    for name in clusters:
        await _save(context, viewer, name, account, context.viewer.user)
    where = f"{account} on {units.listing(clusters, 10)}"
    await context.tell(f"{viewer.id} is now {where}.")
    await _tell_them(context, viewer, f"Staff have linked you to the account {where}.")


def _refuse_if_listed(viewer: Viewer, clusters: list[str]) -> None:
    for name in clusters:
        if viewer.is_listed(name):
            raise Refusal(
                f"The site's table gives the account {viewer.account(name)} on {name}.",
                "A link cannot change that. An administrator can change the table.",
            )


async def _person(context: Context, who: str) -> Viewer:
    """The asker or, for staff only, the person with the chat id `who`."""
    if not who:
        return context.viewer
    if not context.viewer.staff:
        raise Refusal("Only staff can do that for someone else.", _HOW)
    user = who.strip("`@").removeprefix(f"{context.chat.platform}:")
    with suppress(ChatError):
        if _CHAT_ID.fullmatch(user) and await context.chat.person(user):
            return await identify(context.app, context.chat, user)
    raise Refusal("I do not know that chat id.", "They can see their id with /whyjob whoami.")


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


def _how_to_link(context: Context) -> str:
    staff = _how_staff_link(context.viewer, "ACCOUNT")
    return f"{_HOW} {staff}" if context.app.settings.self_link else staff


def _how_staff_link(viewer: Viewer, account: str) -> str:
    return f"Staff can link you with /whyjob link {viewer.id} {account}"
