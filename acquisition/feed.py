"""A camera's frames, with every one accounted for."""

import time
from dataclasses import replace
from typing import Protocol

from acquisition.camera import PATIENCE, Camera, Frame

_MOST_LOST = 10_000  # a larger jump is a fault of the counter


class Feed(Protocol):
    """Each frame that it gives is owed one outcome."""

    def take(self) -> list[Frame]:
        """Waits briefly, and may give none. Raises `EndOfFrames` when the camera does."""

    def finish(self) -> list[Frame]:
        """What it still holds when the run ends."""


class EveryFrame:
    """A frame that the camera lost or repeated comes out too, as a fault."""

    def __init__(self, camera: Camera, rate: float | None = None) -> None:
        """`rate`, in frames a second, paces a camera that waits for the station."""
        self._camera, self._period = camera, 1 / rate if rate and not camera.traits.live else 0
        self._expected, self._due = 1, time.monotonic()

    def take(self) -> list[Frame]:
        if (wait := self._due - time.monotonic()) > 0:
            time.sleep(min(wait, PATIENCE))
            if wait > PATIENCE:
                return []
        if (frame := self._camera.grab()) is None:
            return []
        self._due = max(self._due + self._period, time.monotonic())
        if frame.id < self._expected:
            return [replace(frame, pixels=None, fault="the camera repeated the number of an earlier frame")]
        missing, self._expected = range(self._expected, frame.id), frame.id + 1
        fault = "the camera lost this frame"
        if len(missing) > _MOST_LOST:
            missing, fault = missing[-1:], f"the camera's frame number jumped by {len(missing)}"
        return [*(Frame(lost, f"frame {lost}", None, fault, frame.taken_at) for lost in missing), frame]

    def finish(self) -> list[Frame]:
        return []
