"""A site's refusal in its own words means the same on every scheduler. The texts are synthetic."""

import pytest

from diagnosis.catalogue.tables import table
from diagnosis.rules.refusals import topic_of
from tests.support.core import explain, quoted

FRAMES = {
    "slurm": "sbatch: error: {}\nsbatch: error: Batch job submission failed: Unspecified error\n",
    "lsf": "{}\nRequest aborted by esub. Job not submitted.\n",
    "pbs": "{}\nqsub: Your job has been administratively rejected by the queueing system.\n",
    "sge": "Unable to run job: Rejected by sitejsv\n{}\nExiting.\n",
    "htcondor": "ERROR: Failed to commit job submission into the queue.\nERROR: {}\n",
}
MESSAGES = {
    "Insufficient balance to reserve this job": "request.allocation",
    "The run time may be at most 48 hours here": "request.walltime",
    "Memory per job is limited to 500 GB": "request.memory",
    "Jobs here must request a GPU": "request.gpus",
    "No more than 8 cores for each GPU": "request.cpus",
    "Unable to verify membership of the project astro": "request.account",
    "Jobs may not be submitted on Sundays": "request.site_rule",
}


@pytest.mark.parametrize("message", MESSAGES)
@pytest.mark.parametrize("scheduler", FRAMES)
def test_the_topic_decides_the_cause(scheduler, message):
    report = explain(FRAMES[scheduler].format(message))
    assert (report.scheduler, report.findings[0].cause) == (scheduler, MESSAGES[message])
    assert message in quoted(report.findings[0])


def test_the_users_own_command_and_question_are_no_topic():
    paste = (
        "$ qsub -l mem=900G -l max_time=5 job.sh\n"
        "Unable to run job: Rejected by sitejsv\n"
        "Is the memory too large?\n"
    )
    assert explain(paste).findings[0].cause == "request.site_rule"


@pytest.mark.parametrize("row", table(None, "topics").rows, ids=lambda row: row.rule)
def test_each_topics_examples_have_that_topic(row):
    for message in row.examples:
        assert topic_of(message) is row
        assert explain(FRAMES["slurm"].format(message)).findings[0].cause == row.cause
