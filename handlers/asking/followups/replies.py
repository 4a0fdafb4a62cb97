"""Looks up what a follow-up question needs, and replies under the same privacy rules as before."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from diagnosis.case.captures import Captures
from diagnosis.case.inquiry import Inquiry
from diagnosis.engine import queries
from diagnosis.engine.log_end import with_log_end
from diagnosis.model import Job, Report
from handlers.asking import cluster_cards, once, remember
from handlers.asking.followups import log, next_steps, progress, reasons, usage, waiting
from handlers.asking.followups.record import facts
from handlers.asking.intents import Intent
from handlers.asking.present import note_disclosure, present, visibility_of
from handlers.core.context import Context, Refusal
from handlers.core.visibility import OWNERS_ONLY
from handlers.lookups.lookup import Answer
from handlers.lookups.probing import Query
from handlers.ports.message import Button, Message, compose
from handlers.store.records import Answered

T = TypeVar("T")
Wording = Callable[[Report], Message]

# The answer to these changes while a job waits or runs.
_AFRESH = (Intent.WHEN, Intent.SOONER, Intent.OCCUPIED, Intent.AGAIN)


async def about_the_job(
    context: Context, record: Answered, intent: Intent, text: str, slot: int = 0
) -> None:
    remember.return_to(context, record)
    answer, anew = await remember.recall(context, record)
    before, material = answer, None
    if not anew and _is_stale(answer, intent):
        material = await remember.material_of(context, record)
        answer = await remember.make_again(context, material)
    if answer.report.problem and intent is Intent.AGAIN and not record.is_diagnosis:
        await context.tell(f"I have checked again. {answer.summary}")
    elif answer.report.problem:
        await context.tell(answer.summary)
    elif intent is not Intent.AGAIN:
        await _give(context, record, answer, intent, text, slot)
    elif answer.cause != record.cause or _state(before) != _state(answer):
        await present(context, answer, material or await remember.material_of(context, record))
    elif answer.pasted:
        await once.say(context, record, compose("To look again, I need the job's id."))
    else:
        await context.tell(f"I have checked job {record.job_id} again, and nothing has changed.")


def _is_stale(answer: Answer, intent: Intent) -> bool:
    job = answer.report.job
    if answer.report.problem or answer.pasted or answer.inquiry is None:
        return answer.report.problem is not None
    shallow = intent in (Intent.CHANGED, Intent.BLAME) and not answer.inquiry.deep
    return shallow or intent in _AFRESH or not (job and job.state.ended)


def _state(answer: Answer) -> object:
    return answer.report.job and answer.report.job.state


async def _prepared(
    context: Context, answer: Answer, intent: Intent, text: str
) -> tuple[Answer, Wording]:
    """The answer with any extra lookups, and the function that words the reply from a report."""
    report, logs = answer.report, context.app.settings.logs
    job, inquiry = report.job or Job(None), answer.inquiry or Inquiry(context.app.now())
    if intent is Intent.STUCK and job.state.waiting:
        intent = Intent.WHEN
    if intent is Intent.SOONER:
        ask = partial(queries.where_to_run, job=job)
        found = await _more(context, answer, ask) if job.state.waiting else None
        return answer, partial(waiting.sooner, prospects=found or ())
    if intent is Intent.DOWNTIME:
        state = await _more(context, answer, partial(queries.cluster_overview, job=Job(None)))
        return answer, lambda _: cluster_cards.downtime_card([state] if state else [])
    if intent is Intent.OCCUPIED:
        look = partial(queries.cluster_overview, job=Job(None), queue=job.queue)
        return answer, partial(
            waiting.occupied, question=text, state=await _more(context, answer, look)
        )
    if intent in (Intent.LOG_PLACE, Intent.LOG_END):
        fuller = await _more(context, answer, partial(with_log_end, report=report))
        wording = partial(log.log, logs=logs, lines=intent is Intent.LOG_END)
        return replace(answer, report=fuller or report), wording
    wordings: dict[Intent, Wording] = {
        Intent.STUCK: progress.stuck,
        Intent.WHEN: partial(waiting.when, now=inquiry.now, show=Captures(inquiry).when),
        Intent.USED: partial(usage.used, question=text),
        Intent.REQUEST: partial(usage.to_request, question=text),
        Intent.PROTEST: partial(usage.protest, question=text),
        Intent.WHY: partial(reasons.why, logs=logs),
        Intent.FIX: next_steps.fix,
        Intent.WHERE_TO_PUT: next_steps.where_to_put,
        Intent.CANCEL: next_steps.cancel,
        Intent.DO_IT: next_steps.do_it_yourself,
        Intent.DONE_ALREADY: next_steps.done_already,
        Intent.WORKS_ELSEWHERE: next_steps.works_elsewhere,
        Intent.RETRY: next_steps.retry,
        Intent.RESULTS: next_steps.results,
        Intent.RECORD: partial(facts, show=Captures(inquiry).when),
        Intent.WATCH: waiting.watch,
        Intent.BLAME: reasons.blame,
        Intent.CHANGED: reasons.changed,
    }
    return answer, wordings[intent]


async def _more(context: Context, answer: Answer, ask: Query[T]) -> T | None:
    """Reuses the output that the answer was made from, so that both describe the same moment."""
    cluster, first = context.access.clusters.get(answer.report.cluster or ""), answer.inquiry
    if cluster and first and first.live:
        return await context.access.try_query(
            cluster, first.job_id or "", lambda more: ask(first.with_captures(more.captures))
        )
    return None


async def _give(
    context: Context, record: Answered, answer: Answer, intent: Intent, text: str, slot: int
) -> None:
    answer, wording = await _prepared(context, answer, intent, text)
    buttons = _buttons(context, record, answer, intent)
    seen = visibility_of(context, answer)
    if not (seen.posted or seen.aside):
        raise Refusal(OWNERS_ONLY)
    posted = seen.posted and replace(wording(seen.posted), buttons=buttons)
    if seen.posted and posted:
        if await once.is_new(context, record, posted):
            await context.reply.say(posted, slot)
            note_disclosure(context, seen.posted, "posted")
        elif not seen.aside:
            await once.said_already(context, record, posted)
        else:
            posted = None
    if seen.aside and (aside := replace(wording(seen.aside), buttons=buttons)) != posted:
        await context.reply.aside(aside)
        note_disclosure(context, seen.aside)


def _buttons(
    context: Context, record: Answered, answer: Answer, intent: Intent
) -> tuple[Button, ...]:
    if intent is Intent.WHY:
        return once.oncall_button(context, record)
    offered = intent in (Intent.WHEN, Intent.WATCH) and waiting.can_be_watched(answer.report)
    return (Button("Watch", "watch", record.key),) if offered and record.job_id else ()
