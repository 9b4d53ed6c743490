"""What Pascal VOC, LabelMe and COCO have in common: named boxes in pixels."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from acquisition.images import read_image
from inference.datasets.samples import MAX_BOXES, MAX_TEXT_BYTES, OVERSHOOT, SPLIT_NAMES, Dataset, Sample, read_text
from inference.errors import InferenceError
from inference.geometry import Size, size_of

NamedBox: TypeAlias = tuple[str, float, float, float, float]


@dataclass(frozen=True)
class Marked:
    image: Path
    split: str
    boxes: Sequence[NamedBox] = ()  # as shares of the picture
    size: Size | None = None


def mark(image: Path, split: str, boxes: Sequence[NamedBox], stated: Sequence[Any], origin: object) -> Marked:
    """From boxes in pixels. Some tools state no size, or 0."""
    if len(boxes) > MAX_BOXES:
        raise InferenceError(f"{origin} has more than {MAX_BOXES} boxes: cut the picture into smaller ones")
    width, height = (round(float(side or 0)) for side in stated)
    if boxes and min(width, height) <= 0:
        width, height = size_of(read_image(image))
    shares = []
    for number, (name, x1, y1, x2, y2) in enumerate(boxes, start=1):
        (left, right), (top, bottom) = sorted((x1 / width, x2 / width)), sorted((y1 / height, y2 / height))
        inside = all(math.isfinite(edge) and -OVERSHOOT <= edge <= 1 + OVERSHOOT for edge in (left, top, right, bottom))
        if not inside or min(right, 1) <= max(left, 0) or min(bottom, 1) <= max(top, 0) or not name.strip():
            raise InferenceError(
                f"{origin}, box {number}: it has no name, no area, or lies outside the {width}×{height} picture; "
                "correct it or delete it"
            )
        shares.append((name.strip(), max(left, 0), max(top, 0), min(right, 1), min(bottom, 1)))
    return Marked(image, split, list(dict.fromkeys(shares)), (width, height) if boxes else None)


def as_dataset(pictures: Sequence[Marked], remarks: Sequence[str], classes: Iterable[str] = ()) -> Dataset:
    """Classes that no list puts in order are taken in that of the alphabet."""
    names = tuple(dict.fromkeys([*classes, *sorted({box[0] for picture in pictures for box in picture.boxes})]))
    numbers = {name: number for number, name in enumerate(names)}
    splits: dict[str, list[Sample]] = {}
    for picture in pictures:
        boxes = np.array([box[1:] for box in picture.boxes]).reshape(-1, 4)
        indices = np.array([numbers[box[0]] for box in picture.boxes], int)
        splits.setdefault(picture.split, []).append(
            Sample(picture.image, boxes, indices, None, len(boxes) > 0, picture.size)
        )
    alike = len({name.casefold() for name in names}) < len(names)
    return Dataset.of_splits(names, splits, [*remarks, *["Some classes differ only in letter case."] * alike])


def split_of(path: Path, root: Path, *, by_name: bool = False) -> str:
    """By a folder on its way such as val/ or train2017/, or `by_name` also by its own."""
    parts = path.relative_to(root).parts[: None if by_name else -1]
    words = (word for part in reversed(parts) for word in re.findall("[a-z]+", part.casefold()))
    return next((split for word in words for split, names in SPLIT_NAMES.items() if word in names), "train")


def read_json(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> Any:
    try:
        return json.loads(read_text(path, most_bytes))
    except (ValueError, RecursionError) as error:
        raise InferenceError(f"{path} is not valid JSON ({error}): export it again") from error


@contextmanager
def as_form(name: str, origin: object) -> Iterator[None]:
    """A field that is missing, or of the wrong kind, is a fault of the file."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise InferenceError(f"{origin} is not valid {name} ({error!r}): export it again") from error
