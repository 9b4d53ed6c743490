"""One of our HTML pages as a PDF file. Qt sets it, with the computer's fonts, and needs no display."""

import re
import sys
from itertools import count

from PySide6.QtCore import QBuffer, QCoreApplication, QIODevice, QMarginsF, QSize, QUrl
from PySide6.QtGui import QFont, QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtSvg import QSvgRenderer

_DRAWING = re.compile(r'<svg width="(\d+)".*?</svg>', re.DOTALL)
_FINENESS = 3  # pixels of a drawing to one of the page


def without_window() -> QCoreApplication:
    """For a command that needs Qt's fonts or its translations."""
    # Elsewhere there is always a desktop, and Qt would find no fonts without it.
    platform = ["-platform", "offscreen"] * (sys.platform == "linux")
    return QGuiApplication.instance() or QGuiApplication(["varispect", *platform])


def as_pdf(page: str) -> bytes:
    """The page may use only tables for its layout. Each drawing begins with its width."""
    document, numbers = QTextDocument(without_window()), count()
    document.setDefaultFont(QFont(document.defaultFont().family(), 8))
    document.setHtml(_DRAWING.sub(lambda found: _as_picture(document, f"drawing:{next(numbers)}", found), page))
    file = QBuffer()
    file.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())  # the document leaves 2 cm of its own
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    document.print_(writer)
    return bytes(file.data().data())


def _as_picture(document: QTextDocument, name: str, found: re.Match[str]) -> str:
    drawing, width = QSvgRenderer(found[0].encode(errors="replace")), int(found[1])
    height = round(width * drawing.viewBoxF().height() / drawing.viewBoxF().width())
    image = QImage(QSize(width, height) * _FINENESS, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        drawing.render(painter)
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    return f'<img src="{name}" width="{width}" height="{height}">'
