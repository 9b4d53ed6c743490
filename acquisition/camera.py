"""What the station needs from any source of frames."""

import time
from dataclasses import dataclass, field
from typing import Protocol

from acquisition.images import Image


class CameraError(Exception):
    """A camera cannot be opened. The message names the cause and the remedy."""


@dataclass(frozen=True, slots=True)
class Frame:
    """One exposure, or the record of one that failed: then `pixels` is None and `fault` says why."""

    id: int  # counts up by one from 1, so a gap is a lost frame
    source: str
    pixels: Image | None
    fault: str = ""
    taken_at: float = field(default_factory=time.perf_counter)


class Camera(Protocol):
    @property
    def simulated(self) -> bool:
        """Whether the parts are rendered."""

    def grab(self) -> Frame | None:
        """The next frame, or None when the source has no more."""

    def close(self) -> None: ...
