"""What a label file says of one picture, whichever tool wrote it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from acquisition.images import read_image
from inference.datasets.names import class_name, is_defect
from inference.datasets.samples import MAX_BOXES, OVERSHOOT
from inference.errors import InferenceError
from inference.geometry import Size, size_of
from resources.messages import Message

NamedBox: TypeAlias = tuple[str, float, float, float, float]
Point: TypeAlias = tuple[float, float]

UNNAMED = "defect"  # the class of a mark that was given none
_THIN = 2  # pixels round a point or a line, which has no area of its own


@dataclass
class Label:
    origin: Path
    picture: str | None = None  # as the file states it; None for a file that has its picture's name
    size: Sequence[Any] | None = None  # as stated, which may be as nothing or 0; None if the boxes are shares
    boxes: list[NamedBox] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # of the whole picture
    split: str | None = None
    fault: InferenceError | None = None

    @property
    def defective(self) -> bool:
        return any(map(is_defect, [*self.tags, *(box[0] for box in self.boxes)]))

    def in_shares(self, picture: Path) -> tuple[list[NamedBox], Size | None]:
        """The boxes, and the size of picture on which they were drawn."""
        origin = f"{self.origin}, {self.picture}" if self.picture else self.origin
        if len(self.boxes) > MAX_BOXES:
            raise InferenceError(
                Message(
                    "too_many_boxes",
                    "{origin} has more than {most} boxes: cut the picture into smaller ones",
                    origin=str(origin),
                    most=MAX_BOXES,
                )
            )
        if self.size is None or not self.boxes:
            return [(class_name(name), x1, y1, x2, y2) for name, x1, y1, x2, y2 in self.boxes], None
        with as_form("in its picture size", origin):
            width, height = (round(float(side or 0)) for side in self.size)
        if min(width, height) <= 0:
            width, height = size_of(read_image(picture))
        shares = []
        for number, (name, x1, y1, x2, y2) in enumerate(self.boxes, start=1):
            (left, right), (top, bottom) = sorted((x1 / width, x2 / width)), sorted((y1 / height, y2 / height))
            inside = all(-OVERSHOOT <= edge <= 1 + OVERSHOOT for edge in (left, top, right, bottom))
            if not inside or min(right, 1) <= max(left, 0) or min(bottom, 1) <= max(top, 0) or not class_name(name):
                raise InferenceError(
                    Message(
                        "box_invalid",
                        "{origin}, box {box}: it has no name, no area, or lies outside the {width}×{height} "
                        "picture; correct it or delete it",
                        origin=str(origin),
                        box=number,
                        width=width,
                        height=height,
                    )
                )
            shares.append((class_name(name), max(left, 0), max(top, 0), min(right, 1), min(bottom, 1)))
        return shares, (width, height)


@dataclass(frozen=True)
class LabelFile:
    form: str
    labels: Sequence[Label]
    classes: Sequence[str] = ()  # where it lists them


def box_round(name: str, points: Iterable[Sequence[Any]], *, thin: bool = False) -> NamedBox:
    xs, ys = zip(*((float(x), float(y)) for x, y in points), strict=True)
    if not all(map(math.isfinite, xs + ys)):
        raise ValueError("a coordinate is not a number")
    reach = _THIN * thin
    return name, min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach


def turned(box: NamedBox, degrees: float, size: Sequence[Any], pivot: Point | None = None) -> NamedBox:
    """The box round one that is turned clockwise about its middle. Its corners may leave the picture."""
    if not degrees % 360:
        return box
    name, x1, y1, x2, y2 = box
    centre = complex(*pivot) if pivot else complex(x1 + x2, y1 + y2) / 2
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    corners = [centre + (complex(x, y) - centre) * turn for x in (x1, x2) for y in (y1, y2)]
    width, height = (float(side or 0) or math.inf for side in size)
    return box_round(name, ((min(max(at.real, 0), width), min(max(at.imag, 0), height)) for at in corners))


def about(name: str, x: Any, y: Any, width: Any, height: Any) -> NamedBox:
    """From its middle and its size."""
    x, y, width, height = map(float, (x, y, width, height))
    return name, x - width / 2, y - height / 2, x + width / 2, y + height / 2


@contextmanager
def as_form(name: str, origin: object) -> Iterator[None]:
    """A field that is missing, or of the wrong kind, is a fault of the file."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InferenceError(
            Message(
                "labels_invalid",
                "{origin} is not valid {form} ({cause}): correct it, or export it again",
                origin=str(origin),
                form=name,
                cause=str(cause),
            )
        ) from error
