"""Grad-CAM++ (Chattopadhay et al., 2018): which pixels made the detector report a defect."""

import cv2
import torch

from acquisition.images import Image
from inference.detection.network import DaerYolo
from inference.geometry import Array, size_of


def grad_cam(network: DaerYolo, view: Image, anchor: int, class_index: int) -> Array:
    """A map from 0 to 1, of the view's size, on the level of the neck that the anchor belongs to."""
    with torch.no_grad():
        levels = network.features(torch.from_numpy(view)[None])
    _, logits = network.predict([level.requires_grad_() for level in levels])
    gradients = torch.autograd.grad(logits[0, anchor, class_index], levels)
    features, slopes = max(zip(levels, gradients, strict=True), key=lambda pair: float(pair[1].abs().sum()))
    features = features.detach()
    curvature = 2 * slopes**2 + features.sum(dim=(2, 3), keepdim=True) * slopes**3
    shares = torch.where(curvature != 0, slopes**2 / curvature, 0)
    weights = (shares * slopes.relu()).sum(dim=(2, 3), keepdim=True)
    heat = (weights * features).sum(dim=1)[0].relu()
    heat = (heat - heat.min()) / (heat.max() - heat.min() + 1e-12)
    return cv2.resize(heat.numpy(), size_of(view), interpolation=cv2.INTER_LINEAR)
