import threading

import numpy as np
import pytest

from acquisition.camera import CameraError, Frame
from acquisition.capture import Capture
from tests.helpers import wait_for


class Scripted:
    simulated = False

    def __init__(self, ids):
        self.ids, self.taken, self.closed = iter(ids), 0, False

    def grab(self):
        number = next(self.ids, None)
        if isinstance(number, Exception):
            raise number
        self.taken += number is not None
        return number and Frame(number, str(number), np.zeros((2, 2), np.uint8))

    def close(self):
        self.closed = True


def test_lost_frames_come_out_as_faults():
    with Capture(Scripted([2, 3, 6])) as frames:
        seen = [(frame.id, frame.pixels is None) for frame in frames]
    assert seen == [(1, True), (2, False), (3, False), (4, True), (5, True), (6, False)]


def test_the_queue_is_bounded_and_drains_after_a_stop():
    camera, stop = Scripted(range(1, 1000)), threading.Event()
    with Capture(camera, stop=stop) as frames:
        wait_for(lambda: camera.taken == 5)
        stop.set()
        assert [frame.id for frame in frames] == [1, 2, 3, 4, 5]
    assert camera.taken == 5
    assert camera.closed


def test_a_failing_camera_is_reported_after_its_last_frame():
    seen = []
    with pytest.raises(CameraError, match="cable"), Capture(Scripted([1, 2, OSError("cable")])) as frames:
        for frame in frames:
            seen.append(frame.id)
    assert seen == [1, 2]


def test_count_takes_no_frame_that_it_does_not_deliver():
    camera = Scripted(range(1, 100))
    with Capture(camera, count=3) as frames:
        assert len(list(frames)) == camera.taken == 3
