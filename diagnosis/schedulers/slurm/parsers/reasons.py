"""What a reason means: its name in tables/reasons.toml, and the grammar of the limits' names."""

from dataclasses import dataclass
from functools import cache, lru_cache

from diagnosis.catalogue.tables import Row, table
from diagnosis.model import Cause
from diagnosis.text.patterns import Pattern

LIMIT_NAME = (
    r"(?P<holder>QOS|Assoc|)(?P<bound>Grp|Max|Min)"
    r"(?P<what>Cpu|CPU|Memory|Mem|Node|GRES|Billing|Energy|License|BB|Unknown|Jobs"
    r"|SubmitJobs?|WallDuration|Wall)(?P<time>RunMin(?:ute)?s|Minutes)?"
    r"(?:Per(?P<per>J(?:ob?)?|U(?:s(?:er?)?)?|N(?:o(?:de?)?)?|A[a-z]*))?"
)
# Ordinary words count as reasons only where they are marked as such.
BARE_REASON = (
    rf"\b(?:QOS|Assoc){LIMIT_NAME.partition(')')[2].replace('?P<', '?P<bare')}\w*"
    r"|\bMax\w+Per(?:Account|Limit)\b|\bReqNodeNotAvail[^)\n]*"
    r"|Nodes[ _]required[ _]for[ _]job[^)\n]*"
    r"|\b(?:DependencyNeverSatisfied|Partition(?:TimeLimit|NodeLimit|Config|Down|Inactive)"
    r"|JobHeld(?:User|Admin)|JobHoldMaxRequeue|JobArrayTaskLimit|BadConstraints|InvalidAccount"
    r"|InvalidQOS|(?:QOS|Account)NotAllowed|(?:QOS|Association)(?:Job|Resource|Time)Limit"
    r"|(?:launch[ _]|user[ _]env[ _]retrieval[ _])failed[ _]requeued[ _]held)\b"
)
# These have no row: rules/ hands them to the shared rules.
HELD_BY_USER, HELD_BY_ADMIN = "JobHeldUser", "JobHeldAdmin"
DEPENDENCY, NEVER_SATISFIED = "Dependency", "DependencyNeverSatisfied"
_LIMIT = Pattern(LIMIT_NAME)
_TRES = {"cpu": "cpu", "mem": "mem", "nod": "node", "gre": "gres", "bil": "billing"}
_TRES |= {"ene": "energy", "lic": "license", "bb": "bb", "unk": ""}
_TOO_MUCH = {"cpu": "cpus", "mem": "memory", "node": "nodes", "gres": "gpus", "wall": "walltime"}


@dataclass(frozen=True)
class LimitName:
    """A reason such as QOSMaxCpuPerUserLimit, taken apart."""

    # "QOS" or "Assoc".
    holder: str
    # "Grp", "Max" or "Min".
    bound: str
    # The start of a TRES's name, or "jobs", "submit" or "wall".
    what: str
    # "", "Mins" or "RunMins".
    time: str
    # "J", "U", "N" or "A": for each job, user, node or account.
    per: str

    @property
    def key(self) -> str:
        """Its name in `scontrol show assoc_mgr`."""
        kinds = {"jobs": "Jobs", "submit": "SubmitJobs", "wall": "Wall"}
        per = "J" if self.bound == "Min" else self.per
        return self.bound + kinds.get(self.what, f"TRES{self.time}") + (per and f"P{per}")

    @property
    def is_budget(self) -> bool:
        return self.bound == "Grp" and (self.time == "Mins" or self.what == "wall")

    @property
    def binds_one_job(self) -> bool:
        return self.bound == "Min" or self.per in ("J", "N") or self.what == "wall"

    @property
    def cause_if_alone(self) -> Cause:
        """The cause when the job breaks the limit all by itself."""
        if self.is_budget:
            return Cause.REQUEST_ALLOCATION
        if self.time or (self.bound == "Min" and self.what != "gres"):
            return Cause.REQUEST_LIMIT
        return Cause(f"request.{_TOO_MUCH.get(self.what, 'limit')}")


def limit_named(text: str | None) -> LimitName | None:
    match = _LIMIT.match(text or "")
    if not match or not (match["holder"] or match["per"]):
        return None
    word = match["what"].lower()
    what = next((w for w in ("jobs", "submit", "wall") if word.startswith(w)), None)
    time = match["time"] or ""
    return LimitName(
        match["holder"] or "QOS",
        match["bound"],
        what or _TRES[word[:3]],
        "RunMins" if time.startswith("Run") else time and "Mins",
        (match["per"] or "")[:1],
    )


@cache
def _names() -> dict[str, str]:
    facts = (HELD_BY_USER, HELD_BY_ADMIN, DEPENDENCY, NEVER_SATISFIED)
    return {_plain(name): name for name in (*table("slurm", "reasons").by_key, *facts)}


@lru_cache(1024)
def reason_named(text: str | None) -> str | None:
    """The reason's full name. Allows for text after it, and for a column that cut it short."""
    plain, names = _plain(text or ""), _names()
    if plain in names:
        return names[plain]
    longer = [name for key, name in names.items() if key.startswith(plain)]
    if len({table("slurm", "reasons").get(name) or name for name in longer}) == 1 and plain[6:]:
        return longer[0]
    begun = [key for key in names if plain.startswith(key)]
    return names[max(begun, key=len)] if begun else None


def reason_row(text: str | None) -> Row | None:
    name = reason_named(text)
    return table("slurm", "reasons").get(name) if name else None


def is_hold(text: str | None) -> bool:
    row = reason_row(text)
    return "held" in row.tags if row else reason_named(text) in (HELD_BY_USER, HELD_BY_ADMIN)


def _plain(text: str) -> str:
    """scontrol writes a reason with underscores, and squeue with spaces."""
    return "".join(filter(str.isalpha, text)).lower()
