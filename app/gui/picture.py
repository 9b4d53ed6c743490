"""The newest frame with its outline, mask and boxes."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from acquisition.images import Image
from app import palette
from app.station.protocol import Preview

LAYERS = ("outline", "mask", "boxes")


class PictureView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(360, 270)
        self._pixels: Image | None = None
        self._preview: Preview | None = None
        self._placeholder = ""
        self._layers = set(LAYERS)

    def show_part(self, preview: Preview, pixels: Image | None) -> None:
        """The frame and its findings arrive together, so an overlay is never drawn on another frame."""
        self._preview, self._pixels, self._placeholder = preview, pixels, self.tr("No picture of this part")
        self.update()

    def show_message(self, message: str) -> None:
        self._preview, self._pixels, self._placeholder = None, None, message
        self.update()

    def set_layer(self, layer: str, visible: bool) -> None:
        self._layers = self._layers | {layer} if visible else self._layers - {layer}
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#0d1014"))
            if self._pixels is None or self._preview is None:
                painter.setPen(QColor("#98a2b3"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._placeholder)
                return
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            height, width = self._pixels.shape[:2]
            scale = min(self.width() / width, self.height() / height)
            to_screen = QTransform(
                scale, 0, 0, scale, (self.width() - width * scale) / 2, (self.height() - height * scale) / 2
            )
            form = QImage.Format.Format_Grayscale8 if self._pixels.ndim == 2 else QImage.Format.Format_BGR888
            image = QImage(self._pixels.data, width, height, self._pixels.strides[0], form)
            painter.drawImage(to_screen.mapRect(QRectF(image.rect())), image)
            for layer, colour, opacity in (
                ("outline", palette.OUTLINE, 0.0),
                ("mask", palette.MASK, palette.MASK_OPACITY),
            ):
                fill = QColor(colour)
                fill.setAlphaF(opacity)
                painter.setPen(QPen(QColor(colour), 1.5))
                painter.setBrush(fill)
                for shape in self._preview.shapes[layer] if layer in self._layers else ():
                    painter.drawPolygon(to_screen.map(QPolygonF([QPointF(x + 0.5, y + 0.5) for x, y in shape])))
            for defect in reversed(self._preview.record["defects"]) if "boxes" in self._layers else ():
                x1, y1, x2, y2 = defect["box_xyxy"]
                box = to_screen.mapRect(QRectF(x1, y1, x2 - x1, y2 - y1))
                self._draw_box(painter, box, palette.box_caption(defect["label"], defect["confidence"]))

    def _draw_box(self, painter: QPainter, box: QRectF, caption: str) -> None:
        painter.setPen(QPen(QColor(palette.BOX), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
        width, height = (
            painter.fontMetrics().horizontalAdvance(caption) + 10,
            painter.fontMetrics().height() + 2,
        )
        tag = QRectF(max(0, min(box.left() - 1, self.width() - width)), max(0, box.top() - height), width, height)
        painter.fillRect(tag, QColor(palette.BOX))
        painter.setPen(QColor("black"))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, caption)
