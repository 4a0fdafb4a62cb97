"""Pasted LSF output. All of it is synthetic."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnosis.catalogue.tables import table
from diagnosis.model import Confidence, Site, State
from diagnosis.text.squashed import squash
from tests.fakes.lsf import commands
from tests.fakes.lsf.cluster import cluster
from tests.fakes.lsf.expected import EXPECTED
from tests.support.core import NOW, explain, quoted, words

RULE = "-" * 60
TOLD_BY_RECORD = ["1135202", "1135310", "1135320", "1135340", "1135350", "1135380", "1135381"]
TOLD_BY_RECORD += ["1135390", "1135393", "1139000", "1139001", "1139002", "1139003", "1139005"]


def first(text):
    return explain(text).findings[0]


def session(*command_lines):
    return "".join(
        f"$ {line}\n{commands.run(line.split(), cluster(NOW))[0]}" for line in command_lines
    )


def record(job_id):
    return session(f"bjobs {'-p3 ' if job_id < '1139' or job_id > '114' else ''}-l {job_id}")


def job_report(job_id, name, ending, script="./run.sh", output="", usage=""):
    status = "Done" if ending.startswith("Success") else "Exited"
    return f"""Sender: LSF System <lsfadmin@n1>
Subject: Job {job_id}: <{name}> in cluster <main> {status}

Job <{name}> was submitted from host <login> by user <alice> in cluster <main>.
Job was executed on host(s) <n1>, in queue <normal>, as user <alice> in cluster <main>.
Your job looked like:

{RULE}
# LSBATCH: User input
{script}
{RULE}

{ending}

Resource usage summary:
{usage}
The output (if any) follows:

{output}
"""


@pytest.mark.parametrize("row", table("lsf", "reasons").rows, ids=lambda row: row.rule)
def test_every_phrase_of_every_reason_gives_its_cause(row):
    for phrase in row.keys:
        line = phrase.replace("(*)", "(ut)").replace("*", "some") + ";"
        report = explain(f"what does this mean\n {line}\n")
        assert (report.scheduler, report.findings[0].cause) == ("lsf", row.cause), phrase
        assert squash(line[:-1]) in squash(quoted(report.findings[0]))
        assert report.findings[0].fixes


DAMAGE = {
    "flattened": lambda text: " ".join(text.split()),
    "indents lost": lambda text: "\n".join(line.strip() for line in text.split("\n")),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "rewrapped": lambda text: textwrap.fill(" ".join(text.split()), 61),
    "quoted": lambda text: textwrap.indent(text, "> "),
    "indented": lambda text: textwrap.indent(text, "    "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_changes_neither_cause_nor_the_lines_cited(damage):
    for job_id in TOLD_BY_RECORD:
        text = DAMAGE[damage](record(job_id))
        report = explain(text)
        assert (report.job.id, report.findings[0].cause) == (job_id, EXPECTED[job_id][0])
        for line in report.findings[0].evidence:
            rest = squash("".join(text.split("\n")[line.number - 1 :]).replace("> ", ">"))
            letters = "".join(filter(str.isalnum, line.text))
            assert letters in "".join(filter(str.isalnum, rest))


@pytest.mark.parametrize("damage", DAMAGE)
def test_several_commands_in_one_paste_are_held_against_each_other(damage):
    text = record("1140077") + session("lshosts -w", "bresources", "bparams -a")
    finding = first(DAMAGE[damage](text))
    assert finding.cause == "request.memory"
    assert "4 slots × 200 GB = 800 GB" in finding.detail
    assert finding.fixes[0].command == "bmod -R 'rusage[mem=50GB]' 1140077"


def test_a_few_hosts_of_a_cluster_do_not_prove_a_spread_job_impossible():
    text = """Mon Mar  9 10:00:00: Submitted from host <login>, 200 Task(s);
 PENDING REASONS:
 Not enough job slot(s): 40 hosts;
$ lshosts | head -2
HOST_NAME type model cpuf ncpus maxmem maxswp server RESOURCES
n1 X86_64 Xeon 1.0 32 128G - Yes ()"""
    assert first(text).cause == "queue.cpus"
    one_host = text.replace("Task(s)", "Task(s), Requested Resources <span[hosts=1]>")
    assert first(one_host).cause == "request.cpus"


@pytest.mark.parametrize(
    ("reasons", "cause"),
    [
        (
            ["Closed by LSF administrator: 90 hosts", "Not enough job slot(s): 2 hosts"],
            "queue.cpus",
        ),
        (
            ["Not specified in job submission: 9 hosts", "Load information unavailable: 1 host"],
            "queue.nodes_down",
        ),
        (
            [
                "Job slot limit reached: 2 hosts",
                "Job requirements for reserving resource (mem) not satisfied: 30 hosts",
            ],
            "queue.memory",
        ),
        (
            ["Job's requirements for reserving resource (ansys) not satisfied: 4 hosts"],
            "queue.license",
        ),
        (
            ["Just started a job recently: 1 host", "Closed by LSF administrator: 3 hosts"],
            "queue.new",
        ),
        (["Not enough job slot(s) while advance reservation is active: 9 hosts"], "queue.reserved"),
        (["Waiting for a free Abaqus licence token"], "queue.license"),
        (["The moon is in the wrong phase"], "unknown"),
    ],
)
def test_the_reason_that_matters_is_picked_from_the_noise(reasons, cause):
    assert first(" PENDING REASONS:\n" + "".join(f" {r};\n" for r in reasons)).cause == cause


def test_an_unknown_reason_of_the_candidates_is_not_blamed_on_other_hosts():
    finding = first(""" Candidate host pending reasons (3 of 9 hosts):
   Held back by the site's own plug-in: 3 hosts;
 Non-candidate host pending reasons (6 of 9 hosts):
   Closed by LSF administrator: 6 hosts;""")
    assert finding.cause == "unknown"
    assert "plug-in" in quoted(finding)


def test_a_table_of_jobs_is_grouped_by_cause():
    report = explain("""JOBID USER STAT QUEUE FROM_HOST JOB_NAME SUBMIT_TIME
71 alice PEND normal login fit[1] Mar 9 10:00
 Job array has reached its running element limit;
71 alice PEND normal login fit[2] Mar 9 10:00
 Job array has reached its running element limit;
72 alice PEND normal login TERM_MEMLIMIT Mar 9 10:01
 Job dependency condition not satisfied;""")
    assert [(f.cause, f.jobs) for f in report.findings] == [
        ("queue.limit", ("71[1]", "71[2]")),
        ("queue.dependency", ("72",)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"JOBID":"81","STAT":"EXIT","EXIT_REASON":"TERM_OWNER: job killed by owner"}',
        "JOBID|STAT|EXIT_CODE|EXIT_REASON\n81|EXIT|-|TERM_OWNER: job killed by owner",
        "JOBID STAT EXIT_REASON\n81 EXIT TERM_OWNER: job killed by owner",
        "$ bhist -l 81\nMon Mar  9 10:00:00 2026: Signal <KILL> requested by user or administr\n"
        + " " * 26
        + "ator <alice>;\nMon Mar  9 10:00:09 2026: Exited with exit code 130.",
    ],
)
def test_other_layouts_of_a_killed_job(text):
    report = explain(text)
    assert (report.job.id, report.job.state) == ("81", State.CANCELLED)
    assert report.findings[0].cause == "killed.cancelled"


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (
            "TERM_MEMLIMIT: job killed.\nExited with exit code 1.",
            "killed.memory",
        ),
        (
            "TERM_OWNER: job killed by owner.\nExited with signal termination: 7, and core dumped.",
            "killed.cancelled",
        ),
        (
            "TERM_PREEMPT: job killed after preemption.\nExited with exit code 137.",
            "killed.preempted",
        ),
        ("Exited with exit code 140.", "killed.walltime"),
        ("Exited with exit code 137.", "killed.signal"),
        ("Exited with signal termination: Segmentation fault, and core dumped.", "app.crash"),
        ("Exited with exit code 3.", "app.exit_code"),
        ("Successfully completed.", "ok.completed"),
    ],
)
def test_a_report_goes_by_its_reason_and_never_by_its_name_or_script(ending, cause):
    script = 'grep "TERM_RUNLIMIT: job killed" old.out\necho "Exited with exit code 9."'
    report = explain(job_report(91, "TERM_ADMIN: job killed", ending, script))
    assert [finding.cause for finding in report.findings] == [cause]


def test_of_appended_reruns_the_last_counts():
    killed = "TERM_MEMLIMIT: job killed after reaching LSF memory usage limit."
    earlier = job_report(91, "fit", killed, output="ModuleNotFoundError: No module named 'x'")
    report = explain(earlier + job_report(95, "fit", "Successfully completed."))
    assert (report.job.id, [f.cause for f in report.findings]) == ("95", ["ok.completed"])
    other = explain(earlier + job_report(95, "plot", "Successfully completed."))
    assert (other.findings[0].cause, other.findings[0].jobs) == ("killed.memory", ("91",))


def test_a_requeued_job_is_judged_by_its_last_attempt():
    finding = first("""Mon Mar  9 10:00:00: Dispatched to <n1>;
Mon Mar  9 10:05:00: Unknown; unable to reach the execution host;
Mon Mar  9 10:09:00: Pending: Job has been requeued;
Mon Mar  9 10:10:00: Dispatched to <n2>;
Mon Mar  9 10:20:00: Exited with exit code 3. The CPU time used is 1.0 seconds;""")
    assert finding.cause == "app.exit_code"


def test_memory_is_sized_from_the_report_and_both_options_are_set():
    usage = "    Max Memory :  9 GB\n    Total Requested Memory :  8.00 GB\n"
    finding = first(job_report(91, "fit", "TERM_MEMLIMIT: job killed.", usage=usage))
    assert "9 GB of 8 GB" in finding.summary
    assert finding.fixes[0].command == "#BSUB -R 'rusage[mem=16GB]' -M 16GB"


def test_a_kill_far_below_the_reservation_points_at_the_limit():
    usage = "    Max Memory :  2 GB\n    Total Requested Memory :  64.00 GB\n"
    finding = first(job_report(91, "fit", "TERM_MEMLIMIT: job killed.", usage=usage))
    assert finding.fixes[0].command == "#BSUB -M 64GB"


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("Your group has used up its core-hours for this quarter.", "request.allocation"),
        ("** The wall time of 72:00 exceeds the 24 hours of this queue.", "request.walltime"),
        ("Error: 900 GB of memory is more than any node has.", "request.memory"),
        ("Jobs in the gpu queue must request a GPU with -gpu.", "request.gpus"),
        ("At most 48 cores may be used here.", "request.cpus"),
        ("You have too many jobs in the debug queue.", "request.limit"),
        ("Name a project with -P.\n=========\nPlease contact hpc@example.org.", "request.account"),
        ("The queue himem is retired.", "request.queue"),
        ("Your home directory is over quota.", "file.quota"),
        ("Give the scratch space that the job needs.", "request.site_rule"),
    ],
)
def test_a_site_filters_refusal_is_classified_by_what_it_says(message, cause):
    chat = "I need more than 500 GB of memory for my project"
    finding = first(f"{chat}\n\n{message}\nRequest aborted by esub. Job not submitted.\n")
    assert finding.cause == cause
    assert message.split("\n")[0].strip("* ") in finding.summary
    assert chat not in quoted(finding)


def test_a_wrapped_refusal_is_read_whole():
    finding = first("$ bsub -n 900 ./a.out\nToo many\ntasks requested. Job not\nsubmitted.\n")
    assert (finding.cause, finding.evidence[0].number) == ("request.cpus", 2)


def test_an_unknown_queue_or_host_gets_the_nearest_real_name():
    queue = first(f"gpuqeue: No such queue. Job not submitted.\n{session('bqueues -l')}")
    assert queue.fixes[0].command == "#BSUB -q gpuqueue"
    refusal = "lx1O: Bad host name, host group name or cluster name. Job not submitted."
    assert first(f"{refusal}\n{session('bhosts -w')}").fixes[0].command == "#BSUB -m lx10"


def test_waiting_for_lsf_is_no_fault_once_it_has_answered():
    assert first("LSF is down. Please wait ...\n").cause == "system.scheduler"
    assert first(f"LSF is down. Please wait ...\n{record('1139000')}").cause == "ok.running"


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("$ bjobs 77\nJob <77> is not found\n", "bhist -n 0 -l 77"),
        ("JOBID USER STAT QUEUE\n77 alice PEND normal login fit Mar 9 10:00\n", "bjobs -p3 -l 77"),
    ],
)
def test_with_no_cause_it_names_the_command_that_would_tell(text, command):
    finding = first(text)
    assert (finding.cause, finding.confidence) == ("unknown", Confidence.LOW)
    assert command in words(finding)


def test_a_programs_own_words_are_not_lsfs_events():
    report = explain("#BSUB -n 4\n12:00:01: Started on port 80\n==> Done\n")
    assert report.findings[0].cause == "unknown"


WHOLE = record("1140077") + record("1139002") + session("lshosts -gpu -w", "bqueues -l", "brsvs -w")


@given(st.data())
def test_no_cut_or_splice_raises(data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(WHOLE)), min_size=4, max_size=4)))
    junk = data.draw(st.text("<>[]():;,.0*/ \n", max_size=6))
    assert explain(f"bjobs\n{WHOLE[cuts[0] : cuts[1]]}{junk}{WHOLE[cuts[2] : cuts[3]]}").findings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mon Mar  9 10:10:05: Suspended:  Job was preempted by job <55>;", "killed.preempted"),
        (
            "Mon Mar  9 10:01:00: Signal <KILL> requested by user or administrator <root>;\n"
            "Mon Mar  9 10:01:00: Exited;",
            "killed.cancelled",
        ),
        ("TERM_UNKNOWN: LSF cannot tell.\nExited with exit code 3.", "app.exit_code"),
        (
            "Exited with exit code 137.\nMax Memory : 8000 MB\nTotal Requested Memory : 8000.00 MB",
            "killed.memory",
        ),
        ("it died with TERM_RUNLIMIT again", "killed.walltime"),
        ("1:00:00: Bad RUNLIMIT specification. Job not submitted.", "request.syntax"),
    ],
)
def test_fragments(text, cause):
    assert first(text).cause == cause


def test_an_interactive_job_is_pending_only_until_it_starts():
    waiting = "Job <99> is submitted to queue <normal>.\n<<Waiting for dispatch ...>>\n"
    assert first(waiting).fixes[0].command == "bjobs -p3 -l 99"
    assert explain(f"{waiting}<<Starting on n1>>\n").job.state is State.UNKNOWN


@pytest.mark.parametrize("job_id", ["1135350", "1135362"])
def test_the_configs_short_job_hosts_serve_a_paste_too(job_id):
    site = Site("main", "lsf", options={"short_job_hosts": {"lp*": 6}})
    said = words(explain(record(job_id), site).findings[0])
    assert f"opens lp01, lp02 and lp03 to it. bmod -W 6:00 {job_id}" in said


def test_a_report_is_read_at_either_end_of_a_long_output():
    usage = "    Max Memory :  9 GB\n    Total Requested Memory :  8.00 GB\n"
    report = job_report(91, "fit", "TERM_MEMLIMIT: job killed.", usage=usage)
    output = "step done, loss 0.25\n" * 20_000
    for text in report + output, output + report:
        assert (
            "Job 91 was stopped because it ran out of memory: it used 9 GB" in first(text).summary
        )


def test_a_smaller_request_for_a_job_that_succeeded_lowers_the_reservation_too():
    usage = "  Max Memory : 4 GB\n  Total Requested Memory : 64.00 GB\n  Run time : 7200 sec.\n"
    notes = explain(job_report(91, "fit", "Successfully completed.", usage=usage)).notes
    assert notes[0].fixes[0].command == "#BSUB -R 'rusage[mem=5GB]' -M 5GB"


def test_a_reports_run_time_stands_for_its_limit():
    report = job_report(91, "fit", "TERM_RUNLIMIT: job killed.", usage="  Run time : 3609 sec.\n")
    assert first(report).fixes[0].command == "#BSUB -W 2:00"


def test_a_report_that_only_points_to_the_error_file_asks_for_its_end():
    report = explain(
        "Subject: Job 71: <align> in cluster <main> Exited\nExited with exit code 255.\n"
        "Read file <logs/run 1.err> for stderr output of this job.\n"
    )
    assert report.to_run[0] == "tail -n 50 'logs/run 1.err'"


def test_a_queues_limits_are_not_taken_for_the_jobs():
    report = explain(record("1135340") + session("bqueues -l"))
    assert report.job.request == explain(record("1135340")).job.request
    assert report.findings[0].cause == "queue.maintenance"


def test_a_pending_job_that_was_preempted_is_not_called_held():
    record = "Job <7>, User <ana>, Status <PEND>, Queue <normal>\n PENDING REASONS:\n"
    finding = explain(f"{record} Preempted by a higher priority job;").findings[0]
    assert finding.cause == "killed.preempted"
    assert "back in the queue" in finding.summary
