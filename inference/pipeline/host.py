"""On the CPU: OpenCV cuts the views, and a part's networks run side by side."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from acquisition.images import Image
from inference.anomaly.models import AnomalyModel
from inference.body.views import Framing
from inference.geometry import Array
from inference.pipeline.work import PARTS_AT_ONCE, Outputs, Work
from inference.runtime.engine import Engine


class HostPipeline:
    def __init__(self, models: Sequence[AnomalyModel], detector: Engine | None, *, threaded: bool) -> None:
        """Plain torch is not `threaded`: each of its calls takes every core."""
        self._models, self._detector = models, detector
        self.parts_at_once = PARTS_AT_ONCE if threaded else 1
        self._helpers = ThreadPoolExecutor(3 if threaded else 1, "network")

    def run(self, work: Work) -> Outputs:
        timings = {}

        def timed(name: str, job: Callable[[], Array]) -> Array:
            started = time.perf_counter()
            output = job()
            timings[name] = (time.perf_counter() - started) * 1000
            return output

        detecting, heating = None, []
        if self._detector and work.window:
            detecting = self._helpers.submit(timed, "detector", partial(_detect, self._detector, work.window, work))
        if work.upright and work.judged_mask is not None:
            crop = work.upright.render(work.frame)
            for model in self._models:
                job = partial(_heat, model, crop, work.judged_mask, work.exact)
                heating.append(self._helpers.submit(timed, model.reading.name, job))
        return Outputs([one.result() for one in heating], detecting.result() if detecting else None, timings)


def _detect(engine: Engine, window: Framing, work: Work) -> Array:
    return (engine.exact if work.exact else engine.fast)(window.render(work.frame))


def _heat(model: AnomalyModel, crop: Image, judged_mask: Image, exact: bool) -> Array:
    return model.reading.heat((model.engine.exact if exact else model.engine.fast)(crop), judged_mask)
