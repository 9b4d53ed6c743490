"""Reading a data set so that every file is accounted for, and no picture is taken as good without a reason."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from acquisition.images import ImageError, list_images
from inference.datasets.contents import Contents, Evidence
from inference.datasets.inventory import Inventory
from inference.datasets.names import is_defect
from inference.datasets.samples import Dataset, OnFault, Sample, absolute
from inference.datasets.source import Source
from inference.datasets.splits import Splits
from inference.errors import InferenceError
from resources.messages import Message

Unlabelled: TypeAlias = Literal["stop", "good", "skip"]  # what a picture with no label file means


def _refuse(fault: Exception) -> None:
    raise fault


def read_dataset(
    path: Path, more_good: Path | None = None, on_fault: OnFault = _refuse, unlabelled: Unlabelled = "stop"
) -> Dataset:
    """From a data set's folder, or its YAML or label file, and a folder of further good parts to train on."""
    faults: list[Exception] = []

    def report(fault: Exception) -> None:
        faults.append(fault)
        on_fault(fault)

    source = Source(path, report)
    inventory = source.inventory
    if not inventory.pictures:
        raise InferenceError(
            Message(
                "set_without_pictures",
                "{folder} holds no pictures: export them with the labels, or copy them in",
                folder=str(inventory.root),
            )
        )
    splits, evidence = Splits(source), Evidence(source)
    found, silent, placed = {}, [], {}
    for picture in inventory.pictures:
        by_labels = {label.split for labels in evidence.labels.of(picture)[:1] for label in labels if label.split}
        if (own := splits.of(picture, by_labels)) is None:
            source.note("Passed over, because the YAML file puts them in no split", picture)
            continue
        placed[picture] = own
        try:
            contents = evidence.contents(picture)
        except (InferenceError, ImageError) as fault:
            report(fault)
            continue
        if contents is None:
            silent.append(picture)
        elif contents.ignored and not contents.defective:
            source.note("Passed over, because they are marked to be ignored", picture)
        else:
            found[picture] = contents
    if not (found or faults or evidence.labels.orphans or source.descriptions or unlabelled == "good"):
        others = f" ({inventory.name(inventory.others)}: none of these)" * bool(inventory.others)
        raise InferenceError(
            Message(
                "not_a_data_set",
                "{folder} is no data set: sort its pictures into the folders good and bad, or give labels"
                " as YOLO, Pascal VOC, COCO, CVAT, LabelMe, Label Studio, CreateML or CSV files, or "
                "masks{others}",
                folder=str(inventory.root),
                others=others,
            )
        )
    labelled = {picture.parent for picture in placed.keys() - silent}
    strays = {picture for picture in silent if labelled and picture.parent not in labelled and not placed[picture]}
    source.note("Passed over, because nothing in their folders is labelled", *filter(strays.__contains__, silent))
    silent = [picture for picture in silent if picture not in strays]
    exported = {picture for picture in splits.exported if picture.parent in labelled}
    found |= {picture: Contents() for picture in _taken_as_good(silent, exported, unlabelled, source, evidence)}
    _note_the_rest(source, evidence, found)
    dataset = _assemble({picture: found[picture] for picture in placed if picture in found}, placed, evidence)
    more, remarks = good_pictures(more_good) if more_good else ([], [])
    alike = len({name.casefold() for name in dataset.classes}) < len(dataset.classes)
    remarks = [*source.remarks(), *["Some classes differ only in letter case."] * alike, *remarks]
    notes = {remark: paths for remark, paths in source.notes.items() if paths}
    return replace(dataset, train=[*dataset.train, *map(Sample, more)], remarks=remarks, notes=notes)


def good_pictures(folder: Path) -> tuple[list[Path], list[str]]:
    """The pictures of a folder that is said to hold good parts, less any that it says otherwise of. With remarks."""
    given = list_images(folder)
    source = Source(folder, lambda _: None)
    evidence, good, others = Evidence(source), set(), []
    for picture in source.inventory.pictures:
        try:
            contents = evidence.contents(picture) or Contents()
        except (InferenceError, ImageError):
            contents = Contents(defective=True)
        if contents.defective or contents.ignored:
            others.append(picture)
        else:
            good.add(picture)
    source.notes.clear()
    source.note("Left out, because their folder or their labels say that they are not good", *others)
    source.note("Left out as masks or overlays", *source.inventory.masks, *source.inventory.drawings)
    return [path for path in given if absolute(path) in good], source.remarks()


def what_is_said(folder: Path) -> dict[Path, bool | None]:
    """Whether each picture is defective, in whatever split it lies. None where nothing readable says."""
    source = Source(folder, lambda _: None)
    evidence, said = Evidence(source), dict[Path, bool | None].fromkeys(source.inventory.pictures)
    for picture in source.inventory.pictures:
        with suppress(InferenceError, ImageError):
            if (contents := evidence.contents(picture)) and (contents.defective or not contents.ignored):
                said[picture] = contents.defective
    return said


def defective_pictures(folder: Path) -> list[Path]:
    """Without the masks that may lie among them."""
    given, pictures = list_images(folder), set(Inventory([absolute(folder)]).pictures)
    return [path for path in given if absolute(path) in pictures]


def _taken_as_good(
    silent: Sequence[Path], exported: set[Path], meaning: Unlabelled, source: Source, evidence: Evidence
) -> list[Path]:
    """A picture has no label if its part is good, but also if it was not yet labelled, or its file was mislaid."""
    name = source.inventory.name
    if meaning == "skip" or (meaning == "stop" and evidence.labels.name_their_pictures):
        source.note("Passed over, because they have no labels", *silent)
        return []
    mislaid = [*(label.origin for label in evidence.labels.orphans if label.defective), *evidence.spare_masks]
    doubtful = [picture for picture in silent if meaning == "stop" and picture not in exported]
    if silent and mislaid:
        cause = f"there are no labels for {name(silent)}, and no picture for {name(mislaid)}: give each pair one name"
    elif doubtful:
        cause = (
            f"there are no labels for {name(doubtful)}: label them, or if they show good parts, "
            "move them into a folder called good or give --unlabelled good"
        )
    else:
        source.note("Taken as good parts, because they have no labels", *silent)
        return list(silent)
    source.note("Passed over, because they have no labels", *silent)
    source.on_fault(InferenceError(f"in {source.inventory.root}, {cause}"))
    return []


def _note_the_rest(source: Source, evidence: Evidence, found: Mapping[Path, Contents]) -> None:
    boxless = {picture: one for picture, one in found.items() if one.defective and not one.boxes}
    unboxed = (picture for picture, one in boxless.items() if evidence.labels.boxed or one.mask or not one.kind)
    source.note("Defective parts with no box, which can test a recipe but not train its detector", *unboxed)
    source.note("No picture goes with", *(label.origin for label in evidence.labels.orphans), *evidence.spare_masks)
    source.note("Passed over as copies with the labels drawn on", *source.inventory.drawings)
    unread = (path for path in source.inventory.others if path not in source.read)
    source.note("Passed over as neither pictures nor labels of this set", *unread)


def _assemble(found: Mapping[Path, Contents], placed: Mapping[Path, set[str]], evidence: Evidence) -> Dataset:
    """Classes that no list puts in order are taken in that of the alphabet."""
    used = {name for one in found.values() for name in [*(box[0] for box in one.boxes), one.kind] if name}
    if evidence.labels.boxed:
        used = {box[0] for one in found.values() for box in one.boxes}
    classes = tuple(dict.fromkeys([*filter(is_defect, evidence.labels.classes), *sorted(used)]))
    numbers = {name: number for number, name in enumerate(classes)}
    # A set whose validation pictures are its training pictures has no split.
    same = all("val" in placed[picture] for picture in found if "train" in placed[picture])
    order = ("train", "val", "test") if same else ("val", "test", "train")
    splits = defaultdict(list)
    for picture, one in found.items():
        boxes = np.array([box[1:] for box in one.boxes]).reshape(-1, 4)
        indices = np.array([numbers[box[0]] for box in one.boxes], int)
        split = next((split for split in order if split in placed[picture]), "train")
        splits[split].append(Sample(picture, boxes, indices, one.mask, one.defective, one.size))
    return Dataset.of_splits(classes, splits, by_folders=not evidence.labels.boxed)
