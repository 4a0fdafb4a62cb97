"""What is asked of PBS. `-x` adds finished jobs in PBS Pro and OpenPBS, and means XML in Torque."""

from diagnosis.case.case import Case
from diagnosis.case.probes import NAME, ProbeSpec, specs_in
from diagnosis.model import Capture
from diagnosis.text.patterns import Pattern

JOB_ID = r"[0-9]{1,12}(\[[0-9]{0,9}\])?(\.[A-Za-z0-9][A-Za-z0-9_.-]{0,127})?"
_JOB = {"job": JOB_ID}
_RECORD = "the job's record"

VERSION = ProbeSpec("pbs.version", "qstat --version", "which PBS it is", cluster_wide=True)
JOB_JSON = ProbeSpec("pbs.job_json", "qstat -x -f -F json {job}", _RECORD, _JOB)
JOB_TEXT = ProbeSpec("pbs.job_text", "qstat -x -f -t {job}", _RECORD, _JOB)
# For Torque, and for a server that keeps no history.
JOB_PLAIN = ProbeSpec(
    "pbs.job_plain",
    "qstat -f -t {job}",
    _RECORD,
    _JOB,
    marker=Pattern(
        r'Job Id:|<Job_Id>|\b(?:job_state|comment|[Ee]xit_status|Hold_Types|depend)"? ?[=:]'
        r"|Resource_List[.\"]|resources_used[.\"]|Walltime requested:|Not Running: |Can Never Run: "
        r"|Job (?:run at|held by|Array Began) "
    ),
    by_hand="qstat -f {job} || qstat -x -f {job}",
)
NODES = ProbeSpec(
    "pbs.nodes",
    "pbsnodes -a",
    "the node list",
    cluster_wide=True,
    marker=Pattern(
        r'\bntype"? ?[=:]|\bnp = \d|\bpcpus"? ?[=:]|resources_available\.ncpus =|njobs +run'
    ),
    by_hand="pbsnodes -a",
)
QUEUES = ProbeSpec(
    "pbs.queues",
    "qstat -Q -f",
    "the queues' limits",
    cluster_wide=True,
    marker=Pattern(r"(?m)^\s*Queue: \S+\s*$"),
)
SERVER = ProbeSpec(
    "pbs.server",
    "qstat -B -f",
    "the server's limits",
    cluster_wide=True,
    marker=Pattern(r"\bserver_state = "),
)
RESERVATIONS = ProbeSpec(
    "pbs.reservations",
    "pbs_rstat -f",
    "the reservations",
    cluster_wide=True,
    marker=Pattern(r"\breserve_state = "),
    by_hand="pbs_rstat -f",
)
ALL_JOBS = ProbeSpec(
    "pbs.all_jobs",
    "qstat",
    "the job list",
    cluster_wide=True,
    marker=Pattern(r"Job (?:id|ID) +(?:Name|Username) "),
)
JOBS_OF_USER = ProbeSpec("pbs.jobs_of_user", "qstat -u {user}", "the user's jobs", {"user": NAME})
ENDED_OF_USER = ProbeSpec(
    "pbs.ended_of_user",
    "qselect -H -u {user} -tm.gt.{since}",
    "the user's ended jobs",
    {"user": NAME, "since": "[0-9]{12}"},
)
_NAMED = {"user": NAME, "name": NAME}
EARLIER_RUNS = ProbeSpec(
    "pbs.earlier_runs", "qselect -H -u {user} -N {name}", "the job's earlier runs", _NAMED
)
EARLIER_RUNS_TORQUE = ProbeSpec(
    "pbs.earlier_runs_torque", "qselect -s C -u {user} -N {name}", "the job's earlier runs", _NAMED
)

PROBES = specs_in(globals())


def keeps_no_history(capture: Capture) -> bool:
    """`qstat -x` and `qselect -H` then complain, and still exit with 0."""
    return "not configured to maintain job history" in capture.errors


def is_pro(case: Case) -> bool | None:
    """Whether the cluster has PBS Pro or OpenPBS, and not Torque; None until that is known."""
    capture = case.attempt(VERSION) if case.live else None
    return "pbs_version" in capture.text if capture else None
