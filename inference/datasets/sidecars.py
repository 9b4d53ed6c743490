"""Pascal VOC and LabelMe: a file of labels for each picture, beside it or in a folder of such files."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from inference.datasets.marked import Marked, NamedBox, as_dataset, as_form, mark, read_json, split_of
from inference.datasets.samples import SPLIT_NAMES, Dataset, OnFault, entries, read_text
from inference.errors import InferenceError, name_files

_LABELME_BYTES = 256 * 2**20  # it may hold the picture too
_MASK_FOLDERS = ("segmentationclass", "segmentationobject", "masks")


def read_sidecars(root: Path, images: Sequence[Path], labels: Sequence[Path], on_fault: OnFault) -> Dataset:
    """A file goes with the picture of its own name: the name written inside is often wrong, or another computer's."""
    by_stem, listed, pictures, used, unlisted = defaultdict(list), _image_sets(root), [], set[Path](), []
    for label in labels:
        by_stem[label.stem.casefold()].append(label)
    for image in (image for image in images if image.parent.name.casefold() not in _MASK_FOLDERS):
        split = listed.get(image.stem.casefold()) or split_of(image, root)
        unlisted += [image] if listed and image.stem.casefold() not in listed else []
        namesakes = by_stem.get(image.stem.casefold(), [])
        own = [label for label in namesakes if label.parent == image.parent]
        own = own or [label for label in namesakes if split_of(label, root) == split_of(image, root)] or namesakes
        try:
            if len(own) > 1 or used.intersection(own):
                raise InferenceError(f"{own[0]} may belong to several pictures, or {image} to several: rename them")
            used.update(own)
            read = _read_voc if own and own[0].suffix.casefold() == ".xml" else _read_labelme
            pictures.append(read(own[0], image, split) if own else Marked(image, split))
        except InferenceError as fault:
            on_fault(fault)
    orphans = [label for label in labels if label not in used]
    remarks = [f"No picture goes with {name_files(orphans)}."] * bool(orphans)
    return as_dataset(pictures, remarks + [f"In no image set, so trained on: {name_files(unlisted)}."] * bool(unlisted))


def _image_sets(root: Path) -> dict[str, str]:
    """VOC's own split, by the picture's name."""
    lists = entries(entries(entries(root).get("imagesets", root / "ImageSets")).get("main", root / "Main"))
    names = {"trainval": "train"} | {name: split for split, names in SPLIT_NAMES.items() for name in names}
    paths = ((lists[f"{name}.txt"], split) for name, split in names.items() if f"{name}.txt" in lists)
    return {line.strip().casefold(): split for path, split in paths for line in read_text(path).splitlines()}


def _read_voc(path: Path, image: Path, split: str) -> Marked:
    try:
        tree = ElementTree.fromstring(re.sub(r"\A\s*<\?xml.*?\?>", "", read_text(path)))
    except ElementTree.ParseError as error:
        raise InferenceError(f"{path} is not valid XML ({error}): export it again") from error
    with as_form("Pascal VOC", path):
        if tree.tag != "annotation":
            raise ValueError("no <annotation>")
        boxes: list[NamedBox] = []
        for thing in tree.findall("object"):
            x1, y1, x2, y2 = (float(thing.findtext(f"bndbox/{edge}", "")) for edge in ("xmin", "ymin", "xmax", "ymax"))
            boxes.append((thing.findtext("name", ""), x1, y1, x2, y2))
        return mark(image, split, boxes, [tree.findtext(f"size/{side}") for side in ("width", "height")], path)


def _read_labelme(path: Path, image: Path, split: str) -> Marked:
    fields = read_json(path, _LABELME_BYTES)
    with as_form("LabelMe", path):
        boxes: list[NamedBox] = []
        for shape in fields["shapes"]:
            xs, ys = zip(*((float(x), float(y)) for x, y in shape["points"]), strict=True)
            kind = shape.get("shape_type")
            if kind == "circle":
                xs, ys, reach = xs[:1], ys[:1], math.dist((xs[0], ys[0]), (xs[1], ys[1]))
            else:
                reach = 2 if kind in ("point", "line", "linestrip") else 0  # which have no area of their own
            boxes.append((str(shape["label"]), min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach))
        return mark(image, split, boxes, (fields.get("imageWidth"), fields.get("imageHeight")), path)
