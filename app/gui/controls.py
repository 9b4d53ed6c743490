"""The bar where a run is set up, started and stopped."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from app.gui.panels import plain_label
from app.station.protocol import RunOrder, State, Status


class RunControls(QFrame):
    start_requested = Signal(object)
    stop_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.camera = QLineEdit(placeholderText=self.tr("folder:PATH or simulator"))
        self.browse = QPushButton(self.tr("Folder…"))
        self.recipe = QComboBox(placeholderText=self.tr("none"))
        self.recipe.setMinimumWidth(130)
        self.lot = QLineEdit()
        self.lot.setMaximumWidth(120)
        self.rate = QDoubleSpinBox(decimals=2, maximum=1000)
        self.rate.setSpecialValueText(self.tr("fastest"))
        self.button = QPushButton(self.tr("Start"))
        self.button.setObjectName("primary")
        self._idle = True
        self._settings: list[QWidget] = [self.camera, self.browse, self.recipe, self.lot, self.rate]
        layout = QHBoxLayout(self)
        captions = (self.tr("Camera"), "", self.tr("Recipe"), self.tr("Lot"), self.tr("Parts/s"))
        for caption, widget in zip(captions, self._settings, strict=True):
            if caption:
                layout.addWidget(plain_label(caption, "caption"))
                widget.setAccessibleName(caption)
            layout.addWidget(widget, int(widget is self.camera))
        layout.addWidget(self.button)
        self.browse.clicked.connect(self._choose_folder)
        self.button.clicked.connect(self._start_or_stop)
        self.button.setShortcut("F5")

    def offer_recipes(self, names: list[str]) -> None:
        self.recipe.addItems([name for name in names if self.recipe.findText(name) < 0])
        self.recipe.setCurrentIndex(max(0, self.recipe.currentIndex()))

    def show_order(self, order: RunOrder) -> None:
        self.offer_recipes([order.recipe] if order.recipe else [])
        self.camera.setText(order.camera)
        self.recipe.setCurrentText(order.recipe)
        self.lot.setText(order.lot or "")
        self.rate.setValue(order.rate or 0)

    def show_status(self, status: Status) -> None:
        if self._idle == (status.state is State.IDLE):
            return
        self._idle = not self._idle
        if not self._idle and status.order is not None:
            self.show_order(status.order)
        for widget in self._settings:
            widget.setEnabled(self._idle)
        self.button.setText(self.tr("Start") if self._idle else self.tr("Stop"))
        self.button.setShortcut("F5")  # setting the text clears it

    def order(self) -> RunOrder:
        camera, recipe = self.camera.text().strip(), self.recipe.currentText()
        return RunOrder(camera=camera, recipe=recipe, lot=self.lot.text().strip(), rate=self.rate.value() or None)

    def _start_or_stop(self) -> None:
        if self._idle:
            self.start_requested.emit(self.order())
        else:
            self.stop_requested.emit()

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Folder of pictures")):
            self.camera.setText(f"folder:{folder}")
