"""CVAT for images: one XML file for a task or a project."""

from pathlib import Path
from xml.etree.ElementTree import Element

from inference.datasets.labels import Label, LabelFile, NamedBox, about, as_form, box_round, turned
from inference.datasets.names import split_named
from inference.errors import InferenceError
from resources.messages import Message


def read_cvat(path: Path, tree: Element) -> LabelFile:
    if tree.find("track") is not None:
        raise InferenceError(
            Message("cvat_video", "{path} is in CVAT's form for video: export it as 'CVAT for images'", path=str(path))
        )
    labels = []
    with as_form("CVAT XML", path):
        for picture in tree.findall("image"):
            size = picture.get("width"), picture.get("height")
            labels.append(label := Label(path, picture.attrib["name"], size))
            label.split = split_named(picture.get("subset", ""))
            for shape in picture:
                if box := _box(shape):
                    label.boxes.append(turned(box, float(shape.get("rotation", 0)), size))
                else:
                    label.tags.append(shape.attrib["label"])
    return LabelFile("CVAT", labels, [(name.text or "").strip() for name in tree.findall("meta/*/labels/label/name")])


def _box(shape: Element) -> NamedBox | None:
    def numbers(keys: str) -> list[float]:
        return [float(shape.attrib[key]) for key in keys.split()]

    name = shape.attrib["label"]
    if shape.tag == "box":
        x1, y1, x2, y2 = numbers("xtl ytl xbr ybr")
        return name, x1, y1, x2, y2
    if shape.tag == "ellipse":
        x, y, across, down = numbers("cx cy rx ry")
        return about(name, x, y, 2 * across, 2 * down)
    if shape.tag == "mask":
        x, y, width, height = numbers("left top width height")
        return name, x, y, x + width, y + height
    if "points" in shape.attrib:
        points = (point.split(",") for point in shape.attrib["points"].split(";"))
        return box_round(name, points, thin=shape.tag != "polygon")
    return None
