"""Reading labelled pictures: where the part is in each, and the detector's crop of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import IO

import numpy as np

from acquisition.images import Image, read_image
from app.core.errors import StationError
from app.recipes.recipe import Look
from app.training.common import Reporter
from app.training.fitting import baseline
from inference.datasets.samples import COPIES_OF_DEFECTIVE, Dataset, Sample, fingerprint, good_copies_of_defective
from inference.errors import InferenceError, name_files
from inference.geometry import box_areas, clip_boxes, map_boxes, size_of
from inference.locate.crops import window
from inference.locate.frames import Survey, conform, describe_frames, survey
from inference.locate.locator import Locator
from inference.locate.part import LocatedPart
from inference.locate.settings import CropSettings, FrameSettings
from inference.locate.teaching import teach_outline_if_plain
from inference.parallel import map_ahead
from inference.tools.defects.tiles import Example
from inference.tools.shape.ranges import plainly_odd
from inference.tools.shape.tool import ShapeSettings
from resources.messages import Message

_ENOUGH_GOOD = 30  # to set the ranges by themselves


@dataclass(frozen=True)
class LocatedParts:
    samples: Sequence[Sample]
    locator: Locator
    parts: dict[Path, LocatedPart]  # of the pictures that have one
    fingerprints: dict[Path, str]

    def as_look(self) -> Look:
        """For a recipe that was taught no good parts."""
        found = [sample for sample in self.samples if sample.image in self.parts]
        good = [sample for sample in found if not sample.defective]
        parts = [self.parts[sample.image] for sample in (good if len(good) >= _ENOUGH_GOOD else found)]
        measured = [part.measurements for part in parts]
        odd = plainly_odd(measured) if self.locator.outline else {}
        usual = [values for index, values in enumerate(measured) if index not in odd] or measured
        return Look(tools={"shape": ShapeSettings.of(usual)}, baseline=baseline(parts))


def locate_parts(dataset: Dataset, locator: Locator | None, reporter: Reporter, *, look_for_part: bool) -> LocatedParts:
    """With the recipe's locator. If it has none, the pictures themselves say whether there is a part to find.

    The held-out pictures are read too, so that none can fail once the training has been done.
    """
    everything, kinds, fingerprints = [*dataset.train, *dataset.val, *dataset.only_scored()], {}, {}

    def read(sample: Sample) -> tuple[Path, Survey, str]:
        pixels = sample.read()
        if locator:
            _require_fit(pixels, locator.frame, sample.image)
        return sample.image, survey(pixels), fingerprint(pixels)

    for path, kind, digest in map_ahead(read, reporter.each(everything, "Reading")):
        kinds[path], fingerprints[path] = kind, digest
    if twins := good_copies_of_defective(everything, fingerprints):
        reporter.say(f"{COPIES_OF_DEFECTIVE}: {name_files(twins)}.")
    samples = [sample for sample in dataset.train if sample.image not in twins]
    fingerprints = {sample.image: fingerprints[sample.image] for sample in samples}
    if locator is None:
        frame = describe_frames(kinds, one_size=False)
        locator = Locator(frame, teach_outline_if_plain(list(fingerprints), frame) if look_for_part else None)
        if locator.outline:
            reporter.say(
                Message(
                    "detector_follows",
                    "Each picture holds one part, which the detector will follow. --whole-frame would judge it all.",
                )
            )
    found = map_ahead(lambda one: locator.locate(read_image(one.image))[1], reporter.each(samples, "Finding the parts"))
    parts = {sample.image: part for sample, part in zip(samples, found, strict=True) if part}
    if not parts:
        raise StationError(
            Message("part_in_no_picture", "the recipe's part is in none of these pictures: train a new recipe on them")
        )
    return LocatedParts(samples, locator, parts, fingerprints)


def _require_fit(pixels: Image, frame: FrameSettings, path: Path) -> None:
    try:
        conform(pixels, frame)
    except InferenceError as error:
        raise StationError(
            Message(
                "pictures_do_not_fit",
                "{path}: {cause}; train a new recipe on these pictures",
                path=str(path),
                cause=Message.of(error),
            )
        ) from error


def cut_examples(
    located: LocatedParts, windows: Sequence[CropSettings], spool: IO[bytes], reporter: Reporter
) -> list[Example]:
    """Decoded once, into a mapped file: the system keeps as much of it in memory as it has room for.

    The parts are cut with each of the `windows` in turn. The first is the largest.
    """
    samples, frame, parts = located.samples, located.locator.frame, located.parts
    colours = () if frame.kind == "monochrome" else (3,)
    store = np.asarray(np.memmap(spool, np.uint8, "w+", shape=(len(samples), *windows[0].size[::-1], *colours)))
    examples, left_out, outside = [], [], []
    pictures = map_ahead(lambda one: read_image(one.image), reporter.each(samples, "Cutting out"))
    for sample, stored, slot, crop in zip(samples, pictures, store, cycle(windows), strict=False):
        pixels = conform(stored, frame)
        part = parts.get(sample.image)
        shown = (window(pixels, part, crop) or window(pixels, part, windows[0])) if part else None
        # A defective part with no box would be learned as a good one.
        if shown is None or (sample.defective and not len(sample.classes)):
            left_out.append(sample.image)
            continue
        picture, from_frame = shown
        slot[: len(picture), : picture.shape[1]] = picture if colours else picture[..., 0]
        width, height = (
            size_of(picture) if crop.follows_part else (round(side * crop.scale) for side in size_of(pixels))
        )
        boxes = clip_boxes(map_boxes(sample.boxes_xyxy(size_of(stored)), from_frame), (width, height))
        inside = box_areas(boxes) > 0
        outside += [] if inside.all() else [sample.image]
        examples.append(Example(slot[:height, :width], boxes[inside], sample.classes[inside]))
    if left_out:
        reporter.say(
            Message(
                "left_out_unfit",
                "Left out, having no part of the taught size or a defect with no box: {files}.",
                files=name_files(left_out),
            )
        )
    if outside:
        reporter.say(
            Message(
                "left_out_boxes", "Left out boxes that lie away from the part in {files}.", files=name_files(outside)
            )
        )
    if not any(len(example.classes) for example in examples):
        raise StationError(
            Message(
                "no_defect_on_part",
                "no labelled defect lies on the recipe's part: check the labels, or train a new recipe",
            )
        )
    return examples
