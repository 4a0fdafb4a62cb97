"""Answers for another job in the thread of an answer, and compares the two."""

from dataclasses import replace

from diagnosis.report.privacy import without_private
from diagnosis.text.patterns import Pattern
from handlers.asking import question, remember
from handlers.asking.followups.comparing import compare
from handlers.asking.ids import Ids
from handlers.asking.intents import Intent
from handlers.asking.material import Material
from handlers.asking.present import present
from handlers.core.context import Context
from handlers.core.visibility import owns
from handlers.lookups.choosing import find_job
from handlers.lookups.lookup import Answer
from handlers.store.records import Answered

_ANOTHER_TRY = Pattern(r"(?i)\b(?:new|again|resubmit\w*|rer[au]n|second|2nd|next)\b")


async def answer(
    context: Context, record: Answered, material: Material, job: str, intent: Intent | None
) -> bool:
    """False if the number turns out not to be a job id."""
    access, sure = context.access, job in material.ids.sure
    if intent is Intent.CHANGED and record.job_id:
        ids = Ids((remember.reference(record),), versus=job)
        await question.answer(context, replace(material, ids=ids))
        return True
    default = record.cluster or context.default_cluster
    found = (
        await find_job(access, access.clusters, job, default=default, deep=True)
        if access.clusters
        else []
    )
    real = len(found) == 1 and not found[0].report.problem
    # A bare number that happens to be someone else's job is most likely no job id.
    if not sure and not (
        real and (owns(context.viewer, found[0].report) or not context.viewer.accounts)
    ):
        context.trail.refused = False
        return False
    material = replace(material, ids=Ids((job,)))
    if real:
        retried = intent is Intent.STILL or bool(_ANOTHER_TRY.search(material.text))
        # An id under a pasted error is most often that error's own job.
        another = retried or record.job_id
        remark = await comparison(context, record, found[0], retried=retried) if another else None
        await present(context, found[0], material.with_remark(remark))
    else:
        await question.answer(context, material)
    return True


async def comparison(
    context: Context, record: Answered, new: Answer, *, retried: bool = True
) -> str | None:
    """A remark for the new answer. It repeats nothing from either log.

    Unless the asker says that they `retried`, a job with another name is taken to be other work.
    """
    if not record.is_diagnosis:
        return None
    try:
        old, _ = await remember.recall(context, record)
    except remember.Forgotten:
        return None
    names = {job.name for job in (old.report.job, new.report.job) if job and job.name}
    if old.cause != record.cause or (len(names) > 1 and not retried):
        return None
    views = []
    for answer in old, new:
        if (view := context.private_view(answer)) is None:
            return None
        own = owns(context.viewer, view) and context.invited
        views.append(view if own else without_private(view))
    return compare(*views)
