"""Reading a folder of good parts: where the part is, which looks it has, and which pictures are usable."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from acquisition.images import Image, read_image
from app.core.errors import StationError
from app.training.locating import PartOptions as PartOptions
from app.training.locating import teach_locator
from inference.datasets.samples import fingerprint
from inference.errors import name_files
from inference.geometry import Array
from inference.locate.crops import Crop, plan_upright_crop, upright_crop
from inference.locate.frames import Survey, describe_frames, survey
from inference.locate.locator import Locator
from inference.locate.looks import detail_of, find_looks, thumbnail
from inference.locate.settings import ONLY_LOOK, CropSettings, FrameSettings
from inference.locate.teaching import spread_sample
from inference.parallel import map_ahead
from inference.tools.anomaly.teaching import FOLDS
from inference.tools.shape.ranges import plainly_odd
from inference.tools.teaching import Example, Narrator
from resources.messages import Message

LEAST_PICTURES = 10
_LEAST_KEPT = 7  # an odd picture among ten is no reason to refuse the rest
MOST_PICTURES = 2000
_MOST_COMPARED = 600  # pictures, to find the looks
_NEAR_DUPLICATE = 0.15  # of the usual difference between two parts


@dataclass
class GoodParts:
    locator: Locator
    same_upright: bool  # as in the version before
    crop: CropSettings
    fingerprints: dict[Path, str]
    objections: list[Message] = field(default_factory=list)  # to activating what is taught on them
    looks: dict[str, list[Example]] = field(default_factory=dict)
    details: dict[str, float] = field(default_factory=dict)  # of each look
    left_out: list[tuple[Example, str]] = field(default_factory=list)


def mean_picture(examples: Sequence[Example]) -> Image:
    total = sum((one.crop.pixels for one in examples), np.zeros(examples[0].crop.pixels.shape, np.uint32))
    return (total // len(examples)).astype(np.uint8)


def read_good_parts(
    paths: Sequence[Path], options: PartOptions, previous: Locator | None, seed: int, narrator: Narrator
) -> GoodParts:
    if len(paths) > MOST_PICTURES:
        narrator.say(
            Message(
                "using_some",
                "Using {most} of the {count} pictures, evenly spread.",
                most=MOST_PICTURES,
                count=len(paths),
            )
        )
    frame, pictures = _survey(spread_sample(paths, MOST_PICTURES), previous, narrator)
    locator, same_upright, objections = teach_locator(list(pictures.values()), frame, options, previous, narrator)
    crop = plan_upright_crop(frame, locator.settings, options.resolution)
    good = GoodParts(locator, same_upright, crop, {path: digest for digest, path in pictures.items()}, objections)
    gather_examples(good, seed, narrator, keep_odd=options.keep_odd)
    return good


def gather_examples(good: GoodParts, seed: int, narrator: Narrator, *, keep_odd: bool) -> None:
    """Locate the part in each picture, and sort the parts by their look."""
    examples, thumbnails = _locate_all(list(good.fingerprints), good, narrator)
    if all(one.part.measurements.get("parts", 1) > 1 for one in examples):
        files = name_files(list(good.fingerprints))
        raise StationError(
            Message(
                "several_parts_taught",
                "there are several parts in {files}: show one at a time, or give a --region",
                files=files,
            )
        )
    looks = find_looks(np.stack(spread_sample(thumbnails, _MOST_COMPARED)))
    good.locator = replace(good.locator, looks=looks)
    names = [looks.nearest(picture) if looks else ONLY_LOOK for picture in thumbnails]
    for look in looks.names if looks else [ONLY_LOOK]:
        members = [index for index, name in enumerate(names) if name == look]
        own = [replace(examples[index], part=replace(examples[index].part, look=look)) for index in members]
        odd = {} if keep_odd else plainly_odd([one.part.measurements for one in own])
        good.left_out += ((own[index], cause.replace("_", " ")) for index, cause in odd.items())
        good.looks[look] = _with_folds([one for index, one in enumerate(own) if index not in odd], seed)
        good.details[look] = round(detail_of(np.stack([thumbnails[index] for index in members])), 5)
    _require_enough([one.path for own in good.looks.values() for one in own], _LEAST_KEPT)
    if looks:
        counts = ", ".join(f"{look} ({len(own)})" for look, own in good.looks.items())
        narrator.say(
            Message("looks_found", "The parts have several looks, each taught by itself: {looks}.", looks=counts)
        )
    for look, own in good.looks.items():
        if len({one.fold for one in own}) < FOLDS:
            files = name_files([one.path for one in own])
            raise StationError(
                Message(
                    "look_too_rare",
                    "too few pictures have the look '{look}' ({files}): add more, or take those out",
                    look=look,
                    files=files,
                )
            )


def _with_folds(examples: list[Example], seed: int) -> list[Example]:
    groups = group_near_duplicates([one.crop for one in examples]) if examples else []
    for turn, group in enumerate(np.random.default_rng(seed).permutation(len(groups))):
        for index in groups[group]:
            examples[index] = replace(examples[index], fold=turn % FOLDS)
    return examples


def group_near_duplicates(crops: Sequence[Crop]) -> list[list[int]]:
    """Frames of one and the same part. Split between teaching and limits, they would make the limits too tight."""
    small = np.stack([cv2.resize(crop.pixels, (32, 32), interpolation=cv2.INTER_AREA).ravel() for crop in crops])
    looks = small.astype(np.float32) - small.mean(axis=0, dtype=np.float32)
    lengths = (looks**2).sum(axis=1)
    distances = np.sqrt((lengths[:, None] + lengths - 2 * looks @ looks.T).clip(0))
    np.fill_diagonal(distances, 0)
    leaders = (distances <= _NEAR_DUPLICATE * np.median(distances)).argmax(axis=1)
    groups: dict[int, list[int]] = {}
    for index in range(len(crops)):
        leaders[index] = leaders[leaders[index]]
        groups.setdefault(int(leaders[index]), []).append(index)
    # If light alone tells the pictures apart, they chain into a few groups that say nothing.
    return list(groups.values()) if len(groups) >= LEAST_PICTURES else [[index] for index in range(len(crops))]


def _survey(
    paths: Sequence[Path], previous: Locator | None, narrator: Narrator
) -> tuple[FrameSettings, dict[str, Path]]:
    """What kind of frames they are, and the distinct pictures by fingerprint."""
    kinds, distinct = {}, {}

    def read(path: Path) -> tuple[Path, Survey, str]:
        pixels = read_image(path)
        return path, survey(pixels), fingerprint(pixels)

    for path, kind, digest in map_ahead(read, narrator.each(paths, "Reading")):
        kinds[path], distinct[digest] = kind, path
    if len(distinct) < len(paths):
        narrator.say(
            Message(
                "copies_left_out", "Left out {count} exact copies of other pictures.", count=len(paths) - len(distinct)
            )
        )
    _require_enough(list(distinct.values()))
    return describe_frames(kinds, one_size=True, levels=previous.frame.levels if previous else None), distinct


def _locate_all(paths: Sequence[Path], good: GoodParts, narrator: Narrator) -> tuple[list[Example], list[Array]]:
    """With each part's thumbnail."""
    examples, thumbnails, missing, locator = [], [], [], good.locator

    def locate(path: Path) -> tuple[Example, Array] | None:
        frame, part = locator.locate(read_image(path))
        if part is None:
            return None
        crop = upright_crop(frame, part, locator.outline, good.crop)
        return Example(path, part, crop), thumbnail(frame, part, locator.settings)

    for path, found in zip(paths, map_ahead(locate, narrator.each(paths, "Finding the parts")), strict=True):
        if found is None:
            missing.append(path)
        else:
            examples.append(found[0])
            thumbnails.append(found[1])
    if len(missing) > len(paths) / 4:
        raise StationError(
            Message(
                "no_part_in_most",
                "no part was found in {files}: use a contrasting background, give --background, or judge the "
                "--whole-frame",
                files=name_files(missing),
            )
        )
    if missing:
        files = name_files(missing, 20)
        narrator.say(Message("left_out_empty", "Left out, because no part was found in them: {files}.", files=files))
    return examples, thumbnails


def _require_enough(paths: Sequence[Path], least: int = LEAST_PICTURES) -> None:
    if len(paths) < least:
        raise StationError(
            Message(
                "too_few_pictures",
                "only {count} usable, different pictures ({files}): teach with at least {least}, and with 100"
                " or more for limits that can be trusted",
                count=len(paths),
                files=name_files(paths),
                least=LEAST_PICTURES,
            )
        )
