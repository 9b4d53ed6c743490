"""All versions: comparing them, and moving them between stations."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.admin.engineer import Engineer
from app.gui.changes import in_words
from app.gui.context import AppContext
from app.gui.language import tr, tr_word
from app.gui.widgets.basics import button, captioned, choice, column, label, offer, panel, row
from app.gui.widgets.dialogs import ask, ask_view
from app.gui.widgets.job_bar import JobBar
from app.gui.widgets.table import Table
from app.recipes.transfer import export_version
from app.recipes.version import Version


class Versions(QWidget):
    made = Signal(object)  # a version, or its name

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self.active = context, set[str]()
        self.table: Table[Version] = Table({tr("Version"): 220, tr("State"): 80, tr("Views"): 0}, self._cells)
        self.other, self.job = choice(letters=20), JobBar(context)
        headings = {tr("Setting"): 380, tr("The other"): 160, tr("This version"): 0}
        self.differences: Table[Sequence[str]] = Table(
            headings, lambda cells: cells, tr("The two have the same settings")
        )
        self.clone, self.export = button(tr("Clone…"), self._clone), button(tr("Export…"), self._export)
        self.import_, self.remove_view = (
            button(tr("Import…"), self._import),
            button(tr("Remove a view…"), self._remove_view),
        )
        self.train = button(tr("Train the detector on a data set…"), self._train)
        hint = label(tr("To roll back, choose an older version and activate it."), "caption", wrap=True)
        side = column(
            (self.table, 1), hint, row(self.clone, self.export, self.import_), row((self.train, 1), self.remove_view)
        )
        compared = column(captioned(tr("Compare with"), self.other), (self.differences, 1))
        self.setLayout(column((row(panel(side, width=460), (compared, 1)), 1), self.job))
        self.other.currentTextChanged.connect(self._compare)
        self.job.busy_changed.connect(self.train.setDisabled)

    def show_versions(self, versions: list[Version], active: set[str]) -> None:
        self.active = active
        offer(self.other, list(map(str, versions)))
        self.table.show_items(versions)

    def show_version(self, version: Version) -> None:
        self.table.choose(self.table.items.index(version))
        self.remove_view.setEnabled(len(version.recipe.views) > 1)
        siblings = [str(one) for one in self.table.items if one.name == version.name and one != version]
        self.other.setCurrentText(
            next((one for one in siblings if one in self.active), siblings[0] if siblings else str(version))
        )
        self._compare()

    def _cells(self, version: Version) -> Sequence[str]:
        views = ", ".join(map(tr_word, version.recipe.views)) if len(version.recipe.views) > 1 else ""
        return str(version), tr("active") if str(version) in self.active else "", views

    def _compare(self) -> None:
        version, place = self.table.current, self.other.currentIndex()
        if version is not None and 0 <= place < len(self.table.items):
            differences = self.table.items[place].recipe.differences(version.recipe)
            self.differences.show_items(in_words(differences))

    def _remove_view(self) -> None:
        if (version := self.table.current) is not None:

            def remove(view: str) -> None:
                self._context.change(lambda engineer: engineer.remove_view(str(version), view), self.made.emit)

            ask_view(self, tr("Remove a view…"), list(version.recipe.views), remove)

    def _clone(self) -> None:
        if (version := self.table.current) is not None:

            def clone(name: str) -> None:
                self._context.change(lambda engineer: engineer.clone(version, name), self.made.emit)

            ask(self, tr("Copy {0} as a new recipe").format(version), {tr("Name"): ""}, clone)

    def _export(self) -> None:
        version = self.table.current
        if version is not None and (path := self._context.choose_new_file(tr("Export…"), f"{version}.zip")):
            self._context.tasks.run(
                self,
                lambda: export_version(version, path),
                lambda _: self._context.wrote(path),
            )

    def _import(self) -> None:
        if path := self._context.choose_file(tr("Import…"), "*.zip"):

            def bring_in(name: str) -> None:
                # The command also converts its networks, so that the changeover is quick.
                command = ["recipes", "import", "--", path, name]
                self._context.with_engineer(lambda engineer: self.job.start(command, self._show_made, engineer))

            ask(self, tr("Import it as a version of this recipe"), {tr("Name"): path.stem.partition("@")[0]}, bring_in)

    def _show_made(self) -> None:
        self.made.emit(self.job.made)

    def _train(self) -> None:
        version = self.table.current
        if version is not None and (folder := self._context.choose_folder(tr("A folder of labelled pictures"))):
            views = list(version.recipe.views)

            def train(engineer: Engineer, minutes: str, view: str) -> None:
                options = [f"--recipe={version}", f"--view={view}", f"--minutes={minutes}", "--no-activate"]
                self.job.start(["train", folder, *options], self._show_made, engineer)

            def proceed(minutes: str, view: str = views[0]) -> None:
                self._context.with_engineer(lambda engineer: train(engineer, minutes, view))

            fields = {tr("Minutes"): "10", **({tr("View"): views} if len(views) > 1 else {})}
            ask(self, tr("Train the detector of {0}").format(version), fields, proceed)
