"""The chat platforms' settings. They come from the environment, never from the config file."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, SecretStr, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.config.section import checked_web_url, shaped

Address = Annotated[str, AfterValidator(checked_web_url)]
Secret = Annotated[
    SecretStr,
    shaped(r"[ -~]+", "it is empty, or has a line break or an odd character; copy it again"),
]
BotToken = Annotated[
    Secret, shaped("xoxb-.*", "give the Bot User OAuth Token, which begins with xoxb-")
]
AppToken = Annotated[Secret, shaped("xapp-.*", "give an app-level token, which begins with xapp-")]


class Environment(BaseSettings):
    """Each variable NAME may instead be kept in a file, named by NAME_FILE."""

    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True, frozen=True)

    @classmethod
    def variable(cls, field: str) -> str:
        return f"{cls.model_config['env_prefix']}{field}".upper()

    @classmethod
    def wanted(cls) -> bool:
        """Whether any of this platform's variables is set."""
        names = [cls.variable(field) + end for field in cls.model_fields for end in ("", "_FILE")]
        return any(map(os.environ.get, names))

    def secrets(self) -> list[str]:
        kept = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        return " ".join(kept).replace(",", " ").split()

    @model_validator(mode="before")
    @classmethod
    def _read_files(cls, values: dict[str, Any]) -> dict[str, Any]:
        for field in cls.model_fields:
            name = cls.variable(field)
            if not (path := os.environ.get(f"{name}_FILE")):
                continue
            if field in values:
                raise ValueError(f"set {name} or {name}_FILE, not both")
            try:
                values[field] = Path(path).read_text("utf-8-sig")
            except (OSError, UnicodeDecodeError) as error:
                why = getattr(error, "strerror", "not UTF-8 text")
                raise ValueError(f"{name}_FILE: {why}") from None
        return values


class SlackSettings(Environment):
    model_config = SettingsConfigDict(env_prefix="SLACK_")

    bot_token: BotToken
    # For Socket Mode.
    app_token: AppToken | None = None
    # For signed HTTP, which is used when there is no app token.
    signing_secret: Secret | None = None
    api_url: Address = "https://slack.com/api"
    # Set this if people cannot choose their own address, as with single sign-on.
    vouch_for: Literal["email"] | None = None

    @model_validator(mode="after")
    def _can_receive_events(self) -> Self:
        if not (self.app_token or self.signing_secret):
            raise ValueError("set SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP)")
        return self


class MattermostSettings(Environment):
    model_config = SettingsConfigDict(env_prefix="MATTERMOST_")

    url: Address
    token: Secret
    # The slash command's token. Each team has its own: separate them with commas.
    command_token: Secret | None = None
    # Where the Mattermost server reaches whyjob's listener. Without it there are no buttons.
    callback_url: Address | None = None
    # Names the field that people cannot change. The server does not tell a bot which that is.
    vouch_for: Literal["email", "username"] | None = None
