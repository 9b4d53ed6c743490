import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from acquisition.images import ImageError, list_images, read_image, write_image

PICTURE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif", ".PNG"])
def test_lossless_files_come_back_exactly_from_any_path(tmp_path, suffix):
    path = tmp_path / "压敏 ü" / f"a{suffix}"
    write_image(path, PICTURE)
    assert np.array_equal(read_image(path), PICTURE)


def test_content_decides_the_format_and_alpha_is_dropped(tmp_path):
    (tmp_path / "a.jpg").write_bytes(cv2.imencode(".png", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA))[1].tobytes())
    assert np.array_equal(read_image(tmp_path / "a.jpg"), PICTURE)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif", ".webp"])
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9])
def test_a_cut_off_file_is_never_half_a_picture(tmp_path, suffix, share):
    data = cv2.imencode(suffix, PICTURE)[1].tobytes()
    path = tmp_path / f"cut{suffix}"
    path.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(ImageError, match="cut"):
        read_image(path)


def test_listing_is_natural_and_passes_over_litter(tmp_path):
    for name in ["p10.png", "P2.JPG", "p1.bmp", "._p1.png", "Thumbs.db", ".git/a.png", "sub/p1.png", "__MACOSX/p.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = [path.relative_to(tmp_path).as_posix() for path in list_images(tmp_path)]
    assert found == ["p1.bmp", "P2.JPG", "p10.png", "sub/p1.png"]


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("picture", [PICTURE, PICTURE[..., 0]], ids=["colour", "grey"])
def test_deep_pictures_equal_their_8_bit_form(tmp_path, suffix, bits, picture):
    write_image(tmp_path / f"deep{suffix}", np.rint(picture * ((2**bits - 1) / 255)).astype(np.uint16))
    assert np.array_equal(read_image(tmp_path / f"deep{suffix}"), picture)


def test_palette_and_exif_rotation(tmp_path):
    indexed, turned = Image.fromarray(PICTURE[..., ::-1]).quantize(16), Image.Exif()
    indexed.save(tmp_path / "palette.png")
    assert np.array_equal(read_image(tmp_path / "palette.png"), np.array(indexed.convert("RGB"))[..., ::-1])
    turned[0x0112] = 6
    indexed.convert("RGB").save(tmp_path / "plain.jpg")
    indexed.convert("RGB").save(tmp_path / "turned.jpg", exif=turned)
    assert np.array_equal(read_image(tmp_path / "turned.jpg"), np.rot90(read_image(tmp_path / "plain.jpg"), -1))


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory")
def test_a_huge_picture_is_refused_by_its_header(tmp_path):
    data = bytearray(cv2.imencode(".png", PICTURE)[1])
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    (tmp_path / "classes.txt").write_text("a")
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30,) * 2); from app.cli.main import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "check", tmp_path], capture_output=True, text=True)
    assert "more than 160 megapixels" in done.stdout
