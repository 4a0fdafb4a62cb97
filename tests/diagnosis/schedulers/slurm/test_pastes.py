"""Synthetic pastes, in the layouts of Slurm's commands from 17.11 to 25.11."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnosis.catalogue.tables import table
from diagnosis.judge.timeline import EARLIER_RUN
from diagnosis.schedulers.slurm.parsers.reasons import limit_named, reason_named
from diagnosis.schedulers.slurm.parsers.states import STATES
from tests.support.core import explain, quoted, words

SQUEUE = "  JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
SACCT = (
    "JobID           JobName  Partition  AllocCPUS      State ExitCode\n"
    "------------ ---------- ---------- ---------- ---------- --------\n"
)
REFUSED = "sbatch: error: Batch job submission failed: "
POLICY = (
    f"{REFUSED}Job violates accounting/QOS policy (job submit limit, user's size"
    " and/or time limits)"
)


def waiting(reason):
    return f"{SQUEUE}    812      main    train    alice PD       0:00      1 ({reason})"


def first(text):
    return explain(text).findings[0]


@pytest.mark.parametrize("reason", table("slurm", "reasons").rows, ids=lambda row: row.rule)
def test_every_reason_in_both_spellings(reason):
    for name in reason.keys:
        record = (
            f"JobId=812 JobName=a\n   JobState=PENDING Reason={name.replace(' ', '_')}"
            " Dependency=(null)"
        )
        for text in waiting(name), record:
            finding = first(text)
            assert finding.cause == reason.cause, text
            assert finding.summary.startswith("Job 812 ")
            assert name[:5] in quoted(finding).replace("_", " ") or "_" in name
            assert finding.fixes


@pytest.mark.parametrize(
    ("reason", "cause", "key"),
    [
        ("QOSMaxCpuPerUserLimit", "queue.limit", "MaxTRESPU"),
        ("QOSMaxCpuPerJobLimit", "request.cpus", "MaxTRESPJ"),
        ("QOSMaxMemoryPerNode", "request.memory", "MaxTRESPN"),
        ("QOSMaxGRESPerJob", "request.gpus", "MaxTRESPJ"),
        ("QOSMinGRES", "request.gpus", "MinTRESPJ"),
        ("QOSMinCpuNotSatisfied", "request.limit", "MinTRESPJ"),
        ("QOSMaxCpuMinutesPerJobLimit", "request.limit", "MaxTRESMinsPJ"),
        ("QOSGrpWallLimit", "request.allocation", "GrpWall"),
        ("AssocGrpBillingMinutes", "request.allocation", "GrpTRESMins"),
        ("AssocGrpCPURunMinutesLimit", "queue.limit", "GrpTRESRunMins"),
        ("AssocGrpGRES", "queue.limit", "GrpTRES"),
        ("AssocMaxJobsLimit", "queue.limit", "MaxJobs"),
        ("AssocMaxWallDurationPerJobLimit", "request.walltime", "MaxWallPJ"),
        ("AssocMaxNodePerJobLimit", "request.nodes", "MaxTRESPJ"),
        ("MaxGRESPerAccount", "queue.limit", "MaxTRESPA"),
        ("MaxCpuRunMinsPerUser", "queue.limit", "MaxTRESRunMinsPU"),
        ("QOSMaxJobsPerUs", "queue.limit", "MaxJobsPU"),
    ],
)
def test_limits_by_their_names(reason, cause, key):
    assert limit_named(reason).key == key
    assert first(waiting(reason)).cause == cause


def test_a_name_that_is_no_limit_or_no_reason():
    assert limit_named("MaxMemPerLimit") is None
    assert reason_named("SomethingNew") is None
    assert first(waiting("SomethingNew")).cause == "unknown"


@pytest.mark.parametrize("state", STATES)
def test_every_state_is_read(state):
    report = explain(f"JobID|State|ExitCode\n812|{state}|0:0")
    assert (report.job.id, report.job.state) == ("812", STATES[state][1])
    assert report.findings[0].cause != "unknown" or state in (
        "FAILED",
        "PENDING",
        "REQUEUED",
        "REQUEUE_FED",
        "EXPEDITING",
    )


PASTES = [
    (
        "request.account",
        "accounts",
        f"{REFUSED}Unspecified error\nsbatch: error: You must specify one of these accounts",
    ),
    (
        "request.site_rule",
        "too short",
        f"sbatch: error: time limit too short\n{REFUSED}Unspecified error",
    ),
    ("queue.priority", "(Priority)", "812 main train alice PD 0:00 1 (Priority)"),
    ("queue.priority", "Priority", "812 main F alice PENDING Priority 0:00"),
    ("queue.resources", "(Resources)", " ".join(waiting("Resources").split())),
    ("request.dependency", "DependencyNeverS", waiting("DependencyNeverS")[:-1]),
    ("queue.nodes_down", "UnavailableNodes", waiting("ReqNodeNotAvail, UnavailableNodes:n[01-04]")),
    (
        "queue.limit",
        "812_[5-90%4]",
        f"{SQUEUE}812_[5-90%4] main a alice PD 0:00 1 (JobArrayTaskLimit)",
    ),
    ("queue.limit", "AssocGrpGRES", "it has been stuck on AssocGrpGRES since Monday"),
    ("system.launch", "launch failed", waiting("launch failed requeued held")),
    ("request.queue", "was_deleted", "JobState=PENDING Reason=Reservation_gpu_was_deleted"),
    ("ok.running", " R ", f"{SQUEUE}812 main out_of_memory alice  R  4:10  1 n01"),
    (
        "killed.walltime",
        "TIMEOUT",
        f"{SACCT}812 train main 4 TIMEOUT 0:0\n812.batch batch 4 CANCELLED 0:15",
    ),
    ("killed.memory", "OUT_OF_ME+", "812.batch  batch  4 OUT_OF_ME+  0:125"),
    (
        "killed.memory",
        "OUT_OF_ME+",
        " ".join(f"{SACCT}812 a main 4 FAILED 1:0 812.0 python 4 OUT_OF_ME+ 0:125".split()),
    ),
    (
        "killed.memory",
        "OUT_OF_MEMORY",
        "   JobName      State ExitCode\n  train  FAILED 1:0\n  python OUT_OF_MEMORY 0:125",
    ),
    (
        "killed.memory",
        "4200000K",
        "JobID|State|ReqMem|MaxRSS\n812|CANCELLED by 0|1000Mc|\n"
        "812.batch|CANCELLED|1000Mc|4200000K",
    ),
    (
        "killed.cancelled",
        "by 2001",
        "JobID|State|ReqMem|MaxRSS\n812|CANCELLED by 2001|4Gn|\n812.batch|CANCELLED|4Gn|4194000K",
    ),
    ("system.node_failure", "NODE_FAIL", "812|NODE_FAIL"),
    ("app.crash", "0:11", "JobID|State|ExitCode\n812|FAILED|11:0\n812.0|CANCELLED|0:11"),
    ("app.exit_code", "2:0", "JobID|State|ExitCode\n812|NODE_FAIL|0:0\n812|FAILED|2:0"),
    ("app.exit_code", "FAILED 1:0", f"{SACCT}812 Killed main 4 FAILED 1:0"),
    ("file.workdir", "0:53", f"{SACCT}812 train main 4 FAILED 0:53"),
    (
        "file.workdir",
        "RaisedSignal:53",
        "JobState=FAILED Reason=RaisedSignal:53(Real-time_signal_19)",
    ),
    (
        "killed.memory",
        "OUT_OF_MEMORY",
        "Subject: Slurm Job_id=812 Name=a b Failed, Run time 00:02:10, OUT_OF_MEMORY",
    ),
    (
        "killed.walltime",
        "TIMEOUT",
        "SLURM Job_id=812 Name=segfault Failed, Run time 1-00:00:09, TIMEOUT, ExitCode 0",
    ),
    (
        "app.exit_code",
        "Mixed",
        "Slurm Array Summary Job_id=812_* (812) Name=a Failed, Mixed, ExitCode [0-2]",
    ),
    ("env.command", "exit code 127", "Job ID: 812\nState: FAILED (exit code 127)\nCores: 1"),
    (
        "killed.memory",
        "OUT_OF_MEMORY",
        "Slurm Job Statistics\n Job ID: 812\n  State: OUT_OF_MEMORY\n CPU Memory: 8GB",
    ),
    (
        "killed.memory",
        "7.99 GB",
        "Job ID: 812\nState: FAILED (exit code 137)\nMemory Utilized: 7.99 GB\n"
        "Memory Efficiency: 99.88% of 8.00 GB",
    ),
    ("request.gpus", "QOSMaxGRESPerUser", f"sbatch: error: QOSMaxGRESPerUser\n{POLICY}"),
    ("request.walltime", "QOSMaxWall", f"sbatch: error: QOSMaxWallDurationPerJobLimit {POLICY}"),
    ("request.allocation", "AssocGrpCPUMinutes", f"srun: error: AssocGrpCPUMinutesLimit\n{POLICY}"),
    ("request.limit", "violates", POLICY),
    (
        "request.cpus",
        "CPU count",
        "sbatch: error: CPU count per node can not be satisfied\n"
        f"{REFUSED}Requested node configuration is not available",
    ),
    ("request.queue", "invalid qos", f"[ERROR] {REFUSED}Invalid qos specification".lower()),
    (
        "request.allocation",
        "balance",
        f"sbatch: error: *****\nsbatch: error: The balance of physics is negative\n{POLICY}",
    ),
    (
        "request.account",
        "a project",
        f"sbatch: error: You must name a project with -A\n{REFUSED}Unspecified error",
    ),
    (
        "request.gpus",
        "one GPU",
        f"sbatch: error: Jobs here need at least one GPU\n{REFUSED}Unspecified error",
    ),
    (
        "request.site_rule",
        "from /home",
        f"sbatch: error: Do not submit from /home\n{REFUSED}Access/permission denied",
    ),
    (
        "system.scheduler",
        "I/O error",
        "sbatch: error: spank: x11.so: Plugin file not found\n"
        f"{REFUSED}I/O error writing script/environment to file",
    ),
    (
        "request.resources",
        "Requested node",
        'Traceback (most recent call last):\n  File "a.py", line 1, in f\n'
        f"RuntimeError: {REFUSED}Requested node configuration is not available",
    ),
    (
        "killed.walltime",
        "TIME LIMIT",
        "slurmstepd: error: *** JOB 812 ON n1 CANCELLED AT 2025-01-01T01:00:00 DUE TO"
        " PREEMPTION ***\nepoch 1\n"
        "slurmstepd: error: *** JOB 812 ON n2 CANCELLED AT 2025-01-02T01:00:00 DUE TO"
        " TIME LIMIT ***",
    ),
    (
        "app.exit_code",
        "exit code 3",
        "srun: error: n1: task 0: Exited with exit code 3\n"
        "slurmstepd: error: *** STEP 812.0 ON n1 CANCELLED AT 2025-01-01T01:00:00 ***\n"
        "srun: error: n2: task 1: Terminated",
    ),
]


@pytest.mark.parametrize(("cause", "proof", "text"), PASTES, ids=[f"{p[0]}-{p[1]}" for p in PASTES])
def test_pastes(cause, proof, text):
    report = explain(text)
    assert (report.scheduler, report.findings[0].cause) == ("slurm", cause)
    assert proof in quoted(report.findings[0])


def test_sacct_alone_cannot_tell_exit_11_from_a_segfault():
    finding = first(f"{SACCT}812 train main 4 FAILED 11:0")
    assert (finding.cause, finding.confidence) == ("app.exit_code", "medium")
    assert "SIGSEGV" in finding.summary


def test_seff_gives_the_figures_for_the_fix():
    text = "Job ID: 812\nState: OUT_OF_MEMORY (exit code 0)\nMemory Efficiency: 61.00% of 8.00 GB"
    assert "--mem=16G" in words(first(text))


def test_several_jobs_are_grouped_by_cause():
    rows = [
        f"{n} main a alice PD 0:00 1 ({r})"
        for n, r in [(1, "Priority"), (2, "Priority"), (3, "JobHeldUser")]
    ]
    found = {f.cause: f.jobs for f in explain(SQUEUE + "\n".join(rows)).findings}
    assert found == {"queue.priority": ("1", "2"), "hold.user": ("3",)}


def test_a_warning_beside_healthy_output_is_no_cause():
    warning = (
        "slurmstepd: error: couldn't chdir to `/x': No such file or directory: going to"
        " /tmp instead\n"
    )
    assert first(warning + "all 40 samples written").cause == "unknown"
    assert first(warning + "cat: a.txt: No such file or directory").cause == "file.workdir"


def test_a_failed_jobs_record_leads_to_its_log():
    text = "JobId=812 JobName=a\n JobState=FAILED ExitCode=1:0\n StdOut=/w/my run.out"
    assert explain(text).to_run[0] == "tail -n 50 '/w/my run.out'"


def test_an_unknown_names_the_command_for_that_job():
    finding = first("Submitted batch job 812")
    assert finding.cause == "unknown"
    assert "sacct -D -j 812" in words(finding)


PIECES = [word for _, _, text in PASTES for word in text.split()]
PIECES += [
    "\n",
    "\n",
    "NumNodes=0",
    "NumTasks=0",
    "NodeList=n[1-",
    "TRES=mem=,=",
    "ArrayTaskId=9-1",
]
PIECES += ["JobId=1", "JobState=PENDING", "TimeLimit=00:00:00", "NodeName=a CPUTot=0", "Command="]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_jumble_of_slurms_words_raises(pieces):
    assert explain("sacct\n" + " ".join(pieces)).findings


@pytest.mark.parametrize("why", ["PREEMPTION", "JOB REQUEUE", "NODE FAILURE"])
def test_an_attempt_that_was_requeued_is_set_aside_by_the_judge(why):
    stop = "slurmstepd: error: *** {} ON n1 CANCELLED AT 2025-01-01T0{}:00:00 DUE TO {} ***\n"
    first_attempt = stop.format("JOB 812", 1, why) + stop.format("STEP 812.0", 1, why)
    report = explain(first_attempt + stop.format("JOB 812", 5, "TIME LIMIT"))
    assert [finding.cause for finding in report.findings] == ["killed.walltime"]
    assert [ruling.why for ruling in report.rulings if not ruling.kept] == [EARLIER_RUN]
    assert explain(first_attempt).findings[0].cause in ("killed.preempted", "system.node_failure")
