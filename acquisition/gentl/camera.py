"""A GenICam camera as a `Camera`. It raises on any trouble, and its host starts it afresh."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from harvesters.core import Callback
from harvesters.util.pfnc import dict_by_ints

from acquisition.camera import LINE_PATIENCE, NO_FRAME, PATIENCE, UNASKED, CameraError, Frame, Timing, Traits
from acquisition.clock import ExposureTimes
from acquisition.gentl.devices import DRIVER_ERRORS, facts_of, find_device, open_device, open_producer
from acquisition.gentl.setup import apply_settings
from acquisition.gentl.timestamps import TimestampLatch, tick_rate
from acquisition.gentl.transport import USB, buffer_count
from acquisition.pixels import decode_pixels
from acquisition.settings import FREE, SOFTWARE, CameraSettings
from resources.messages import Message

_LATE_SECONDS = 1.5  # beyond the exposure, or the time between frames
_QUIET_SECONDS = 0.3
_MOST_REPEATS = 10
_WRAP = 2**16 - 1  # GigE Vision 1 numbers its frames from 1 to this

_INCOMPLETE = Message("frame_incomplete", "the frame came incomplete: check the cable")


class _Incomplete(Callback):  # type: ignore[misc]
    """Harvester requeues an incomplete buffer, and only this tells it from a timeout."""

    seen = False

    def emit(self, context: object = None) -> None:
        self.seen = True


class FrameCounter:
    """Turns a camera's own frame numbers, which start anywhere and may wrap round, into ones from 1."""

    def __init__(self) -> None:
        self._own: int | None = None
        self._number = self._repeats = 0

    def count(self, own: int | None) -> int:
        """None stands for a frame whose number is not known. A number that is not new is given back again."""
        if own is None or self._own is None:
            step = 1
            own = own if self._own is None else self._own + 1
        elif (step := own - self._own) < -_WRAP // 2:
            step = step + _WRAP + (own == 0) if self._own <= _WRAP else 1
        elif step <= 0:
            self._repeats += 1
            if self._repeats > _MOST_REPEATS:
                raise CameraError(Message("frame_numbers_repeat", "the camera keeps repeating its frame numbers"))
            return self._number
        self._own, self._number, self._repeats = own, self._number + step, 0
        return self._number


class GenicamCamera:
    def __init__(self, producer: Path, serial: str, settings: CameraSettings) -> None:
        self._settings, self._software = settings, settings.trigger == SOFTWARE
        self._harvester = open_producer(producer)
        device = find_device(self._harvester, serial)
        self._source = f"genicam:{facts_of(device)['serial_number']}"
        self._acquirer = open_device(self._harvester, device)
        self._nodes, self._stream = self._acquirer.remote_device.node_map, self._acquirer.data_streams[0]
        apply_settings(self._nodes, settings)
        self._counter, self._incomplete = FrameCounter(), _Incomplete()
        self._acquirer.add_callback(self._acquirer.Events.INCOMPLETE_BUFFER, self._incomplete)
        payload = self._stream.payload_size if self._stream.defines_payload_size() else self._nodes.PayloadSize.value
        on_usb = [one for one in self._harvester.device_info_list if facts_of(one)["tl_type"] == USB]
        buffers = buffer_count(payload, len(on_usb) if device in on_usb else 0)
        self._acquirer.num_buffers = max(buffers, self._acquirer.min_num_buffers)
        self._late = _LATE_SECONDS + (settings.exposure_us or 0) / 1e6 + 1 / (settings.frame_rate or 1)
        free_running = settings.trigger == FREE
        self._times, self._tick_rate = (
            ExposureTimes(time.perf_counter(), free_running=free_running),
            tick_rate(self._nodes),
        )
        self._latch = None if self._software else TimestampLatch.find(self._nodes, self._times.latched)
        self.traits = Traits(not self._software, free_running, real=True, exact_times=self._latch is not None)
        self._acquirer.start()
        self._heard = time.monotonic()
        self._triggered: float | None = None
        if self._software and self._fetch(_QUIET_SECONDS) is not None:
            raise CameraError(
                Message(
                    "frames_untriggered",
                    "the camera sends frames without being triggered: check its other trigger features",
                )
            )

    def grab(self) -> Frame | None:
        if self._latch:
            self._latch.read_if_due()
        if self._software and self._triggered is None:
            if self._fetch(0) is not None:
                raise CameraError(UNASKED)
            self._triggered, self._heard = time.perf_counter(), time.monotonic()
            self._nodes.TriggerSoftware.execute()
        frame = self._fetch(LINE_PATIENCE if self.traits.on_trigger_line else PATIENCE)
        if frame is not None:
            self._heard, self._triggered = time.monotonic(), None
        elif time.monotonic() - self._heard > self._late:
            # Starting afresh also makes sure that a late frame is not taken for the next part's.
            if self._software or self.traits.free_running:
                raise CameraError(NO_FRAME if self._software else Message("no_frames", "the camera sends no frames"))
            # Silence is normal on a trigger line, and a pulled cable raises no event. But it fails a read.
            self._nodes.Width.get_value(False, True)
            self._heard = time.monotonic()
        return frame

    def close(self) -> None:
        self._acquirer.destroy()
        self._harvester.reset()

    def _fetch(self, seconds: float) -> Frame | None:
        # Harvester's own waiting holds the interpreter, follows the wall clock, and with no time given never ends.
        deadline = time.monotonic() + seconds
        while not _optional(self._stream, "num_awaiting_delivery", 1):
            if time.monotonic() >= deadline:
                return None
            time.sleep(0.0005)
        self._incomplete.seen = False
        buffer = self._acquirer.try_fetch(timeout=max(deadline - time.monotonic(), 0.01), is_raw=True)
        if self._incomplete.seen:
            return Frame(self._counter.count(None), self._source, None, _INCOMPLETE)
        if buffer is None:
            return None
        try:
            return self._copy(buffer)
        finally:
            buffer.parent.queue_buffer(buffer)

    def _copy(self, buffer: Any) -> Frame:
        now, number = time.perf_counter(), self._counter.count(_optional(buffer, "frame_id"))
        taken_at, timing = (self._triggered, Timing.EXACT) if self._triggered else self._stamp(buffer, now)
        size = (
            _optional(buffer, "width") or self._nodes.Width.value,
            _optional(buffer, "height") or self._nodes.Height.value,
        )
        # The buffer's word is taken: some cameras send another format than the one that they were set to.
        name = dict_by_ints.get(_optional(buffer, "pixel_format")) or self._nodes.PixelFormat.value
        data = memoryview(buffer.raw_buffer)[_optional(buffer, "image_offset", 0) : _optional(buffer, "size_filled")]
        try:
            pixels = decode_pixels(data, name, size, _optional(buffer, "padding_x", 0), self._settings.levels)
        except CameraError as error:
            return Frame(number, self._source, None, Message.of(error), taken_at, timing, now)
        return Frame(number, self._source, pixels, "", taken_at, timing, now)

    def _stamp(self, buffer: Any, now: float) -> tuple[float, Timing]:
        ticks, nanoseconds = _optional(buffer, "timestamp", 0), _optional(buffer, "timestamp_ns", 0)
        rate = 1e9 * ticks / nanoseconds if nanoseconds else self._tick_rate
        newest = not _optional(self._stream, "num_awaiting_delivery", 0)
        taken_at, timing = self._times.stamp(now, newest=newest, ticks=ticks, tick_rate=rate)
        # Some cameras stamp the end of the exposure.
        return taken_at - self.traits.free_running * (self._settings.exposure_us or 0) / 1e6, timing


def _optional(module: Any, name: str, default: Any = None) -> Any:
    """GenTL leaves a producer free not to answer."""
    with suppress(*DRIVER_ERRORS):
        return getattr(module, name)
    return default
