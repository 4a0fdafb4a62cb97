"""Decides what a question is about (jobs, a paste, or neither) and answers it."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace

from diagnosis.engine import problems
from diagnosis.model import Cause
from diagnosis.text import units
from handlers.asking import general, help_requests, intents, listing, named_jobs, own_jobs, words
from handlers.asking.ids import Ids
from handlers.asking.intents import Intent
from handlers.asking.material import Material
from handlers.asking.present import present, present_deepened
from handlers.asking.scripts import answer_script
from handlers.core.context import Context, Refusal
from handlers.core.visibility import Room
from handlers.lookups.choosing import find_job, look_live
from handlers.lookups.lookup import Answer
from handlers.ports.message import Button, Message, compose

MOST_JOBS = 5


async def diagnose_paste(context: Context, material: Material) -> Answer | None:
    return await context.app.lookup.paste(material.lines) if material.lines else None


def is_telling(pasted: Answer | None) -> bool:
    """Whether the text itself shows a cause or a job's record."""
    return pasted is not None and (pasted.cause != Cause.UNKNOWN or pasted.report.job is not None)


def posts_lookups(context: Context) -> bool:
    """Whether an answer from a cluster will certainly be public."""
    if context.room is Room.DIRECT:
        return not context.private
    return (
        context.room is Room.CHANNEL
        and not context.private
        and not context.app.settings.owners_only
    )


async def answer(context: Context, material: Material, pasted: Answer | None) -> None:
    if await answer_script(context, material):
        return
    ids = material.ids
    if not (ids.sure or ids.versus) and await _answer_without_id(context, material, pasted):
        return
    if ids.versus or ((ids.sure or ids.likely) and not is_telling(pasted)):
        await _answer_ids(context, material, pasted)
    elif pasted and (is_telling(pasted) or not material.talk) and not _only_talk(material, pasted):
        await _answer_paste(context, material, pasted)
    elif material.unread:
        await present(
            context, Answer(material.unread[0]), replace(material, unread=material.unread[1:])
        )
    elif pasted and (own_jobs.is_about_my_jobs(material) or _needs_a_job(material.text)):
        await own_jobs.offer_jobs(context, material)
    elif pasted and _is_another_subject(material.text):
        await general.not_a_job(context, material, wants_a_person=False)
    elif pasted and len(typed := " ".join(line.text for line in material.lines).split()) == 1:
        await present(context, Answer(problems.malformed_id(typed[0])), material)
    elif pasted:
        await present(context, pasted, material)
    else:
        await own_jobs.offer_jobs(context, material)


def needs_no_job(text: str) -> bool:
    return intents.intent_of(text) in general.INTENTS or help_requests.is_not_about_a_job(text)


async def _answer_without_id(context: Context, material: Material, pasted: Answer | None) -> bool:
    """For a question about the cluster, a job called by its name, or no job at all."""
    text = material.text
    intent = intents.intent_of(text) if material.talk else None
    about_a_job = is_telling(pasted) or material.ids.likely
    if intent and intent in general.INTENTS and (intent is Intent.TERM or not about_a_job):
        await general.answer(context, intent, text)
        await general.follow_thread(context, material)
    elif help_requests.is_not_about_a_job(text) and not (pasted and pasted.report.scheduler):
        await general.not_a_job(context, material, wants_a_person=False)
    elif about_a_job or not material.talk:
        return False
    elif intent is None and help_requests.asks_how_to(text):
        await general.not_a_job(context, material, wants_a_person=False)
    elif named := await named_jobs.find(context, text):
        job, remark = named
        await answer(context, replace(material, ids=Ids((job,)), remarks=(remark,)), None)
    elif intent is Intent.PERSON and not own_jobs.is_about_my_jobs(material):
        await general.not_a_job(context, material, wants_a_person=True)
    else:
        return False
    return True


def _needs_a_job(text: str) -> bool:
    """A question such as "when will it start?", which has no error message in it."""
    return intents.intent_of(text) is not None and not words.read(text).unknown_words


def _is_another_subject(text: str) -> bool:
    asks = intents.is_question(text) and text.rstrip().endswith("?") and len(text.split()) > 2
    return asks and not (intents.intent_of(text) or help_requests.tells_of_trouble(text))


def _only_talk(material: Material, pasted: Answer) -> bool:
    """For a post such as "see the attached log", when the log could not be read."""
    from_files = any(line.source != "paste" for line in material.lines)
    return bool(material.unread) and not from_files and not is_telling(pasted)


async def _answer_paste(context: Context, material: Material, pasted: Answer) -> None:
    access = context.access
    # Where a lookup could only be answered privately, a paste is answered from its own text.
    clusters = access.clusters if context.private or context.room is not Room.OUTSIDE else {}
    named = next(iter(material.ids.sure), None)
    live = asyncio.create_task(
        look_live(
            access,
            clusters,
            pasted,
            named=named,
            default=context.default_cluster,
            own_jobs=access.own_jobs,
        )
    )
    try:
        # If the cluster is slow, first answer from the paste alone.
        await asyncio.wait([live], timeout=context.app.settings.patience)
        if not live.done():
            await present(context, pasted, material, final=False)
        await present_deepened(context, await live, material)
    finally:
        live.cancel()


async def _answer_ids(context: Context, material: Material, pasted: Answer | None) -> None:
    if why := _no_lookups(context):
        if material.talk or not pasted:
            raise Refusal(why, "I can still read a log or a command's output, if you paste it.")
        await present(context, pasted, material)
        return
    ids = material.ids.sure or material.ids.likely
    if material.ids.sure:
        # Each is answered as soon as it is known, so that a slow cluster delays only its own.
        asked = (
            _answer_id(context, material, job, slot) for slot, job in enumerate(ids[:MOST_JOBS])
        )
        await _all(asked)
    else:
        found = await asyncio.gather(*(_find(context, material, job) for job in ids[:MOST_JOBS]))
        real = [answers for answers in found if not answers[0].report.problem] or found[:1]
        await _all(_show(context, material, answers, slot) for slot, answers in enumerate(real))
    if material.ids.sure and len(ids) > MOST_JOBS:
        rest = f"Ask again for {units.listing(ids[MOST_JOBS:])}."
        await context.reply.aside(compose(f"I look up {MOST_JOBS} jobs at a time.", rest))


def _no_lookups(context: Context) -> str | None:
    viewer = context.viewer
    if not context.app.clusters:
        return "No cluster is set up for me, so I cannot look jobs up."
    if context.app.settings.owners_only and not (viewer.barred or viewer.staff or viewer.accounts):
        return f"This site shows a job only to its owner. {listing.NO_ACCOUNT}"
    return viewer.barred


async def _answer_id(context: Context, material: Material, job: str, slot: int) -> None:
    await _show(context, material, await _find(context, material, job), slot)


async def _find(context: Context, material: Material, job: str) -> list[Answer]:
    return await find_job(
        context.access,
        context.access.clusters,
        job,
        default=context.default_cluster,
        paste=() if material.talk else material.lines,
        versus=material.ids.versus,
        deep=material.ids.versus is not None,
    )


async def _show(context: Context, material: Material, answers: Sequence[Answer], slot: int) -> None:
    if len(answers) == 1:
        await present_deepened(context, answers[0], material, slot)
        return
    choice = _choice(context, answers, material.ids.versus)
    await (
        context.reply.say(choice, slot) if posts_lookups(context) else context.reply.aside(choice)
    )


def _choice(context: Context, answers: Sequence[Answer], versus: str | None) -> Message:
    buttons: list[Button] = []
    job_id = ""
    for report, inquiry in ((answer.report, answer.inquiry) for answer in answers):
        job_id = (inquiry and inquiry.job_id) or ""
        job_id = f"swift:{job_id}" if report.scheduler == "swift" else job_id
        facts = (report.job.owner, report.job.state.value) if report.job else ()
        label = f"{report.cluster} ({', '.join(filter(None, facts))})"
        buttons.append(listing.job_button(context, label, f"{report.cluster}:{job_id}", versus))
    headline = f"{len(answers)} clusters have a job {job_id}. Which do you mean?"
    names = units.listing([f"{a.report.cluster}:{job_id}" for a in answers], 10, "or")
    return compose(headline, f"Press one, or ask for {names}.", buttons=buttons)


async def _all(work: Iterable[Awaitable[None]]) -> None:
    """If one lookup fails, the others are still answered before the error is raised."""
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
