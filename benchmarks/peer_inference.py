"""Anomalib's and Ultralytics' networks in OpenVINO, in milliseconds a frame. peers.py runs it in their environment.

python benchmarks/peer_inference.py PICTURES

They get random weights, which cost the same time as trained ones. Their frames are decoded already, and they
log nothing.
"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", HF_HUB_OFFLINE="1")

import cv2
import openvino
import torch
from anomalib.models.image.efficient_ad.torch_model import EfficientAdModel
from anomalib.models.image.patchcore.torch_model import PatchcoreModel
from common import report
from ultralytics import YOLO, settings
from ultralytics.nn.tasks import DetectionModel

BANK = 219 * 32 * 32 // 10  # PatchCore's default coreset of the 219 good capsules


class Outputs(torch.nn.Module):
    """Tracing cannot take the fields that Anomalib leaves empty."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pictures):
        found = self.model(pictures)
        return found.pred_score, found.anomaly_map


def milliseconds(call, frames):
    for frame in frames[:3]:
        call(frame)
    started = time.perf_counter()
    for frame in frames:
        call(frame)
    return round(1000 * (time.perf_counter() - started) / len(frames), 1)


def anomalib_ms(model):
    graph = openvino.convert_model(
        Outputs(model).eval(), example_input=torch.rand(1, 3, 256, 256), input=[1, 3, 256, 256]
    )
    compiled = openvino.compile_model(graph, "CPU", {"PERFORMANCE_HINT": "LATENCY"})
    return milliseconds(lambda frame: compiled(cv2.dnn.blobFromImage(frame, 1 / 255, (256, 256))), frames[:50])


def ultralytics_ms(size):
    detector = YOLO("yolo11n.yaml")
    arguments, detector.model = detector.model.args, DetectionModel("yolo11n.yaml", nc=8, verbose=False)
    detector.model.args, detector.model.task = arguments, "detect"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        exported = YOLO(detector.export(format="openvino", imgsz=size), task="detect")
        return milliseconds(lambda frame: exported.predict(frame, imgsz=size, verbose=False), frames)


settings.update(sync=False)
frames = [cv2.imread(str(path)) for path in sorted(Path(sys.argv[1]).iterdir())]
patchcore = PatchcoreModel(["layer2", "layer3"], "wide_resnet50_2", pre_trained=False)
patchcore.memory_bank = torch.randn(BANK, 1536)
report(
    yolo11n_640=ultralytics_ms((640, 640)),
    yolo11n=ultralytics_ms(frames[0].shape[:2]),
    patchcore=anomalib_ms(patchcore),
    efficient_ad_s=anomalib_ms(EfficientAdModel(384)),
)
