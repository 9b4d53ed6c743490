from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import QDate, QDateTime, QTime, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDateTimeEdit, QLineEdit

from app.core import palette
from app.gui.context import AppContext
from app.gui.language import language_in_use, tr, tr_reasons, tr_word
from app.gui.screens.history.part import LoggedPart
from app.gui.screens.screen import Screen
from app.gui.widgets.basics import IgnoresWheel, button, captioned, choice, column, label, local_time, offer, panel, row
from app.gui.widgets.charts import YieldChart
from app.gui.widgets.job_bar import JobBar
from app.gui.widgets.table import Table
from app.store import search
from app.store.pictures import held_lots, hold_lot
from app.store.store import Row
from inference.checks import Verdict

_PAGE = 200


class _Time(IgnoresWheel, QDateTimeEdit):
    """It starts as no time at all. A step, or the calendar, begins from today."""

    def __init__(self) -> None:
        super().__init__(calendarPopup=True, displayFormat="yyyy-MM-dd HH:mm")
        self.setMinimumDateTime(QDateTime(QDate(2020, 1, 1), QTime(0, 0)))
        self.setSpecialValueText(tr("any time"))
        self.setKeyboardTracking(False)
        self.setMinimumWidth(150)
        self.clear()

    def clear(self) -> None:
        self.setDateTime(self.minimumDateTime())
        self.calendarWidget().showToday()

    def stepBy(self, steps: int) -> None:
        if self.chosen() is None:
            self.setDate(QDate.currentDate())
        else:
            super().stepBy(steps)

    def chosen(self) -> datetime | None:
        time = self.dateTime()
        return None if time == self.minimumDateTime() else datetime.fromtimestamp(time.toSecsSinceEpoch())


class HistoryScreen(Screen):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.lot, self.since, self.until = choice(editable=True, letters=8), _Time(), _Time()
        self.verdict, self.defect = choice(letters=6), choice(letters=12)
        self.part_id, self.marking = QLineEdit(placeholderText=tr("any")), QLineEdit(placeholderText=tr("any"))
        self.verdict.addItem(tr("any"))
        for verdict in Verdict:
            self.verdict.addItem(tr_word(verdict), verdict.value)
        headings = {tr("Part id"): 70, tr("Time"): 162, tr("Verdict"): 66, tr("Reason"): 0}
        self.parts: Table[Row] = Table(
            headings, _cells, tr("No such part"), lambda part: palette.VERDICT_COLOURS[part["verdict"]]
        )
        self.part, self.chart, self.job = LoggedPart(context), YieldChart(), JobBar(context)
        self.report, self.hold = (
            button(tr("Lot report…"), self._write_report),
            button(tr("Hold the lot"), lambda: context.with_user(self._hold)),
        )
        self.csv, self.count = button(tr("Export CSV…"), self._export), label(style="caption")
        self.held = label(tr("LOT ON HOLD"), "simulated")
        self._held: list[str] = []
        self._before: int | None = None
        self.chart.setFixedHeight(110)

        fields = {
            tr("Lot"): self.lot,
            tr("Part id"): self.part_id,
            tr("Marking"): self.marking,
            tr("From"): self.since,
            tr("Until"): self.until,
            tr("Verdict"): self.verdict,
            tr("Failed check"): self.defect,
        }
        bar = row(*((captioned(caption, field), 1) for caption, field in fields.items()))
        bar.addLayout(column(None, row(button(tr("Clear"), self._clear), button(tr("Search"), self.search, "primary"))))
        actions = row(self.hold, self.report, self.csv)
        self._list = panel(column((self.parts, 1), row(self.count, None, self.held), self.chart, actions, self.job))
        self._filters = panel(bar, card=True)
        self.setLayout(column(self._filters, (row((self._list, 2), (self.part, 3)), 1)))
        for field in (self.part_id, self.marking):
            field.returnPressed.connect(self.search)
        self.part.enlarge.toggled.connect(self._enlarge)
        self.parts.doubleClicked.connect(self.part.enlarge.click)
        for box in (self.lot, self.verdict, self.defect):
            box.activated.connect(self.search)
        for time in (self.since, self.until):
            time.dateTimeChanged.connect(self.search)
        if (line := self.lot.lineEdit()) is not None:
            line.setPlaceholderText(tr("any"))
            line.returnPressed.connect(self.search)
        self.parts.chosen.connect(self.part.show_part)
        self.parts.reached_end.connect(self._fetch_more)

    def refresh(self) -> None:
        store = self.context.store
        self.part.offer_versions()
        self.context.tasks.run(
            self, lambda: (search.lots(store), list(search.failed_check_counts(store, search.Query()))), self._offer
        )
        self.search()

    def open_part(self, sequence: int) -> None:
        self._clear()
        self._search(before=sequence + 1)

    def query(self) -> search.Query:
        lot, marking, part_id = (
            text.strip() or None for text in (self.lot.currentText(), self.marking.text(), self.part_id.text())
        )
        verdict, since, until = self.verdict.currentData(), self.since.chosen(), self.until.chosen()
        return search.Query(lot, verdict, since, until, self.defect.currentData(), marking=marking, part_id=part_id)

    def _enlarge(self, enlarged: bool) -> None:
        for widget in (self._list, self._filters):
            widget.setHidden(enlarged)

    def search(self) -> None:
        self._search(before=None)

    def _search(self, before: int | None) -> None:
        store, query, tasks = self.context.store, self.query(), self.context.tasks
        tasks.run(self, lambda: search.newest_first(store, query, _PAGE, before), self._show_parts, latest="parts")
        # Yield is of all parts, whichever verdict or defect is listed.
        whole = search.Query(query.lot, None, query.since, query.until)
        tasks.run(self, lambda: search.verdicts_over_time(store, whole), self.chart.show_series, latest="yield")
        tasks.run(self, lambda: held_lots(store), self._show_hold, latest="holds")

    def _offer(self, found: tuple[list[str], list[str]]) -> None:
        offer(self.lot, found[0])
        chosen = self.defect.currentData()
        self.defect.clear()
        self.defect.addItem(tr("any"))
        for name in found[1]:
            self.defect.addItem(tr_word(name), name)
        self.defect.setCurrentIndex(max(0, self.defect.findData(chosen)))

    def _clear(self) -> None:
        self.lot.setCurrentText("")
        for box in (self.verdict, self.defect):
            box.setCurrentIndex(0)
        for field in (self.since, self.until, self.part_id, self.marking):
            field.clear()
        self.search()

    def _show_parts(self, parts: list[Row]) -> None:
        self.parts.show_items([])
        self._add_parts(parts)
        self.parts.choose(0)
        if not parts:
            self.part.show_part(None)

    def _add_parts(self, parts: list[Row]) -> None:
        self.parts.extend(parts)
        self._before = parts[-1]["sequence"] if len(parts) == _PAGE else None
        text = tr("The latest {0}. Scroll down for more.") if self._before else tr("Parts found: {0}")
        self.count.setText(text.format(len(self.parts.items)))

    def _fetch_more(self) -> None:
        if (before := self._before) is not None:
            store, query, self._before = self.context.store, self.query(), None
            self.context.tasks.run(
                self, lambda: search.newest_first(store, query, _PAGE, before), self._add_parts, latest="parts"
            )

    def _show_hold(self, held: list[str]) -> None:
        self._held, lot = held, self.lot.currentText()
        self.hold.setText(tr("Release the lot") if lot in held else tr("Hold the lot"))
        self.held.setVisible(lot in held)
        for one in (self.hold, self.report):
            one.setEnabled(bool(lot))

    def _hold(self) -> None:
        context, lot, who = self.context, self.lot.currentText(), self.context.who
        if lot in self._held:
            context.change(lambda engineer: engineer.release(lot))
        else:
            context.tasks.run(self, lambda: hold_lot(context.store, lot, who, held=True), lambda _: self.search())

    def _write_report(self) -> None:
        lot = self.lot.currentText()
        if path := self.context.choose_new_file(tr("Lot report…"), f"{lot}.pdf", "*.html"):

            def show() -> None:
                self.context.wrote(path)
                QDesktopServices.openUrl(QUrl.fromLocalFile(path))

            self.job.start(["results", f"--lot={lot}", f"--report={path}", f"--language={language_in_use()}"], show)

    def _export(self) -> None:
        if path := self.context.choose_new_file(tr("Export CSV…"), "results.csv"):
            given = {name.replace("_", "-"): value for name, value in vars(self.query()).items() if value is not None}
            filters = (f"--{name}={value}" for name, value in given.items())
            self.job.start(["results", *filters, f"--csv={path}"], lambda: self.context.wrote(path))


def _cells(part: Row) -> Sequence[str]:
    return part["part_id"], local_time(part["time"]), tr_word(part["verdict"]), tr_reasons(part)[0]
