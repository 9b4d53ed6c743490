"""From a frame to findings. Every way of using Varispect gets its results here."""

import time
from pathlib import Path

import numpy as np

from acquisition.images import Image
from inference.anomaly.models import load_models
from inference.anomaly.scoring import Regions, judge_anomaly
from inference.body.finder import Body, BodyFinder, conform, whole_frame
from inference.body.views import upright_crop, window
from inference.detection.decoding import decode, defects_in_frame, detector_network, log_odds
from inference.findings import Defect, Findings
from inference.geometry import size_of
from inference.runtime.engine import Runtime
from inference.settings import DecisionPoints, ModelSettings

_CLOSE_CALL = 0.15  # in log-odds of a confidence


class Inspector:
    def __init__(
        self,
        settings: ModelSettings,
        folder: Path,
        runtime: Runtime,
        decisions: DecisionPoints,
        least_confidence: float | None = None,
    ) -> None:
        self.settings, self._decisions = settings, decisions
        self._least_confidence = least_confidence or min(decisions.confidences, default=0.25)
        self._decisive_logits = np.array([log_odds(confidence) for confidence in set(decisions.confidences)])
        self._finder = BodyFinder.load(settings.body, folder) if settings.body else None
        self._anomaly_models = load_models(settings.anomaly, folder, runtime) if settings.anomaly else []
        self._regions = Regions(settings.anomaly.zones, settings.anomaly.view.size) if settings.anomaly else None
        self._detector = runtime.load(detector_network(settings.detector, folder)) if settings.detector else None
        engines = [model.engine for model in self._anomaly_models] + ([self._detector] if self._detector else [])
        self.runtime_label = f"{runtime.name} {'+'.join(sorted({engine.precision for engine in engines}))}"

    def inspect(self, pixels: Image) -> Findings:
        started = time.perf_counter()
        frame = conform(pixels, self.settings.frame)
        body = self._finder.find(frame) if self._finder else whole_frame(frame)
        located = time.perf_counter()
        timings = {"body": (located - started) * 1000}
        if body is None:
            return Findings(empty=True, timings_ms=timings)
        anomaly = None
        if self.settings.anomaly and self._regions:
            crop = upright_crop(frame, body, self._finder, self.settings.anomaly.view)
            anomaly = judge_anomaly(self._anomaly_models, crop, self._regions, self._decisions.anomaly_scores)
        mapped = time.perf_counter()
        defects = self._detect(frame, body)
        timings |= {"anomaly": (mapped - located) * 1000, "detector": (time.perf_counter() - mapped) * 1000}
        unjudged = "the part is larger than any that the defect detector was trained on" if defects is None else ""
        return Findings(False, body.outline, body.measurements, anomaly, defects or (), unjudged, timings, body.centre)

    def _detect(self, frame: Image, body: Body) -> tuple[Defect, ...] | None:
        settings, engine = self.settings.detector, self._detector
        if settings is None or engine is None:
            return ()
        shown = window(frame, body, settings.view)
        if shown is None:
            return None
        view, from_frame = shown
        output = engine.fast(view)
        if engine.fast is not engine.exact:
            # A verdict follows each class's best confidence.
            best = np.ascontiguousarray(output[:, 4:].T).max(axis=1)
            if (abs(best[:, None] - self._decisive_logits) < _CLOSE_CALL).any():
                output = engine.exact(view)
        found = decode(output, settings, self._least_confidence)
        return tuple(defects_in_frame(found, settings, from_frame, size_of(frame)).values())
