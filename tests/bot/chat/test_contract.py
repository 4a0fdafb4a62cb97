"""What the handlers rely on, from both adapters alike."""

import asyncio
import time

import pytest

from bot.chat import retry
from bot.doctor.service import check_platform
from handlers.ports.chat import Channel, ChatError, NotAMember, Person, Place, Reacted
from handlers.ports.message import Anchor, Button, Code, Mention, Message, Paragraph
from tests.fakes.chat.platform import until
from tests.fakes.chat.slack import FakeSlack
from tests.fakes.chat.wiring import PLATFORMS, Listener, adapters_for, serving
from tests.support.core import NOW

HELLO = Message("Hello")
CHOICE = Message("Which?", buttons=(Button("One", "job", "a:1"), Button("Two", "job", "b:1")))
WAYS_IN = PLATFORMS | {"slack over HTTP": lambda: FakeSlack(over_http=True)}


@pytest.fixture(params=PLATFORMS)
async def fake(request):
    async with WAYS_IN[request.param]() as platform:
        yield platform


@pytest.fixture
async def bot(fake):
    listener = Listener()
    async with serving(listener, fake):
        yield listener


def general(fake, root=None):
    return Place(fake.id("general"), root and root.id)


@pytest.mark.parametrize("fake", WAYS_IN, indirect=True)
async def test_each_thing_that_people_do_arrives_as_its_event(fake, bot):
    await fake.command("alice", "41007 <a> & b")
    (command,) = bot.take()
    assert (command.user, command.text) == (fake.id("alice"), "41007 <a> & b")
    assert command.place == general(fake)

    root = await fake.say("bob", "it died")
    (plain,) = bot.take()
    assert (plain.post.text, plain.mentioned, plain.direct) == ("it died", False, False)

    reply = await fake.mention("alice", "41007", thread=root)
    (mention,) = set(bot.take())
    assert (mention.post.id, mention.post.text.strip(), mention.mentioned) == (
        reply.id,
        "41007",
        True,
    )
    assert mention.post.thread == general(fake, root)

    await fake.edit(root, "it died twice")
    (edit,) = bot.take()
    assert (edit.post.id, edit.post.text, edit.edited) == (root.id, "it died twice", True)

    await fake.react("carol", reply)
    assert bot.take() == [Reacted(fake.id("general"), reply.id, fake.id("carol"), "mag")]

    direct = await fake.dm("alice", "4100")
    await fake.edit(direct, "41007")
    assert [event.direct for event in bot.take()] == [True, True]

    post_id = await bot.chat.post(general(fake, root), CHOICE)
    await fake.press("bob", fake.last("bob"), "Two")
    (press,) = bot.take()
    assert (press.user, press.action, press.value) == (fake.id("bob"), "job", "b:1")
    assert (press.place, press.post_id) == (general(fake, root), post_id)


async def test_a_second_delivery_has_the_same_id(fake, bot):
    fake.doubling = True
    await fake.command("alice", "41007")
    first, second = bot.take()
    assert first.id == second.id


@pytest.mark.parametrize(
    "text",
    [
        "a &amp; b &lt; c <stdin> && d > e",
        'File "train.py", see https://example.org/a?b=c or write to ann@example.org',
        "    indented\nundefined reference to `main'",
    ],
)
async def test_pasted_text_arrives_as_it_was_typed(fake, bot, text):
    await fake.say("alice", text)
    await fake.say("alice", f"```\n{text}\n```")
    assert [event.post.text for event in bot.take()] == [text, text]


async def test_a_file_without_text_is_heard_and_read(fake, bot):
    await fake.say("alice", "", files={"job.log": b"\x1f\x8bKilled"})
    (file,) = bot.take()[0].post.attachments
    assert (file.name, file.size) == ("job.log", 8)
    assert await bot.chat.download(file, 8) == b"\x1f\x8bKilled"
    with pytest.raises(ChatError, match="larger than"):
        await bot.chat.download(file, 7)
    assert fake.calls["download"] == 1

    fake.files[file.id].content *= 100
    with pytest.raises(ChatError, match="larger"):
        await bot.chat.download(file, 8)
    fake.files[file.id].readable = False
    with pytest.raises(ChatError, match="would not give it to me"):
        await bot.chat.download(file, 10_000)


async def test_another_bots_notice_is_marked_and_read_from_its_card(fake, bot):
    notice = await fake.notify("Job 41007 FAILED")
    post = bot.take()[0].post
    assert (post.text, post.from_bot, post.from_self) == ("Job 41007 FAILED", True, False)
    assert await bot.chat.read(fake.id("general"), notice.id) == post


async def test_a_long_thread_is_read_whole_and_a_reply_as_itself(fake, bot):
    root = await fake.say("alice", "0")
    replies = [await fake.say("bob", str(number), thread=root) for number in range(1, 20)]
    await fake.say("carol", "elsewhere")
    deep = await bot.chat.read(fake.id("general"), replies[16].id)
    assert (deep.text, deep.thread) == ("17", general(fake, root))
    assert [p.text for p in await bot.chat.thread(deep.thread)] == [str(n) for n in range(20)]
    assert [p.text for p in await bot.chat.recent(fake.id("general"), NOW)] == ["0", "elsewhere"]
    assert (await bot.chat.read(fake.id("general"), root.id)).place == general(fake)
    assert root.id in await bot.chat.link(general(fake), root.id)


async def test_own_posts_are_not_heard_and_keep_their_key_through_an_update(fake, bot):
    post_id = await bot.chat.post(general(fake), CHOICE, key="q-1")
    await bot.chat.update(general(fake), post_id, HELLO)
    assert (fake.last("bob").text, fake.last("bob").buttons) == ("Hello", {})
    await bot.chat.update(general(fake), post_id, CHOICE)
    await fake.press("bob", fake.last("bob"), "One")
    assert [event.value for event in bot.take()] == ["a:1"]
    own = await bot.chat.read(fake.id("general"), post_id)
    assert (own.key, own.from_self) == ("q-1", True)


async def test_only_deliberate_pings_and_links_are_live(fake, bot):
    spans = Mention(fake.id("bob")), " @here @carol ", Anchor("x", "https://a.b")
    await bot.chat.post(general(fake), Message("@all", (Paragraph(spans), Code("@channel"))))
    assert (fake.last("bob").pings, fake.last("bob").links) == (["bob"], ["https://a.b"])


async def test_where_the_bot_is_no_member_it_can_still_respond_five_times(fake, bot):
    lobby = fake.add_channel("lobby", has_bot=False)
    await fake.mention("alice", "41007", channel="lobby")
    await fake.command("alice", "41007", channel="lobby")
    (command,) = bot.take()
    assert await bot.chat.channel(lobby) == Channel("lobby")
    with pytest.raises(NotAMember, match="/invite"):
        await bot.chat.post(command.place, HELLO)
    await bot.chat.respond(command.respond_to, CHOICE, public=False)
    assert not fake.seen_by("bob")
    await fake.press("alice", fake.last("alice"), "One")
    assert bot.take()[0].post_id is None
    for _ in range(4):
        await bot.chat.respond(command.respond_to, HELLO, public=True)
    assert len(fake.seen_by("bob")) == 4
    with pytest.raises(ChatError, match="Ask me again"):
        await bot.chat.respond(command.respond_to, HELLO, public=True)


async def test_a_whisper_always_reaches_its_reader_and_nobody_else(fake, bot):
    unanswered = await fake.say("alice", "a thread with no reply yet")
    closed = Place(fake.add_channel("closed", private=True, has_bot=False))
    for place in general(fake), general(fake, unanswered), closed:
        await bot.chat.whisper(place, fake.id("alice"), HELLO)
    assert (len(fake.seen_by("alice")), fake.seen_by("bob")) == (3, [])
    with pytest.raises(NotAMember):
        await bot.chat.channel(closed.channel)


async def test_people_channels_and_groups(fake, bot):
    guest, outsider = fake.add_user("gus", guest=True), fake.add_user("eve", external=True)
    nameless = fake.add_user("nemo", email=None)
    assert await bot.chat.person(guest) == Person(guest, "gus@example.org", guest=True)
    assert await bot.chat.person(outsider) == Person(outsider, None, external=True)
    assert await bot.chat.person(nameless) == Person(nameless)
    assert (await bot.chat.channel(fake.add_channel("joint", external=True))).external
    assert (await bot.chat.channel((await bot.chat.direct_place(guest)).channel)).direct
    many = [f"user{number}" for number in range(250)]
    ids = {fake.add_user(name) for name in many}
    assert await bot.chat.group_members(fake.add_group("staff", many)) == ids


async def test_a_person_is_fetched_once_however_many_ask_but_a_failure_is_not_kept(fake, bot):
    fake.calls.clear()
    fake.fail("person", status=404)
    with pytest.raises(ChatError):
        await bot.chat.person(fake.id("bob"))
    await asyncio.gather(*(bot.chat.person(fake.id("bob")) for _ in range(20)))
    assert fake.calls["person"] == 2


async def test_a_rate_limit_is_waited_out_as_told(fake, bot):
    fake.rate_limit("post", seconds=1)
    began = time.monotonic()
    await bot.chat.post(general(fake), HELLO)
    (post,) = fake.seen_by("bob")
    assert post.at - began >= 1


@pytest.mark.parametrize("took_effect", [False, True])
async def test_a_post_whose_answer_was_lost_is_made_exactly_once(fake, bot, took_effect):
    for place in general(fake), general(fake, await fake.say("alice", "root")):
        fake.fail("post", after_it_took_effect=took_effect)
        assert await bot.chat.post(place, HELLO) == fake.last("bob").id
    assert len(fake.seen_by("bob")) == 2


async def test_a_lasting_outage_ends_in_a_plain_error(fake, bot, monkeypatch):
    monkeypatch.setattr(retry, "FAULT_SECONDS", 0)
    fake.fail("post", times=100)
    with pytest.raises(ChatError, match=r"I cannot reach .*503.* Try again"):
        await bot.chat.post(general(fake), HELLO)


async def test_what_is_said_while_the_socket_is_down_arrives_afterwards(fake, bot):
    await fake.drop_socket()
    await fake.say("alice", "anyone?")
    await until(lambda: bot.events)
    assert [event.post.text for event in bot.events] == ["anyone?"]


async def test_the_check_names_each_remedy_and_posts_nothing(fake):
    fake.add_channel("lobby", has_bot=False)
    (adapter,) = adapters_for(fake)
    checks = await check_platform(
        adapter, ["#general", fake.id("general"), "lobby"], [fake.id("bob")]
    )
    await adapter.close()
    lobby, group = [check for check in checks if check.status != "ok"]
    assert "/invite @whyjob in lobby" in lobby.remedy
    assert "group" in group.what
    assert not fake.posts


async def test_the_check_stops_at_a_wrong_token(fake):
    variable = {"slack": "SLACK_BOT_TOKEN", "mattermost": "MATTERMOST_TOKEN"}[fake.name]
    (adapter,) = adapters_for(fake, **{variable: "xoxb-revoked"})
    (check,) = await check_platform(adapter, ["general"])
    await adapter.close()
    assert check.status == "fail"
    assert f"renew {variable}" in check.remedy
