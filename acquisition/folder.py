"""Cameras that show picture files: those that are given, or those that arrive in a folder."""

import itertools
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from acquisition.camera import PATIENCE, EndOfFrames, Frame, Traits
from acquisition.images import ImageError, find_images, read_image

SETTLE_SECONDS = 0.5  # a file that has not changed for so long is tried
GIVE_UP_SECONDS = 10  # and if it still cannot be read after so long, it is an error


def _frame_of(number: int, path: Path) -> Frame:
    try:
        return Frame(number, str(path), read_image(path))
    except ImageError as error:
        return Frame(number, str(path), None, str(error))


class FileCamera:
    traits = Traits()

    def __init__(self, paths: Sequence[Path], *, loop: bool = False) -> None:
        self._paths = enumerate(itertools.cycle(paths) if loop else paths, start=1)

    def grab(self) -> Frame:
        for number, path in self._paths:
            return _frame_of(number, path)
        raise EndOfFrames

    def close(self) -> None:
        self._paths = enumerate(())


@dataclass
class _Sighting:
    state: tuple[int, int]  # time of change, and size
    since: float
    shown: bool


class WatchedFolder:
    """Shows each file once it is completely written, and again if it is replaced. It never moves or deletes one."""

    traits = Traits()

    def __init__(self, folder: Path, judged: Mapping[str, float], on_fault: Callable[[str], None]) -> None:
        """`judged` has the time at which earlier runs logged each file, so that a restart repeats and misses none."""
        self._folder, self._on_fault = folder, on_fault
        self._files: dict[Path, _Sighting] = {}
        self._settled: list[Path] = []  # the oldest last
        self._next_scan, self._number = 0.0, 0
        self._scan()
        for path, seen in self._files.items():
            seen.shown = seen.state[0] / 1e9 <= judged.get(str(path), -1)

    def grab(self) -> Frame | None:
        while self._settled:
            path = self._settled.pop()
            seen, frame = self._files[path], _frame_of(self._number + 1, path)
            hopeless = time.monotonic() - seen.since > GIVE_UP_SECONDS
            if _state(path) == seen.state and (frame.pixels is not None or hopeless):
                seen.shown, self._number = True, frame.id
                return frame
        time.sleep(min(PATIENCE, max(0, self._next_scan - time.monotonic())))
        if time.monotonic() >= self._next_scan:
            try:
                self._scan()
                self._on_fault("")
            except ImageError as error:  # a network share may come back
                self._next_scan = time.monotonic() + 1
                self._on_fault(str(error))
        return None

    def close(self) -> None:
        self._files, self._settled = {}, []

    def _scan(self) -> None:
        now, files = time.monotonic(), {}
        for path in find_images(self._folder):
            if state := _state(path):
                seen = self._files.get(path)
                files[path] = seen if seen and seen.state == state else _Sighting(state, now, shown=False)
        self._files = files
        settled = (path for path, seen in files.items() if not seen.shown and now - seen.since >= SETTLE_SECONDS)
        self._settled = sorted(settled, key=lambda path: (files[path].state[0], path), reverse=True)
        # A folder of many files is scanned less often, so that it takes a tenth of a core at most.
        self._next_scan = now + max(PATIENCE, 10 * (time.monotonic() - now))


def _state(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_mtime_ns, stat.st_size
    return None
