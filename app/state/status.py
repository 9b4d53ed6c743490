"""What the station was ordered to do, and how it stands. `varispect status --json` prints this."""

from collections.abc import Collection
from enum import StrEnum
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from app.core.errors import StationError
from app.core.settings import Address
from app.core.verdict import summary
from resources.messages import Message

MessageData: TypeAlias = dict[str, Any]  # a `Message.as_data()`


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class RunOrder(Model):
    camera: str = ""  # the SPEC for a recipe with one view
    cameras: dict[str, str] = {}  # or a SPEC for each view
    recipe: str
    lot: str | None = None  # None: that of a run which was cut off, if the last one was
    resume: bool = False  # go on with the recipe and the lot that a run which was cut off had changed to
    lot_code: str = ""  # that the marking must bear
    operator: str = ""
    count: int | None = Field(default=None, gt=0)
    rate: float | None = Field(default=None, gt=0)  # parts a second
    loop: bool = False
    every_frame: bool = False
    stepped: bool = False  # a part is inspected only on a `trigger` request
    modbus: Address | None = None  # instead of the station's own setting
    shadow: bool = False
    commissioning: bool = False
    simulated_plc: bool = False
    golden: bool = False  # begin with a check

    def cameras_for(self, views: Collection[str]) -> dict[str, str]:
        """A SPEC for each of a recipe's views, in their order."""
        given = self.cameras or (dict.fromkeys(views, self.camera) if len(views) == 1 and self.camera else {})
        if missing := [view for view in views if view not in given]:
            raise StationError(
                Message(
                    "view_without_camera",
                    "the recipe has the views {views}, and each needs a camera: give --camera {view}=SPEC",
                    views=", ".join(views),
                    view=missing[0],
                )
            )
        return {view: given[view] for view in views}


class RunState(StrEnum):
    IDLE = "idle"
    LOADING = "loading"
    RUNNING = "running"


class LineStatus(Model):
    address: str  # empty for the simulated PLC
    holding: list[int]
    inputs: list[int]
    conveyor: list[tuple[float, int | None]] = []  # each part's share of the way, and its bin if it has been told
    bins: dict[int, int] = {}


class Interlock(Model):
    """A reason for not being ready that holds until its cause is gone."""

    kind: str  # camera, log, check, GPU or recipe
    view: str = ""  # of a camera
    message: MessageData


class StatusMessages(Model):
    """The texts of a `Status`, in the form that can be translated."""

    fault: list[MessageData] = []
    notice: list[MessageData] = []
    alarms: dict[str, MessageData] = {}
    sample: MessageData | None = None
    last_check: MessageData | None = None


class Status(Model):
    state: RunState = RunState.IDLE
    order: RunOrder | None = None
    run: int | None = None
    recipe: str = ""  # NAME@N
    views: list[str] = []  # of that recipe
    runtime: str = ""
    simulated: bool = False
    lot: str = ""
    counts: dict[str, int] = {}  # of the lot, earlier runs included
    run_counts: dict[str, int] = {}
    sequence: int = 0  # of the last row of the log that can no longer be withdrawn
    parts_per_minute: float = 0
    latency_ms: float = 0  # from the last frame to its verdict on disk
    limits: tuple[float, float] | None = None  # of the anomaly score, in the first view that has one
    view_limits: dict[str, tuple[float, float]] = {}
    ready: bool = False
    loading: bool = False  # another recipe
    stopping: bool = False
    interlocks: list[Interlock] = []
    obstacles: dict[str, str] = {}  # their texts, by kind
    fault: str = ""  # why it is not sorting
    alarms: dict[str, str] = {}  # by kind, and with several views KIND:VIEW
    sample: str = ""  # the golden sample that it waits for
    last_check: str = ""
    line: LineStatus | None = None
    notice: str = ""  # what is amiss, though it sorts
    messages: StatusMessages = StatusMessages()

    def interlocked_by(self, kind: str) -> bool:
        return any(interlock.kind == kind for interlock in self.interlocks)

    def sentence(self) -> str:
        state = "ready" if self.ready else "not ready" if self.state is RunState.RUNNING else self.state
        rate = f"{self.parts_per_minute:.0f} parts/min" if self.parts_per_minute else ""
        facts = (
            state,
            self.fault,
            self.recipe,
            self.lot and f"lot {self.lot}",
            summary(self.counts),
            rate,
            *self.alarms.values(),
            self.notice,
        )
        return " | ".join(filter(None, facts))
