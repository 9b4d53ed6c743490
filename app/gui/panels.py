"""The verdict, the counts and the list of recent parts."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QLabel,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from app.gui.link import RECENT_ROWS
from app.palette import VERDICT_COLOURS
from app.station.protocol import Status
from app.store.store import Row
from app.verdict import Verdict

_SYMBOLS = {
    Verdict.PASS: "✓",
    Verdict.REVIEW: "?",
    Verdict.REJECT: "✕",
    Verdict.EMPTY: "○",
    Verdict.ERROR: "!",
}
_MOST_REASONS = 3


def plain_label(text: str = "", style: str = "") -> QLabel:
    """Qt would take a lot or a file name that looks like HTML for HTML."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setObjectName(style)
    return label


class VerdictPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("verdictPanel")
        self.setFixedHeight(190)
        self.word, self.reasons = plain_label(style="verdict"), plain_label(style="reasons")
        self.reasons.setWordWrap(True)
        self.reasons.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.word.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reasons.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.addWidget(self.word)
        layout.addWidget(self.reasons, 1)
        self.show_record(None)

    def show_record(self, record: Mapping[str, Any] | None) -> None:
        verdict = record and Verdict(record["verdict"])
        self.word.setText(f"{_SYMBOLS[verdict]} {verdict.upper()}" if verdict else "–")
        reasons = record["reasons"] if record else [self.tr("No part is being judged")]
        more = [self.tr("and {} more").format(len(reasons) - _MOST_REASONS)] if len(reasons) > _MOST_REASONS else []
        self.reasons.setText("\n".join([*reasons[:_MOST_REASONS], *more]))
        style = f"#verdictPanel {{ background: {VERDICT_COLOURS[verdict] if verdict else '#262c36'}; }}"
        if style != self.styleSheet():
            self.setStyleSheet(style)


class CountsPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        captions = {verdict.value: verdict.capitalize() for verdict in Verdict}
        captions |= {
            "parts": self.tr("Parts"),
            "yield": self.tr("Yield"),
            "rate": self.tr("Parts/min"),
            "time": self.tr("ms/part"),
        }
        self.figures = {name: plain_label("–", "figure") for name in captions}
        layout = QGridLayout(self)
        for place, (name, caption) in enumerate(captions.items()):
            row, column = divmod(place, len(Verdict))
            layout.addWidget(self.figures[name], 2 * row, column, Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(plain_label(caption, "caption"), 2 * row + 1, column, Qt.AlignmentFlag.AlignCenter)
            layout.setColumnStretch(column, 1)

    def show_status(self, status: Status) -> None:
        counts = {verdict: status.counts.get(verdict, 0) for verdict in Verdict}
        for verdict, count in counts.items():
            self.figures[verdict].setText(str(count))
        parts = sum(counts.values()) - counts[Verdict.EMPTY]
        self.figures["parts"].setText(str(parts))
        self.figures["yield"].setText(f"{counts[Verdict.PASS] / parts:.1%}" if parts else "–")
        self.figures["rate"].setText(f"{status.parts_per_minute:.0f}" if status.parts_per_minute else "–")

    def show_record(self, record: Mapping[str, Any]) -> None:
        self.figures["time"].setText(f"{record['timings_ms']['total']:.1f}")


class RecentParts(QTreeWidget):
    """Every part of the run as it was logged, newest first. The picture may skip parts; this does not."""

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderLabels([self.tr("No."), self.tr("Verdict"), self.tr("Source"), self.tr("Reason")])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        for column, width in enumerate((58, 62, 135)):
            self.setColumnWidth(column, width)

    def add(self, rows: Sequence[Row]) -> None:
        for row in rows:
            source = row["source"] if row["simulated"] else "/".join(PurePath(row["source"]).parts[-2:])
            item = QTreeWidgetItem([str(row["sequence"]), row["verdict"], source, row["reasons"][0].split(":")[0]])
            item.setForeground(1, QColor(VERDICT_COLOURS[Verdict(row["verdict"])]).lighter(150))
            self.insertTopLevelItem(0, item)
        while self.topLevelItemCount() > RECENT_ROWS:
            self.takeTopLevelItem(RECENT_ROWS)
