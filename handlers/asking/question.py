"""Decides what a question is about (jobs, a paste, or neither) and answers it."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace

from diagnosis.engine import problems
from diagnosis.text import units
from handlers.asking import general, help_requests, intents, listing, named_jobs, own_jobs, words
from handlers.asking.ids import Ids
from handlers.asking.intents import Intent
from handlers.asking.material import Material
from handlers.asking.present import present, present_deepened
from handlers.asking.scripts import answer_script
from handlers.core.context import Context, Refusal
from handlers.lookups.choosing import find_job, look_live
from handlers.lookups.lookup import Answer
from handlers.ports.message import Message, compose

MOST_JOBS = 5


async def answer(context: Context, material: Material) -> None:
    if await answer_script(context, material):
        return
    ids, pasted = material.ids, material.pasted
    if not (ids.sure or ids.versus) and await _answer_without_id(context, material):
        return
    if ids.versus or (ids.best and not material.is_telling):
        await _answer_ids(context, material)
    elif pasted and (material.is_telling or _has_output(material)):
        await _answer_paste(context, material, pasted)
    elif material.unread:
        first, *others = material.unread
        await present(context, Answer(first), replace(material, unread=tuple(others)))
    elif not pasted or own_jobs.is_about_my_jobs(material) or _needs_a_job(material.text):
        await own_jobs.offer_jobs(context, material)
    elif _is_another_subject(material.text):
        await general.not_a_job(context, material)
    elif len(typed := " ".join(line.text for line in material.lines).split()) == 1:
        await present(context, Answer(problems.malformed_id(typed[0])), material)
    else:
        await present(context, pasted, material)


def needs_no_job(text: str) -> bool:
    return intents.intent_of(text) in general.INTENTS or help_requests.is_not_about_a_job(text)


def is_not_about_a_job(material: Material) -> bool:
    from_a_scheduler = material.pasted and material.pasted.report.scheduler
    return help_requests.is_not_about_a_job(material.text) and not from_a_scheduler


async def look_up_paste(context: Context, material: Material, pasted: Answer) -> Answer:
    """The answer for the live job that the paste is about, or else `pasted` itself."""
    return await look_live(
        context.access,
        context.clusters_here,
        pasted,
        named=next(iter(material.ids.sure), None),
        default=context.default_cluster,
        own_jobs=context.access.own_jobs,
    )


async def _answer_without_id(context: Context, material: Material) -> bool:
    """For a question about the cluster, a job called by its name, or no job at all."""
    text = material.text
    intent = intents.intent_of(text) if material.talk else None
    about_a_job = material.is_telling or material.ids.likely
    if intent and intent in general.INTENTS and (intent is Intent.TERM or not about_a_job):
        await general.answer(context, intent, text)
        await general.follow_thread(context, material)
    elif is_not_about_a_job(material):
        await general.not_a_job(context, material)
    elif about_a_job or not material.talk:
        return False
    elif intent is None and help_requests.asks_how_to(text):
        await general.not_a_job(context, material)
    elif named := await named_jobs.find(context, text):
        job, remark = named
        await answer(context, replace(material, ids=Ids((job,)), remarks=(remark,)))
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


def _has_output(material: Material) -> bool:
    """False for a post such as "see the attached log", when the log could not be read."""
    from_files = any(line.source != "paste" for line in material.lines)
    return not material.talk and (from_files or not material.unread)


async def _answer_paste(context: Context, material: Material, pasted: Answer) -> None:
    live = asyncio.create_task(look_up_paste(context, material, pasted))
    try:
        # If the cluster is slow, first answer from the paste alone.
        await asyncio.wait([live], timeout=context.app.settings.patience)
        if not live.done():
            await present(context, pasted, material, final=False)
        await present_deepened(context, await live, material)
    finally:
        live.cancel()


async def _answer_ids(context: Context, material: Material) -> None:
    if why := _no_lookups(context):
        if material.talk or not material.pasted:
            raise Refusal(why, "I can still read a log or a command's output, if you paste it.")
        await present(context, material.pasted, material)
        return
    jobs = material.ids.best[:MOST_JOBS]
    if material.ids.sure:
        # Each is answered as soon as it is known, so that a slow cluster delays only its own.
        await _all(_answer_id(context, material, job, slot) for slot, job in enumerate(jobs))
    else:
        found = await asyncio.gather(*(_find(context, material, job) for job in jobs))
        real = [answers for answers in found if not answers[0].report.problem] or found[:1]
        await _all(_show(context, material, answers, slot) for slot, answers in enumerate(real))
    if rest := material.ids.sure[MOST_JOBS:]:
        again = f"Ask again for {units.listing(rest)}."
        await context.reply.aside(compose(f"I look up {MOST_JOBS} jobs at a time.", again))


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
    elif context.posts_lookups:
        await context.reply.say(_choice(context, answers, material.ids.versus), slot)
    else:
        await context.reply.aside(_choice(context, answers, material.ids.versus))


def _choice(context: Context, answers: Sequence[Answer], versus: str | None) -> Message:
    reports = {f"{each.report.cluster}:{each.job_id}": each.report for each in answers}
    buttons = []
    for name, report in reports.items():
        facts = (report.job.owner, report.job.state.value) if report.job else ()
        label = f"{report.cluster} ({', '.join(filter(None, facts))})"
        buttons.append(listing.job_button(context, label, name, versus))
    headline = f"{len(answers)} clusters have a job {answers[0].job_id}. Which do you mean?"
    how = f"Press one, or ask for {units.listing(list(reports), 10, 'or')}."
    return compose(headline, how, buttons=buttons)


async def _all(work: Iterable[Awaitable[None]]) -> None:
    """If one lookup fails, the others are still answered before the error is raised."""
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
