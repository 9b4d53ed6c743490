"""The capture thread: it takes frames while the last ones are being inspected."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from acquisition.camera import PATIENCE, CameraError, EndOfFrames, Frame
from acquisition.feed import EveryFrame, Feed
from acquisition.folder import FileCamera

QUEUE_DEPTH = 6  # pictures
TOO_BUSY = "the station was too busy to judge this part: slow the line"
_MOST_FAULTS = 10_000  # which hold no picture


class Capture:
    """Iterates over a feed's frames, through a bounded queue.

    When the queue is full, a live camera's frame is given up and comes out as a fault. Any other camera waits.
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
        """Once `stop` says so, the frames already taken still come out. `on_idle` is called by a reader that waits."""
        self._on_idle = on_idle
        self._feed, self._live, self._count, self._stop = feed, live, count, stop
        self._frames: queue.Queue[Frame | None] = queue.Queue(_MOST_FAULTS)
        self._room = threading.Semaphore(QUEUE_DEPTH)
        self._failure: Exception | None = None
        self._leaving = self._ended = False
        self.exhausted = False  # the feed or the count has run out
        self.taken = 0

    @classmethod
    def of_files(cls, paths: Sequence[Path]) -> "Capture":
        return cls(EveryFrame(FileCamera(paths)))

    def __enter__(self) -> "Capture":
        threading.Thread(target=self._take_frames, name="capture", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving = True
        while not self._ended:
            self._next()

    def __iter__(self) -> Iterator[Frame]:
        while (frame := self._next()) is not None:
            yield frame
        if self._failure is not None:
            raise CameraError(f"the camera failed: {self._failure}") from self._failure

    def _next(self) -> Frame | None:
        while True:
            try:
                frame = self._frames.get(timeout=PATIENCE)
                break
            except queue.Empty:
                self._on_idle()
        self._ended = frame is None
        if frame is not None and frame.pixels is not None:
            self._room.release()
        return frame

    def _take_frames(self) -> None:
        try:
            while not (self.exhausted or self._leaving or self._stop()):
                for frame in self._feed.take():
                    if not self.exhausted:
                        self._put(frame)
        except EndOfFrames:
            self.exhausted = True
        except Exception as failure:
            self._failure = failure
        finally:
            self._frames.put(None)

    def _put(self, frame: Frame) -> None:
        if frame.pixels is not None and not self._room.acquire(blocking=not self._live):
            frame = replace(frame, pixels=None, fault=TOO_BUSY)
        self._frames.put(frame)
        self.taken += 1
        self.exhausted = self.taken == self._count
