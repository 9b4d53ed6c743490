"""The one image loader: teaching, training and inspecting all see a file as the same pixels."""

import io
import logging
import os
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
import PIL.Image
import PIL.ImageSequence
import simplejpeg
from numpy.typing import NDArray

from acquisition import MAX_PIXELS
from resources.messages import Message

logger = logging.getLogger(__name__)

# Height × width (monochrome) or height × width × 3 (BGR). 8 bits deep, but a file may have 16 until a recipe reads it.
Image: TypeAlias = NDArray[Any]
Levels: TypeAlias = tuple[int, int]  # the 16-bit values that become black and white

_DECODED = ".avif .bmp .dib .gif .j2k .jfif .jp2 .jpe .jpeg .jpg .pbm .pgm .png .pnm .ppm .ras .tif .tiff .webp"
# These are listed too, so that each gets an error and none goes unnoticed.
_NOT_DECODED = ".arw .cr2 .cr3 .dcm .dng .exr .hdr .heic .heif .jxl .nef .pcx .pfm .psd .raw .tga"
IMAGE_SUFFIXES = frozenset(f"{_DECODED} {_NOT_DECODED}".split())
_TEXTS = frozenset(".cache .csv .data .db .html .ini .json .labels .log .md .names .toml .txt .xml .yaml .yml".split())  # noqa: SIM905
OVERLAY_SUFFIX = ".overlay.jpg"
MAX_FILE_BYTES = 512 * 2**20

_EXIF_ORIENTATION, _TIFF_SUBFILE_TYPE = 0x112, 254
# By EXIF orientation: whether rows and columns are swapped, and then OpenCV's code for the flip.
_TO_UPRIGHT = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}

# A damaged file is reported once, by ImageError, not again by the decoder on standard error.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
PIL.Image.MAX_IMAGE_PIXELS = MAX_PIXELS


class ImageError(Exception):
    """A picture, or a folder of them, cannot be read or written. The message names the cause."""


def read_image(path: Path) -> Image:
    """Decoded by content, not by name, and with the file's own depth of 8 or 16 bits."""
    try:
        size = path.stat().st_size
        if size == 0:
            raise ImageError(Message("file_empty", "{path} is empty", path=str(path)))
        if size > MAX_FILE_BYTES:
            raise ImageError(
                Message(
                    "picture_too_large", "{path} is larger than {most} MB", path=str(path), most=MAX_FILE_BYTES >> 20
                )
            )
        data = path.read_bytes()  # imread cannot open non-ASCII paths on Windows
    except OSError as error:
        raise ImageError(
            Message("unreadable", "{path} cannot be read: {cause}", path=str(path), cause=str(error.strerror))
        ) from error
    try:
        image = _decode_jpeg(data, path) if data.startswith(b"\xff\xd8") else _decode(data, path)
    except cv2.error as error:
        raise (_too_large(path) if "CV_IO_MAX_IMAGE" in error.err else _damaged(path)) from error
    except (ValueError, OSError, PIL.Image.DecompressionBombError) as error:
        raise _damaged(path) from error
    if image.dtype not in (np.uint8, np.uint16):
        raise ImageError(
            Message(
                "pixel_type",
                "{path} has pixels of type {type}: save it with 8 or 16 bits",
                path=str(path),
                type=str(image.dtype),
            )
        )
    return image


def _decode(data: bytes, path: Path) -> Image:
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    _, pages = cv2.imdecodemulti(np.frombuffer(data, np.uint8), flags, range=(0, 2))
    if not pages and path.suffix.lower() in _NOT_DECODED.split():
        raise ImageError(
            Message(
                "format_not_read",
                "{path} is in a format that is not read: save it as PNG, TIFF, BMP or JPEG",
                path=str(path),
            )
        )
    if not pages:
        raise _damaged(path)
    if len(pages) > 1 and not _rest_are_previews(data):
        raise ImageError(Message("several_pages", "{path} has several pages: save each as a file", path=str(path)))
    return pages[0]


def _rest_are_previews(data: bytes) -> bool:
    pages = PIL.ImageSequence.Iterator(PIL.Image.open(io.BytesIO(data)))
    next(pages)
    return all(page.getexif().get(_TIFF_SUBFILE_TYPE, 0) & 1 for page in pages)


def _decode_jpeg(data: bytes, path: Path) -> Image:
    """OpenCV fills in with grey what a damaged JPEG file lacks. This decoder refuses the file."""
    try:
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        if height * width > MAX_PIXELS:
            raise _too_large(path)
        image: Image = simplejpeg.decode_jpeg(data, "GRAY" if colours == "Gray" else "BGR", strict=True)
    except ValueError as error:
        found = {"path": str(path), "cause": str(error)}
        raise ImageError(
            Message("jpeg_damaged", "{path} is damaged, cut off or no sound JPEG file ({cause})", **found)
        ) from error
    image = image[..., 0] if colours == "Gray" else image
    if b"Exif\0" not in data[: 2**17]:
        return image
    swapped, flip = _TO_UPRIGHT.get(_orientation(io.BytesIO(data)), (False, None))
    image = cv2.transpose(image) if swapped else image
    return image if flip is None else cv2.flip(image, flip)


def is_stored_on_its_side(path: Path) -> bool:
    """Whether EXIF gives the picture a quarter turn."""
    try:
        return _TO_UPRIGHT.get(_orientation(path), (False,))[0]
    except OSError:
        return False


def _orientation(file: Path | io.BytesIO) -> int:
    with PIL.Image.open(file) as picture:
        orientation: int = picture.getexif().get(_EXIF_ORIENTATION, 1)
        return orientation


def _damaged(path: Path) -> ImageError:
    return ImageError(Message("picture_damaged", "{path} is damaged, cut off or not a picture", path=str(path)))


def _too_large(path: Path) -> ImageError:
    return ImageError(
        Message(
            "too_many_pixels",
            "{path} has more than {most} megapixels: crop or reduce it",
            path=str(path),
            most=MAX_PIXELS // 10**6,
        )
    )


def to_8_bits(image: Image, levels: Levels) -> Image:
    black, white = levels
    gain = 255 / (white - black)
    return cv2.addWeighted(image, gain, image, 0, -black * gain, dtype=cv2.CV_8U)


def viewable(image: Image) -> Image:
    """For showing a file where there is no recipe. Nothing may be judged by it: each picture has its own scale."""
    return image if image.dtype == np.uint8 else to_8_bits(image, (int(image.min()), int(image.max()) + 1))


def encode_image(image: Image, suffix: str) -> bytes:
    encoded, data = cv2.imencode(suffix, image)
    if not encoded:
        raise ImageError(f"the picture cannot be encoded as {suffix}")
    return data.tobytes()


def write_image(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode_image(image, path.suffix))


def as_bgr(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def list_images(folder: Path) -> list[Path]:
    """As `find_images`, in natural order, and refusing a folder with none. It warns of files that may be pictures."""
    files = find_files(folder)
    warn_of_unknown([path for path in files if is_unknown(path)])
    if not (found := [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]):
        raise ImageError(
            Message(
                "no_pictures_in_folder",
                "{folder} holds no pictures: give a folder of BMP, PNG, JPEG, TIFF or WebP files",
                folder=str(folder),
            )
        )
    return sorted(found, key=natural_key)


def find_images(folder: Path) -> list[Path]:
    return find_files(folder, IMAGE_SUFFIXES)


def is_unknown(path: Path) -> bool:
    """Its ending is neither a picture's nor a text's. Whoever passes over such a file should say so."""
    return path.suffix.lower() not in IMAGE_SUFFIXES and path.suffix.lower() not in _TEXTS


def warn_of_unknown(paths: Sequence[Path], most: int = 20) -> None:
    if paths:
        names = ", ".join(path.name for path in sorted(paths)[:most]) + f" and {len(paths) - most} more" * (
            len(paths) > most
        )
        logger.warning("Passed over, because their endings are not those of pictures: %s.", names)


def find_files(folder: Path, suffixes: Container[str] | None = None) -> list[Path]:
    """In and below a folder, without hidden files and other litter."""
    if not folder.is_dir():
        raise ImageError(Message("not_a_folder", "{folder} is not a folder: check the path", folder=str(folder)))
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_refuse_folder, followlinks=True):
        here = Path(parent)
        folders[:] = [name for name in folders if not _is_litter(name) and not _loops(here / name)]
        files = (here / name for name in names if not _is_litter(name))
        found += (path for path in files if suffixes is None or path.suffix.lower() in suffixes)
    return found


def _refuse_folder(error: OSError) -> None:
    raise ImageError(
        Message("unlistable", "{path} cannot be listed: {cause}", path=error.filename, cause=str(error.strerror))
    )


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.samefile(parent) for parent in folder.absolute().parents)


def natural_key(path: Path) -> tuple[list[list[str | int]], Path]:
    """part2 before part10. Splitting on a group puts the numbers at the odd places."""
    pieces = (re.split(r"([0-9]+)", part.casefold()) for part in path.parts)
    return [[int(text) if place % 2 else text for place, text in enumerate(piece)] for piece in pieces], path
