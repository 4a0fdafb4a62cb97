"""The commands that are run. Ads are fetched by attribute, so never with a job's environment."""

from diagnosis.case.probes import NAME, NUMBER, ProbeSpec, specs_in
from diagnosis.text.patterns import Pattern

JOB_ID = r"[0-9]{1,10}(\.[0-9]{1,9})?"
# Any attribute but those that begin with "Env".
ATTRIBUTE = (
    r"([A-DF-Za-df-z_][A-Za-z0-9_]*|[Ee]([A-MO-Za-mo-z0-9_][A-Za-z0-9_]*)?"
    r"|[Ee][Nn]([A-UW-Za-uw-z0-9_][A-Za-z0-9_]*)?)"
)
_ATTRIBUTES = rf"{ATTRIBUTE}(,{ATTRIBUTE})*"

_BRIEF = (
    "ClusterId,ProcId,TotalSubmitProcs,Owner,JobStatus,EnteredCurrentStatus,JobBatchName,Cmd,Iwd,"
    "DAGNodeName,ExitCode,ExitBySignal,ExitSignal,HoldReason,HoldReasonCode,RemoveReason,"
    "RemoteHost,LastRemoteHost,QDate,JobCurrentStartDate,RemoteWallClockTime,RequestCpus,"
    "RequestMemory,RequestDisk,RequestGPUs,MemoryUsage,ResidentSetSize,ImageSize,DiskUsage"
)
JOB_ATTRIBUTES = (
    f"{_BRIEF},Requirements,User,AcctGroup,AccountingGroup,JobUniverse,JobSubmitFile,Out,Err,"
    "UserLog,HoldReasonSubCode,LastHoldReason,LastJobStatus,VacateReason,NumJobStarts,"
    "JobRunCount,NumShadowStarts,LastMatchTime,LastRejMatchTime,LastRejMatchReason,"
    "LastRemoteWallClockTime,"
    "RemoteUserCpu,RemoteSysCpu,MemoryProvisioned,ExecutableSize,FileSystemDomain,RequireGPUs,"
    "DeferralTime,JobCoolDownExpiration,AllowedExecuteDuration,AllowedJobDuration,MaxRuntime,"
    "FlockTo,DAGManJobId,DAG_NodesTotal,DAG_NodesDone,DAG_NodesFailed,SuccessExitCode,GlobalJobId"
)
SLOT_ATTRIBUTES = (
    "Name,State,PartitionableSlot,Offline,Requirements,Start,WithinResourceLimits,Arch,OpSys,"
    "Cpus,Memory,Disk,GPUs,TotalSlotCpus,TotalSlotMemory,TotalSlotDisk,TotalSlotGPUs,"
    "FileSystemDomain,HasFileTransfer,GLIDEIN_Site,GPUs_DeviceName"
)
# A dynamic slot is a piece of a partitionable one, which stands for it.
_SLOTS = "condor_status -constraint 'DynamicSlot isnt true' -long"
# The history is a file that is read from its end, and may hold millions of jobs.
_RECENT = "-scanlimit 50000 -long -attributes"
_IN_LIST = """'stringListsIntersect(strcat(ClusterId, ",", ClusterId, ".", ProcId), "{jobs}")'"""

_JOB = {"job": JOB_ID}
_JOBS = {"jobs": rf"{JOB_ID}(,{JOB_ID})*"}
_MORE = {"job": JOB_ID, "attributes": _ATTRIBUTES}

JOB = ProbeSpec(
    "job",
    f"condor_q {{job}} -long -attributes {JOB_ATTRIBUTES}",
    "the job's record",
    _JOB,
)
JOB_MORE = ProbeSpec(
    "job_more",
    "condor_q {job} -long -attributes ClusterId,{attributes}",
    "the job's other attributes",
    _MORE,
)
HISTORY = ProbeSpec(
    "history",
    f"condor_history {{job}} -limit {{most}} -long -attributes {JOB_ATTRIBUTES}",
    "the job's history",
    {**_JOB, "most": NUMBER},
    timeout=20,
)
HISTORY_MORE = ProbeSpec(
    "history_more",
    "condor_history {job} -limit 1 -long -attributes ClusterId,{attributes}",
    "the job's other attributes",
    _MORE,
    timeout=20,
)
SLOTS = ProbeSpec(
    "slots",
    f"{_SLOTS} -attributes {SLOT_ATTRIBUTES}",
    "the machines",
    cluster_wide=True,
    marker=Pattern(r'(?mi)^(?:MyType = "Machine"|Start = )'),
)
SLOTS_MORE = ProbeSpec(
    "slots_more",
    f"{_SLOTS} -attributes {SLOT_ATTRIBUTES},{{attributes}}",
    "the machines",
    {"attributes": _ATTRIBUTES},
    cluster_wide=True,
)
SLOT_SAMPLE = ProbeSpec(
    "slot_sample", f"{_SLOTS} -limit 30", "the names of machine attributes", cluster_wide=True
)
ANALYSIS = ProbeSpec("analysis", "condor_q -better-analyze {job}", "HTCondor's analysis", _JOB)
REVERSE = ProbeSpec(
    "reverse",
    "condor_q -better-analyze -reverse -machine {slot} {job}",
    "HTCondor's analysis of a machine",
    {**_JOB, "slot": NAME},
)
PRIORITIES = ProbeSpec(
    "priorities",
    "condor_userprio -allusers -af Name Priority ResourcesUsed",
    "the users' priorities",
    cluster_wide=True,
)
SCHEDDS = ProbeSpec(
    "schedds",
    "condor_status -schedd -long -attributes Name,MaxJobsRunning,TotalRunningJobs",
    "the access points",
    cluster_wide=True,
)
SIBLINGS = ProbeSpec(
    "siblings",
    "condor_history -constraint 'ClusterId == {cluster} && ExitCode == 0' -limit 20"
    f" {_RECENT} ProcId,NumJobStarts,{{attributes}}",
    "the jobs submitted with it",
    {"cluster": NUMBER, "attributes": _ATTRIBUTES},
)
NODES = ProbeSpec(
    "nodes",
    f"condor_q -allusers -constraint 'DAGManJobId == {{cluster}}' -long -attributes {_BRIEF}",
    "the DAG's nodes",
    {"cluster": NUMBER},
)
ENDED_NODES = ProbeSpec(
    "ended_nodes",
    f"condor_history -constraint 'DAGManJobId == {{cluster}}' -limit 10000 {_RECENT} {_BRIEF}",
    "the DAG's ended nodes",
    {"cluster": NUMBER},
)
OF_USER = ProbeSpec(
    "of_user",
    f"""condor_q -allusers -constraint 'Owner == "{{user}}"' -long -attributes {_BRIEF}""",
    "the user's jobs",
    {"user": NAME},
)
ENDED_OF_USER = ProbeSpec(
    "ended_of_user",
    f"""condor_history -constraint 'Owner == "{{user}}"' -limit 500 {_RECENT} {_BRIEF}""",
    "the user's ended jobs",
    {"user": NAME},
)
BY_ID = ProbeSpec(
    "by_id",
    f"condor_q -allusers -constraint {_IN_LIST} -long -attributes {_BRIEF}",
    "the jobs' records",
    _JOBS,
)
ENDED_BY_ID = ProbeSpec(
    "ended_by_id",
    f"condor_history -constraint {_IN_LIST} {_RECENT} {_BRIEF}",
    "the jobs' history",
    _JOBS,
)
AROUND = ProbeSpec(
    "around",
    "condor_history -constraint"
    " 'EnteredCurrentStatus >= {since} && EnteredCurrentStatus <= {until}'"
    f" -limit 5000 {_RECENT} ClusterId,ProcId,Owner,JobStatus,EnteredCurrentStatus,ExitCode,"
    "ExitBySignal,ExitSignal,LastRemoteHost",
    "other jobs that ended at that time",
    {"since": NUMBER, "until": NUMBER},
)

PROBES = specs_in(globals())
