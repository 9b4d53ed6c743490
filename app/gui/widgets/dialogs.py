"""Asking for a few words. The window goes on behind the question."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from app.gui.widgets.basics import column, form, label


def ask(parent: QWidget, question: str, fields: Mapping[str, str | None], then: Callable[..., object]) -> None:
    """`fields` are captions with their first text, or with None for a secret. `then` gets the answers."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Varispect")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setMinimumWidth(420)
    edits = {caption: QLineEdit(text or "") for caption, text in fields.items()}
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    dialog.setLayout(layout := column(label(question, wrap=True), form(dict(edits)), buttons))
    layout.setContentsMargins(16, 16, 16, 16)
    for caption, text in reversed(list(fields.items())):
        if text is None:
            edits[caption].setEchoMode(QLineEdit.EchoMode.Password)
            edits[caption].setFocus()
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(lambda: then(*(edit.text().strip() for edit in edits.values())))
    dialog.open()
