"""OpenVINO on the CPU. A converted network is cached, so that a later start needs no torch."""

import hashlib
import os
import queue
import shutil
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.images import Image
from inference.geometry import Array
from inference.runtime.network import Compiled, Network, Runner

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # or the import reports to Google Analytics

import openvino

_STREAMS = 2  # networks this small use the cores better side by side than in turn
_GRAPH_VERSION = 2  # raise it when a network's code changes, so that cached conversions are not used


def compile_openvino(network: Network, cache: Path) -> Compiled:
    digest = hashlib.sha256(f"{_GRAPH_VERSION} {openvino.__version__}".encode())
    digest.update(network.weights.read_bytes())
    folder = cache / digest.hexdigest()[:24]
    try:
        return _load(folder)
    except (RuntimeError, OSError, ValueError, EOFError):  # not converted yet, or cut off by a power failure
        shutil.rmtree(folder, ignore_errors=True)
    _convert(network, folder)
    return _load(folder)


def describe_processor() -> str:
    core = openvino.Core()
    return f"{core.get_property('CPU', 'FULL_DEVICE_NAME').strip()}, in {'bf16' if has_bf16(core) else 'fp32'}"


def has_bf16(core: Any) -> bool:
    return "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _load(folder: Path) -> Compiled:
    expected = np.load(folder / "expected.npy")
    core = openvino.Core()

    def runner(precision: str, streams: int) -> Runner:
        # Pinning would put the threads of every process on the same cores.
        options = {"INFERENCE_PRECISION_HINT": precision, "NUM_STREAMS": streams, "ENABLE_CPU_PINNING": False}
        compiled = core.compile_model(core.read_model(folder / "network.xml"), "CPU", options)
        idle: queue.LifoQueue[Any] = queue.LifoQueue()
        for _ in range(streams):
            idle.put(compiled.create_infer_request())

        def run(picture: Image) -> Array:
            request = idle.get()
            try:
                request.get_input_tensor().data[0] = picture
                request.start_async()  # a blocking call could wait for a busy stream while another is idle
                request.wait()
                output: Array = request.get_output_tensor().data[0].copy()
            finally:
                idle.put(request)
            return output

        return run

    if has_bf16(core):
        # float32 is then for close calls, which are rare and already late: each gets every core.
        with ThreadPoolExecutor() as compilers:
            exact, reduced = compilers.map(runner, ("f32", "bf16"), (1, _STREAMS))
        return Compiled(expected, exact, reduced, "bf16")
    return Compiled(expected, runner("f32", _STREAMS))


def _convert(network: Network, folder: Path) -> None:
    import torch

    from inference.layers import fold_batch_norms
    from inference.runtime.reference import plain_runner

    module, probe = fold_batch_norms(network.module()), network.probe()
    example = torch.from_numpy(probe)[None]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        model = openvino.convert_model(module, example_input=example, input=[(list(example.shape), np.uint8)])
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        openvino.save_model(model, partial / "network.xml", compress_to_fp16=False)
        np.save(partial / "expected.npy", plain_runner(module)(probe))
        with suppress(OSError):  # another process converted it first
            partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
