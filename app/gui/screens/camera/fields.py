"""The camera's settings, as fields."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from acquisition.settings import FREE, SOFTWARE, CameraSettings
from app.gui.language import tr
from app.gui.widgets.basics import choice, form, number, row

_FORMATS = ("", "Mono8", "Mono12", "BayerRG8", "BayerGR8", "BayerGB8", "BayerBG8", "RGB8", "BGR8")


class CameraFields(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        unset = tr("as the camera has it")
        self._settings = CameraSettings()
        self.exposure, self.frame_rate = number(10**7, unset=unset), number(10**4, 1, unset=unset)
        self.gain = number(1000, 1, unset=unset, least=-0.1)
        self.roi = [number(99999), number(99999), number(99999, unset=tr("all")), number(99999, unset=tr("all"))]
        self.pixel_format = choice(_FORMATS, editable=True)
        self.trigger = choice((FREE, SOFTWARE, "Line0", "Line1", "Line2"), editable=True)
        fields = form({
            tr("Exposure, µs"): self.exposure,
            tr("Gain"): self.gain,
            tr("Frames a second"): self.frame_rate,
            tr("ROI left, top"): row(*self.roi[:2]),
            tr("ROI width, height"): row(*self.roi[2:]),
            tr("Pixel format"): self.pixel_format,
            tr("Trigger"): self.trigger,
        })  # fmt: skip
        fields.setContentsMargins(0, 0, 0, 0)
        fields.setVerticalSpacing(4)
        self.setLayout(fields)
        for field in (self.exposure, self.gain, self.frame_rate, *self.roi):
            field.valueChanged.connect(self.edited)
        for box in (self.pixel_format, self.trigger):
            box.currentTextChanged.connect(self.edited)
            if (line := box.lineEdit()) is not None:
                line.setPlaceholderText(unset if box is self.pixel_format else FREE)

    def show_settings(self, settings: CameraSettings) -> None:
        self._settings = settings
        values = (settings.exposure_us, settings.gain, settings.frame_rate, *(settings.roi or (0, 0, 0, 0)))
        with QSignalBlocker(self):
            for field, value in zip((self.exposure, self.gain, self.frame_rate, *self.roi), values, strict=True):
                field.setValue(field.minimum() if value is None else value)
            self.pixel_format.setCurrentText(settings.pixel_format or "")
            self.trigger.setCurrentText(settings.trigger)

    def settings(self) -> CameraSettings:
        """What has no field here stays as the recipe has it."""
        left, top, width, height = (int(field.value()) for field in self.roi)
        return replace(
            self._settings,
            exposure_us=self.exposure.value() or None,
            gain=self.gain.value() if self.gain.value() >= 0 else None,
            frame_rate=self.frame_rate.value() or None,
            roi=(left, top, width, height) if width and height else None,
            pixel_format=self.pixel_format.currentText().strip() or None,
            trigger=self.trigger.currentText().strip() or FREE,
        )
