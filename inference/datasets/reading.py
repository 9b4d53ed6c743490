"""Telling a data set's form from what is in it."""

from dataclasses import replace
from pathlib import Path

from acquisition.images import find_files, list_images
from inference.datasets.coco import read_coco
from inference.datasets.mvtec import is_mvtec, read_mvtec
from inference.datasets.samples import Dataset, OnFault, Sample
from inference.datasets.sidecars import read_sidecars
from inference.datasets.yolo import read_yolo
from inference.errors import InferenceError


def _refuse(fault: InferenceError) -> None:
    raise fault


def read_dataset(path: Path, more_good: Path | None = None, on_fault: OnFault = _refuse) -> Dataset:
    """From a data set's folder, or its YAML or COCO file, and a folder of further good parts to train on."""
    if path.is_dir():
        dataset = read_mvtec(path) if is_mvtec(path) else _read_folder(path, on_fault)
    elif not path.is_file():
        raise InferenceError(f"{path} does not exist: check the path")
    elif path.suffix.casefold() == ".json":
        root = path.parent.parent if path.parent.name.casefold() == "annotations" else path.parent
        dataset = read_coco(root, list_images(root), [path], on_fault)
    else:
        dataset = read_yolo(path.parent, on_fault, path)
    return replace(dataset, train=[*dataset.train, *map(Sample, list_images(more_good))]) if more_good else dataset


def _read_folder(root: Path, on_fault: OnFault) -> Dataset:
    """A set that was converted often still holds its old labels. Those that cover the most pictures are taken."""
    images, files = list_images(root), sorted(find_files(root, {".txt", ".xml", ".json"}))
    stems = {image.stem.casefold() for image in images}
    kinds = {kind: [path for path in files if path.suffix.casefold() == kind] for kind in (".txt", ".xml", ".json")}
    covered = {kind: sum(path.stem.casefold() in stems for path in paths) for kind, paths in kinds.items()}
    kind = max(covered, key=covered.__getitem__)
    if covered[kind] and kind != ".txt":
        dataset = read_sidecars(root, images, kinds[kind], on_fault)
    elif not covered[kind] and kinds[".json"]:
        dataset = read_coco(root, images, kinds[".json"], on_fault)
    else:
        dataset = read_yolo(root, on_fault)
    others = (
        f"Passed over {count} {other} files: the {kind} files are the labels."
        for other, count in covered.items()
        if count and other != kind
    )
    return replace(dataset, remarks=[*dataset.remarks, *others])
