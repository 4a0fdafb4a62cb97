""" "Insufficient amount of resource: ngpus (R: 4 A: 3 T: 328)": requested, available, total.

The figures are sums over all the nodes that the queue may use, and say nothing of one node.
"""

from dataclasses import dataclass

from diagnosis.model import CPUS, DISK, GPUS, MEMORY, Candidate, Cause, Doubt, Fix, Job, Support
from diagnosis.schedulers.pbs import request
from diagnosis.text import units
from diagnosis.text.patterns import Pattern
from diagnosis.text.shell import command

_FIGURE = r"([^\s).]+)"
_PATTERN = Pattern(
    r"Insufficient amount of (queue |server )?resource:? (\w[\w-]*)"
    rf"(?: *\(R: ?{_FIGURE} A: ?{_FIGURE}(?: T: ?{_FIGURE}\))?| *\(([^)]*) !=)?"
)
_KINDS = {"ncpus": CPUS, "mem": MEMORY, "vmem": MEMORY, "ngpus": GPUS, "gpus": GPUS}
_NOUNS = {CPUS: "CPUs", GPUS: "GPUs", MEMORY: "memory"}
# Sites tie nodes to queues with these; the comment then only describes the last node tried.
_TIES = ("qlist", "queue_tags", "queue_list")
_NODES = command("pbsnodes", "-a")


@dataclass(frozen=True)
class Shortage:
    name: str
    # "queue " or "server ", if it is no resource of the nodes.
    pool: str | None
    asked: int | None
    free: int | None
    total: int | None
    is_size: bool
    # The value that no node has.
    value: str | None

    def figure(self, amount: float) -> str:
        return units.figure(MEMORY if self.is_size else CPUS, amount)


def read(comment: str) -> Shortage | None:
    if not (match := _PATTERN.search(comment)):
        return None
    pool, name, *figures, value = match.groups()
    asked, free, total = map(request.size, figures)
    is_size = (figures[0] or "").lower().endswith(("b", "w"))
    return Shortage(name, pool, asked, free, total, is_size, value)


def stated(job: Job) -> Candidate | None:
    comment = job.comment
    if not (short := read(comment)):
        return None
    beyond = short.asked and short.total is not None and short.asked > short.total
    return (_never if beyond or comment.startswith("Can Never") else _busy)(job, short)


def _busy(job: Job, short: Shortage) -> Candidate:
    kind, counts = _KINDS.get(short.name), ""
    noun = _NOUNS.get(kind or "", short.name)
    if short.asked and short.free is not None and short.total:
        figures = map(short.figure, (short.asked, short.free, short.total))
        counts = ": it asks for {}, and {} of {} are free".format(*figures)
    doubts: tuple[Doubt, ...] = ()
    fix = Fix("Wait. It starts by itself when there is room.")
    if short.pool and kind:
        cause, noun = Cause.QUEUE_LIMIT, f"{noun} within what its {short.pool}may use at once"
    elif short.pool:
        cause = Cause.QUEUE_LICENSE
    elif kind == CPUS and short.free == 0:
        # Of nodes that are all full it says "Not enough free nodes". These are listed as free.
        cause = Cause.QUEUE_RESERVED
        text = "Nodes that are in use can give these figures too, but a reservation always does."
        doubts = (Doubt(text, Cause.QUEUE_CPUS, _NODES),)
        fix = Fix(
            "Wait. This shows when the reservations end, if there are any.", command("pbs_rstat")
        )
    else:
        cause = Cause(f"queue.{kind or 'resources'}")
        if not kind:
            noun = (
                "the nodes of its queue" if short.name.lower() in _TIES else f"a node with {noun}"
            )
        text = "PBS says the same if the nodes are reserved, or if none is large enough for it."
        doubts = (Doubt(text, Cause(f"request.{kind or 'resources'}"), _NODES),)
        fix = Fix("If the nodes are only busy, wait. A smaller request starts sooner.")
    return Candidate(
        cause,
        "pbs.shortage_busy",
        f"{job.label} is waiting for {noun}{counts}.",
        Support.MESSAGE if kind or short.pool else Support.ASSUMPTION,
        evidence=job.cite("comment", "request"),
        fixes=(fix,),
        doubts=doubts,
    )


def _never(job: Job, short: Shortage) -> Candidate:
    name, kind = short.name, _KINDS.get(short.name)
    fault = f"no node that it may use has the {name} that it asks for"
    fix = Fix("Ask for no more than one node has. This lists the nodes.", _NODES)
    if short.asked and (short.total or short.pool) and short.total is not None:
        asked = (
            units.amount(kind, short.asked) if kind else f"{short.figure(short.asked)} of {name}"
        )
        has = f"the {short.pool}has" if short.pool else "the nodes that it may use have"
        fault = f"it asks for {asked}, and {has} {short.figure(short.total)} in all"
        if short.pool:
            fix = Fix(f"Ask for {short.figure(short.total)} at most.")
    elif short.value:
        fault += f" ({short.value})"
        fix = Fix("Take a value that a node has, or leave it out. This lists the nodes.", _NODES)
    cause = kind or (DISK if short.is_size else "nodes" if name in ("host", "vnode") else "feature")
    if name.lower() in _TIES:
        cause, fault = "resources", "the nodes of its queue cannot give what it asks for"
    return Candidate(
        Cause(f"request.{cause}"),
        "pbs.shortage_never",
        f"{job.label} will never start: {fault}.",
        Support.MESSAGE,
        evidence=job.cite("comment", "request"),
        fixes=(fix,),
    )
