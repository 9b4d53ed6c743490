"""A labelled data set, whatever its form on disk."""

import hashlib
import math
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from acquisition.images import Image, is_stored_on_its_side, read_image
from inference.datasets.names import SPLITS
from inference.errors import InferenceError
from inference.geometry import Array, Size, size_of
from resources.messages import Message

MAX_TEXT_BYTES = 16 * 2**20
MAX_BOXES = 1000  # on one picture
OVERSHOOT = 0.05  # labelling tools let a box stray this far outside the picture
COPIES_OF_DEFECTIVE = "Not learned as good parts, because the same picture is also labelled defective"
_MOST_MASK_VALUES = 16  # more than these are soft edges or the ripples of JPEG, and not classes

# Told of a fault in one picture's labels. If it returns, that picture is passed over.
OnFault: TypeAlias = Callable[[Exception], None]


@dataclass(frozen=True)
class Sample:
    image: Path
    boxes: Array = field(default_factory=lambda: np.zeros((0, 4)))  # xyxy, as shares of the picture
    classes: Array = field(default_factory=lambda: np.zeros(0, int))
    mask: Path | None = None
    defective: bool = False
    labelled_size: Size | None = None  # where the labels were in pixels

    def boxes_xyxy(self, size: Size) -> Array:
        width, height = self.labelled_size or size
        if len(self.boxes) and not math.isclose(width / height, size[0] / size[1], rel_tol=0.02):
            cause = (
                "its EXIF tag turns it, and labelling tools differ on that: save it upright and label it again"
                if is_stored_on_its_side(self.image)
                else "it has been turned or cropped since, so label it again"
            )
            raise InferenceError(f"{self.image} is {size[0]}×{size[1]}, but was labelled as {width}×{height}: {cause}")
        boxes: Array = self.boxes * np.tile(size, 2)
        return boxes

    def read(self) -> Image:
        """The picture, if its boxes and its mask fit it."""
        pixels = read_image(self.image)
        self.boxes_xyxy(size_of(pixels))
        if self.mask and size_of(read_image(self.mask)) != size_of(pixels):
            raise InferenceError(
                Message(
                    "mask_size",
                    "{mask} is not the size of {picture}: export it again",
                    mask=str(self.mask),
                    picture=str(self.image),
                )
            )
        return pixels


@dataclass(frozen=True)
class Dataset:
    classes: tuple[str, ...]
    train: Sequence[Sample]
    val: Sequence[Sample]
    scored: Sequence[Sample]  # what an evaluation judges, less any pictures that the recipe learned from
    remarks: Sequence[str] = ()  # what was passed over, in short
    notes: Mapping[str, Sequence[Path]] = field(default_factory=dict)  # and with every file

    def only_scored(self) -> list[Sample]:
        others = {sample.image for sample in (*self.train, *self.val)}
        return [sample for sample in self.scored if sample.image not in others]

    @classmethod
    def of_splits(cls, classes: tuple[str, ...], splits: Mapping[str, Sequence[Sample]], *, by_folders: bool) -> Self:
        """With no split given, it is split here."""
        train, val, test = (splits.get(name, []) for name in SPLITS)
        defective = [sample for sample in test if sample.defective]
        if by_folders and defective and not any(sample.defective for sample in (*train, *val)):
            # MVTec AD's way: all defects lie in test, so a detector must learn from some of them.
            good = [sample for sample in test if not sample.defective]
            return cls(classes, *split_7_2_1([*defective, *([*train, *val] or good)])[:2], [*good, *defective])
        if val or test:
            return cls(classes, train, val, test or val)
        return cls(classes, *split_7_2_1(train)[:2], train)


def split_7_2_1(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample], list[Sample]]:
    """Train, validation and test, class by class. The same files always split the same way."""
    by_class: dict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        by_class[int(sample.classes[0]) if len(sample.classes) else -1 - sample.defective].append(sample)
    splits: tuple[list[Sample], list[Sample], list[Sample]] = ([], [], [])
    deal = (0, 0, 0, 1, 0, 0, 2, 0, 1, 0)
    for members in by_class.values():
        members.sort(key=lambda sample: hashlib.sha256(sample.image.stem.encode(errors="replace")).digest())
        for place, sample in enumerate(members):
            splits[deal[place % len(deal)]].append(sample)
    return splits


def read_mask(path: Path) -> Image:
    """True on the defect, whether the file marks it with 1 or with 255, and despite JPEG's ripples."""
    values = read_image(path)
    if values.ndim == 3:
        values = values.max(axis=2)
    peak = int(values.max())
    soft = peak > 127 and np.count_nonzero(np.bincount(values.ravel())) > _MOST_MASK_VALUES
    return values > (peak // 2 if soft else 0)


def fingerprint(pixels: Image) -> str:
    """Names a picture by its pixels, so that a copy under another name or format is still known."""
    return hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()[:24]


def good_copies_of_defective(samples: Sequence[Sample], fingerprints: Mapping[Path, str]) -> list[Path]:
    known = [sample for sample in samples if sample.image in fingerprints]
    defective = {fingerprints[sample.image] for sample in known if sample.defective}
    return [sample.image for sample in known if not sample.defective and fingerprints[sample.image] in defective]


def absolute(path: Path) -> Path:
    """Links are not followed: images/ may be one, and labels/ still lies beside it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def exists(path: Path) -> bool:
    """For a path that a file states. It may be another computer's, and not even be allowed on this one."""
    return os.path.exists(path)  # noqa: PTH110


def read_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise InferenceError(
                Message(
                    "file_too_large",
                    "{path} is larger than {most} MB, the limit for such a file",
                    path=str(path),
                    most=most_bytes >> 20,
                )
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InferenceError(
            Message("unreadable", "{path} cannot be read: {cause}", path=str(path), cause=str(error.strerror))
        ) from error
    except UnicodeDecodeError as error:
        raise InferenceError(
            Message("not_utf8", "{path} is not UTF-8 text: save it as UTF-8", path=str(path))
        ) from error
