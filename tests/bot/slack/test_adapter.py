"""Slack's own traps, with the real slack-bolt against the fake."""

import asyncio
import json

import httpx
import pytest
import respx

from bot.doctor.service import check_platform
from bot.slack import adapter as slack_adapter
from bot.slack.check import SCOPES
from handlers.ports.chat import Attachment, ChatError, Place
from handlers.ports.message import Button, Code, Message
from tests.fakes.chat.platform import until
from tests.fakes.chat.slack import FakeSlack, signed
from tests.fakes.chat.wiring import Listener, adapters_for, serving

HELLO = Message("Hello")


@pytest.fixture
async def slack(request):
    async with FakeSlack(over_http=getattr(request, "param", False)) as fake:
        yield fake


@pytest.fixture
async def bot(slack):
    listener = Listener()
    async with serving(listener, slack):
        yield listener


def test_the_manifest_has_exactly_the_scopes_that_are_checked():
    assert FakeSlack().scopes == SCOPES


async def test_an_event_of_no_interest_is_still_acknowledged(slack, bot):
    await slack.event({"type": "app_home_opened", "user": slack.id("alice")})
    await slack.event({"type": "message", "subtype": "channel_join", "channel": "C1", "ts": "1.1"})
    assert (len(slack.ack_seconds), bot.events) == (2, [])


async def test_a_retry_is_heard_since_it_may_be_the_only_delivery(slack, bot):
    event = {"type": "message", "channel": "C1", "user": "U1", "text": "hi", "ts": "1.100"}
    await slack.event(event, retry=2)
    assert bot.take()[0].post.id == "1.100"


@pytest.mark.parametrize("reason", ["warning", "refresh_requested"])
async def test_told_to_disconnect_it_comes_back(slack, bot, reason):
    old = slack.socket
    await old.send_json({"type": "disconnect", "reason": reason})
    await until(lambda: slack.socket not in (None, old))
    await slack.command("alice", "41007")
    assert bot.take()[0].text == "41007"


async def test_an_address_whose_ticket_is_spent_is_given_up(slack, monkeypatch):
    monkeypatch.setattr(slack_adapter, "PING_SECONDS", 0.2)
    slack.fail("socket")
    async with serving(Listener(), slack):
        assert slack.calls["open"] >= 2


async def test_a_wrong_app_token_stops_the_start_and_is_named(slack):
    (adapter,) = adapters_for(slack, SLACK_APP_TOKEN="xapp-revoked")
    await adapter.log_in()
    with pytest.raises(ChatError, match="renew SLACK_APP_TOKEN"):
        await adapter.start(Listener().receive)
    await adapter.close()


async def test_a_shortcut_brings_its_message_and_is_answered_in_its_thread(slack, bot):
    slack.add_channel("lobby", has_bot=False)
    root = await slack.say("alice", "help", channel="lobby")
    await slack.shortcut("bob", await slack.say("alice", "Killed", thread=root))
    (shortcut,) = bot.take()
    assert (shortcut.post.text, shortcut.user) == ("Killed", slack.id("bob"))
    await bot.chat.respond(shortcut.respond_to, HELLO, public=True)
    assert [post.text for post in slack.replies(root)] == ["Hello"]


async def test_an_answer_to_a_button_leaves_the_diagnosis_standing(slack, bot):
    await bot.chat.post(Place(slack.id("general")), Message("Why", buttons=(Button("A", "a"),)))
    await slack.press("bob", slack.last("bob"), "A")
    await bot.chat.respond(bot.take()[0].respond_to, HELLO, public=False)
    assert [post.text for post in slack.seen_by("bob")] == ["Why", "Hello"]


async def test_a_notification_begins_without_log_text_and_nothing_unfurls(slack, bot):
    message = Message("KeyError: 'salary'", (Code("secret line"),), notification="Job <7> failed")
    await bot.chat.post(Place(slack.id("general")), message)
    post = slack.last("bob")
    assert post.notification.startswith("Job <7> failed\n")
    assert (post.wire["unfurl_links"], post.wire["unfurl_media"]) == ("false", "false")


async def test_a_rush_in_one_channel_waits_in_line_and_answers_go_before_new_threads(slack, bot):
    channel, root = slack.id("general"), await slack.say("alice", "root")
    slack.rate_limit("post", seconds=1)
    rush = [bot.chat.post(Place(channel), Message(f"parent {number}")) for number in range(9)]
    posting = asyncio.gather(*rush, bot.chat.post(Place(channel, root.id), HELLO))
    await until(lambda: slack.calls["post"])
    await bot.chat.post(await bot.chat.direct_place(slack.id("bob")), Message("Elsewhere"))
    await posting
    first = [post.text for post in slack.seen_by("bob")][:4]
    assert first == ["Elsewhere", "parent 0", "Hello", "parent 1"]


async def test_a_missing_scope_is_named_with_its_remedy(slack, bot):
    slack.scopes -= {"channels:history", "users:read.email"}
    with pytest.raises(ChatError, match=r"scope channels:history.*reinstall"):
        await bot.chat.read(slack.id("general"), "1.1")
    assert (await bot.chat.person(slack.id("alice"))).email is None
    (adapter,) = adapters_for(slack)
    (failed,) = [check for check in await check_platform(adapter) if check.status != "ok"]
    await adapter.close()
    assert "channels:history, users:read.email" in failed.remedy


async def test_a_files_stub_is_looked_up(slack, bot):
    slack.add_channel("joint", external=True)
    await slack.say("alice", "", channel="joint", files={"a.log": b"Killed"})
    assert await bot.chat.download(bot.take()[0].post.attachments[0], 100) == b"Killed"


async def test_a_file_kept_elsewhere_is_not_fetched(slack, bot, monkeypatch):
    described = slack._file
    monkeypatch.setattr(slack, "_file", lambda file: described(file) | {"is_external": True})
    await slack.say("alice", "", files={"notes": b"x"})
    with pytest.raises(ChatError, match="kept outside Slack"):
        await bot.chat.download(bot.take()[0].post.attachments[0], 100)
    assert not slack.calls["download"]


@pytest.mark.parametrize(
    "elsewhere",
    ["https://example.org/a", "http://files.slack.com/a", "https://files.slack.com.example/a"],
)
async def test_the_token_goes_to_slack_alone(bot, elsewhere):
    first = "https://files.slack.com/a"
    with respx.mock as network:
        network.get(first).respond(302, headers={"Location": elsewhere})
        for url in first, elsewhere:
            with pytest.raises(ChatError, match="is not Slack"):
                await bot.chat.download(Attachment("F1", "a.log", 1, url), 100)
        with pytest.raises(ChatError, match="is not Slack"):
            await bot.chat.respond(elsewhere, HELLO, public=False)
        assert [str(call.request.url) for call in network.calls] == [first]


@pytest.mark.parametrize("slack", [True], indirect=True)
async def test_over_http_only_a_fresh_and_rightly_signed_request_counts(slack, bot):
    challenge = json.dumps({"type": "url_verification", "challenge": "abc"})
    said = {"type": "message", "channel": "C1", "user": "U1", "text": "hi", "ts": "1.1"}
    event = json.dumps({"type": "event_callback", "team_id": "T1", "event": said})
    async with httpx.AsyncClient(trust_env=False) as client:

        async def send(body, headers):
            return await client.post(f"{slack.bot_url}/slack/events", content=body, headers=headers)

        assert (await send(challenge, signed(challenge))).json() == {"challenge": "abc"}
        for headers in {}, signed(event, "guessed"), signed(event, age=400), signed(challenge):
            assert (await send(event, headers)).status_code == 401
        for body in "{", b"\xff":
            assert (await send(body, signed("{"))).status_code in (400, 401)
        assert not bot.events
        assert (await send(event, signed(event))).status_code == 200
    assert len(bot.events) == 1
