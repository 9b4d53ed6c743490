"""Settings that people read and edit: TOML files, and key=value on the command line."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from app.core.errors import StationError, describe_invalid
from app.core.files import write_whole
from resources.messages import Message

_MAX_BYTES = 2**20


class Document(BaseModel):
    """It refuses a key that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_data())

    def write(self, path: Path, *, private: bool = False) -> None:
        write_whole(path, self.as_toml().encode(), private=private)

    @classmethod
    def from_data(cls, data: dict[str, Any], origin: str) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise StationError(f"{origin}: {describe_invalid(error)}") from error

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.from_data(read_toml(path), str(path))

    def with_assignments(self, assignments: Iterable[str]) -> Self:
        data = self.as_data()
        for key, text in map(split_assignment, assignments):
            assign(data, key, text, data)
        return self.from_data(data, "the change is refused")

    def by_key(self, beside: Self | None = None) -> dict[str, Any]:
        return dict(flatten(self.as_data()))

    def differences(self, other: Self) -> dict[str, tuple[Any, Any]]:
        """By dotted key: the value here, and that in the other."""
        own, theirs = self.by_key(other), other.by_key(self)
        return {key: (own.get(key), theirs.get(key)) for key in own | theirs if own.get(key) != theirs.get(key)}


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_BYTES:
        raise StationError(
            Message("settings_too_large", "{path} is larger than 1 MB, the limit for settings", path=str(path))
        )
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StationError(
            Message("not_toml", "{path} is not TOML in UTF-8: {cause}", path=str(path), cause=Message.of(error))
        ) from error


def split_assignment(assignment: str) -> tuple[str, str]:
    key, sign, text = (piece.strip() for piece in assignment.partition("="))
    if not sign:
        raise StationError(f"'{key.partition(':')[0]}' has no value: write it as key=value")
    return key, text


def assign(data: dict[str, Any], key: str, text: str, known: dict[str, Any]) -> None:
    """Set a dotted key. A list stands in square brackets, and no text means the default.

    `known` has every table that a key may name, because a class's name may itself have dots in it.
    """
    for name in sorted(known, key=len, reverse=True):
        if isinstance(known[name], dict) and key.startswith(f"{name}."):
            assign(data.setdefault(name, {}), key.removeprefix(f"{name}."), text, known[name])
            return
    if text.startswith("[") and text.endswith("]"):
        data[key] = [item.strip() for item in text[1:-1].split(",") if item.strip()]
    elif text or key not in known:  # a misspelt key is then refused by name
        data[key] = text or None
    else:
        data.pop(key, None)


def flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
