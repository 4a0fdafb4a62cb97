"""What all parts of the config have in common."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    SecretStr,
    ValidationInfo,
)

# With upper limits, because a date cannot be moved by any amount.
Days = Annotated[int, Field(gt=0, le=36500)]
Minutes = Annotated[int, Field(gt=0, le=1_000_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def checked_web_url(url: str) -> str:
    try:
        return str(HttpUrl(url)).rstrip("/")
    except ValueError:
        raise ValueError("write a complete URL, beginning with https://") from None


def _existing_path(path: Path, info: ValidationInfo) -> Path:
    """A relative path starts from the config file's folder."""
    folder: Path = (info.context or {}).get("folder", Path())
    try:
        path = folder / path.expanduser()
        path.stat()
    except RuntimeError:
        raise ValueError(f"{path}: there is no such user") from None
    except FileNotFoundError:
        raise ValueError(f"{path} does not exist") from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    return path


ExistingPath = Annotated[Path, AfterValidator(_existing_path)]


def shaped(pattern: str, advice: str) -> AfterValidator:
    """Checks that a text or a secret matches `pattern`. If not, the error gives `advice`."""

    def check(value: str | SecretStr) -> str | SecretStr:
        text = value if isinstance(value, str) else value.get_secret_value()
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return value

    return AfterValidator(check)
