"""Filling the part memory. There is no gradient descent, so it takes seconds and can be cross-validated."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from acquisition.images import Image
from inference.errors import InferenceError
from inference.geometry import Array, Size, size_of
from inference.layers import save_weights
from inference.locate.crops import Crop
from inference.locate.frames import is_grey
from inference.locate.teaching import spread_sample
from inference.tools.anomaly.memory.metric import POOLING, learn_metric
from inference.tools.anomaly.memory.network import CELL, CHANNELS, PartMemory
from inference.tools.anomaly.settings import MEMORY_FILE, MemorySettings
from inference.tools.anomaly.var_mndr.pseudo import PseudoAnomalies
from inference.tools.teaching import Narrator

_MOST_FEATURES = 450_000  # patches times pictures: 350 MB
_METRIC_FEATURES = 70_000
_DAMAGED_PICTURES, _DAMAGES_EACH = 40, 4
_LEAST_DAMAGED = 0.12  # of a patch's pixels
_CHUNK = 128  # patches


def most_pictures(crop_size: Size) -> int:
    return max(30, min(400, _MOST_FEATURES * CELL**2 // (crop_size[0] * crop_size[1])))


def on_patches(mask: Image) -> Array:
    inside: Array = mask[CELL // 2 :: CELL, CELL // 2 :: CELL] > 0
    return inside


class MemoryTeacher:
    """Holds the good parts' features, so that the bank can be filled with any choice of them."""

    @torch.no_grad()
    def __init__(
        self, settings: MemorySettings, backbone: Path, crops: Sequence[Crop], strict: Image, narrator: Narrator
    ) -> None:
        """`strict` is where no zone lies."""
        self.network = PartMemory(settings, size_of(strict)).eval()
        _load_backbone(self.network, backbone)
        self.network.to(memory_format=torch.channels_last)
        self._seen = torch.empty(len(self.network.bank.mean), len(crops), CHANNELS, dtype=torch.float16)
        for index, crop in enumerate(narrator.each(crops, "Remembering")):
            self._seen[:, index] = self._features(crop.pixels)
        self._judged = torch.from_numpy(np.stack([on_patches(one.judged_mask & strict).ravel() for one in crops], 1))
        self._damage = self._damaged(crops)

    def _features(self, crop: Image) -> Tensor:
        return self.network.features(torch.from_numpy(crop)[None])[:, 0]

    def _damaged(self, crops: Sequence[Crop]) -> Tensor:
        """How the features change at each patch on which a pseudo-anomaly is laid."""
        rng, changes = np.random.default_rng(0), []
        pseudo = PseudoAnomalies(rng, monochrome=is_grey(crops[0].pixels))
        for index in np.linspace(0, len(crops) - 1, _DAMAGED_PICTURES).round().astype(int).tolist():
            pixels, marked = crops[index].pixels, np.zeros(crops[index].body_mask.shape, np.float32)
            for _ in range(_DAMAGES_EACH):
                pixels, severity = pseudo.damage(rng, pixels, crops[index].body_mask)
                marked[severity > 0] = 1
            hit = cv2.resize(marked, self.network.grid[::-1], interpolation=cv2.INTER_AREA).ravel() > _LEAST_DAMAGED
            changes.append((self._features(pixels) - self._seen[:, index])[torch.from_numpy(hit)])
        return torch.cat(changes)

    def _metric(self, members: Array, *, quiet: bool) -> Tensor:
        sample = spread_sample(members.tolist(), max(10, min(64, _METRIC_FEATURES // len(self._seen))))
        changes = self._seen[:, sample].float()
        changes -= changes.mean(dim=1, keepdim=True)
        judged = self._judged[:, sample] if quiet else None
        return learn_metric(changes, judged, self._damage, self.network.bank.whitening.shape[1])

    @torch.no_grad()
    def fill(self, members: Array) -> None:
        """The metric is learned anew too. One that had seen the held-out parts would make them look too good."""
        bank, found = self.network.bank, []
        bank.whitening.copy_(self._metric(members, quiet=True))
        width, rank = bank.whitening.shape[1], max(1, min(bank.directions.shape[1], len(members) * 2 // 3))
        for patches in _chunks(self._seen):
            seen = self._seen[patches][:, members].float()
            bank.mean[patches] = seen.mean(dim=1, keepdim=True)
            found.append(_main_directions(seen.sub_(bank.mean[patches]) @ bank.whitening, rank))
        directions, spreads, rests = (torch.cat(pieces) for pieces in zip(*found, strict=True))
        rests = rests + POOLING * rests.mean() + 1e-3
        bank.directions.zero_()[:, :rank] = directions * (spreads / (spreads + rests)).sqrt()[..., None]
        bank.precision.copy_((1 + POOLING) / (width * rests))

    @torch.no_grad()
    def distances(self, pictures: Array) -> Array:
        """A map for each, from the bank as it is filled now."""
        found: Tensor = self.network.bank(self._seen[:, pictures])
        return found.t().reshape(-1, *self.network.grid).numpy()

    @torch.no_grad()
    def unexplained(self, pictures: Array, patches: Array) -> Tensor:
        """Of each picture's own patches, in the features' own space, which outlasts this filling."""
        bank, places = self.network.bank, torch.from_numpy(patches)
        changes = self._seen[places, torch.from_numpy(pictures)[:, None]] - bank.mean[places, 0]
        directions = bank.directions[places]
        explained = ((changes @ bank.whitening)[..., None, :] @ directions.mT @ directions)[..., 0, :]
        unexplained: Tensor = changes - explained @ torch.linalg.pinv(bank.whitening)
        return unexplained

    @torch.no_grad()
    def as_residuals(self, unexplained: Tensor, patches: Array) -> Array:
        bank = self.network.bank
        return (unexplained @ bank.whitening * bank.precision[torch.from_numpy(patches)].sqrt()).numpy()

    @torch.no_grad()
    def distances_of(self, crop: Image) -> Array:
        distances: Array = self.network(torch.from_numpy(crop)[None])[0].numpy()
        return distances

    def isolation(self, neighbours: int) -> Array:
        """For each picture, how far its loneliest patch is from the same patch on so many others.

        Parts with one and the same fault vouch for each other in cross-validation, but not here.
        """
        reaches, metric = [], self._metric(np.arange(self._seen.shape[1]), quiet=False)
        for patches in _chunks(self._seen):
            seen = self._seen[patches].float() @ metric
            reaches.append(torch.cdist(seen, seen).topk(neighbours + 1, largest=False)[0][..., -1])
        reach = torch.cat(reaches)
        usual = reach.median(dim=1, keepdim=True)[0]
        return (reach / (usual + POOLING * usual.mean() + 1e-6)).amax(dim=0).numpy()

    def save(self, probe: Crop, folder: Path) -> None:
        save_weights(self.network, probe.pixels, folder / MEMORY_FILE)


def _load_backbone(network: PartMemory, path: Path) -> None:
    """From a ResNet-18 as timm or torchvision store it, or from another recipe's memory."""
    try:
        stored = load_file(path)
        if "backbone.conv1.weight" not in stored:
            stored["conv1.weight"] = stored["conv1.weight"].flip(1)
            stored = {f"backbone.{name}": weights for name, weights in stored.items()}
        wanted: Sequence[str] = [name for name in network.backbone.state_dict() if "num_batches" not in name]
        # Rounded as the recipe will store them, so that the bank fits the backbone that is deployed.
        weights = {name: stored[f"backbone.{name}"] for name in wanted}
        network.backbone.load_state_dict(
            {name: _on_grid(w) if w.ndim > 1 else w for name, w in weights.items()}, strict=False
        )
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InferenceError(f"{path} is not a ResNet-18 in safetensors form: give another --backbone") from error


def _on_grid(kernels: Tensor) -> Tensor:
    """Each a whole multiple of its own step, so that 8-bit integers hold it exactly."""
    steps = kernels.float().abs().amax(dim=(1, 2, 3), keepdim=True).clamp(min=1e-20) / 127
    return ((kernels / steps).round() * steps).half()


def _chunks(by_patch: Tensor) -> list[slice]:
    return [slice(start, start + _CHUNK) for start in range(0, len(by_patch), _CHUNK)]


def _main_directions(changes: Tensor, rank: int) -> tuple[Tensor, Tensor, Tensor]:
    """For each patch: its principal directions, the variance along each, and that along any other."""
    width = changes.shape[2]
    basis = torch.randn(width, rank, generator=torch.Generator().manual_seed(0))
    for _ in range(2):
        basis = torch.linalg.qr(changes.mT @ (changes @ basis))[0]
    along = changes @ basis
    spreads, turn = torch.linalg.eigh(along.mT @ along / changes.shape[1])
    rest = (changes.square().sum(dim=2).mean(dim=1) - spreads.sum(dim=1)) / (width - rank)
    return (basis @ turn).mT, spreads.clamp(min=0), rest.clamp(min=0)[:, None]
