"""A camera that shows picture files."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from acquisition.camera import Frame
from acquisition.images import ImageError, read_image


class FileCamera:
    simulated = False

    def __init__(self, paths: Sequence[Path], *, loop: bool = False) -> None:
        self._paths = enumerate(itertools.cycle(paths) if loop else paths, start=1)

    def grab(self) -> Frame | None:
        for number, path in self._paths:
            try:
                return Frame(number, str(path), read_image(path))
            except ImageError as error:
                return Frame(number, str(path), None, str(error))
        return None

    def close(self) -> None:
        self._paths = enumerate(())
