"""PNG files, quickly: a verdict waits until its picture is on disk. OpenCV takes twice as long, and uses one core."""

import struct

import cv2
import numpy as np
from isal import isal_zlib

from acquisition.images import Image
from inference.parallel import map_ahead

_STRIP_BYTES = 2**20
_UP_FILTER = 2


def encode_png(picture: Image) -> bytes:
    """Strips of rows are compressed side by side, and their streams joined."""
    height, width = picture.shape[:2]
    rows = max(1, _STRIP_BYTES // picture[0].nbytes)

    def compressed(top: int) -> tuple[Image, bytes]:
        filtered = _filtered(picture, top, top + rows)
        stream = isal_zlib.compressobj(1, wbits=-15)
        ending = isal_zlib.Z_FINISH if top + rows >= height else isal_zlib.Z_FULL_FLUSH
        return filtered, _chunk(b"IDAT", stream.compress(filtered.data) + stream.flush(ending))

    header = struct.pack(">IIBB3x", width, height, 8 * picture.itemsize, 0 if picture.ndim == 2 else 2)
    pieces, checksum = [b"\x89PNG\r\n\x1a\n", _chunk(b"IHDR", header), _chunk(b"IDAT", b"\x78\x01")], 1
    for filtered, piece in (map_ahead if rows < height else map)(compressed, range(0, height, rows)):
        pieces.append(piece)
        checksum = isal_zlib.adler32(filtered.data, checksum)
    return b"".join([*pieces, _chunk(b"IDAT", checksum.to_bytes(4)), _chunk(b"IEND", b"")])


def _filtered(picture: Image, top: int, bottom: int) -> Image:
    """Each row's bytes less those above them, after a byte that says so."""
    strip = picture[max(top - 1, 0) : bottom]
    strip = strip if strip.ndim == 2 else cv2.cvtColor(strip, cv2.COLOR_BGR2RGB)
    lines = np.ascontiguousarray(strip, strip.dtype.newbyteorder(">")).reshape(len(strip), -1).view(np.uint8)
    filtered = np.empty((len(lines), lines.shape[1] + 1), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _UP_FILTER, lines[0]
    np.subtract(lines[1:], lines[:-1], out=filtered[1:, 1:])
    return filtered[1:] if top else filtered


def _chunk(kind: bytes, body: bytes) -> bytes:
    return b"".join([len(body).to_bytes(4), kind, body, isal_zlib.crc32(body, isal_zlib.crc32(kind)).to_bytes(4)])
