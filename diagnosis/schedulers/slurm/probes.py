"""The commands that are run. All read, and none shows a job's environment."""

from diagnosis.case.probes import NAME, NAMES, ProbeSpec, specs_in
from diagnosis.schedulers.slurm.by_owner import USE_COLUMNS
from diagnosis.schedulers.slurm.logpath import HISTORY_COLUMNS
from diagnosis.schedulers.slurm.parsers import sacctmgr, sinfo
from diagnosis.text.patterns import Pattern

# Never 0: to scontrol that means every job.
_JOB = r"[1-9][0-9]{0,9}(_[0-9]{1,7}|\+[0-9]{1,3})?"
_JOBS = rf"{_JOB}(,{_JOB})*"
_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}"
# Without the second, a long list of array indices is cut short.
_ENV = {"SLURM_TIME_FORMAT": "standard", "SLURM_BITSTR_LEN": "0"}

# In every list of columns, those that a user can fill with any text come last.
BRIEF_COLUMNS = ("JobArrayID", "UserName", "State", "Partition", "SubmitTime", "Reason", "Name")
WAITING_COLUMNS = ("JobArrayID", "Partition", "PriorityLong", "StartTime", "Reason", "Dependency")
AROUND_COLUMNS = ("JobID", "User", "State", "ExitCode", "Start", "End", "NodeList")


def _squeue(columns: tuple[str, ...]) -> str:
    return "squeue -h -a -O '" + ",".join(f"{column}:|" for column in columns) + "'"


_SACCT = f"sacct -nP -o {','.join(HISTORY_COLUMNS)}"

JOB = ProbeSpec(
    "job",
    "scontrol show job {job}",
    "the controller's record of the job",
    {"job": _JOB},
    _ENV,
    marker=Pattern(r"\bJobState=[A-Z]"),
    by_hand="scontrol show job {job}",
)
HISTORY = ProbeSpec(
    "history",
    f"{_SACCT} -D -j {{job}}",
    "the job's accounting record",
    {"job": _JOB},
    _ENV,
    marker=Pattern(
        r"\b(?:PD|R|CG|CD|CA|CF|F|TO|NF|OOM|PR|BF|DL|S|ST|SE|R[DFHQ])\b.*(?:\d:\d\d|\()"
        r"|\b(?:PENDI|RUNNI|COMPL|FAILED|CANCEL|TIMEOUT|NODE_F|OUT_OF|PREEMP|BOOT_F|DEADLI|SUSPEN"
        r"|REQUEU|CONFIG|SPECIAL|STOPPED|REVOKED|RESV_D|EXPEDI|RESIZI|SIGNALI|STAGE_|LAUNCH_)"
        r"|\bJOBID\b"
    ),
    by_hand="sacct -D -j {job} -o JobID,State%20,ExitCode,Reason,Elapsed,Timelimit,ReqMem,MaxRSS",
)
HISTORY_FIELDS = ProbeSpec("history_fields", "sacct -e", "what sacct records", cluster_wide=True)
LOG_PATHS = ProbeSpec(
    "log_paths", "sacct -nPX -o StdOut,StdErr -j {job}", "the job's log path", {"job": _JOB}
)
SCRIPT = ProbeSpec("script", "sacct -B -j {job}", "the job's script", {"job": _JOB}, private=True)
BATCH_SCRIPT = ProbeSpec(
    "batch_script",
    "scontrol write batch_script {job} -",
    "the job's script",
    {"job": _JOB},
    private=True,
)
NODES = ProbeSpec(
    "nodes",
    "scontrol -a -d -o show node",
    "the nodes",
    env=_ENV,
    cluster_wide=True,
    marker=Pattern(rf"(?m)\bCPUTot=\d|{sinfo.HEADER.source}"),
    by_hand="scontrol show node",
)
PARTITIONS = ProbeSpec(
    "partitions",
    "scontrol -a -o show partition",
    "the partitions' limits",
    cluster_wide=True,
    marker=Pattern(r"\bMaxTime=|\bPARTITION\s.*\bTIMELIMIT\b"),
    by_hand="scontrol show partition",
)
RESERVATIONS = ProbeSpec(
    "reservations",
    "scontrol -o show reservation",
    "the reservations",
    env=_ENV,
    cluster_wide=True,
    marker=Pattern(r"\bReservationName="),
)
LICENSES = ProbeSpec(
    "licenses",
    "scontrol -o show licenses",
    "the licences",
    cluster_wide=True,
    marker=Pattern(r"\bLicenseName="),
)
LIMITS = ProbeSpec(
    "limits",
    "scontrol -o show assoc_mgr flags=assoc,qos users={user}",
    "the limits of the user's accounts and QOS",
    {"user": NAME},
    marker=Pattern(rf"(?m)\bGrpTRESRunMins=.*MaxTRESPJ=|{sacctmgr.HEADER.source}"),
)
WAITING = ProbeSpec(
    "waiting",
    f"{_squeue(WAITING_COLUMNS)} -t PD",
    "the other waiting jobs",
    env=_ENV,
    cluster_wide=True,
)
FAIR_SHARE = ProbeSpec(
    "fair_share",
    "sshare -nPU -o Account,User,FairShare -u {user}",
    "the user's fair share",
    {"user": NAME},
)
QUEUED_BY_ID = ProbeSpec(
    "queued_by_id",
    f"{_squeue(BRIEF_COLUMNS)} -t all -j {{jobs}}",
    "the queue",
    {"jobs": _JOBS},
    _ENV,
)
RECORDED_BY_ID = ProbeSpec(
    "recorded_by_id", f"{_SACCT} -X -j {{jobs}}", "the accounting records", {"jobs": _JOBS}, _ENV
)
QUEUED_OF_USER = ProbeSpec(
    "queued_of_user",
    f"{_squeue(BRIEF_COLUMNS)} -t all -u {{user}}",
    "the user's jobs",
    {"user": NAME},
    _ENV,
)
RECORDED_OF_USER = ProbeSpec(
    "recorded_of_user",
    f"{_SACCT} -X -S now-1days -u {{user}}",
    "the user's ended jobs",
    {"user": NAME},
    _ENV,
)
EARLIER_RUNS = ProbeSpec(
    "earlier_runs",
    f"{_SACCT} -S now-30days -u {{user}} --name={{name}}",
    "earlier runs of the job",
    {"user": NAME, "name": NAME},
    _ENV,
)
AROUND = ProbeSpec(
    "around",
    f"sacct -nPXD -a -o {','.join(AROUND_COLUMNS)} -s CD,F,NF,OOM,TO,BF -S {{start}} -E {{end}}",
    "other jobs that ended at that time",
    {"start": _TIME, "end": _TIME},
    _ENV,
    cluster_wide=True,
)
AROUND_ON_NODES = ProbeSpec(
    "around_on_nodes",
    f"{AROUND.command} -N {{nodes}}",
    "other jobs that ended on its nodes at that time",
    {**AROUND.arguments, "nodes": NAMES},
    _ENV,
    cluster_wide=True,
)
STEP_USE = ProbeSpec(
    "step_use", f"sstat -anP -j {{job}} -o {USE_COLUMNS}", "what the job uses", {"job": _JOB}
)
ACCOUNT = ProbeSpec("account", "id -un", "my own account's name", cluster_wide=True)
ADMIN_LEVEL = ProbeSpec(
    "admin_level",
    "sacctmgr -nP show user name={user} format=AdminLevel",
    "my own account's rights",
    {"user": NAME},
    cluster_wide=True,
)
CONFIG = ProbeSpec("config", "scontrol show config", "Slurm's settings", cluster_wide=True)
DATABASE_CONFIG = ProbeSpec(
    "database_config", "sacctmgr show config", "the accounting settings", cluster_wide=True
)

PROBES = specs_in(globals())
