"""Questions that the bot answers with a choice, or only in part."""

import pytest

from tests.conversations.site.talk import public
from tests.handlers.slurm import MemorySlurm


@pytest.mark.parametrize("owners_only", [False, True])
async def test_ones_own_jobs_are_offered_in_public_only_if_the_site_allows(chat, site, owners_only):
    site.cluster.fail(41007)
    await site.start(owners_only=owners_only)
    await chat.mention("alice", "why did my job fail?")
    (posted,) = public(chat)
    assert ("41007" in posted.text) is not owners_only
    assert list(chat.last("alice").buttons) == ["41007"]


async def test_a_job_on_two_clusters_is_offered_by_each_name(chat, site):
    site.clusters["east"] = MemorySlurm("east")
    site.cluster.fail(41007)
    site.clusters["east"].queue(41007, "bob")
    await site.start()
    await chat.command("alice", "41007")
    choice = chat.last("alice")
    assert "ask for main:41007 or east:41007." in choice.text
    await chat.press("alice", choice, "east (bob, pending)")
    assert "east" in chat.last("alice").text


async def test_the_jobs_beyond_the_fifth_are_named_for_another_question(chat, site):
    await site.start()
    await chat.command("alice", " ".join(map(str, range(41001, 41008))))
    assert "Ask again for 41006 and 41007." in chat.last("alice").text


async def test_queues_of_several_clusters_are_named_with_their_cluster(chat, site):
    site.clusters["east"] = MemorySlurm("east")
    await site.start()
    await chat.command("alice", "where would 4 cpus start soonest?")
    assert all(f"main on {name}" in chat.last("alice").text for name in ("main", "east"))
