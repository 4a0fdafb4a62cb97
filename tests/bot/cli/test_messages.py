from bot.cli.messages import message_lines
from handlers.ports.message import Message


def test_a_footer_cannot_steer_the_terminal():
    shown = "".join(message_lines(Message("Job 7", footer="one\x1b]0;title\x07")))
    assert "one" in shown
    assert "\x1b]" not in shown
    assert "\x07" not in shown
