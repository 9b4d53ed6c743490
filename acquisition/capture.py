"""The capture thread: it takes frames while the last ones are being inspected."""

import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

from acquisition.camera import PATIENCE, Acquisition, CameraError, EndOfFrames
from acquisition.feed import Feed
from resources.messages import Message

QUEUE_DEPTH = 6  # parts with pictures
_TOO_BUSY = Message("too_busy", "the station was too busy to judge this part: slow the line")
_MOST_FAULTS = 10_000  # which hold no picture


def too_busy_for(part: Acquisition) -> Acquisition:
    """The part without its pictures."""
    given_up = {
        view: replace(frame, pixels=None, fault=_TOO_BUSY)
        for view, frame in part.frames.items()
        if frame.pixels is not None
    }
    return replace(part, frames={**part.frames, **given_up})


class Capture:
    """Iterates over a feed's parts, through a bounded queue.

    When the queue is full, a live camera's part is given up and comes out as a fault. Any other camera waits.
    """

    def __init__(
        self,
        feed: Feed,
        *,
        live: bool = False,
        count: int | None = None,
        stop: Callable[[], bool] = lambda: False,
        on_idle: Callable[[], None] = lambda: None,
    ) -> None:
        """Once `stop` says so, the parts already taken still come out. `on_idle` is called by a reader that waits."""
        self._on_idle = on_idle
        self._feed, self._live, self._count, self._stop = feed, live, count, stop
        self._parts: queue.Queue[Acquisition | None] = queue.Queue(_MOST_FAULTS)
        self._room = threading.Semaphore(QUEUE_DEPTH)
        self._failure: Exception | None = None
        self._leaving = self._ended = False
        self.exhausted = False  # the feed or the count has run out
        self.taken = 0

    def __enter__(self) -> "Capture":
        threading.Thread(target=self._take_parts, name="capture", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving = True
        while not self._ended:
            self._next()

    def __iter__(self) -> Iterator[Acquisition]:
        while (part := self._next()) is not None:
            yield part
        if self._failure is not None:
            raise CameraError(
                Message("capture_failed", "the camera failed: {cause}", cause=str(self._failure))
            ) from self._failure

    def _next(self) -> Acquisition | None:
        while True:
            try:
                part = self._parts.get(timeout=PATIENCE)
                break
            except queue.Empty:
                self._on_idle()
        self._ended = part is None
        if part is not None and part.has_pictures:
            self._room.release()
        return part

    def _take_parts(self) -> None:
        try:
            while not (self.exhausted or self._leaving or self._stop()):
                for part in self._feed.take():
                    if not self.exhausted:
                        self._put(part)
        except EndOfFrames:
            self.exhausted = True
        except Exception as failure:
            self._failure = failure
        finally:
            self._parts.put(None)

    def _put(self, part: Acquisition) -> None:
        if part.has_pictures and not self._room.acquire(blocking=not self._live):
            part = too_busy_for(part)
        self._parts.put(part)
        self.taken += 1
        self.exhausted = self.taken == self._count
