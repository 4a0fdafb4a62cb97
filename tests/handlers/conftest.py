"""The conversations' site, for the tests here that need the whole bot."""

from tests.conversations.conftest import chat, serve
from tests.conversations.site.conftest import site

__all__ = ["chat", "serve", "site"]
