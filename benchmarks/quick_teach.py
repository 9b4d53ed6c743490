"""The part memory on an MVTec-style set: as it is, from 20 parts, turned and shifted, and in monochrome.

python benchmarks/quick_teach.py MVTEC_SET [--seeds 3] [--only plain]
"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np
from common import learn_and_evaluate

from acquisition.images import list_images, read_image, write_image
from inference.geometry import centre_of, similarity, size_of

STUDIES = ["plain", "twenty", "turned", "monochrome"]

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES)
args = parser.parse_args()


def changed_copy(study, folder, rng):
    taught = list_images(args.data / "train")
    if study == "twenty":
        taught = rng.choice(np.array(taught), 20, replace=False).tolist()
    for path in [*taught, *list_images(args.data / "test")]:
        name = path.relative_to(args.data).with_suffix(".bmp")
        mask = Path("ground_truth", path.parent.name, f"{path.stem}_mask.png")
        files = {name: read_image(path)} | ({mask: read_image(args.data / mask)} if (args.data / mask).exists() else {})
        if study == "monochrome":
            files[name] = cv2.cvtColor(files[name], cv2.COLOR_BGR2GRAY)
        if study == "turned":
            # On a wider ground, so that no part is cut off.
            size = size_of(files[name])
            wider = (size[0] + 100, size[1] + 100)
            affine = similarity(centre_of(size), centre_of(wider) + rng.uniform(-40, 40, 2), rng.uniform(0, 2 * np.pi))
            warping = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
            files = {key: cv2.warpAffine(picture, affine, wider, **warping) for key, picture in files.items()}
        for key, picture in files.items():
            write_image(folder / key, picture)
    return folder


for study in args.only:
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            data = args.data if study == "plain" else changed_copy(study, Path(scratch), np.random.default_rng(seed))
            teaching = ("teach", data / "train/good", "--anomaly", "memory", "--seed", seed)
            learn_and_evaluate(f"{study}-{seed}", Path(scratch, "home"), teaching, data)
