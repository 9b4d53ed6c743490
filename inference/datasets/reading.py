from pathlib import Path

from inference.datasets.mvtec import is_mvtec, read_mvtec
from inference.datasets.samples import Dataset
from inference.datasets.yolo import read_yolo
from inference.errors import InferenceError


def read_dataset(path: Path) -> Dataset:
    """From a data set's folder, or its YAML file."""
    if path.is_file():
        return read_yolo(path.parent, path)
    if not path.is_dir():
        raise InferenceError(f"{path} does not exist: check the path")
    return read_mvtec(path) if is_mvtec(path) else read_yolo(path)
