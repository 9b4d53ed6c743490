"""YOLO's text files: a line for each box, with the number of its class."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from inference.datasets.labels import Label, LabelFile, NamedBox, about, as_form, box_round
from inference.datasets.samples import MAX_BOXES, OVERSHOOT, read_text
from inference.errors import InferenceError
from resources.messages import Message

_FIRST_LINE = re.compile(r"\s*(\Z|\d+(\.0*)?([ \t,;]+[-+.\de]+){4})")
_TURNED_OVERSHOOT = 0.5  # the corners of a turned box may lie well outside the picture


@dataclass(frozen=True)
class Classes:
    names: Mapping[int, str]
    keypoints: bool = False  # they follow each box


def looks_like_yolo(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(_FIRST_LINE.match(file.read(1000)))


def read_yolo(path: Path, classes: Classes | None) -> LabelFile:
    boxes: list[NamedBox] = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip(" \t,;") and not line.lstrip().startswith("#") and len(boxes) <= MAX_BOXES:
            try:
                boxes.append(_box(line, _required(classes, path)))
            except ValueError as error:
                raise InferenceError(
                    Message(
                        "in_line", "{path}, line {line}: {cause}", path=str(path), line=number, cause=Message.of(error)
                    )
                ) from error
    return LabelFile("YOLO", [Label(path, boxes=sorted(boxes))], list(classes.names.values()) if classes else [])


def _box(line: str, classes: Classes) -> NamedBox:
    try:
        index, *numbers = (float(word) for word in line.split())
    except ValueError:
        raise ValueError("write numbers with a decimal point, and spaces between them") from None
    if not index.is_integer() or int(index) not in classes.names:
        raise ValueError(f"class {index:g} is not one of the {len(classes.names)} named, which count from 0")
    if len(numbers) == 5 or classes.keypoints:  # a fifth is a confidence, or the number of a track
        numbers = numbers[:4]
    if len(numbers) != 4 and (len(numbers) < 6 or len(numbers) % 2):
        raise ValueError("write a class and then x, y, width and height, or the corners of a polygon")
    overshoot = _TURNED_OVERSHOOT if len(numbers) == 8 else OVERSHOOT
    if not all(-overshoot <= value <= 1 + overshoot for value in numbers):
        raise ValueError("coordinates must be shares of the picture, from 0 to 1, not pixels")
    name, corners = classes.names[int(index)], zip(numbers[::2], numbers[1::2], strict=True)
    edges = (about(name, *numbers) if len(numbers) == 4 else box_round(name, corners))[1:]
    x1, y1, x2, y2 = (min(max(edge, 0), 1) for edge in edges)
    if x2 <= x1 or y2 <= y1:
        raise ValueError("the box has no area inside the picture: correct it or delete the line")
    return name, x1, y1, x2, y2


def read_keras(path: Path, classes: Classes | None) -> LabelFile:
    """Roboflow's _annotations.txt: a line for each picture, with its boxes as x1,y1,x2,y2,class in pixels."""
    labels, names = [], _required(classes, path).names
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        picture, *boxes = re.split(r"\s+(?=[-.\d]+(?:,[-.\d]+){4}(?:\s|$))", line.strip())
        with as_form("YOLO Keras text", f"{path}, line {number},"):
            rows = ([float(value) for value in box.split(",")] for box in boxes)
            named = [(names[int(index)], x1, y1, x2, y2) for x1, y1, x2, y2, index in rows]
        labels += [Label(path, picture, (0, 0), named)] if picture else []
    return LabelFile("YOLO Keras", labels, list(names.values()))


def _required(classes: Classes | None, path: Path) -> Classes:
    if classes is None:
        raise InferenceError(
            Message(
                "classes_unnamed",
                "nothing names the classes of {path}: add classes.txt, with a name on each line",
                path=str(path),
            )
        )
    return classes
