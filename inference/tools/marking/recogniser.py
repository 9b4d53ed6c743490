"""PP-OCRv6's text detector and recogniser, from the rapidocr package, in OpenVINO on the CPU."""

import string
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from acquisition.images import Image
from inference.errors import InferenceError
from inference.geometry import Array, round_up
from resources.messages import Message

HEIGHT = 48  # of a line's picture
STEP = 8  # its pixels to one output
_USUAL = string.digits + string.ascii_letters + "-./+"
_LEAST_TEXT = 0.3


@dataclass(frozen=True)
class Reading:
    text: str  # without spaces
    chances: Array  # for each of its characters, of each in the alphabet
    positions: Array  # of its characters, in the picture's pixels
    alphabet: str

    def confidence(self) -> float:
        return float(self.chances.max(axis=1).min()) if self.text else 0.0


class Recogniser:
    """Threads may share it. It knows letters, digits and the `also` characters, which spares most of its last layer."""

    def __init__(self, also: str = "") -> None:
        openvino = _openvino()
        ops, model = openvino.opset13, _read_model("rec")
        known = ["", *model.get_rt_info(["framework", "character"]).astype(str).split("\n")]
        self.alphabet = "".join(one for one in dict.fromkeys(_USUAL + also) if one in known)
        columns = [0, len(known), *map(known.index, self.alphabet)]  # the blank and the space come first
        last = {node.get_type_name(): node for node in model.get_ordered_ops()}
        weights, bias = (last[kind].input_value(1).get_node().data[..., columns] for kind in ("MatMul", "Add"))
        scores = ops.add(ops.matmul(last["MatMul"].input_value(0), weights, False, False), bias)
        self._model = openvino.Model([ops.softmax(scores, 2)], model.get_parameters())
        self._any_width, self._own = self._compile(-1), threading.local()
        self._by_width: dict[int, Any] = {}

    def prepare(self, width: int) -> None:
        """For a line that is read on every part: a fixed shape runs a sixth faster."""
        if width not in self._by_width:
            self._by_width[width] = self._compile(width)

    def _compile(self, width: int) -> Any:
        """One thread for each part leaves the cores to the other networks."""
        model = self._model.clone()
        model.reshape([1, 3, HEIGHT, width])
        return _core().compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False})

    def read(self, picture: Image) -> Reading:
        """Of one line, in grey, `HEIGHT` pixels high."""
        requests, compiled = vars(self._own), self._by_width.get(picture.shape[1], self._any_width)
        request = requests.get(key := str(id(compiled))) or requests.setdefault(key, compiled.create_infer_request())
        request.get_input_tensor().shape = (1, 3, *picture.shape)
        request.get_input_tensor().data[0] = picture * np.float32(1 / 127.5) - 1
        request.infer()
        chances = request.get_output_tensor().data[0]
        best = chances.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1, append=-1))
        runs = [(start, end) for start, end in pairwise(starts) if best[start] > 1]
        peaks = [start + int(chances[start:end, best[start]].argmax()) for start, end in runs]
        text = "".join(self.alphabet[best[peak] - 2] for peak in peaks)
        return Reading(
            text, chances[peaks, 2:], np.array([(start + end) / 2 * STEP for start, end in runs]), self.alphabet
        )


@lru_cache(maxsize=4)
def recogniser_for(text: str) -> Recogniser:
    """A teaching and the recipe that it makes share one, and so do the views."""
    return Recogniser(text)


def find_text(picture: Image) -> list[Any]:
    """A rotated rectangle, as OpenCV has them, round each line of text in a BGR picture."""
    height, width = picture.shape[:2]
    padded = cv2.copyMakeBorder(
        picture, 0, round_up(height, 32) - height, 0, round_up(width, 32) - width, cv2.BORDER_REPLICATE
    )
    likelihood = _detector()(padded.transpose(2, 0, 1)[None] / np.float32(127.5) - 1)[0][0, 0]
    outlines, _ = cv2.findContours(
        (likelihood > _LEAST_TEXT).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    found = []
    for centre, (long, short), degrees in map(cv2.minAreaRect, outlines):
        if min(long, short) >= 3:
            growth = 1.5 * long * short / (long + short)  # the network marks only the core of a line
            found.append((centre, (long + growth, short + growth), degrees))
    return found


def _openvino() -> Any:
    """Through the module that switches its telemetry off, and only for a recipe that has a marking."""
    from inference.runtime.openvino_cache import openvino

    return openvino


@cache
def _core() -> Any:
    return _openvino().Core()


@cache
def _detector() -> Any:
    return _core().compile_model(_read_model("det"), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})


def _read_model(kind: str) -> Any:
    package = find_spec("rapidocr")
    path = (
        Path(package.origin).with_name("models") / f"PP-OCRv6_{kind}_small.onnx" if package and package.origin else None
    )
    if path is None or not path.exists():
        raise InferenceError(
            Message(
                "recogniser_missing",
                "the text recogniser is missing: install Varispect again, with the rapidocr that it asks for",
            )
        )
    return _core().read_model(path)
