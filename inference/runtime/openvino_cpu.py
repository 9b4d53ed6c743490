"""OpenVINO on the CPU, in the quickest of its precisions."""

import queue
import timeit
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.images import Image
from inference.geometry import Array
from inference.runtime.network import Compiled, Network, Runner
from inference.runtime.openvino_cache import compiled, converted, openvino, processor_mark
from inference.runtime.openvino_int8 import quantised

_STREAMS = 2  # networks this small use the cores better side by side than in turn


def describe_processor() -> str:
    core = openvino.Core()
    return f"{core.get_property('CPU', 'FULL_DEVICE_NAME').strip()}, {'with' if has_bf16(core) else 'without'} bf16"


def has_bf16(core: Any) -> bool:
    return "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def compile_openvino(network: Network, cache: Path) -> Compiled:
    folder = converted(network, cache)
    expected = np.load(folder / "expected.npy")
    core = openvino.Core()

    def runner(precision: str, streams: int, keep: bool = True) -> Runner:
        # Pinning would put the threads of every process on the same cores.
        floats = precision if precision != "int8" else "bf16" if has_bf16(core) else "f32"
        options = {"INFERENCE_PRECISION_HINT": floats, "NUM_STREAMS": streams, "ENABLE_CPU_PINNING": False}
        change = partial(quantised, core, probe=network.probe()) if precision == "int8" else None
        model = compiled(core, folder, options, keep=keep, change=change)
        idle: queue.LifoQueue[Any] = queue.LifoQueue()
        for _ in range(streams):
            idle.put(model.create_infer_request())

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

    if lower := _lower_precision(network, core, folder, runner):
        # float32 is then for close calls, which are rare and already late: each gets every core.
        with ThreadPoolExecutor() as compilers:
            exact, reduced = compilers.map(runner, ("f32", lower), (1, _STREAMS))
        return Compiled(expected, exact, reduced, lower)
    return Compiled(expected, runner("f32", _STREAMS))


def _lower_precision(network: Network, core: Any, folder: Path, runner: Callable[..., Runner]) -> str | None:
    """Some processors list bfloat16 but only convert it. Each is timed once, so later starts choose the same."""
    if network.integer or not has_bf16(core):
        return "int8" if network.integer else None
    note = folder / f"quicker-{processor_mark(core)}"
    if note.exists():
        quicker = note.read_text()
    else:
        quicker = _quickest({one: runner(one, 1, keep=False) for one in ("f32", "bf16")}, network.probe())
        with suppress(OSError):
            note.write_text(quicker)
    return None if quicker == "f32" else "bf16"


def _quickest(runners: Mapping[str, Runner], probe: Image) -> str:
    """By turns, and by the best time of each, which other work on the machine spoils least."""
    times = [(timeit.timeit(partial(run, probe), number=1), name) for _ in range(6) for name, run in runners.items()]
    return min(times)[1]
