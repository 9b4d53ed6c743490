"""LabelMe: a JSON file for each picture."""

import math
from pathlib import Path
from typing import Any

from inference.datasets.labels import Label, LabelFile, NamedBox, about, as_form, box_round
from inference.datasets.names import class_name, means_good
from inference.errors import InferenceError
from resources.messages import Message


def read_labelme(path: Path, fields: Any) -> LabelFile:
    with as_form("LabelMe", path):
        flags, boxes = fields.get("flags") or {}, [_box(shape) for shape in fields["shapes"]]
        ticked = [name for name, value in flags.items() if value]
    if not boxes and not ticked and (good := next(filter(means_good, flags), None)):
        raise InferenceError(
            Message(
                "flag_not_ticked",
                "{path} has no shape, and its flag '{flag}' is not ticked: tick a flag",
                path=str(path),
                flag=good,
            )
        )
    size = fields.get("imageWidth"), fields.get("imageHeight")
    return LabelFile("LabelMe", [Label(path, None, size, boxes, ticked)])


def _box(shape: dict[str, Any]) -> NamedBox:
    name, kind, points = class_name(shape["label"]), shape.get("shape_type"), shape["points"]
    if kind == "circle":
        across = 2 * math.dist(*points)
        return about(name, points[0][0], points[0][1], across, across)
    return box_round(name, points, thin=kind in ("point", "points", "line", "linestrip"))
