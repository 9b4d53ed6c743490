"""The defects tool: DAER-YOLO's boxes, held against each class's rule."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from acquisition.images import Image
from inference.checks import Check, Verdict
from inference.findings import Defect, Findings
from inference.geometry import Array, size_of
from inference.locate.crops import Framing, frame_window
from inference.locate.part import LocatedPart
from inference.runtime.pipeline.work import Model, Networks
from inference.tools.defects.decoding import decode, defects_in_frame, detector_network, log_odds, screen_network
from inference.tools.defects.settings import LEARNED_FILE, WEIGHTS_FILE, DefectRule, DetectorSettings
from inference.tools.teaching import Teaching
from inference.tools.tool import Evidence, Setup, Tool, grade
from resources.messages import Message

Rules: TypeAlias = dict[str, DefectRule]

_MODEL = "detector"
_PRECISION_MARGIN = 0.3  # in log-odds of a confidence
_SCREEN_MARGIN = 1.0  # likewise: the screen sends a part on from a third of the odds that would fail it


class DefectsTool(Tool[DetectorSettings, Rules]):
    name, key, Settings, Specification, per_look = "defects", "defects", DetectorSettings, Rules, False

    def __init__(self, settings: DetectorSettings, rules: Rules, setup: Setup) -> None:
        super().__init__(settings, rules, setup)
        self._engine = setup.runtime.load(detector_network(settings, setup.folder))
        self.networks = Networks(settings.crop, {_MODEL: Model(self._engine)})
        self._screen = None if setup.runtime.device else settings.screen  # a GPU has time for the whole window
        if self._screen:
            engine = setup.runtime.load(screen_network(settings, self._screen.size, setup.folder))
            self.networks = Networks(self._screen, {_MODEL: Model(engine)})
        self._suspect_logits = np.array([log_odds(rules[label].review) - _SCREEN_MARGIN for label in settings.classes])
        limits = {limit for rule in rules.values() for limit in (rule.review, rule.reject)}
        self._least_confidence = setup.least_confidence or min(limits)
        self._decisive_logits = np.array([log_odds(limit) for limit in limits])

    @classmethod
    def fit(cls, teaching: Teaching, specification: Rules) -> DetectorSettings | None:
        """It is trained on labelled defects. Good parts only show whether the one that there is still fits."""
        if (earlier := teaching.earlier.get(cls.name)) is None:
            return None
        settings: DetectorSettings = earlier.settings
        old, new = earlier.locator.frame, teaching.locator.frame
        same_frames = old.size == new.size and old.levels in (new.levels, None) and old.kind in (new.kind, "mixed")
        if not same_frames or (settings.crop.follows_part and not earlier.same_upright):
            teaching.narrator.say(
                Message(
                    "detector_left_out",
                    "The defect detector does not fit these pictures and is left out: train it again.",
                )
            )
            return None
        for name in (WEIGHTS_FILE, LEARNED_FILE):
            shutil.copyfile(earlier.folder / name, teaching.folder / name)
        return settings

    @classmethod
    def rules_of(cls, settings: DetectorSettings, specification: Rules) -> Rules:
        return {label: specification.get(label, DefectRule()) for label in settings.classes}

    @classmethod
    def rescaled(cls, specification: Rules, factor: float) -> Rules:
        return {label: replace(rule, least_size=rule.least_size * factor) for label, rule in specification.items()}

    @classmethod
    def model_names(cls, settings: DetectorSettings) -> list[str]:
        return ["DAER-YOLO"]

    def framing(self, frame: Image, part: LocatedPart) -> Framing | None:
        return frame_window(part, self._screen or self.settings.crop)

    def run(self, frame: Image, part: LocatedPart, evidence: Evidence) -> Findings:
        if self._screen and evidence.framing and (evidence.outputs[_MODEL] < self._suspect_logits).all():
            return Findings((Check(self.name, Verdict.PASS),))
        framing = frame_window(part, self.settings.crop) if self._screen else evidence.framing
        if framing is None:
            reason = Message("part_too_large", "the part is larger than any that the defect detector was trained on")
            return Findings((Check(self.name, Verdict.ERROR, reason),))
        output = self._engine.fast(framing.render(frame)) if self._screen else evidence.outputs[_MODEL]
        if self._is_close_call(output):
            output = self._engine.exact(framing.render(frame)) if self._screen else evidence.exact_outputs()[_MODEL]
        found, detections = decode(output, self.settings, self._least_confidence), tuple[Defect, ...]()
        if len(found.classes):
            in_frame = defects_in_frame(found, self.settings, framing.from_frame, size_of(frame))
            detections = tuple(in_frame.values())
        defects = tuple(filter(self._matters, detections))
        checks = tuple(self._checks(defects)) or (Check(self.name, Verdict.PASS),)
        return Findings(checks, defects=defects, detections=detections)

    def _is_close_call(self, output: Array) -> bool:
        """Whether lower precision could have decided the verdict, which follows each class's best confidence."""
        if not self._engine.reduced:
            return False
        best = np.ascontiguousarray(output[:, 4:].T).max(axis=1)
        return bool((abs(best[:, None] - self._decisive_logits) < _PRECISION_MARGIN).any())

    def _matters(self, defect: Defect) -> bool:
        rule, (left, top, right, bottom) = self.rules[defect.label], defect.box_xyxy
        least_pixels = rule.least_size * (self.setup.locator.pixels_per_mm or 1)
        return defect.confidence >= rule.review and max(right - left, bottom - top) >= least_pixels

    def _checks(self, defects: Sequence[Defect]) -> Iterator[Check]:
        """One for each box. Those of a class share their reason."""
        for defect in defects:
            alike = [other.confidence for other in defects if other.label == defect.label]
            label, best, rule = defect.label.replace("_", " "), f"{max(alike):.0%}", self.rules[defect.label]
            reason = Message("defect", "{label}, confidence {confidence}", label=label, confidence=best)
            if (count := len(alike)) > 1:
                reason = Message(
                    "defects", "{label} ×{count}, confidence {confidence}", label=label, count=count, confidence=best
                )
            limits = (rule.review, rule.reject)
            yield Check(
                defect.label, grade(defect.confidence, *limits), reason, defect.confidence, limits=limits,
                box_xyxy=defect.box_xyxy, bin=rule.bin, plc_code=self.settings.classes.index(defect.label) + 1,
            )  # fmt: skip
