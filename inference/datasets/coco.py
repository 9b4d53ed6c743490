"""COCO: one JSON file of boxes for all pictures, or one for each split."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from inference.datasets.marked import Marked, NamedBox, as_dataset, as_form, mark, read_json, split_of
from inference.datasets.samples import Dataset, OnFault
from inference.errors import InferenceError, name_files

_MOST_BYTES = 256 * 2**20


def read_coco(root: Path, images: Sequence[Path], files: Sequence[Path], on_fault: OnFault) -> Dataset:
    by_name: dict[str, list[Path]] = defaultdict(list)
    for image in images:
        by_name[image.name.casefold()].append(image)
    pictures: list[Marked] = []
    classes, named, others = list[str](), set[Path](), []
    for path in files:
        fields, split = read_json(path, _MOST_BYTES), split_of(path, root, by_name=True)
        if not (isinstance(fields, dict) and "annotations" in fields):
            others.append(path)
            continue
        with as_form("COCO", path):
            names = {category["id"]: str(category["name"]).strip() for category in fields["categories"]}
            classes += names.values()
            boxes: dict[object, list[NamedBox]] = {picture["id"]: [] for picture in fields["images"]}
            for annotation in fields["annotations"]:
                x, y, width, height = map(float, annotation["bbox"])
                boxes[annotation["image_id"]].append((names[annotation["category_id"]], x, y, x + width, y + height))
            for picture in fields["images"]:
                try:
                    named.add(image := _locate(picture["file_name"], by_name, path, root, split))
                    size = picture.get("width"), picture.get("height")
                    pictures.append(mark(image, split, boxes[picture["id"]], size, f"{path}, {picture['file_name']}"))
                except InferenceError as fault:
                    on_fault(fault)
    if len(others) == len(files):
        raise InferenceError(f"{root} is no data set: {name_files(files)} holds no COCO annotations")
    unnamed = [image for image in images if image not in named]
    remarks = [f"Passed over, because the annotations do not name them: {name_files(unnamed)}."] * bool(unnamed)
    return as_dataset(pictures, remarks + [f"Passed over, as not COCO: {name_files(others)}."] * bool(others), classes)


def _locate(stated: str, by_name: dict[str, list[Path]], path: Path, root: Path, split: str) -> Path:
    """The stated path may be another computer's. Of namesakes, the one that ends most like it is meant."""
    parts = [part.casefold() for part in reversed(PureWindowsPath(stated).parts)]

    def likeness(image: Path) -> tuple[int, bool]:
        pairs = zip(parts, reversed(image.parts), strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1].casefold(), pairs)), split_of(
            image, root
        ) == split

    namesakes = sorted(by_name.get(parts[0], ()), key=likeness, reverse=True)
    if not namesakes or (len(namesakes) > 1 and likeness(namesakes[0]) == likeness(namesakes[1])):
        raise InferenceError(
            f"{path} names {stated}, which is {'several times' if namesakes else 'not'} in {root}: correct it"
        )
    return namesakes[0]
