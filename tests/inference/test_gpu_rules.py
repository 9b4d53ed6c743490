"""What a GPU asks of every tool's networks, checked without one."""

import copy
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from inference.geometry import size_of
from inference.layers import fold_batch_norms
from inference.runtime.cuda import placed
from inference.runtime.engine import agrees
from inference.runtime.pipeline import device
from inference.runtime.pipeline.cutter import Cutter
from inference.runtime.pipeline.packet import Packet
from inference.runtime.pipeline.work import Model, Networks
from inference.tools.anomaly.memory.network import Bank
from inference.tools.anomaly.settings import MemorySettings


class CaptureRules(TorchDispatchMode):
    """A CUDA graph can hold nothing that is on the CPU, or whose size or course depends on values."""

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        tensors = [one for one in tree_leaves((arguments, options)) if isinstance(one, torch.Tensor)]
        reads_back = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operator.tags)
        assert not reads_back, f"a graph cannot hold {operator}"
        assert operator.namespace == "prim" or all(one.is_cuda for one in tensors), f"a graph cannot hold {operator}"
        return operator(*arguments, **options or {})


def as_if_on_gpu(tensor):
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="cuda")


def capture(networks, model, module, frame_size):
    """The steps of one branch of the graph, on tensors that have only a shape and a device."""
    if torch.version.cuda is None:
        pytest.skip("this build of torch cannot even pretend to have a GPU")
    cutter = Cutter("tool", networks.crop, frame_size, "cpu")
    packet, module = Packet(cutter.layout, 2, "cpu"), placed(module, "cpu", torch.float16)
    with FakeTensorMode(allow_non_fake_inputs=True), torch.no_grad():
        stores = (store for part in module.modules() for store in (part._parameters, part._buffers))
        for store in (*stores, vars(cutter), packet.device):
            store.update({name: as_if_on_gpu(one) for name, one in store.items() if isinstance(one, torch.Tensor)})
        with CaptureRules():
            assert model.finish_on_device(module(cutter.cut(packet)), networks.crop.size).is_cuda


@pytest.fixture(scope="module")
def models(demo):
    """Of every tool that declares networks."""
    tools = [tool for tools in demo.views["main"].tools.values() for tool in tools if tool.networks]
    found = {name: (tool.networks, model) for tool in tools for name, model in tool.networks.models.items()}
    detector = next(tool for tool in tools if tool.name == "defects")  # a GPU has no screen
    found["detector"] = (Networks(detector.settings.crop, {}), Model(detector._engine))
    assert len(found) >= 3
    return [(networks, model, fold_batch_norms(model.engine.network.module())) for networks, model in found.values()]


def test_every_network_can_be_captured(demo, models):
    for networks, model, module in models:
        capture(networks, model, module, demo.views["main"].locator.frame.size)


@pytest.mark.parametrize(
    "step", [lambda x, _: x[x > 0], lambda x, _: x * x.max().item(), lambda x, _: x * torch.tensor([2.0])]
)
def test_the_rules_catch_a_step_that_cannot_be(models, step):
    with pytest.raises(AssertionError, match="a graph cannot hold"):
        capture(Networks(models[0][0].crop, {}), Model(None, finish_on_device=step), torch.nn.Identity(), (64, 64))


@torch.no_grad()
def test_every_network_gives_the_same_in_float16(models):
    for _, model, module in models:
        probe = model.engine.network.probe()
        found = model.finish_on_device(
            placed(module, "cpu", torch.float16)(torch.from_numpy(probe)[None]), size_of(probe)
        )
        expected = model.finish(model.engine.exact(probe), size_of(probe))
        assert agrees(found[0].float().numpy(), expected, reduced=True)


def test_the_memorys_distances_do_not_overflow_in_float16():
    memory = torch.nn.Sequential(Bank(4, MemorySettings()))
    features = torch.full((4, 1, memory[0].mean.shape[-1]), 100.0)
    expected = memory(features)
    assert expected.min() ** 2 > 65_504 and not copy.deepcopy(memory).half()(features.half()).isfinite().any()
    assert np.allclose(placed(memory, "cpu", torch.float16)(features.half()), expected)


def test_loading_many_recipes_takes_no_more_streams(monkeypatch):
    made, cuda = [], MagicMock()
    cuda.Stream.side_effect = lambda: made.append(MagicMock()) or made[-1]
    monkeypatch.setattr(device, "torch", SimpleNamespace(cuda=cuda))
    monkeypatch.setattr(device, "_stream", cache(device._stream.__wrapped__))
    for _ in range(3):
        device._captured([lambda: None] * 2)()
    assert (len(made), cuda.CUDAGraph().replay.call_count) == (2, 3)
