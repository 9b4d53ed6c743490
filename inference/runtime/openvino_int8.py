"""A converted network with its convolutions in 8-bit integers."""

from typing import Any

import numpy as np

from acquisition.images import Image
from inference.geometry import Array
from inference.runtime.openvino_cache import openvino

_HEADROOM = 1.2  # over a layer's largest value on the probe. Only a gross defect goes beyond it, and stays gross.


def quantised(core: Any, model: Any, probe: Image) -> Any:
    """In place. The first convolution sees the picture as it is; each of the others must follow a ReLU."""
    convolutions = [one for one in model.get_ordered_ops() if one.get_type_name() == "Convolution"][1:]
    sources = list({(source := one.input_value(0)).get_node().get_name(): source for one in convolutions}.values())
    observer = openvino.Model(sources, model.get_parameters()).clone()
    seen = core.compile_model(observer, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(probe[None]).to_tuple()
    for source, values in zip(sources, seen, strict=True):
        readers = source.get_target_inputs()
        rounded = _rounded(source, np.float32(0), np.float32(_HEADROOM * values.max() + 1e-6), 256)
        for reader in readers:
            reader.replace_source_output(rounded)
    for convolution in convolutions:
        kernel = convolution.input_value(1).get_node()
        most = abs(kernel.data).max(axis=(1, 2, 3), keepdims=True) + 1e-20
        convolution.input(1).replace_source_output(_rounded(kernel.output(0), -most, most, 255))
    return model


def _rounded(source: Any, low: Array | np.float32, high: Array | np.float32, levels: int) -> Any:
    return openvino.opset13.fake_quantize(source, low, high, low, high, levels).output(0)
