"""HPC Pack's read-only commands. No argument may hold a character that cmd.exe reads."""

from diagnosis.case.probes import ProbeSpec, specs_in
from diagnosis.text.patterns import Pattern

_JOB = r"[0-9]{1,10}"
_TASK = rf"{_JOB}\.{_JOB}(\.{_JOB})?"
_WORD = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}"
JOB_ID = rf"{_JOB}(\.{_JOB}){{0,2}}"

JOB = ProbeSpec("job", "job view {job} /detailed:true", "the job's record", {"job": _JOB})
# A sweep has up to a million subtasks, hence the filter.
TASKS = ProbeSpec(
    "tasks",
    "job listtasks {job} /expand /format:list /state:{state}",
    "the job's tasks",
    {"job": _JOB, "state": "Failed|Canceled"},
)
TASK = ProbeSpec("task", "task view {task} /detailed:true", "the task's record", {"task": _TASK})
NODE = ProbeSpec("node", "node view {node} /detailed", "the node's state", {"node": _WORD})
NODES = ProbeSpec(
    "nodes",
    "node list /format:list",
    "the node list",
    cluster_wide=True,
    marker=Pattern(r"(?m)^\s*Node ?Name\s+(?::|State)"),
    by_hand="node list",
)
GROUP = ProbeSpec(
    "group",
    "node list /format:list /group:{group}",
    "the node group",
    {"group": _WORD},
    cluster_wide=True,
)
USER_JOBS = ProbeSpec(
    "user_jobs", "job list /user:{user} /state:All /format:list", "the user's jobs", {"user": _WORD}
)
ACTIVE_JOBS = ProbeSpec(
    "active_jobs",
    "job list /user:* /state:Queued,Running /format:list",
    "the job list",
    cluster_wide=True,
)

PROBES = specs_in(globals())
