"""Train Ultralytics' YOLO11n from scratch for a fixed time. Run it in the peer's own environment.

python benchmarks/peer_yolo_training.py DATASET/data.yaml --size 224 --minutes 15
"""

import argparse
import json
import os
import tempfile

os.environ["YOLO_OFFLINE"] = "true"

from ultralytics import YOLO, settings

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("--size", type=int, required=True)
parser.add_argument("--minutes", type=float, default=15)
args = parser.parse_args()

settings.update(sync=False)
with tempfile.TemporaryDirectory() as scratch:
    import torch

    model = YOLO("yolo11n.yaml")
    # The peer leaves one core idle by default; give it all of them, as Varispect has.
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(os.cpu_count()))
    result = model.train(
        data=args.data, imgsz=args.size, time=args.minutes / 60, pretrained=False, val=False, plots=False,
        device="cpu", project=scratch,
    )  # fmt: skip
    print(json.dumps({"epochs": model.trainer.epoch + 1, "map50": result.box.map50, "map50_95": result.box.map}))
