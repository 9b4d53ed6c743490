"""From a camera's bytes to 8-bit monochrome or BGR. Formats have the names of GenICam's PFNC."""

import re
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from acquisition.camera import CameraError
from acquisition.images import Image
from resources.messages import Message

# By the first two pixels. OpenCV's two-letter names count from the second row, and swap red and blue.
_TO_BGR = {
    "BayerRG": cv2.COLOR_BayerRGGB2BGR,
    "BayerGR": cv2.COLOR_BayerGRBG2BGR,
    "BayerGB": cv2.COLOR_BayerGBRG2BGR,
    "BayerBG": cv2.COLOR_BayerBGGR2BGR,
    "RGB": cv2.COLOR_RGB2BGR,
    "RGBa": cv2.COLOR_RGBA2BGR,
    "BGRa": cv2.COLOR_BGRA2BGR,
}
_NAME = re.compile(r"(Mono|Bayer(?:RG|GR|GB|BG)|RGBa?|BGRa?)(8|10|12|14|16)(p|Packed)?")


class _Format(NamedTuple):
    colours: str
    channels: int
    depth: int
    stored_bits: int  # for each value
    packing: str


@cache
def _format(name: str) -> _Format:
    if not (match := _NAME.fullmatch(name.replace("RGBA", "RGBa").replace("BGRA", "BGRa"))):
        raise CameraError(
            Message(
                "pixel_format_unsupported",
                "the pixel format {name} is not supported: set a Mono, Bayer, RGB or BGR format",
                name=name,
            )
        )
    colours, depth, packing = match[1], int(match[2]), match[3] or ""
    channels = len(colours) if colours[:3] in ("RGB", "BGR") else 1
    if packing == "Packed" and channels > 1:  # the old name for interleaved colours
        packing = ""
    stored_bits = {"p": depth, "Packed": 12, "": 8 if depth == 8 else 16}[packing]
    return _Format(colours, channels, depth, stored_bits, packing)


def decode_pixels(
    data: bytes | memoryview, name: str, size: tuple[int, int], padding: int = 0, levels: tuple[float, float] = (0, 1)
) -> Image:
    """A copy, whose scale depends on `levels` alone. `padding` is the bytes after each row."""
    form, (width, height) = _format(name), size
    # Packed rows follow each other bit by bit, unless they are padded.
    rows, values = (height, width * form.channels) if padding else (1, height * width * form.channels)
    row_bytes = -(-values * form.stored_bits // 8)
    if len(data) < rows * (row_bytes + padding) - padding:
        raise CameraError(
            Message(
                "frame_too_short",
                "the frame has {count} bytes, too few for {width}×{height} in {name}",
                count=len(data),
                width=width,
                height=height,
                name=name,
            )
        )
    stored = np.ndarray((rows, row_bytes), np.uint8, data, strides=(row_bytes + padding, 1))
    counts = _unpack(stored, form)[:, :values].reshape(height, -1)
    if form.depth > 8 or levels != (0, 1):
        gain = 255 / ((levels[1] - levels[0]) * (2**form.depth - 1))
        counts = cv2.addWeighted(counts, gain, counts, 0, -255 * levels[0] / (levels[1] - levels[0]), dtype=cv2.CV_8U)
    picture = counts if form.channels == 1 else counts.reshape(height, width, -1)
    return cv2.cvtColor(picture, _TO_BGR[form.colours]) if form.colours in _TO_BGR else picture.copy()


def _unpack(stored: Image, form: _Format) -> Image:
    if form.stored_bits in (8, 16):
        return stored if form.stored_bits == 8 else np.ascontiguousarray(stored).view("<u2")
    # The shortest run of whole bytes that holds whole values.
    group_bits = int(np.lcm(form.stored_bits, 8))
    whole = np.pad(stored, ((0, 0), (0, -stored.shape[1] % (group_bits // 8))))
    groups = np.moveaxis(whole.reshape(len(stored), -1, group_bits // 8), 2, 0).astype(np.uint16, order="C")
    if form.packing == "Packed":  # GigE Vision: two values' high bytes, with their low bits between them
        low_bits = form.depth - 8
        low = (1 << low_bits) - 1
        values = [groups[0] << low_bits | groups[1] & low, groups[2] << low_bits | groups[1] >> 4 & low]
    else:  # a stream of bits, the lowest first
        values = []
        for start in range(0, group_bits, form.depth):
            first, skip = divmod(start, 8)
            value = groups[first] >> skip
            for later in range(first + 1, (start + form.depth + 7) // 8):
                value |= groups[later] << (8 * later - start)
            values.append(value & (2**form.depth - 1))
    return np.stack(values, axis=2).reshape(len(stored), -1)
