"""The whole station beside Anomalib's and Ultralytics' networks in OpenVINO, on the same frames, in one run.

python benchmarks/peers.py PEER_PYTHON      that of an environment with anomalib, ultralytics and openvino

The peers get random weights, which cost the same time as trained ones, and do no logging. Their frames are
already decoded; the station's are not.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import report, varispect

BANK = 219 * 32 * 32 // 10  # PatchCore's default coreset of the 219 good capsules


def milliseconds(call, frames):
    for frame in frames[:3]:
        call(frame)
    started = time.perf_counter()
    for frame in frames:
        call(frame)
    return round(1000 * (time.perf_counter() - started) / len(frames), 1)


def time_peers(folder):
    import cv2
    import openvino
    import torch
    from anomalib.models.image.efficient_ad.torch_model import EfficientAdModel
    from anomalib.models.image.patchcore.torch_model import PatchcoreModel
    from ultralytics import YOLO, settings
    from ultralytics.nn.tasks import DetectionModel

    settings.update(sync=False)
    frames = [cv2.imread(str(path)) for path in sorted((folder / "images").iterdir())]
    patchcore = PatchcoreModel(["layer2", "layer3"], "wide_resnet50_2", pre_trained=False)
    patchcore.memory_bank = torch.randn(BANK, 1536)
    figures = {}

    class Outputs(torch.nn.Module):
        """Tracing cannot take the fields that Anomalib leaves empty."""

        def __init__(self, model):
            super().__init__()
            self.model = model

        def forward(self, pictures):
            found = self.model(pictures)
            return found.pred_score, found.anomaly_map

    for name, model in {"efficient_ad_s": EfficientAdModel(384), "patchcore": patchcore}.items():
        graph = openvino.convert_model(
            Outputs(model).eval(), example_input=torch.rand(1, 3, 256, 256), input=[1, 3, 256, 256]
        )
        compiled = openvino.compile_model(graph, "CPU", {"PERFORMANCE_HINT": "LATENCY"})
        figures[name] = milliseconds(
            lambda one, run=compiled: run(cv2.dnn.blobFromImage(one, 1 / 255, (256, 256))), frames[:15]
        )
    os.chdir(folder)
    detector = YOLO("yolo11n.yaml")
    arguments, detector.model = detector.model.args, DetectionModel("yolo11n.yaml", nc=8, verbose=False)
    detector.model.args, detector.model.task = arguments, "detect"
    exported = YOLO(detector.export(format="openvino", imgsz=(480, 640)), task="detect")
    figures["yolo11n"] = milliseconds(lambda frame: exported.predict(frame, imgsz=(480, 640), verbose=False), frames)
    report(**figures)


if sys.argv[1] == "--as-peer":
    time_peers(Path(sys.argv[2]))
    sys.exit()
with tempfile.TemporaryDirectory() as scratch:
    parts = Path(scratch, "parts")
    varispect("simulate", parts, "--count", 100, "--seed", 41, "--set", "defect_rate=0.05")
    quiet = {
        "OPENVINO_TELEMETRY_OPTOUT": "1",
        "YOLO_OFFLINE": "true",
        "YOLO_AUTOINSTALL": "false",
        "HF_HUB_OFFLINE": "1",
    }
    command = [sys.argv[1], Path(__file__).resolve(), "--as-peer", parts]
    said = subprocess.run(command, env=os.environ | quiet, stdout=subprocess.PIPE, text=True, check=True).stdout
    peers = json.loads(said.splitlines()[-1])
    own = json.loads(
        varispect("bench", "--camera", f"folder:{parts / 'images'}", "--json", "--home", Path(scratch, "home"))[0]
    )
    pair = min(peers["efficient_ad_s"], peers["patchcore"]) + peers["yolo11n"]
    report(peers_ms=peers, **own, times_the_peers=round(own["top_parts_per_second"] * pair / 1000, 1))
