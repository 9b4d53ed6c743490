import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.camera import CameraError
from acquisition.pixels import decode_pixels


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("Mono8", "00 80 ff 01", [0, 128, 255, 1]),
        ("Mono10", "0000 0002 ff03 0400", [0, 128, 255, 1]),
        ("Mono12", "0000 0008 ff0f 1000", [0, 128, 255, 1]),
        ("Mono14", "0000 0020 ff3f 4000", [0, 128, 255, 1]),
        ("Mono16", "0000 0080 ffff 0001", [0, 128, 255, 1]),
        ("Mono10p", "00 00 f8 3f 01", [0, 128, 255, 1]),
        ("Mono12p", "00 00 80 ff 0f 01", [0, 128, 255, 1]),
        ("Mono10Packed", "00 00 80 ff 03 01", [0, 128, 255, 1]),
        ("Mono12Packed", "00 00 80 ff 0f 01", [0, 128, 255, 1]),
        ("RGB8", "010203 040506", [[3, 2, 1], [6, 5, 4]]),
        ("RGB8Packed", "010203 040506", [[3, 2, 1], [6, 5, 4]]),
        ("BGR8", "010203 040506", [[1, 2, 3], [4, 5, 6]]),
        ("RGBa8", "010203ff 040506ff", [[3, 2, 1], [6, 5, 4]]),
        ("BGRa8", "010203ff 040506ff", [[1, 2, 3], [4, 5, 6]]),
        ("RGB12", "ff0f 0008 0000", [[0, 128, 255]]),
    ],
)
def test_known_bytes(name, data, expected):
    assert decode_pixels(bytes.fromhex(data), name, (len(expected), 1)).tolist() == [expected]


def packed(values, depth, packing):
    """A row as the standards word it, with Python's own integers."""
    if packing == "p":
        stream = sum(value << depth * place for place, value in enumerate(values))
        return stream.to_bytes(-(-depth * len(values) // 8), "little")
    if packing == "Packed":
        low, pairs = 2 ** (depth - 8), zip(values[::2], [*values[1::2], 0], strict=False)
        data = bytes(byte for one, two in pairs for byte in (one // low, one % low + two % low * 16, two // low))
        return data[: -(-12 * len(values) // 8)]
    return np.array(values, "<u2" if depth > 8 else np.uint8).tobytes()


FORMS = [(8, ""), (10, ""), (12, ""), (16, ""), (10, "p"), (12, "p"), (14, "p"), (10, "Packed"), (12, "Packed")]


@pytest.mark.parametrize(("depth", "packing"), FORMS)
@given(width=st.integers(1, 9), height=st.integers(1, 4), padding=st.integers(0, 3), seed=st.integers(0, 99))
def test_every_bit_of_any_size_and_padding(depth, packing, width, height, padding, seed):
    values, full = np.random.default_rng(seed).integers(0, 2**depth, (height, width)), 2**depth - 1
    rows = values.tolist() if padding else [values.ravel().tolist()]
    data = b"".join(packed(row, depth, packing) + b"\xee" * padding for row in rows)
    name = f"Mono{depth}{packing}"
    assert abs(decode_pixels(data, name, (width, height), padding) - values * 255 / full).max() <= 0.501
    # Levels that span 255 counts show the low bits too.
    black = min(max(values[-1, -1] - 100, 0), full - 255)
    close = decode_pixels(data, name, (width, height), padding, (black / full, (black + 255) / full))
    assert (close == (values - black).clip(0, 255)).all()


@pytest.mark.parametrize("pattern", ["RGGB", "GRBG", "GBRG", "BGGR"])
@pytest.mark.parametrize(("depth", "packing"), [(8, ""), (12, ""), (12, "p"), (10, "Packed")])
def test_bayer_keeps_red_and_blue_apart(pattern, depth, packing):
    tile = np.array([{"R": 200, "G": 100, "B": 10}[colour] for colour in pattern]).reshape(2, 2)
    data = packed(np.rint(np.tile(tile, (3, 4)) * (2**depth - 1) / 255).astype(int).ravel().tolist(), depth, packing)
    assert (decode_pixels(data, f"Bayer{pattern[:2]}{depth}{packing}", (8, 6)) == (10, 100, 200)).all()


def test_the_picture_outlives_the_cameras_buffer():
    buffer = bytearray(b"\x07" * 4)
    picture = decode_pixels(memoryview(buffer), "Mono8", (2, 2))
    buffer[:] = bytes(4)
    assert (picture == 7).all()


@pytest.mark.parametrize(("name", "message"), [("Mono12", "too few"), ("YUV422_8", "not supported")])
def test_what_cannot_be_decoded_is_named(name, message):
    with pytest.raises(CameraError, match=message):
        decode_pixels(bytes(7), name, (2, 2))
