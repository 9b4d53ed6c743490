"""Telling each file's form by what is in it, and finding the pictures that it speaks of."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

from inference.datasets.description import is_name_list
from inference.datasets.forms.coco import read_coco
from inference.datasets.forms.create_ml import read_create_ml
from inference.datasets.forms.cvat import read_cvat
from inference.datasets.forms.label_studio import read_label_studio
from inference.datasets.forms.labelme import read_labelme
from inference.datasets.forms.tables import read_table
from inference.datasets.forms.voc import read_class_list, read_voc
from inference.datasets.forms.yolo import looks_like_yolo, read_keras, read_yolo
from inference.datasets.inventory import Closeness
from inference.datasets.labels import Label, LabelFile
from inference.datasets.names import class_name, plain, split_named
from inference.datasets.samples import read_text
from inference.datasets.source import Source
from inference.errors import InferenceError
from resources.messages import Message

_MOST_BYTES = 256 * 2**20  # one file may hold a whole set's labels, or a picture
_FORM_BY_SUFFIX = {".txt": "YOLO", ".xml": "Pascal VOC", ".json": "LabelMe"}


class Labels:
    def __init__(self, source: Source) -> None:
        self._source, self._inventory = source, source.inventory
        self._found: dict[Path, dict[str, list[tuple[Closeness, Label]]]] = defaultdict(lambda: defaultdict(list))
        self._classes: dict[str, dict[str, None]] = defaultdict(dict)
        self.orphans: list[Label] = []
        for path in [source.only] if source.only else self._inventory.others:
            if path not in source.read and not is_name_list(path):
                self._take(path)
        for forms in self._found.values():
            for form, found in forms.items():
                best = max(closeness for closeness, _ in found)
                forms[form] = [one for one in found if one[0] == best or one[1].picture]
                self.orphans += (label for closeness, label in found if closeness != best and not label.picture)
        # A set that was converted often still holds its old labels. Those that cover the most pictures go first.
        cover = Counter(form for forms in self._found.values() for form in forms)
        boxed = {form for forms in self._found.values() for form in forms if any(one.boxes for _, one in forms[form])}
        self.forms = sorted(cover, key=lambda form: (form not in boxed, -cover[form], form != "YOLO", form))
        self.boxed = bool(boxed)
        self.classes = list(self._classes[self.forms[0]]) if self.forms else []
        first = (label for forms in self._found.values() for _, label in forms.get(self.forms[0], ()))
        self.name_their_pictures = any(label.picture and self.forms[0] != "CreateML" for label in first)

    def of(self, picture: Path) -> list[list[Label]]:
        """By form, the leading one first."""
        forms = self._found.get(picture, {})
        return [[label for _, label in forms[form]] for form in self.forms if form in forms]

    def _take(self, path: Path) -> None:
        try:
            file = self._read(path)
        except InferenceError as fault:
            file = LabelFile(_FORM_BY_SUFFIX.get(path.suffix.lower(), ""), [Label(path, fault=fault)])
        if file is None:
            return
        self._source.read.add(path)
        self._classes[file.form].update(dict.fromkeys(filter(None, map(class_name, file.classes))))
        if len(file.labels) > 1 and not any(label.defective for label in file.labels):
            self._source.note("No picture has a defect, so all are taken as good parts, in", path)
        for label in file.labels:
            try:
                self._place(label, file.form)
            except InferenceError as fault:
                self._source.on_fault(fault)

    def _place(self, label: Label, form: str) -> None:
        path = label.origin
        if label.picture is None:  # the name written inside is often wrong, or another computer's
            found = self._inventory.picture_of(path)
        else:
            named = None if self._inventory.picture_of(path) else split_named(path.stem)
            label.split = label.split or named or self._inventory.split_of(path)
            found = self._inventory.picture_named(label.picture, path, label.split)
        if found:
            self._found[found[0]][form].append((found[1], label))
        elif label.picture is not None:
            raise InferenceError(
                Message(
                    "labelled_picture_missing",
                    "{path} names {picture}, which is not in {folder}: correct it",
                    path=str(path),
                    picture=label.picture,
                    folder=str(self._inventory.root),
                )
            )
        elif label.fault:
            raise label.fault
        else:
            self.orphans.append(label)

    def _read(self, path: Path) -> LabelFile | None:
        """None for a file that holds no labels of a known form."""
        suffix = path.suffix.lower()
        if suffix == ".txt":
            return self._read_text(path)
        reader = {".json": _read_json, ".xml": _read_xml, ".csv": read_table}.get(suffix)
        return reader(path) if reader else None

    def _read_text(self, path: Path) -> LabelFile | None:
        if plain(path.name) == "_annotations.txt":
            return read_keras(path, self._source.classes_for(path))
        if "imagesets" in map(plain, self._inventory.folders(path)):
            return read_class_list(path) if plain(path.parent.name) == "main" else None
        if looks_like_yolo(path) or (self._inventory.picture_of(path) and self._source.classes_for(path)):
            return read_yolo(path, self._source.classes_for(path))
        return None


def _read_json(path: Path) -> LabelFile | None:
    try:
        content = json.loads(read_text(path, _MOST_BYTES))
    except (ValueError, RecursionError) as error:
        raise InferenceError(
            Message(
                "not_json",
                "{path} is not valid JSON ({cause}): export it again",
                path=str(path),
                cause=Message.of(error),
            )
        ) from error
    if isinstance(content, dict):
        if "shapes" in content:
            return read_labelme(path, content)
        return read_coco(path, content) if {"annotations", "images"} <= content.keys() else None
    keys = content[0].keys() if isinstance(content, list) and content and isinstance(content[0], dict) else set()
    if "annotation_id" in keys or ("data" in keys and keys & {"annotations", "completions"}):
        return read_label_studio(path, content)
    return read_create_ml(path, content) if "annotations" in keys else None


def _read_xml(path: Path) -> LabelFile | None:
    try:
        # The declaration often names another encoding than the file has.
        tree = ElementTree.fromstring(re.sub(r"\A\s*<\?xml.*?\?>", "", read_text(path, _MOST_BYTES)))
    except ElementTree.ParseError as error:
        raise InferenceError(
            Message(
                "not_xml", "{path} is not valid XML ({cause}): export it again", path=str(path), cause=Message.of(error)
            )
        ) from error
    reader = {"annotation": read_voc, "annotations": read_cvat}.get(tree.tag)
    return reader(path, tree) if reader else None
