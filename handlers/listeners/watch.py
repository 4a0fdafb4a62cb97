"""The commands `watch` and `unwatch`. The watching itself is in `watch_polling`."""

from diagnosis.model import Job, State
from diagnosis.text import units
from handlers.asking.ids import Ids
from handlers.asking.material import Material
from handlers.asking.present import present
from handlers.core.cards import prose
from handlers.core.context import Context, Refusal
from handlers.listeners.watch_polling import FIRST_PAUSE, overall_state
from handlers.lookups.choosing import find_job
from handlers.ports.message import compose
from handlers.store import key_of, put
from handlers.store.records import Watch


async def start(context: Context, job: str) -> None:
    app, access = context.app, context.access
    context.require_clusters()
    if len(await app.store.find(Watch, user=context.viewer.user)) >= app.settings.watches_per_user:
        most = units.count(app.settings.watches_per_user, "job")
        raise Refusal(f"I watch at most {most} for one person.", "To stop one: /whyjob unwatch ID")
    answer, *tied = await find_job(access, access.clusters, job, default=context.default_cluster)
    report = answer.report
    if tied:
        names = " or ".join(f"{each.report.cluster}:{job}" for each in (answer, *tied))
        await context.tell(f"Several clusters have a job {job}. Ask me to watch {names}.")
    elif report.job is None or report.job.state.ended or report.scheduler == "swift":
        context.private = True
        if report.job:
            await context.reply.aside(
                compose(f"There is nothing to watch: job {job} is not in the queue.")
            )
        await present(context, answer, Material(Ids((job,))))
    else:
        await _begin(context, report.cluster or "", answer.job_id or job, report.job)


async def stop(context: Context, job: str) -> None:
    """Stop watching a job. `job` is an id, or "all"."""
    watches = await context.app.store.find(Watch, user=context.viewer.user)
    chosen = [w for w in watches if job in ("all", w.job_id, f"{w.cluster}:{w.job_id}")]
    for watch in chosen:
        await context.app.store.remove(watch)
    if chosen:
        await context.tell(f"I have stopped watching {units.listing([w.job_id for w in chosen])}.")
    else:
        await show(context)


async def show(context: Context) -> None:
    watches = await context.app.store.find(Watch, user=context.viewer.user)
    jobs = units.listing([f"{watch.cluster}:{watch.job_id}" for watch in watches], 25)
    how = prose("Use `/whyjob watch ID` and `/whyjob unwatch ID`.")
    await context.tell(f"I am watching {jobs or 'no jobs'} for you.", how)


async def _begin(context: Context, cluster: str, job_id: str, job: Job) -> None:
    app, now, state = context.app, context.app.now(), overall_state([job])
    watch = Watch(
        key=key_of(context.viewer.user, cluster, job_id),
        at=now,
        user=context.viewer.user,
        account=job.owner or "",
        cluster=cluster,
        job_id=job_id,
        due=now + FIRST_PAUSE,
        until=now + app.settings.watch_for,
        state=state,
        told_of_start=state == State.RUNNING,
    )
    await put(app.store, watch)
    when = "ends or is held" if watch.told_of_start else "starts, and when it ends or is held"
    days = units.count(app.settings.watch_for.days, "day")
    how = f"I will message you when it {when}, for up to {days}."
    await context.tell(f"I am watching job {job_id} on {cluster}.", how)
