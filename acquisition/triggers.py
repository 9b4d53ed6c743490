"""One frame for each trigger, from any camera."""

import queue
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from acquisition.camera import PATIENCE, Camera, Frame
from acquisition.feed import EveryFrame
from acquisition.hosting import HostedCamera

_FRAME_SECONDS = 2  # the longest wait for a camera that the trigger does not fire


@dataclass(frozen=True)
class Trigger:
    part_id: str = ""
    refusal: str = ""  # why it came at a time when no frame could be taken
    on_taken: Callable[[], None] = lambda: None
    at: float = field(default_factory=time.perf_counter)


class OnTrigger:
    """A camera that waits is asked for a frame. Of a live one, the next frame is taken."""

    def __init__(self, camera: Camera, triggers: "queue.SimpleQueue[Trigger]") -> None:
        self._camera, self._frames, self._triggers = camera, EveryFrame(camera), triggers
        self._pending: Trigger | None = None
        self._ahead: deque[Frame] = deque()
        self._number = 0
        self._exposing = False

    def take(self) -> list[Frame]:
        return self._take_live() if self._camera.traits.live else self._take_on_demand()

    def finish(self) -> list[Frame]:
        owed = []
        while self._next_trigger(0):
            owed.append(self._fault("the station stopped before it took a picture"))
        return owed

    def _take_on_demand(self) -> list[Frame]:
        asked_already = self._pending is not None
        trigger = self._next_trigger(PATIENCE)
        if trigger and trigger.refusal:
            return [self._fault(trigger.refusal)]
        if not asked_already and isinstance(self._camera, HostedCamera) and not self._camera.keep_alive():
            return [self._fault("the camera is away")] if trigger else []
        if trigger is None:
            return []
        if not self._ahead:
            frames = self._frames.take()
            # A simulated line has a part for each frame number. A real camera's spare frame is no part's.
            self._ahead.extend(frames[:1] if self._camera.traits.real else frames)
        return [self._answer(self._ahead.popleft())] if self._ahead else []

    def _take_live(self) -> list[Frame]:
        owed, free = [], self._camera.traits.free_running
        for frame in self._frames.take():
            owed += self._overdue()
            if self._pending is None or frame.taken_at < self._pending.at:
                owed += [] if free else [replace(frame, pixels=None, fault="a frame came before its trigger")]
            elif self._exposing:  # the first to arrive was begun before the trigger
                self._exposing = False
            else:
                owed.append(self._answer(frame))
        return owed + self._overdue()

    def _overdue(self) -> list[Frame]:
        owed = []
        while (one := self._next_trigger(0)) and (one.refusal or time.perf_counter() - one.at > _FRAME_SECONDS):
            owed.append(self._fault(one.refusal or "no frame came after the trigger"))
        return owed

    def _next_trigger(self, seconds: float) -> Trigger | None:
        if self._pending is None:
            with suppress(queue.Empty):
                self._pending, self._exposing = self._triggers.get(timeout=seconds), self._camera.traits.free_running
        return self._pending

    def _fault(self, cause: str) -> Frame:
        return self._answer(Frame(0, "trigger", None, cause))

    def _answer(self, frame: Frame) -> Frame:
        trigger, self._pending, self._number = self._pending, None, self._number + 1
        assert trigger is not None
        trigger.on_taken()
        return replace(frame, id=self._number, part_id=trigger.part_id, taken_at=trigger.at)
