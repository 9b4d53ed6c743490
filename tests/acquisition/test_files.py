import time

import cv2
import pytest

from acquisition import folder
from acquisition.camera import CameraError
from acquisition.capture import Capture
from acquisition.feed import EveryFrame
from acquisition.folder import WatchedFolder
from acquisition.images import encode_image
from acquisition.video import VideoFile
from tests.helpers import pocket, wait_for


def test_a_watched_file_is_shown_once_and_only_when_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "SETTLE_SECONDS", 0.1)
    picture = pocket(1).pixels
    data, old, new = encode_image(picture, ".bmp"), tmp_path / "old.bmp", tmp_path / "新.BMP"
    old.write_bytes(data)
    camera = WatchedFolder(tmp_path, {str(old): time.time() + 1}, lambda _: None)
    with new.open("wb", buffering=0) as file:
        file.write(data[:9000])
        assert not any(camera.grab() for _ in range(5))
        file.write(data[9000:])
    frame = wait_for(camera.grab)
    assert frame.source == str(new) and (frame.pixels == picture).all()
    assert not any(camera.grab() for _ in range(4))
    monkeypatch.setattr(folder, "GIVE_UP_SECONDS", 0.2)
    new.write_bytes(data[:9000])
    assert "cut off" in wait_for(camera.grab).fault


def test_a_video_gives_its_frames_and_says_if_it_is_cut_off(tmp_path):
    path = tmp_path / "line.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480))
    for index in range(10):
        writer.write(pocket(index).pixels)
    writer.release()

    def played():
        with Capture(EveryFrame(VideoFile(path))) as frames:
            return list(frames)

    assert [cv2.PSNR(frame.pixels, pocket(frame.id - 1).pixels) > 30 for frame in played()] == [True] * 10
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut off" in played()[-1].fault
    with pytest.raises(CameraError, match="not a file"):
        VideoFile(tmp_path / "missing.avi")
