"""Reading a folder of good parts: where the part is, which pictures are usable, and which are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from acquisition.images import read_image
from app.errors import StationError
from app.jobs.common import Reporter
from app.recipes.limits import plainly_odd
from inference.body.finder import BodyFinder, conform, whole_frame
from inference.body.settings import FrameSettings, View
from inference.body.teaching import NO_PART_REMEDY, describe_frames, survey
from inference.body.views import Crop, upright_crop
from inference.datasets.samples import fingerprint
from inference.errors import name_files

LEAST_PICTURES = 10
_HELD_OUT_SHARE = 0.2
_LEAST_HELD_OUT = 4
_NEAR_DUPLICATE = 0.15  # of the usual difference between two parts


@dataclass(frozen=True)
class GoodPart:
    path: Path
    crop: Crop
    measurements: dict[str, float]


def survey_pictures(paths: Sequence[Path], reporter: Reporter) -> tuple[FrameSettings, dict[str, Path]]:
    """What kind of frames they are, and the distinct pictures by fingerprint."""
    kinds, distinct = {}, {}
    for path in reporter.each(paths, "Reading"):
        pixels = read_image(path)
        kinds[path] = survey(pixels)
        distinct[fingerprint(pixels)] = path
    if len(distinct) < len(paths):
        reporter.say(f"Left out {len(paths) - len(distinct)} exact copies of other pictures.")
    _require_enough(list(distinct.values()))
    return describe_frames(kinds, one_size=True), distinct


def crop_parts(
    paths: Sequence[Path], frame: FrameSettings, finder: BodyFinder | None, view: View, reporter: Reporter, *, keep_odd: bool
) -> list[GoodPart]:
    parts, missing = [], []
    for path in reporter.each(paths, "Finding the parts"):
        pixels = conform(read_image(path), frame)
        body = finder.find(pixels) if finder else whole_frame(pixels)
        if body is None:
            missing.append(path)
        else:
            parts.append(GoodPart(path, upright_crop(pixels, body, finder, view), body.measurements))
    if len(missing) > len(paths) / 4:
        raise StationError(f"no part was found in {name_files(missing)}: {NO_PART_REMEDY}")
    if missing:
        reporter.say(f"Left out, because no part was found in them: {name_files(missing, 20)}.")
    odd = plainly_odd([part.measurements for part in parts])
    if len(odd) == len(parts):
        raise StationError(f"there are several parts in {name_files(paths)}: show one at a time, or use --whole-frame")
    if odd and not keep_odd:
        named = ", ".join(f"{parts[place].path.name} ({name.replace('_', ' ')})" for place, name in odd.items())
        reporter.say(f"Left out, because they are plainly unlike the rest: {named}. If they are good, give --keep-odd.")
        parts = [part for place, part in enumerate(parts) if place not in odd]
    _require_enough([part.path for part in parts])
    return parts


def group_near_duplicates(crops: Sequence[Crop]) -> list[list[int]]:
    """Frames of one part that has not moved. Split between teaching and limits, they would make the limits too tight."""
    small = np.stack([cv2.resize(crop.pixels, (32, 32), interpolation=cv2.INTER_AREA).ravel() for crop in crops])
    looks = small.astype(np.float32) - small.mean(axis=0, dtype=np.float32)
    lengths = (looks**2).sum(axis=1)
    distances = np.sqrt((lengths[:, None] + lengths - 2 * looks @ looks.T).clip(0))
    leaders = (distances <= _NEAR_DUPLICATE * np.median(distances)).argmax(axis=1)
    groups: dict[int, list[int]] = {}
    for place in range(len(crops)):
        leaders[place] = leaders[leaders[place]]
        groups.setdefault(int(leaders[place]), []).append(place)
    # If light alone tells the pictures apart, they chain into a few groups that say nothing.
    return list(groups.values()) if len(groups) >= LEAST_PICTURES else [[place] for place in range(len(crops))]


def hold_out(crops: Sequence[Crop], seed: int) -> tuple[list[Crop], list[Crop]]:
    """The crops to learn from, and those to set limits on."""
    groups = group_near_duplicates(crops)
    order = np.random.default_rng(seed).permutation(len(groups))
    count = max(_LEAST_HELD_OUT, round(_HELD_OUT_SHARE * len(groups)))
    learning, held = ([crops[place] for group in side for place in groups[group]] for side in (order[count:], order[:count]))
    return learning, held


def _require_enough(paths: Sequence[Path]) -> None:
    if len(paths) < LEAST_PICTURES:
        raise StationError(
            f"only {len(paths)} usable, different pictures ({name_files(paths)}): "
            f"teach with at least {LEAST_PICTURES}, and with 100 or more for limits that can be trusted"
        )
