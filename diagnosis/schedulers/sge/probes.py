"""What is asked of Grid Engine. `qalter -w` is not: only a job's owner may run it."""

from diagnosis.case.probes import NAME, NAMES, NUMBER, ProbeSpec, specs_in
from diagnosis.text.patterns import Pattern

JOB_ID = rf"{NUMBER}(\.{NUMBER})?"
_WILDCARD = r"[A-Za-z0-9_*][A-Za-z0-9_.*|&()+-]{0,127}"
# qacct reads the whole accounting file, however little is asked.
_SLOW = 30.0
_NO_RECORDS = Pattern(r"job name \S+ not found|no jobs running since startup")

JOB = ProbeSpec(
    "sge.job",
    "qstat -j {job}",
    "the job's record",
    {"job": NUMBER},
    marker=Pattern(
        r"job_number:|scheduling info:|error reason +\d|hard[ _]resource_list:|hard_queue_list:"
        r"|jid_predecessor_list|cannot run (?:in|at|globally|because)|dropped because"
        r"|has no permission for|'forced' resource|parallel environment:"
    ),
    by_hand="qstat -j {job}",
)
ACCOUNTING = ProbeSpec(
    "sge.accounting",
    "qacct -j {job}",
    "the job's accounting record",
    {"job": NUMBER},
    marker=Pattern(
        r"(?m)(?:^|\s)(?:jobnumber +\d|failed {2,}\d|"
        r"failed:? +\d+ +:|exit_status:? +\d|Exit Status += )"
    ),
    by_hand="qacct -j {job}",
    timeout=_SLOW,
)
JOBS_OF_USER = ProbeSpec(
    "sge.jobs_of_user",
    "qstat -r -u {user}",
    "the user's jobs",
    {"user": NAME},
    marker=Pattern(r"(?m)^\s*\d+ +\d+\.\d{3,5} +\S+ +\S+ +[a-zA-Z]{1,5} +\d"),
)
ALL_JOBS = ProbeSpec("sge.all_jobs", "qstat -u '*'", "the job list", cluster_wide=True)
JUST_ENDED = ProbeSpec("sge.just_ended", "qstat -s z -u '*'", "the jobs that have just ended")
HOLDS = ProbeSpec(
    "sge.holds", "qstat -s {kind} -u {user}", "who holds the job", {"kind": "h[uos]", "user": NAME}
)
INSTANCES = ProbeSpec(
    "sge.instances",
    "qstat -r -F {names} -s rs -u '*'",
    "the queues and what runs in them",
    {"names": NAMES},
    cluster_wide=True,
    marker=Pattern(r"\S@\S+ +[BIPCN]{1,5} +\d+/\d+"),
    by_hand="qstat -f",
)
COMPLEXES = ProbeSpec("sge.complexes", "qconf -sc", "how resources are counted", cluster_wide=True)
PARALLEL = ProbeSpec(
    "sge.parallel", "qconf -sp {pe}", "the parallel environment", {"pe": NAME}, cluster_wide=True
)
QUEUE = ProbeSpec(
    "sge.queue", "qconf -sq {queue}", "the queue's settings", {"queue": NAME}, cluster_wide=True
)
QUOTA = ProbeSpec(
    "sge.quota", "qconf -srqs {name}", "the resource quota", {"name": NAME}, cluster_wide=True
)
OPEN_TO_USER = ProbeSpec(
    "sge.open_to_user",
    "qselect -U {user}",
    "the queues that the user may use",
    {"user": NAME},
    cluster_wide=True,
)
WITH_PARALLEL = ProbeSpec(
    "sge.with_parallel",
    "qselect -pe {pe}",
    "the queues that have the parallel environment",
    {"pe": _WILDCARD},
    cluster_wide=True,
)
# qselect leaves out what is in use, so it tells "never" from "not now".
WITH_RESOURCE = ProbeSpec(
    "sge.with_resource",
    "qselect -l {name}={value}",
    "the queues that have the resource",
    {"name": NAME, "value": _WILDCARD},
    cluster_wide=True,
)
ENDED_OF_USER = ProbeSpec(
    "sge.ended_of_user",
    "qacct -o {user} -d 1 -j",
    "the user's ended jobs",
    {"user": NAME},
    nothing=_NO_RECORDS,
    timeout=_SLOW,
)
EARLIER_RUNS = ProbeSpec(
    "sge.earlier_runs",
    "qacct -o {user} -d 30 -j {name}",
    "the job's earlier runs",
    {"user": NAME, "name": NAME},
    nothing=_NO_RECORDS,
    timeout=_SLOW,
)
ENDED_BETWEEN = ProbeSpec(
    "sge.ended_between",
    "qacct -E -b {begin} -e {end} -j",
    "other jobs that ended at that time",
    {"begin": NUMBER, "end": NUMBER},
    timeout=_SLOW,
)
HOME = ProbeSpec(
    "sge.home", "getent passwd {user}", "the owner's home", {"user": NAME}, cluster_wide=True
)

PROBES = specs_in(globals())
