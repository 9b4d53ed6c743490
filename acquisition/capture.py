"""The capture thread: it takes frames while the last ones are being inspected."""

import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from types import TracebackType

from acquisition.camera import Camera, CameraError, Frame

_QUEUE_DEPTH = 4


class Capture:
    """Iterates over a camera's frames. The queue is bounded, and when it is full the camera waits.

    A frame that the camera lost comes out too, as a fault, so that nothing goes unaccounted for.
    """

    def __init__(
        self,
        camera: Camera,
        *,
        count: int | None = None,
        rate: float | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """`rate` is in frames a second. Once `stop` is set, the frames already taken still come out."""
        self._camera, self._count, self._rate = camera, count, rate
        self._stop = stop or threading.Event()
        self._frames: queue.Queue[Frame | None] = queue.Queue(_QUEUE_DEPTH)
        self._failure: Exception | None = None
        self._ended = False
        self._thread = threading.Thread(target=self._take_frames, name="capture", daemon=True)

    def __enter__(self) -> "Capture":
        self._thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stop.set()
        while not self._ended:
            self._ended = self._frames.get() is None
        self._camera.close()

    def __iter__(self) -> Iterator[Frame]:
        while (frame := self._frames.get()) is not None:
            yield frame
        self._ended = True
        if self._failure is not None:
            raise CameraError(f"the camera failed: {self._failure}") from self._failure

    def _take_frames(self) -> None:
        try:
            for number, frame in enumerate(self._frames_and_gaps(), start=1):
                self._frames.put(frame)
                if number == self._count:
                    break
        except Exception as failure:
            self._failure = failure
        finally:
            self._frames.put(None)

    def _frames_and_gaps(self) -> Iterator[Frame]:
        expected, due = 1, time.monotonic()
        while not self._stop.wait(due - time.monotonic()) and (frame := self._camera.grab()) is not None:
            if self._rate:
                due = max(due + 1 / self._rate, time.monotonic())
            for lost in range(expected, frame.id):
                yield replace(frame, id=lost, source=f"frame {lost}", pixels=None, fault="the camera lost this frame")
            expected = frame.id + 1
            yield frame
