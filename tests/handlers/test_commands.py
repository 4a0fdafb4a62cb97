"""What commands say when they cannot do what was asked."""

import pytest

from handlers.store.records import Audit
from tests.conversations.site.talk import public
from tests.handlers.slurm import MemorySlurm


@pytest.mark.parametrize(
    ("user", "typed", "words"),
    [
        ("gus", "whoami", "not guests"),
        ("gus", "status", "not guests"),
        ("gus", "watch 41007 41008", "not guests"),
        ("alice", "watch 1 2 3 4 5 6", "at most 5 jobs"),
        ("alice", "link a;b", "not a valid account name"),
        ("alice", "link other:asmith", "Use one of these: main."),
        ("alice", "unlink someone", "Only staff"),
        ("carol", "whoami nobody", "I do not know that chat id."),
    ],
)
async def test_a_refusal_is_said_once_in_private_and_audited(chat, site, user, typed, words):
    await site.start()
    await chat.command(user, typed)
    (refusal,) = chat.seen_by(user)
    assert words in refusal.text
    assert public(chat) == []
    assert [entry.outcome for entry in await site.store.find(Audit)] == ["refused"]


@pytest.mark.parametrize("typed", ["status", "link alice", "watch 41007"])
async def test_a_command_that_needs_a_cluster_says_that_there_is_none(chat, site, typed):
    site.clusters.clear()
    await site.start()
    await chat.command("alice", typed)
    assert chat.last("alice").headline == "No cluster is set up for me."


async def test_a_refusal_does_not_leave_the_sign_of_work_in_the_thread(chat, site):
    await site.start(patience=0)
    post = await chat.mention("gus", "why did job 41007 fail?")
    assert [reply.headline for reply in chat.replies(post) if not reply.private] == [
        "I have answered privately."
    ]


@pytest.mark.parametrize("typed", ["morning", "node n1", "node n9"])
async def test_staff_are_told_whose_nodes_were_not_seen(chat, site, typed):
    site.clusters |= {name: MemorySlurm(name, reachable=False) for name in ("east", "west")}
    await site.start()
    await chat.command("carol", typed)
    assert "Not checked: the nodes of east; the nodes of west." in chat.last("carol").text


async def test_control_characters_from_a_cluster_do_not_reach_chat(chat, site):
    site.cluster.fail(41007, name="tr\u202eain")
    site.cluster.nodes["n2"] = "bad\u202e DIMM"
    await site.start()
    for typed, words in ("user alice", "(train)"), ("node n2", "bad DIMM"), ("morning", "bad DIMM"):
        await chat.command("carol", typed)
        assert words in chat.last("carol").text
        assert "\u202e" not in chat.last("carol").text
