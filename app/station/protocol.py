"""What the station and its clients say to each other: JSON, one reply to each request."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Address(Message):
    """Kept in the home, readable by its owner alone."""

    endpoint: str
    key: str


class RunOrder(Message):
    camera: str
    recipe: str
    lot: str = ""
    operator: str = ""
    count: int | None = Field(default=None, gt=0)
    rate: float | None = Field(default=None, gt=0)  # parts a second
    loop: bool = False


class State(StrEnum):
    IDLE = "idle"
    LOADING = "loading"
    RUNNING = "running"


class Status(Message):
    state: State = State.IDLE
    order: RunOrder | None = None
    run: int | None = None
    recipe: str = ""  # NAME@N
    runtime: str = ""
    simulated: bool = False
    counts: dict[str, int] = {}
    sequence: int = 0  # of the run's last logged part
    parts_per_minute: float = 0
    fault: str = ""
    notice: str = ""


class Preview(Message):
    """The newest logged part. Its pixels lie in the shared memory that is named, until the next request."""

    record: dict[str, Any]
    shapes: dict[str, list[list[list[float]]]]
    memory: str | None
    shape: tuple[int, ...]


class Request(Message):
    command: Literal["status", "start", "stop"] = "status"
    order: RunOrder | None = None
    preview_after: int | None = None  # send a preview if there is one with a later sequence number


class Reply(Message):
    status: Status
    preview: Preview | None = None
