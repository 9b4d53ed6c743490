"""A labelled data set, whatever its form on disk."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from acquisition.images import Image, read_image
from inference.geometry import Array, Size


@dataclass(frozen=True)
class Sample:
    image: Path
    boxes: Array = field(default_factory=lambda: np.zeros((0, 4)))  # xyxy, as shares of the picture
    classes: Array = field(default_factory=lambda: np.zeros(0, int))
    mask: Path | None = None
    defective: bool = False

    def boxes_xyxy(self, size: Size) -> Array:
        boxes: Array = self.boxes * np.tile(size, 2)
        return boxes


@dataclass(frozen=True)
class Dataset:
    classes: tuple[str, ...]
    train: Sequence[Sample]
    val: Sequence[Sample]
    scored: Sequence[Sample]  # what an evaluation judges, less any pictures that the recipe learned from


def split_7_2_1(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample], list[Sample]]:
    """Train, validation and test, class by class. The same files always split the same way."""
    by_class: dict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        by_class[int(sample.classes[0]) if len(sample.classes) else -1].append(sample)
    splits: tuple[list[Sample], list[Sample], list[Sample]] = ([], [], [])
    deal = (0, 0, 0, 1, 0, 0, 2, 0, 1, 0)
    for members in by_class.values():
        members.sort(key=lambda sample: hashlib.sha256(sample.image.stem.encode(errors="replace")).digest())
        for place, sample in enumerate(members):
            splits[deal[place % len(deal)]].append(sample)
    return splits


def read_mask(path: Path) -> Image:
    """True on the defect, whether the file marks it with 1 or with 255, and despite JPEG's ripples."""
    values = read_image(path, keep_depth=True)
    if values.ndim == 3:
        values = values.max(axis=2)
    peak = int(values.max())
    return values > (peak // 2 if peak > 127 else 0)


def fingerprint(pixels: Image) -> str:
    """Names a picture by its pixels, so that a copy under another name or format is still known."""
    return hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()[:24]


def entries(folder: Path) -> dict[str, Path]:
    """A folder's entries by lower-case name."""
    return {path.name.casefold(): path for path in sorted(folder.iterdir())} if folder.is_dir() else {}
