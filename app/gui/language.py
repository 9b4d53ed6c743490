"""The window's languages: `tr` for its own texts, `tr_word` for names, and `tr_message` for what the station says."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from app.inspection.reasons import reasons_in
from resources import RESOURCES
from resources.messages import Message

TEXTS, WORDS, MESSAGES = "Varispect", "Word", "Message"  # the contexts of a .ts file
# These parameters of a message hold one of the product's own words. Any other text may be the user's.
_WORD_PARAMETERS = {"label", "verdict", "expected", "look", "view", "kind", "model", "how", "role", "was", "now"}
LANGUAGES = {"en": "English", "zh_CN": "简体中文（模型翻译）"}
_installed: list[QTranslator] = []


def tr(text: str) -> str:
    return QCoreApplication.translate(TEXTS, text)


def system_language() -> str:
    return "zh_CN" if QLocale.system().language() == QLocale.Language.Chinese else "en"


def language_in_use() -> str:
    return "zh_CN" if _installed else "en"


def use_language(language: str) -> None:
    while _installed:
        QCoreApplication.removeTranslator(_installed.pop())
    qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    for name, folder in ((language, str(RESOURCES)), (f"qtbase_{language}", qt_folder)) if language != "en" else ():
        _installed.append(translator := QTranslator())
        if translator.load(name, folder):
            QCoreApplication.installTranslator(translator)


def tr_word(name: str) -> str:
    """A verdict, a check, a look or the like. One that is not known stays as it is."""
    return _look_up(WORDS, name.replace("_", " "))


def tr_message(message: Message | dict[str, Any]) -> str:
    """By its code. The log keeps English, and that is shown if no translation fits."""
    if isinstance(message, dict):
        message = Message.from_data(message)
    if (wording := _look_up(MESSAGES, message.code)) == message.code:
        return str(message)
    gaps = {name: _parameter(name, value) for name, value in message.parameters.items()}
    try:
        return str(Message(message.code, wording, **gaps))
    except (KeyError, ValueError):  # another release logged it, with other parameters
        return str(message)


def tr_error(error: BaseException | Message | str) -> str:
    return tr_message(Message.of(error))


def tr_reasons(record: Mapping[str, Any]) -> list[str]:
    return list(map(tr_message, reasons_in(record)))


def _parameter(name: str, value: float | str | Message) -> float | str:
    if isinstance(value, Message):
        return tr_message(value)
    known = isinstance(value, str) and name in _WORD_PARAMETERS and tr_word(value) != value.replace("_", " ")
    return tr_word(str(value)) if known else value


def _look_up(context: str, source: str) -> str:
    return QCoreApplication.translate(context, source) if _installed else source
