"""A video file or a USB camera, through OpenCV."""

import time
from dataclasses import replace
from pathlib import Path

import cv2

from acquisition.camera import CameraError, EndOfFrames, Frame, Traits
from acquisition.clock import ExposureTimes
from acquisition.settings import CameraSettings
from resources.messages import Message

_MOST_BUFFERS = 8  # OpenCV asks for four
_WAITED_SECONDS = 0.002  # a frame that was already in a buffer comes quicker


class VideoFile:
    traits = Traits(free_running=True)

    def __init__(self, path: Path) -> None:
        # OpenCV would take any other text for a network address or a pipeline.
        if not path.is_file():
            raise CameraError(Message("not_a_file", "{path} is not a file: check the path", path=str(path)))
        self._path, self._video, self._number = path, cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG), 0
        if not self._video.isOpened():
            raise CameraError(Message("video_damaged", "{path} is damaged or not a video", path=str(path)))
        self._promised = int(self._video.get(cv2.CAP_PROP_FRAME_COUNT))

    def grab(self) -> Frame:
        shown, pixels = self._video.read()
        self._number += 1
        source = f"{self._path}#{self._number}"
        if shown:
            return Frame(self._number, source, pixels)
        promised, self._promised = self._promised, 0
        if self._number < 0.98 * promised:  # some formats only estimate their length
            return Frame(
                self._number, source, None, f"the video is cut off or damaged: it should have {promised} frames"
            )
        raise EndOfFrames

    def close(self) -> None:
        self._video.release()


class UsbCamera:
    """It numbers no frames, so one that it loses goes unnoticed."""

    traits = Traits(live=True, free_running=True, real=True)

    def __init__(self, index: int, settings: CameraSettings) -> None:
        self._index, self._video, self._number = index, cv2.VideoCapture(index), 0
        if not self._video.isOpened():
            raise CameraError(
                Message(
                    "usb_not_opened",
                    "USB camera {index} cannot be opened: check its cable, and that nothing else uses it",
                    index=index,
                )
            )
        left, top, width, height = settings.roi or (0, 0, None, None)
        others = replace(settings, gain=None, roi=None, frame_rate=None, delivery_ms=None, features={})
        if left or top or others != CameraSettings():
            raise CameraError(
                Message(
                    "usb_settings",
                    "a USB camera takes only gain, frame_rate, delivery_ms, features and a roi that starts at 0, 0",
                )
            )
        wanted = {"FRAME_WIDTH": width, "FRAME_HEIGHT": height, "FPS": settings.frame_rate, "GAIN": settings.gain}
        for name, value in (settings.features | wanted).items():
            if value is not None:
                self._set(name.upper(), float(value))
        self._times = ExposureTimes(time.perf_counter(), free_running=True, buffers=_MOST_BUFFERS)

    def _set(self, name: str, value: float) -> None:
        if (code := getattr(cv2, f"CAP_PROP_{name}", None)) is None:
            raise CameraError(
                Message(
                    "no_such_property",
                    "OpenCV has no camera property {name}: name one without its CAP_PROP_, such as EXPOSURE",
                    name=name,
                )
            )
        self._video.set(code, value)
        if abs((found := self._video.get(code)) - value) > 0.01 * abs(value):
            raise CameraError(
                Message(
                    "property_not_kept",
                    "the camera has {name} {found} after being set to {value}: set what it can do",
                    name=name,
                    found=f"{found:g}",
                    value=f"{value:g}",
                )
            )

    def grab(self) -> Frame:
        asked, grabbed, now = time.perf_counter(), self._video.grab(), time.perf_counter()
        shown, pixels = self._video.retrieve()
        if not (grabbed and shown):
            raise CameraError(Message("no_frames", "the camera sends no frames"))
        self._number += 1
        taken_at, timing = self._times.stamp(now, newest=now - asked > _WAITED_SECONDS)
        return Frame(self._number, f"video:{self._index}", pixels, "", taken_at, timing, now)

    def close(self) -> None:
        self._video.release()
