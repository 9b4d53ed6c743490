import cv2
import numpy as np
import pytest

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
    for name in [
        "p10.png",
        "P2.JPG",
        "p1.bmp",
        "._p1.png",
        "Thumbs.db",
        ".git/a.png",
        "sub/p1.png",
        "__MACOSX/p.png",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = [path.relative_to(tmp_path).as_posix() for path in list_images(tmp_path)]
    assert found == ["p1.bmp", "P2.JPG", "p10.png", "sub/p1.png"]
