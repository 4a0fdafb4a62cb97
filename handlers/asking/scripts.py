"""`/whyjob check` and "will this run?": a job script that has not been submitted yet."""

import asyncio
from dataclasses import replace

from diagnosis.case.inquiry import Inquiry
from diagnosis.scripts.pasted import find_script
from diagnosis.text.patterns import Pattern
from handlers.asking.ids import find_ids
from handlers.asking.material import Material
from handlers.asking.present import present
from handlers.core.cards import prose
from handlers.core.context import Context
from handlers.lookups.scripts import check_on_clusters

_ASKS = Pattern(
    r"(?i)\W*(?:(?:please |can you |could you )*check(?: (?:this|my|the)?(?: ?job)?(?: ?script)?)?"
    r"|(?:will|would|does|can) (?:this|it|my)(?: job)?(?: script)? (?:run|work|start|fit))\W*"
)
_WORD = Pattern(r"[\w.-]*\w")


async def answer_script(context: Context, material: Material) -> bool:
    """False if the question is about something else."""
    lines = material.lines
    pasted = await asyncio.to_thread(find_script, lines)
    asks = bool(lines and lines[0].source == "paste" and _ASKS.fullmatch(lines[0].text))
    if pasted:
        said = "\n".join(line.text for line in pasted.others)
        ids = find_ids(said, context.app.clusters)
        if pasted.has_output or ids.best:
            return False
    elif not asks or material.unread or material.ids.sure:
        return False
    elif len(lines) == 1:
        how = prose("Paste it after `/whyjob check`, or attach it to a message that mentions me.")
        await context.tell("Send me the job script, and I will check it.", how)
        return True
    else:
        said, lines = "", lines[1:]

    context.trail.action = "check"
    # What a cluster has free is not for people outside the site.
    clusters = context.clusters_here
    words = {word[0] for word in _WORD.finditer(said)}
    answer = await check_on_clusters(
        Inquiry(context.app.now(), paste=lines),
        {name: clusters[name] for name in words & clusters.keys()} or clusters,
        lambda cluster, ask: context.access.query(cluster, "script", ask),
        context.viewer.account,
        context.default_cluster,
    )
    await present(context, answer, replace(material, talk=False))
    return True
