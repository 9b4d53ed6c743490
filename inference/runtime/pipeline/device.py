"""On a GPU: one upload, then crops, networks and maps as one CUDA graph, then one download.

At batch 1 a network's time goes on launching kernels, and a graph launches them all at once. It needs no
Triton, so it suits Windows. On torch's "cpu" device the same steps run without a graph, which is how they are tested.
"""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import cache, partial

import torch
from torch import nn

from inference.errors import InferenceError
from inference.geometry import Array, Size, similarity, size_of
from inference.layers import fold_batch_norms
from inference.locate.crops import Framing
from inference.runtime.cuda import gpu_failures, placed
from inference.runtime.engine import agrees
from inference.runtime.pipeline.cutter import Cutter
from inference.runtime.pipeline.packet import Packet
from inference.runtime.pipeline.work import PARTS_AT_ONCE, Networks, Outputs, Work
from resources.messages import Message

BATCH = 8
_launching = threading.Lock()  # graphs keep their streams' workspaces, which a warm-up on those streams uses too


class DevicePipeline:
    def __init__(self, tools: Mapping[str, Networks], frame_size: Size, device: str, *, batched: bool) -> None:
        self.parts_at_once = BATCH if batched else PARTS_AT_ONCE
        self._waiting: deque[tuple[Work, Future[Outputs]]] = deque()
        self._turn = threading.Lock()
        models = {name: model for networks in tools.values() for name, model in networks.models.items()}
        with gpu_failures():
            folded = {name: fold_batch_norms(model.engine.network.module()) for name, model in models.items()}
            probes = {name: model.engine.network.probe() for name, model in models.items()}
            expected = {
                name: model.finish(model.engine.exact(probes[name]), size_of(probes[name]))
                for name, model in models.items()
            }
            build = partial(_Pass, tools, frame_size, folded, expected, device)
            self._exact, self._fast = build(1, exact=True), build(1, exact=False)
            self._batch = build(BATCH, exact=False) if batched else None

    def run(self, work: Work) -> Outputs:
        """Parts that pile up while the device is busy share the next batch."""
        if work.exact or self._batch is None:
            with self._turn, gpu_failures():
                single: _Pass = self._exact if work.exact else self._fast
                return single.run([work])[0]
        answer: Future[Outputs] = Future()
        self._waiting.append((work, answer))
        with self._turn:
            while not answer.done():
                self._serve(self._batch)
        return answer.result()

    def _serve(self, batch: "_Pass") -> None:
        works, answers = zip(*(self._waiting.popleft() for _ in range(min(BATCH, len(self._waiting)))), strict=True)
        try:
            with gpu_failures():
                found = (batch if len(works) > 1 else self._fast).run(works)
            for answer, outputs in zip(answers, found, strict=True):
                answer.set_result(outputs)
        except Exception as failure:
            for answer in answers:
                answer.set_exception(failure)


class _Pass:
    """All of the tools' networks, for one size of batch at one precision."""

    @torch.no_grad()
    def __init__(
        self,
        tools: Mapping[str, Networks],
        frame_size: Size,
        folded: Mapping[str, nn.Module],
        expected: Mapping[str, Array],
        device: str,
        batch: int,
        *,
        exact: bool,
    ) -> None:
        """`expected` is each model's output for its probe."""
        self._tools, self._exact = tools, exact
        self._modules = {
            name: placed(folded[name], device, torch.float16 if model.engine.reduced and not exact else torch.float32)
            for networks in tools.values()
            for name, model in networks.models.items()
        }
        self._cutters = {tool: Cutter(tool, networks.crop, frame_size, device) for tool, networks in tools.items()}
        self._up = Packet({k: v for one in self._cutters.values() for k, v in one.layout.items()}, batch, device)
        self._down = Packet({name: (output.shape, torch.float32) for name, output in expected.items()}, batch, device)
        # Each cuts its own crop, which costs less than waiting for another's.
        branches: list[Callable[[], None]] = [
            partial(self._infer, tool, name) for tool, networks in tools.items() for name in networks.models
        ]
        self._launches = [_captured(branches)] if device == "cuda" else branches
        self._check(expected, batch)

    @torch.no_grad()
    def run(self, works: Sequence[Work]) -> list[Outputs]:
        for slot, work in enumerate(works):
            for tool, framing in work.framings.items():
                self._cutters[tool].put(self._up, slot, work.frame, framing)
        self._up.upload()
        for launch in self._launches:
            launch()
        self._down.download()
        found = self._down.host
        return [
            Outputs({name: found[name][slot].copy() for tool in work.framings for name in self._tools[tool].models})
            for slot, work in enumerate(works)
        ]

    def _infer(self, tool: str, name: str) -> None:
        networks, crops = self._tools[tool], self._cutters[tool].cut(self._up)
        output = networks.models[name].finish_on_device(self._modules[name](crops), networks.crop.size)
        self._down.device[name].copy_(output)

    def _check(self, expected: Mapping[str, Array], batch: int) -> None:
        """The whole pass, on each network's probe, against that network alone."""
        for tool, networks in self._tools.items():
            for name, model in networks.models.items():
                probe = model.engine.network.probe()
                work = Work(probe, {tool: Framing(size_of(probe), similarity((0, 0), (0, 0)))})
                found = self.run([work] * batch)[-1].by_model[name]
                if not agrees(found, expected[name], reduced=model.engine.reduced and not self._exact):
                    raise InferenceError(
                        Message(
                            "gpu_disagrees",
                            "the GPU's pipeline and plain torch disagree on {file}: use --runtime openvino",
                            file=model.engine.network.weights.name,
                        )
                    )


@cache
def _stream(number: int) -> "torch.cuda.Stream":
    """torch hands out 32 streams in turn, so new ones for each recipe would in time include the capturing one."""
    return torch.cuda.Stream()


def _captured(branches: Sequence[Callable[[], None]]) -> Callable[[], None]:
    """The branches share no tensor of their own making, so each may run on its own stream."""
    streams, graph = [_stream(number) for number in range(len(branches))], torch.cuda.CUDAGraph()

    def side_by_side() -> None:
        main = torch.cuda.current_stream()
        for branch, stream in zip(branches, streams, strict=True):
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                branch()
        for stream in streams:
            main.wait_stream(stream)

    def replay() -> None:
        with _launching:
            graph.replay()

    for branch in branches:  # cuDNN picks its kernels in the first call, which is slow and must not be captured
        branch()
    for _ in range(2):
        with _launching:
            side_by_side()
    # The recipe before this one may still be sorting on other threads.
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        side_by_side()
    return replay
