"""What came earlier in a thread: which jobs were answered, and who has written since."""

from collections.abc import Sequence

from diagnosis.text.patterns import Pattern
from handlers.asking.material import Material
from handlers.core.context import Context
from handlers.ports.chat import Post
from handlers.store.records import Answered

_PBS_SUFFIX = Pattern(r"(?:\[\])?(?:\.[A-Za-z].*)?$")


def mentioned(records: Sequence[Answered], material: Material) -> list[Answered]:
    return [record for record in records if any(is_about(record, job) for job in material.ids.all)]


def is_about(record: Answered, job: str) -> bool:
    """People leave out the cluster's name, and what PBS adds to a number: 25 is 25[].server."""
    cluster, _, job_id = job.rpartition(":")
    same_id = job_id in (record.job_id, _PBS_SUFFIX.sub("", record.job_id))
    return job == record.job_id or (same_id and cluster in ("", record.cluster))


async def others_have_written(context: Context, post: Post) -> bool:
    return any(other.author != post.author for other in await since_the_bot_spoke(context, post))


async def since_the_bot_spoke(context: Context, post: Post) -> list[Post]:
    """What people wrote between the bot's last post and this one."""
    between: list[Post] = []
    for other in await context.thread(post.thread):
        if other.id == post.id:
            break
        between = [] if other.from_self else [*between, other]
    return between
