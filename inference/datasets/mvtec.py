"""MVTec-style folders: train/good, test/KIND and ground_truth/KIND/NAME_mask.png."""

from pathlib import Path

import cv2
import numpy as np

from acquisition.images import list_images
from inference.datasets.samples import Dataset, Sample, entries, read_mask, split_7_2_1
from inference.errors import InferenceError
from inference.geometry import Array, size_of


def is_mvtec(root: Path) -> bool:
    top = entries(root)
    return "test" in top and ("ground_truth" in top or "good" in entries(top["test"]))


def read_mvtec(root: Path) -> Dataset:
    top = entries(root)
    kinds = {name: path for name, path in entries(top["test"]).items() if path.is_dir() and name[0] != "."}
    test_good = [Sample(path) for path in list_images(kinds.pop("good"))] if "good" in kinds else []
    truths = entries(top["ground_truth"]) if "ground_truth" in top else None
    defective = []
    for index, (name, folder) in enumerate(kinds.items()):
        masks = list_images(truths[name]) if truths and name in truths else []
        by_stem = {mask.stem.casefold().removesuffix("_mask"): mask for mask in masks}
        for path in list_images(folder):
            mask = by_stem.get(path.stem.casefold())
            if mask is None and truths is not None:
                raise InferenceError(f"{path} has no mask: add ground_truth/{folder.name}/{path.stem}_mask.png")
            boxes = np.zeros((0, 4)) if mask is None else boxes_of_mask(read_mask(mask))
            defective.append(Sample(path, boxes, np.full(len(boxes), index), mask, defective=True))
    taught = entries(top["train"]).get("good") if "train" in top else None
    negatives = test_good if taught is None else [Sample(path) for path in list_images(taught)]
    train, val, _ = split_7_2_1(defective + negatives)
    return Dataset(tuple(folder.name for folder in kinds.values()), train, val, test_good + defective)


def boxes_of_mask(mask: Array) -> Array:
    """One box, as shares of the picture, for each group of marks that lie close together."""
    reach = max(mask.shape) // 50 | 1
    count, groups = cv2.connectedComponents(cv2.dilate(mask.astype(np.uint8), np.ones((reach, reach), np.uint8)))
    boxes = np.array([cv2.boundingRect((mask & (groups == group)).astype(np.uint8)) for group in range(1, count)])
    boxes = boxes.reshape(-1, 4)
    shares: Array = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) / np.tile(size_of(mask), 2)
    return shares
