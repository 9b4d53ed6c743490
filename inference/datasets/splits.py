"""Which pictures are for training, and which are held out."""

import os
from collections import defaultdict
from pathlib import Path

from acquisition.images import IMAGE_SUFFIXES
from inference.datasets.description import Description
from inference.datasets.names import is_only_a_split, plain, split_named
from inference.datasets.source import Source, lines_of
from inference.errors import InferenceError
from resources.messages import Message


class Splits:
    def __init__(self, source: Source) -> None:
        self._source, self._inventory = source, source.inventory
        self._stated: dict[Path, set[str]] = defaultdict(set)
        self._closed = {split for description in source.descriptions for split in description.splits}
        self.exported: set[Path] = set()  # named one by one for a YAML file, as CVAT does with all of a task's frames
        for description in source.descriptions:
            self._read_description(description)
        for path in self._inventory.others:
            listing = path.suffix.lower() == ".txt" and (is_only_a_split(path.stem) or plain(path.stem) == "default")
            if listing and not self._closed and not self._inventory.picture_of(path):
                pictures, missing = self._read_list(path, split_named(path.stem) or "train")
                source.note("Lists that name pictures which are not there", *[path] * bool(pictures and missing))

    def of(self, picture: Path, by_labels: set[str]) -> set[str] | None:
        """Empty if nothing says. None for a picture that the YAML file leaves out."""
        if stated := self._stated.get(picture):
            return stated
        found = by_labels or set(filter(None, [self._inventory.split_of(picture)]))
        return None if (found or {"train"}) <= self._closed else found

    def _read_description(self, description: Description) -> None:
        for split, stated in description.lost.items():
            if split == "train" or split in description.splits:
                lack = f"the {split} pictures, {stated}, are not in {description.base}: correct {description.path.name}"
                self._source.on_fault(InferenceError(lack))
            else:  # Roboflow states all three, whichever there are
                self._source.note(f"The {split} pictures, {stated}, are not there, though stated in", description.path)
        for split, places in description.splits.items():
            for place in places:
                if place.is_dir() or place.suffix.lower() in IMAGE_SUFFIXES:
                    inside = os.path.normcase(f"{place}{os.sep}")  # Windows finds a folder in any letter case
                    for picture in self._inventory.pictures:
                        if os.path.normcase(f"{picture}{os.sep}").startswith(inside):
                            self._stated[picture].add(split)
                    continue
                pictures, missing = self._read_list(place, split)
                self.exported.update(pictures)
                if not pictures and not missing and split == "train":
                    self._source.on_fault(
                        InferenceError(
                            Message(
                                "split_empty", "{path} is empty: list the pictures to train on in it", path=str(place)
                            )
                        )
                    )
                if missing:
                    lack = f"{place} names {len(missing)} pictures that are not there, such as {missing[0]}: correct it"
                    self._source.on_fault(InferenceError(lack))

    def _read_list(self, path: Path, split: str) -> tuple[list[Path], list[str]]:
        pictures, missing = [], []
        for line in lines_of(path):
            if found := self._inventory.picture_named(line, path, split):
                pictures.append(found[0])
                self._stated[found[0]].add(split)
                self._source.read.add(path)
            elif not line.startswith("#"):
                missing.append(line)
        return pictures, missing
