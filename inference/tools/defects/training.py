"""Training DAER-YOLO."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from acquisition.images import as_bgr
from inference.geometry import similarity, warp
from inference.layers import load_weights, on_device, save_weights
from inference.locate.crops import PADDING_BGR
from inference.tools.defects.decoding import anchor_grid
from inference.tools.defects.device_tiles import DeviceTiles, fits_on_gpu
from inference.tools.defects.loss import detection_loss
from inference.tools.defects.network import DaerYolo
from inference.tools.defects.settings import WEIGHTS_FILE, Augmentation, DetectorSettings
from inference.tools.defects.tiles import Batch, Example, TileSampler
from inference.training.loop import fit
from inference.training.replay import replayed
from inference.training.settings import Job, Schedule


@dataclass(frozen=True)
class StartingPoint:
    """A trained detector to go on from."""

    folder: Path
    classes: tuple[str, ...]


def train_detector(
    examples: Sequence[Example],
    settings: DetectorSettings,
    schedule: Schedule,
    augmentation: Augmentation,
    job: Job,
    folder: Path,
    start: StartingPoint | None = None,
) -> int:
    """Write the weights into `folder`. Returns the steps taken."""
    torch.manual_seed(job.seed)
    network = DaerYolo(settings)
    if start is not None:
        take_over(network, settings.classes, start)
    sampler = TileSampler(examples, settings.windows, augmentation, schedule.batch_on(job.device))
    device = torch.device(job.device)
    on_gpu = DeviceTiles(examples, device) if device.type == "cuda" and fits_on_gpu(examples) else None

    predict = replayed(network, lambda pictures: network.predict(network.features(pictures)))

    def loss_of(batch: Batch) -> Tensor:
        pictures = on_gpu.render(batch) if on_gpu else on_device(batch.render(examples), network)
        sides, classes = predict(pictures)
        grid = on_device(anchor_grid((batch.shape[2], batch.shape[1])), network)
        return detection_loss(sides, classes, grid, on_device(batch.truth, network))

    steps = fit(network, sampler.batch, loss_of, schedule, job, len(examples))
    defective = next(example for example in examples if len(example.classes))
    probe = warp(as_bgr(defective.pixels), similarity((0, 0), (0, 0)), settings.crop.size, PADDING_BGR)
    save_weights(network, probe, folder / WEIGHTS_FILE)
    return steps


def take_over(network: DaerYolo, classes: Sequence[str], start: StartingPoint) -> None:
    """Copy every layer that both have. A class keeps its output if it keeps its name."""
    own = network.state_dict()
    class_outputs = {f"class_heads.{place}.{len(head) - 1}" for place, head in enumerate(network.class_heads)}  # type: ignore[arg-type]
    for name, weights in load_weights(start.folder / WEIGHTS_FILE).items():
        if name.rpartition(".")[0] in class_outputs:
            for place, label in enumerate(classes):
                if label in start.classes:
                    own[name][place] = weights[start.classes.index(label)]
        elif name in own:
            own[name].copy_(weights)
