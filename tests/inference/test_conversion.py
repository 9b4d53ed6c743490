import logging
import os

import numpy as np
import pytest
import torch
from torch import nn

from inference.errors import InferenceError
from inference.layers import save_weights
from inference.runtime import openvino_cache
from inference.runtime.engine import Runtime
from inference.runtime.network import Network
from inference.runtime.reference import plain_runner
from inference.tools.anomaly.settings import VarMndrSettings
from inference.tools.anomaly.var_mndr.network import VarMndr

PICTURE = np.random.default_rng(0).integers(0, 256, (32, 64, 3), np.uint8)


def stored(folder, build):
    torch.manual_seed(0)
    save_weights(build(), PICTURE, folder / "weights.safetensors")
    return Network(folder / "weights.safetensors", build)


class Gain(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.rand(PICTURE.shape))

    def forward(self, pictures):
        return pictures.float() * self.gain


class Unconvertible(Gain):
    def forward(self, pictures):
        return torch.special.airy_ai(super().forward(pictures))


@pytest.mark.parametrize("settings", [VarMndrSettings("full"), VarMndrSettings(kan=False)])
def test_the_forms_of_var_mndr_that_the_demo_lacks_convert(settings, tmp_path):
    network = stored(tmp_path, lambda: VarMndr(settings, (64, 32)))
    engine = Runtime(tmp_path / "cache", "openvino").load(network)
    assert engine.exact(~PICTURE) == pytest.approx(plain_runner(network.module())(~PICTURE), abs=1e-4)


@pytest.mark.parametrize("name", ["network.bin", "network.xml", "expected.npy", "checksum", "compiled-*"])
def test_a_damaged_conversion_is_made_again(name, tmp_path):
    network, runtime = stored(tmp_path, Gain), Runtime(tmp_path / "cache", "openvino")
    expected = runtime.load(network).exact(PICTURE)
    damaged = {file: bytearray(file.read_bytes()) for file in tmp_path.glob(f"cache/*/{name}")}
    for file, content in damaged.items():
        content[len(content) // 2] ^= 1
        file.write_bytes(content)
    assert (runtime.load(network).exact(PICTURE) == expected).all()
    assert any(file.read_bytes() != content for file, content in damaged.items())


def test_a_failed_conversion_is_one_line(tmp_path, capfd):
    with pytest.raises(InferenceError, match=r"^weights.safetensors cannot be converted .* use --runtime torch$"):
        Runtime(tmp_path / "cache", "openvino").load(stored(tmp_path, Unconvertible))
    assert capfd.readouterr() == ("", "") and logging.getLogger("acquisition").isEnabledFor(logging.WARNING)


def test_only_the_conversions_that_were_used_last_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(openvino_cache, "_MOST_KEPT", 2)
    for age, name in enumerate(("newer", "older"), start=1):
        (tmp_path / "cache" / name).mkdir(parents=True)
        (tmp_path / "cache" / name / "network.xml").touch()
        os.utime(tmp_path / "cache" / name, (0, 1000 / age))
    Runtime(tmp_path / "cache", "openvino").load(stored(tmp_path, Gain))
    kept = [path.parent.name for path in tmp_path.glob("cache/*/network.xml")]
    assert len(kept) == 2 and "newer" in kept and "older" not in kept
