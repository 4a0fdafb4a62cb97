"""The state of a cluster, its limits and its budgets, as messages that fit a phone's screen."""

from collections.abc import Iterator, Sequence

from diagnosis.case.registry import scheduler_named
from diagnosis.model import CPUS, GPUS, MEMORY, Blocker, Queue, Request
from diagnosis.model.cluster import Allocation
from diagnosis.report.finish import shorten
from diagnosis.resources.fit import Verdict
from diagnosis.resources.overview import Overview, Pool, Stock
from diagnosis.resources.prospects import Prospect
from diagnosis.text import units
from handlers.asking.amounts import NODES, WALLTIME
from handlers.core.cards import code_block, fact, not_checked
from handlers.ports.message import Block, Message, Part, compose

MOST_ROWS = 8
_LONGEST_NAME = 16
_TIGHTER = "Your account may have tighter limits."


def status_line(state: Overview, name: str | None = None) -> str:
    pool = state.whole
    free = [
        f"{stock.free:,.0f} of {units.amount(resource, stock.total)}"
        for resource, stock in ((CPUS, pool.cpus), (GPUS, pool.gpus))
        if stock.total and stock.free is not None
    ]
    hosts = units.count(pool.hosts, scheduler_named(state.scheduler).word("host"))
    text = f"{' and '.join(free)} free" if free else hosts
    waits = "" if pool.waiting is None else f", {units.count(pool.waiting, 'job')} waiting"
    return f"{name or state.cluster}: {text}{waits}."


def status_card(state: Overview, queue: str | None = None, most: int = MOST_ROWS) -> Message:
    """`queue` names the queue that the overview was narrowed to."""
    blocks: list[Part] = []
    if queue:
        blocks += _limits(*state.queues[0])
    elif len(state.queues) > 1:
        rows = [
            (_label(q), _share(p.cpus), _share(p.gpus), _count(p.waiting))
            for q, p in _largest_first(state)
        ]
        blocks += _table(state, ("free CPUs", "GPUs", "wait"), rows, most)
    models = state.whole.gpus_by_model
    if any(models):
        each = [f"{model or 'other'} {_share(stock)}" for model, stock in models.items()]
        blocks.append(_fact("Free GPUs", units.listing(each, MOST_ROWS)))
    if state.down:
        names = [host.name for host in state.down]
        blocks.append(_fact(f"Out of service ({len(names):,})", units.listing(names)))
    if state.maintenance_until:
        blocks.append(_fact("Maintenance", f"until {state.maintenance_until}"))
    if downtime := state.downtime:
        hosts = units.count(downtime.hosts, scheduler_named(state.scheduler).word("host"))
        until = f" until {downtime.until}" if downtime.until else ""
        blocks.append(_fact("Next downtime", f"{downtime.when}{until}, on {hosts}"))
    blocks.append(not_checked(state.not_checked))
    return compose(status_line(state, queue and f"{queue} on {state.cluster}"), *blocks)


def downtime_card(states: Sequence[Overview]) -> Message:
    if not states:
        return compose("I cannot see the cluster's state just now.")
    if lines := [line for state in states for line in _downtimes(state)]:
        return compose(*lines)
    names = units.listing([state.cluster for state in states], 10, "or")
    caveat = "I see a downtime only if the administrators have reserved nodes for it."
    return compose(f"I see no downtime planned on {names}.", caveat)


def limits_card(state: Overview, queue: str | None) -> Message:
    word = scheduler_named(state.scheduler).word
    if queue or len(state.queues) == 1:
        only, pool = state.queues[0]
        headline = f"The limits of the {word('queue')} {only.name} on {state.cluster}:"
        parts = _limits(only, pool)
    elif not state.queues:
        headline = f"I see no {word('queue')}s on {state.cluster}."
        parts = _largest(Queue(""), state.whole)
    else:
        host = word("host")
        headline = f"The longest time, and the most on one {host}, for a job on {state.cluster}:"
        rows = [_limits_row(*each) for each in _largest_first(state)]
        parts = _table(state, ("time", "CPUs", "memory"), rows, MOST_ROWS)
    return compose(headline, *parts, not_checked(state.not_checked), footer=_TIGHTER)


def soonest_card(request: Request, found: Sequence[tuple[str, Prospect]]) -> Message:
    """`found` has each place with its name, the soonest first."""
    wish = _request_in_words(request)
    possible = [(name, each) for name, each in found if each.possible]
    if not possible:
        reasons = [_fact(name, _obstacle(each)) for name, each in found]
        return compose(f"I see no place that can run {wish}.", *reasons[:MOST_ROWS])
    seen = [(name, each) for name, each in possible if _shows_sizes(request, each)]
    if not seen:
        names = units.listing([name for name, _ in possible])
        unseen = f"For {names}, I cannot see whether the nodes have it."
        return compose(f"I see no place that can run {wish}.", unseen)
    name, best = seen[0]
    headline = f"{name} has room now for {wish}."
    if not best.has_room:
        headline = f"I see no room now for {wish}. The best chance is {name}."
    rows = (_fact(name, _outlook(each)) for name, each in seen[:4])
    footer = (
        "This is based on what is free and how many jobs wait. Priorities can change the order."
    )
    return compose(headline, *rows, footer=footer)


def allocation_blocks(allocations: Sequence[Allocation]) -> Iterator[Part]:
    for each in allocations:
        left = max(each.granted - each.used, 0)
        share = f" ({left / each.granted:.0%})" if each.granted else ""
        text = f"{left:,.0f} of {each.granted:,.0f} {each.unit} hours left{share}"
        yield _fact(each.holder[0].upper() + each.holder[1:], text)


def _downtimes(state: Overview) -> Iterator[str]:
    if until := state.maintenance_until:
        yield f"The maintenance on {state.cluster} is planned to end {until}."
    elif any(host.block is Blocker.MAINTENANCE for host in state.down):
        yield f"There is maintenance on {state.cluster} now, and I cannot see when it ends."
    if downtime := state.downtime:
        ends = f"ends {downtime.until}" if downtime.until else "I cannot see when it ends"
        yield f"The next downtime on {state.cluster} begins {downtime.when}, and {ends}."


def _limits(queue: Queue, pool: Pool) -> Iterator[Part]:
    if not queue.open:
        yield "It is closed: no jobs start there now."
    time = units.duration(queue.max_walltime) if queue.max_walltime else "I see none"
    yield _fact("Time limit", time)
    per_job = {NODES: queue.max_nodes, **queue.max_per_job}
    if caps := [units.amount(kind, most) for kind, most in per_job.items() if most is not None]:
        yield _fact("Most for one job", units.listing(caps))
    yield from _largest(queue, pool)


def _limits_row(queue: Queue, pool: Pool) -> list[str]:
    most = {kind: _on_a_host(queue, pool, kind) for kind in (CPUS, MEMORY)}
    limits = {WALLTIME: queue.max_walltime, **most}
    return [_label(queue), *(units.figure(kind, n) if n else "-" for kind, n in limits.items())]


def _largest(queue: Queue, pool: Pool) -> Iterator[Part]:
    sizes = {kind: _on_a_host(queue, pool, kind) for kind in (CPUS, MEMORY, GPUS)}
    if amounts := [units.amount(kind, most) for kind, most in sizes.items() if most]:
        yield _fact("Most on one node", units.listing(amounts))


def _on_a_host(queue: Queue, pool: Pool, resource: str) -> float | None:
    caps = (
        limits.get(resource) for limits in (pool.largest, queue.max_per_host, queue.max_per_job)
    )
    return min((cap for cap in caps if cap is not None), default=None)


def _largest_first(state: Overview) -> list[tuple[Queue, Pool]]:
    return sorted(state.queues, key=lambda q: (not q[1].gpus.total, -q[1].cpus.total, q[0].name))


def _table(
    state: Overview, heads: Sequence[str], rows: Sequence[Sequence[str]], most: int
) -> Iterator[Part]:
    word = scheduler_named(state.scheduler).word("queue")
    shown = [(word, *heads), *rows[:most]]
    columns = [c for c in zip(*shown, strict=True) if set(c[1:]) != {"-"}]
    widths = [max(map(len, column)) for column in columns]
    yield code_block(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in zip(*columns, strict=True)
    )
    if rest := [row[0] for row in rows[most:]]:
        yield f"Also {units.listing(rest, 6)}. Ask for one by its name."


def _label(queue: Queue) -> str:
    return shorten(queue.name, _LONGEST_NAME) + ("" if queue.open else " (closed)")


def _share(stock: Stock) -> str:
    free = "?" if stock.free is None else f"{stock.free:.0f}"
    return f"{free}/{stock.total:.0f}" if stock.total else "-"


def _count(number: int | None) -> str:
    return "-" if number is None else str(number)


def _fact(name: str, text: str) -> Block:
    return fact(name, f"{text}.")


def _request_in_words(request: Request) -> str:
    parts = [units.amount(r, request.per_host[r]) for r in (GPUS, MEMORY) if r in request.per_host]
    if request.gpu_model:
        parts[0] += f" ({request.gpu_model})"
    nodes = request.nodes or 0
    where = f" on each of {nodes} nodes" if nodes > 1 else " on one node"
    text = units.listing(parts) + where if parts else units.count(nodes, "node") if nodes else ""
    if request.tasks > nodes:
        text = " with ".join(filter(None, [text, units.amount(CPUS, request.tasks)]))
    return f"{text} for {units.duration(request.walltime)}" if request.walltime else text


def _shows_sizes(request: Request, prospect: Prospect) -> bool:
    """A host whose GPUs are unknown may fit, but is not a place to recommend."""
    hosts = prospect.fit.hosts
    return not hosts or any(request.per_host.keys() <= host.total.keys() for host in hosts)


def _outlook(prospect: Prospect) -> str:
    fit = prospect.fit
    if prospect.has_room:
        room = f"room on {units.count(len(fit.hosts), 'node')}"
    else:
        room = {
            Verdict.FITS: "I cannot see whether it has all of this",
            Verdict.BUSY: "big enough, but in use",
        }.get(fit.verdict, "big enough, but down, reserved or due for maintenance")
    waits = "" if prospect.waiting is None else f"; {units.count(prospect.waiting, 'job')} waiting"
    return room + waits + ("; you may need access" if prospect.queue.usable is None else "")


def _obstacle(prospect: Prospect) -> str:
    fit = prospect.fit
    if fit.verdict is Verdict.NEVER:
        if fit.binding in (CPUS, MEMORY, GPUS, NODES) and fit.most is not None:
            return f"it has at most {units.amount(fit.binding, fit.most)} for this"
        return "it has no such GPU model" if fit.binding == "gpu_model" else "it has no such nodes"
    if prospect.breach:
        return f"its limit is {units.amount(*prospect.breach)}"
    return "it is closed" if not prospect.queue.open else "you may not use it"
