"""The one image loader: teaching, training and inspecting all see a file as the same pixels."""

import os
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from acquisition import MAX_PIXELS

# 8 bits deep: height × width (monochrome) or height × width × 3 (BGR).
Image: TypeAlias = NDArray[Any]

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
MAX_FILE_BYTES = 512 * 2**20

# A damaged file is reported once, by ImageError, not again by the decoder on standard error.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class ImageError(Exception):
    """A picture, or a folder of them, cannot be read or written. The message names the cause."""


def read_image(path: Path, *, keep_depth: bool = False) -> Image:
    """Decode by content, not by name. `keep_depth` is for masks, whose 16-bit values may be tiny."""
    try:
        size = path.stat().st_size
        if size == 0:
            raise ImageError(f"{path} is empty")
        if size > MAX_FILE_BYTES:
            raise ImageError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
        # imread cannot open non-ASCII paths on Windows, and pads a cut-off JPEG with grey.
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except OSError as error:
        raise ImageError(f"{path} cannot be read: {error.strerror}") from error
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in error.err:
            raise ImageError(f"{path} has more than {MAX_PIXELS // 10**6} megapixels: crop or reduce it") from error
        raise ImageError(f"{path} cannot be decoded: {error.err}") from error
    if image is None:
        raise ImageError(f"{path} is damaged, cut off or not a picture")
    if keep_depth or image.dtype == np.uint8:
        return image
    if image.dtype != np.uint16:
        raise ImageError(f"{path} has pixels of type {image.dtype}: save it with 8 or 16 bits")
    # A file does not say how many of its 16 bits the camera used, but its brightest pixel shows it.
    peak = int(image.max())
    reduced: Image = np.right_shift(image, next(bits - 8 for bits in (10, 12, 16) if peak < 2**bits))
    return reduced.astype(np.uint8)


def encode_image(image: Image, suffix: str, options: Sequence[int] = ()) -> bytes:
    encoded, data = cv2.imencode(suffix, image, options)
    if not encoded:
        raise ImageError(f"the picture cannot be encoded as {suffix}")
    return data.tobytes()


def write_image(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_image(image, path.suffix))


def as_bgr(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def list_images(folder: Path) -> list[Path]:
    """As `find_images`, in natural order, and refusing a folder with none."""
    if not (found := find_images(folder)):
        raise ImageError(f"{folder} holds no pictures: give a folder of BMP, PNG, JPEG, TIFF or WebP files")
    return sorted(found, key=_natural_key)


def find_images(folder: Path) -> list[Path]:
    return find_files(folder, IMAGE_SUFFIXES)


def find_files(folder: Path, suffixes: Container[str]) -> list[Path]:
    """In and below a folder, without hidden files and other litter."""
    if not folder.is_dir():
        raise ImageError(f"{folder} is not a folder: check the path")
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_refuse_folder, followlinks=True):
        here = Path(parent)
        folders[:] = [name for name in folders if not _is_litter(name) and not _loops(here / name)]
        files = (here / name for name in names if not _is_litter(name))
        found += (path for path in files if path.suffix.lower() in suffixes)
    return found


def _refuse_folder(error: OSError) -> None:
    raise ImageError(f"{error.filename} cannot be listed: {error.strerror}")


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.samefile(parent) for parent in folder.absolute().parents)


def _natural_key(path: Path) -> tuple[list[list[str | int]], Path]:
    """part2 before part10. Splitting on a group puts the numbers at the odd places."""
    pieces = (re.split(r"([0-9]+)", part.casefold()) for part in path.parts)
    return [[int(text) if place % 2 else text for place, text in enumerate(piece)] for piece in pieces], path
