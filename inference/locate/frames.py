"""The size, colours and grey levels of a view's frames. They are taught once, and never chosen frame by frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from acquisition.images import Image, Levels, as_bgr, to_8_bits
from inference.errors import InferenceError, name_files
from inference.geometry import Size, size_of
from inference.locate.settings import FrameSettings
from resources.messages import Message

_MOST_SIZE_DIFFERENCE = 0.15  # of a side, between a good part's picture and the usual one
_LEAST_SLACK, _MOST_SLACK = 0.03, 0.1  # of a side that varies: later pictures may exceed the taught ones by this
_DEPTHS = (8, 10, 12, 14, 16)
_FULL_SCALE = (0, 2**16 - 1)
_HEADROOM = 1.25
_NARROW = 1 / 16  # of the depth's scale: 8 bits of that would leave fewer than 16 grey levels


@dataclass(frozen=True)
class Survey:
    """Of one picture."""

    size: Size
    grey: bool
    counts: tuple[int, int, int] | None  # of a 16-bit picture: its range without stray pixels, and its peak


def survey(image: Image) -> Survey:
    if image.dtype == np.uint8:
        return Survey(size_of(image), is_grey(image), None)
    low, high = np.quantile(image[::2, ::2], (0.0005, 0.9995))
    return Survey(size_of(image), is_grey(image), (int(low), int(high), int(image.max())))


def is_grey(image: Image) -> bool:
    return image.ndim == 2 or bool((image[::4, ::4, :2] == image[::4, ::4, 1:]).all())


def describe_frames(pictures: Mapping[Path, Survey], *, one_size: bool, levels: Levels | None = None) -> FrameSettings:
    """With `one_size` the pictures may differ only a little, and all are padded to one size.

    `levels` are an earlier version's. They stay while they fit: the station has saved 8-bit pictures by them.
    """
    sizes = np.array([one.size for one in pictures.values()])
    if one_size:
        _require_alike(list(pictures), sizes)
    least, most = sizes.min(axis=0), sizes.max(axis=0)
    slack = np.where(least < most, np.maximum((most - least) / 2, _LEAST_SLACK * most), 0)
    width, height = np.ceil(most + np.minimum(slack, _MOST_SLACK * most)).astype(int).tolist()
    least_width, least_height = (least - slack).clip(1).astype(int).tolist()
    greys, varied = {one.grey for one in pictures.values()}, bool(slack.any())
    kind: Literal["colour", "monochrome", "mixed"]
    kind = "mixed" if len(greys) > 1 else "monochrome" if True in greys else "colour"
    return FrameSettings(
        (width, height),
        kind,
        smaller_allowed=varied and not one_size,
        least_size=(least_width, least_height) if varied else None,
        levels=_choose_levels([one.counts for one in pictures.values() if one.counts], levels),
    )


def _require_alike(paths: Sequence[Path], sizes: Image) -> None:
    apart = abs(sizes[:, None] - sizes) > _MOST_SIZE_DIFFERENCE * sizes[:, None]
    unlike = np.asarray(apart.any(axis=2))
    usual = int(unlike.sum(axis=1).argmin())
    if odd := [path for path, differs in zip(paths, unlike[usual], strict=True) if differs]:
        raise InferenceError(
            Message(
                "sizes_differ",
                "{count} of {total} pictures are about {width}×{height}, but not {files}: take those out,"
                " or crop all to within {share} of one size",
                count=len(paths) - len(odd),
                total=len(paths),
                width=sizes[usual][0],
                height=sizes[usual][1],
                files=name_files(odd),
                share=f"{_MOST_SIZE_DIFFERENCE:.0%}",
            )
        )


def _choose_levels(counts: Sequence[tuple[int, int, int]], earlier: Levels | None) -> Levels | None:
    """The camera's full scale, as a live camera has it. Or, if the parts use a sliver of it, a window round that."""
    if not counts:
        return earlier
    lows, highs, peaks = zip(*counts, strict=True)
    low, high = min(lows), max(highs)
    if earlier and earlier[0] <= low and high <= earlier[1] and high - low >= _NARROW * (earlier[1] - earlier[0]):
        return earlier
    white = next(2**bits - 1 for bits in _DEPTHS if max(peaks) < 2**bits)
    if white < 2**10 and max(peaks) < white:  # it may be a dim 12-bit picture, in which a bright defect must still show
        white = max(white, round(_HEADROOM * high))
    if max(peaks) < 2**8 or high - low >= _NARROW * white:
        return 0, white
    width = max(255, 3 * (high - low))  # leaves room for defects that are darker or brighter than any good part
    black = max(0, min((low + high - width) // 2, _FULL_SCALE[1] - width))
    return black, black + width


def with_taught_levels(pixels: Image, taught: FrameSettings) -> Image:
    """In 8 bits. A recipe that has no levels reads all 16."""
    if pixels.dtype == np.uint8:
        return pixels
    # Such a picture would come out black, and be taken for an empty view.
    if taught.levels is None and pixels.max() < 2**12:
        raise InferenceError(
            Message(
                "frame_depth",
                "the picture uses at most 12 of its 16 bits, but the recipe was not taught that depth: "
                "teach it again, or set frame.levels",
            )
        )
    return to_8_bits(pixels, taught.levels or _FULL_SCALE)


def conform(pixels: Image, taught: FrameSettings) -> Image:
    """The frame as 8-bit BGR, if it is of the size and kind that the recipe knows."""
    if size_of(pixels) != taught.size:
        pixels = _fit(pixels, taught)
    if taught.kind == "colour" and pixels.ndim == 2:
        raise InferenceError(
            Message("frame_monochrome", "the picture is monochrome, but the recipe was taught in colour")
        )
    pixels = with_taught_levels(pixels, taught)
    if taught.kind == "monochrome" and pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    return as_bgr(pixels)


def _fit(pixels: Image, taught: FrameSettings) -> Image:
    """Nothing is cut off or stretched, so all of the picture is judged and its lengths stay true."""
    (width, height), (most_width, most_height) = size_of(pixels), taught.size
    least_width, least_height = taught.least_size or ((1, 1) if taught.smaller_allowed else taught.size)
    if not (least_width <= width <= most_width and least_height <= height <= most_height):
        known = f"{least_width}×{least_height} – " * bool(taught.least_size) + f"{most_width}×{most_height}"
        sizes = {"size": f"{width}×{height}", "taught": known}
        raise InferenceError(
            Message("frame_size", "the picture is {size}, but the recipe was taught on {taught}", **sizes)
        )
    if taught.smaller_allowed:
        return pixels
    return cv2.copyMakeBorder(pixels, 0, most_height - height, 0, most_width - width, cv2.BORDER_REPLICATE)
