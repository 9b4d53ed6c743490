"""YOLO folders: pictures, a text file of boxes for each, and class names in data.yaml or classes.txt."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml

from acquisition.images import list_images
from inference.datasets.samples import (
    MAX_BOXES,
    OVERSHOOT,
    SPLIT_NAMES,
    Dataset,
    OnFault,
    Sample,
    entries,
    read_mask,
    read_text,
)
from inference.errors import InferenceError, name_files
from inference.geometry import Array


def read_yolo(root: Path, on_fault: OnFault, description: Path | None = None) -> Dataset:
    listing = cache(entries)
    top = listing(root)
    description = description or next((path for name, path in top.items() if _is_description(name)), None)
    fields = {} if description is None else _read_description(description)
    classes = _class_names(fields, root)

    def companion(image: Path, kind: str, suffix: str) -> Path | None:
        """The picture's file in `kind`, the folder that mirrors images/."""
        parts = image.relative_to(root).parts[:-1]
        for place in reversed(range(len(parts))):
            if parts[place].casefold() == "images" and (mirror := listing(root.joinpath(*parts[:place])).get(kind)):
                return listing(mirror.joinpath(*parts[place + 1 :])).get((image.stem + suffix).casefold())
        return None

    used: set[Path] = set()

    def samples(folder: Path) -> Iterator[Sample]:
        for image in list_images(folder):
            try:
                yield sample(image)
            except InferenceError as fault:
                on_fault(fault)

    def sample(image: Path) -> Sample:
        label = companion(image, "labels", ".txt") or listing(image.parent).get(f"{image.stem}.txt".casefold())
        used.update([label] if label else [])
        boxes, indices = read_labels(label, len(classes))
        mask = companion(image, "masks", ".png")
        return Sample(image, boxes, indices, mask, len(boxes) > 0 or (mask is not None and bool(read_mask(mask).any())))

    folders = {split: _split_folder(root, split, fields) for split in SPLIT_NAMES}
    if folders["train"] is None and folders["val"] is None and folders["test"] is None:
        folders["train"] = top.get("images", root)
    if folders["val"] == folders["train"]:
        del folders["val"]
    splits = {name: list(samples(folder)) for name, folder in folders.items() if folder}
    beside = (path for folder in {label.parent for label in used} for path in listing(folder).values())
    spare = (path for path in beside if path.suffix.casefold() == ".txt" and path not in used)
    orphans = sorted(path for path in spare if path.name[0] != "." and path.name.casefold() != "classes.txt")
    return Dataset.of_splits(classes, splits, [f"No picture goes with {name_files(orphans)}."] if orphans else [])


def read_labels(path: Path | None, class_count: int) -> tuple[Array, Array]:
    """Boxes as xyxy shares of the picture, and their classes. No file means a good part."""
    rows = []
    for number, line in enumerate([] if path is None else read_text(path).splitlines(), start=1):
        if line.strip(" \t,;"):
            try:
                rows.append(_parse_label(line, class_count))
            except ValueError as error:
                raise InferenceError(f"{path}, line {number}: {error}") from error
        if len(rows) > MAX_BOXES:
            raise InferenceError(f"{path} has more than {MAX_BOXES} boxes: cut the picture into smaller ones")
    table = np.unique(np.array(rows).reshape(-1, 5), axis=0)
    return table[:, 1:].clip(0, 1), table[:, 0].astype(int)


def _parse_label(line: str, class_count: int) -> list[float]:
    try:
        index, *numbers = (float(word) for word in line.split())
    except ValueError:
        raise ValueError("write numbers with a decimal point, and spaces between them") from None
    if not (0 <= index < class_count and index.is_integer()):
        raise ValueError(f"class {index:g} is not one of the {class_count} named, which count from 0")
    if len(numbers) == 4:
        x, y, width, height = numbers
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    elif len(numbers) >= 6 and len(numbers) % 2 == 0:
        box = [min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2])]
    else:
        raise ValueError("write a class and then x, y, width and height, or the corners of a polygon")
    if not all(-OVERSHOOT <= value <= 1 + OVERSHOOT for value in numbers):
        raise ValueError("coordinates must be shares of the picture, from 0 to 1, not pixels")
    if min(box[2], 1) <= max(box[0], 0) or min(box[3], 1) <= max(box[1], 0):
        raise ValueError("the box has no area inside the picture: correct it or delete the line")
    return [index, *box]


def _is_description(name: str) -> bool:
    return name.endswith((".yaml", ".yml")) and not name.startswith(".")


def _read_description(path: Path) -> dict[str, Any]:
    try:
        # The base loader leaves every value as text, so a class called "no" or "007" keeps its name.
        fields = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InferenceError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(fields, dict):
        raise InferenceError(f"{path} names no classes: write `names: [first, second]` in it")
    return {str(key).casefold(): value for key, value in fields.items()}


def _class_names(fields: dict[str, Any], root: Path) -> tuple[str, ...]:
    names = fields.get("names")
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if names is None:
        places = (entries(folder).get("classes.txt") for folder in (root, root / "labels", root / "images"))
        if listed := next(filter(None, places), None):
            names = [line.strip() for line in read_text(listed).splitlines() if line.strip()]
    if not names or not isinstance(names, list) or not all(isinstance(name, str) and name for name in names):
        raise InferenceError(
            f"{root} is no data set: give YOLO labels with class names in data.yaml or classes.txt, "
            "Pascal VOC, COCO or LabelMe labels, or an MVTec-style folder with test/ and ground_truth/"
        )
    if len(set(names)) < len(names):
        raise InferenceError(f"two classes of {root} have the same name: rename one")
    return tuple(names)


def _split_folder(root: Path, split: str, fields: dict[str, Any]) -> Path | None:
    names = SPLIT_NAMES[split]
    stated = next((fields[name] for name in names if fields.get(name) not in (None, "", "null")), None)
    if stated is not None:
        if not isinstance(stated, str):
            raise InferenceError(f"`{split}` in the YAML file of {root} must be one folder")
        # The path may be another computer's: take the longest ending of it that exists here.
        parts = [part for part in PureWindowsPath(stated).parts if not re.search(r"^\.\.$|[\\:]", part)]
        for start in range(len(parts) or 1):
            if (folder := root.joinpath(*parts[start:])).is_dir():
                return entries(folder).get("images", folder)
        if split != "test":
            raise InferenceError(f"the {split} pictures, {stated}, are not a folder in {root}: correct the YAML file")
    for parent in (root, entries(root).get("images", root)):
        for name in names:
            if found := entries(parent).get(name):
                return entries(found).get("images", found)
    return None
