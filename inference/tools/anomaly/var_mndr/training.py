"""Teaching Var-MNDR on upright crops of good parts."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from acquisition.images import Image
from inference.geometry import centre_of, similarity, size_of
from inference.layers import on_device, save_weights
from inference.locate.crops import Crop
from inference.locate.frames import is_grey
from inference.locate.teaching import spread_sample
from inference.tools.anomaly.settings import VAR_MNDR_FILE, VarMndrSettings
from inference.tools.anomaly.var_mndr.blemishes import Blemishes
from inference.tools.anomaly.var_mndr.loss import reconstruction_loss, segmentation_loss
from inference.tools.anomaly.var_mndr.network import VarMndr
from inference.tools.anomaly.var_mndr.pseudo import PseudoAnomalies
from inference.training.loop import fit
from inference.training.replay import replayed
from inference.training.settings import Job, Schedule

_DAMAGED_SHARE = 0.85


def train_var_mndr(
    crops: Sequence[Crop],
    settings: VarMndrSettings,
    schedule: Schedule,
    job: Job,
    folder: Path,
    textures: Sequence[Image] = (),
) -> int:
    """Write the weights into `folder`. Returns the steps taken."""
    torch.manual_seed(job.seed)
    network = VarMndr(settings, size_of(crops[0].pixels))
    _learn_usual_look(network, crops)
    first = crops[0]
    pseudo = PseudoAnomalies(np.random.default_rng(job.seed), textures, monochrome=is_grey(first.pixels))
    blemishes = Blemishes(spread_sample(crops, 400))

    def example(rng: Generator) -> tuple[Image, Image, Image]:
        good, body_mask = _presented_again(rng, crops[int(rng.integers(len(crops)))])
        shown = good.copy()
        blemishes.add(rng, shown, body_mask)
        if rng.random() < _DAMAGED_SHARE:
            return good, *pseudo.damage(rng, shown, body_mask)
        return good, shown, np.zeros(body_mask.shape, np.float32)

    def draw(rng: Generator, _: float) -> list[Image]:
        examples = [example(rng) for _ in range(schedule.batch_on(job.device))]
        return [np.stack(column) for column in zip(*examples, strict=True)]

    def whole_loss(good: Tensor, damaged: Tensor, truth: Tensor) -> tuple[Tensor]:
        rebuilt, logits = network.reconstruct_and_segment(network.to_cells(damaged))
        return (reconstruction_loss(rebuilt, network.to_cells(good), network.cell) + segmentation_loss(logits, truth),)

    loss = replayed(network, whole_loss)
    steps = fit(
        network, draw, lambda batch: loss(*(on_device(one, network) for one in batch))[0], schedule, job, len(crops)
    )
    probe, _ = pseudo.damage(np.random.default_rng(job.seed), first.pixels, first.body_mask)
    save_weights(network, probe, folder / VAR_MNDR_FILE)
    return steps


def _learn_usual_look(network: VarMndr, crops: Sequence[Crop]) -> None:
    cells = network.to_cells(torch.from_numpy(np.stack([crop.pixels for crop in spread_sample(crops, 200)])))
    variance = functional.avg_pool2d(cells.var(dim=0, keepdim=True).mean(dim=1, keepdim=True), 3, 1, 1)
    network.mean.copy_(cells.mean(dim=0, keepdim=True))
    network.steadiness.copy_(0.25 / (variance.sqrt() + 0.02))


def _presented_again(rng: Generator, crop: Crop) -> tuple[Image, Image]:
    """The small changes of pose and light that a good part may show, and no more."""
    size = size_of(crop.pixels)
    centre = centre_of(size)
    affine = similarity(centre, centre + rng.normal(0, 1, 2), rng.normal(0, 0.005), rng.normal(1, 0.004))
    # Interpolating twice is softer than anything the station will see.
    flags = cv2.INTER_NEAREST if rng.random() < 0.5 else cv2.INTER_CUBIC
    moved = cv2.warpAffine(crop.pixels, affine, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    lit = cv2.convertScaleAbs(moved, alpha=rng.normal(1, 0.03))
    return cv2.copyTo(lit, crop.judged_mask, crop.pixels.copy()), crop.body_mask
