"""The window's languages. Every text goes through `tr`, or `tr_message` if it comes from the station."""

import re
from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from app.gui.messages import MESSAGES
from resources import RESOURCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文（模型翻译）"}
_installed: list[QTranslator] = []


def tr(text: str) -> str:
    return QCoreApplication.translate("Varispect", text)


def system_language() -> str:
    return "zh_CN" if QLocale.system().language() == QLocale.Language.Chinese else "en"


def use_language(language: str) -> None:
    while _installed:
        QCoreApplication.removeTranslator(_installed.pop())
    qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    for name, folder in ((language, str(RESOURCES)), (f"qtbase_{language}", qt_folder)) if language != "en" else ():
        _installed.append(translator := QTranslator())
        if translator.load(name, folder):
            QCoreApplication.installTranslator(translator)


def tr_message(message: str) -> str:
    """The log keeps English. A message of a known form is translated for showing, and so is what fills its gaps."""
    if not _installed:
        return message
    for form in MESSAGES:
        if match := _pattern(form).fullmatch(message):
            return tr(form).format(*map(tr_message, match.groups()))
    return message


def defect_name(label: str) -> str:
    return tr_message(label.replace("_", " "))


@cache
def _pattern(form: str) -> re.Pattern[str]:
    return re.compile("(.+?)".join(map(re.escape, re.split(r"\{\d\}", form))))
