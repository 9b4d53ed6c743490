from dataclasses import replace
from pathlib import Path

from acquisition.images import list_images
from inference.datasets.mvtec import is_mvtec, read_mvtec
from inference.datasets.samples import Dataset, Sample
from inference.datasets.yolo import read_yolo
from inference.errors import InferenceError


def read_dataset(path: Path, more_good: Path | None = None) -> Dataset:
    """From a data set's folder or its YAML file, and a folder of further good parts to train on."""
    if path.is_file():
        dataset = read_yolo(path.parent, path)
    elif path.is_dir():
        dataset = read_mvtec(path) if is_mvtec(path) else read_yolo(path)
    else:
        raise InferenceError(f"{path} does not exist: check the path")
    return replace(dataset, train=[*dataset.train, *map(Sample, list_images(more_good))]) if more_good else dataset
