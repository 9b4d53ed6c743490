"""Anomalib's AnomalyDINO with its defaults, on the sets of teaching.py. Run it in the peers' environment.

python benchmarks/peer_teaching.py SETS [NAME ...]      it downloads DINOv2-S from Hugging Face
"""

import sys
import time
from pathlib import Path

import torch
from anomalib.data.utils import read_image
from anomalib.models import AnomalyDINO
from common import report
from torchmetrics.functional.classification import binary_auroc

data = Path(sys.argv[1])
prepare = AnomalyDINO.configure_pre_processor().transform


def picture(path):
    return prepare(read_image(path, as_tensor=True))[None]


for name in sys.argv[2:] or sorted(path.parents[1].name for path in data.glob("*/train/good")):
    model, started = AnomalyDINO().model.train(), time.perf_counter()
    model.feature_encoder.eval()
    with torch.no_grad():
        for path in sorted((data / name / "train/good").iterdir()):
            model(picture(path))
        model.fit()
        taught, paths = time.perf_counter(), sorted((data / name / "test").glob("*/*"))
        scores = torch.cat([model.eval()(picture(path)).pred_score.ravel() for path in paths])
    auroc = binary_auroc(scores, torch.tensor([path.parent.name != "good" for path in paths]))
    each_ms = 1000 * (time.perf_counter() - taught) / len(paths)
    report(set=name, auroc=round(100 * float(auroc), 1), seconds=round(taught - started), ms_a_part=round(each_ms))
