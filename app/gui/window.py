"""The operator's window."""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from app.gui.controls import RunControls
from app.gui.link import StationLink, Update
from app.gui.panels import CountsPanel, RecentParts, VerdictPanel, plain_label
from app.gui.picture import LAYERS, PictureView
from app.home import Home
from app.recipes.library import Library
from app.station.protocol import State, Status


class StationWindow(QWidget):
    def __init__(self, home: Home, runtime: str) -> None:
        super().__init__()
        self.setWindowTitle("Varispect")
        self.resize(1280, 700)
        self._library = Library(home)
        self.status = Status()
        self.controls, self.picture, self.verdict = RunControls(), PictureView(), VerdictPanel()
        self.counts, self.recent = CountsPanel(), RecentParts()
        self.banner, self.state = plain_label(style="banner"), plain_label(style="state")
        self.simulated = plain_label(self.tr("SIMULATED PARTS"), "simulated")
        self.layers = dict(
            zip(LAYERS, map(QCheckBox, (self.tr("Outline"), self.tr("Mask"), self.tr("Boxes"))), strict=True)
        )
        self._lay_out()

        self.link = StationLink(home, runtime)
        self.link.updated.connect(self._show_update)
        self.controls.start_requested.connect(self.link.start)
        self.controls.stop_requested.connect(self.link.stop)
        self.controls.offer_recipes(self._library.names())
        self.picture.show_message(self.tr("Choose a camera and a recipe, then press Start"))
        self._show_status(self.status)
        self.link.open()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.link.close()
        super().closeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        # A recipe may have been taught in a terminal meanwhile.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.controls.offer_recipes(self._library.names())
        super().changeEvent(event)

    def _lay_out(self) -> None:
        self.banner.setWordWrap(True)
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        footer = QHBoxLayout()
        footer.addWidget(self.simulated)
        footer.addWidget(self.state, 1)
        for layer, switch in self.layers.items():
            switch.setChecked(True)
            switch.toggled.connect(partial(self.picture.set_layer, layer))
            footer.addWidget(switch)
        left = QVBoxLayout()
        left.addWidget(self.picture, 1)
        left.addLayout(footer)
        side = QWidget()
        side.setFixedWidth(470)
        right = QVBoxLayout(side)
        right.setContentsMargins(0, 0, 0, 0)
        for panel in (self.verdict, self.counts, self.recent):
            right.addWidget(panel)
        middle = QHBoxLayout()
        middle.addLayout(left, 1)
        middle.addWidget(side)
        page = QVBoxLayout(self)
        page.addWidget(self.controls)
        page.addWidget(self.banner)
        page.addLayout(middle, 1)

    def _show_update(self, update: Update) -> None:
        status = update.status
        if status.run != self.status.run or status.state is State.LOADING:
            self.recent.clear()
            self.verdict.show_record(None)
        if status.run is None:
            self.picture.show_message(
                self.tr("Loading the recipe…") if status.state is State.LOADING else self.tr("Stopped")
            )
        self._show_status(status)
        self.recent.add(update.rows)
        if update.preview is not None:
            self.picture.show_part(update.preview, update.pixels)
            self.verdict.show_record(update.preview.record)
            self.counts.show_record(update.preview.record)
        if status.fault:  # a PASS left on the screen would say that parts are still being judged
            self.verdict.show_record(None)
        self.link.acknowledge()

    def _show_status(self, status: Status) -> None:
        self.status = status
        self.controls.show_status(status)
        self.counts.show_status(status)
        self.banner.setText(status.fault or status.notice)
        self.banner.setVisible(bool(self.banner.text()))
        self.simulated.setVisible(status.simulated)
        states = {
            State.IDLE: self.tr("Stopped"),
            State.LOADING: self.tr("Loading"),
            State.RUNNING: self.tr("Running"),
        }
        self.state.setText("  ·  ".join(filter(None, (states[status.state], status.recipe, status.runtime))))
