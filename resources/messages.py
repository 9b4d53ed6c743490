"""What the station says, as a code and parameters. A sentence is made only where a person reads it."""

from collections.abc import Sequence
from functools import reduce
from typing import Any


class Message:
    """`wording` is the English sentence, with a gap for each parameter. Translations are found by `code`.

    Write the code and the wording as literals: a test finds them so, and checks that each has a translation.
    A parameter is a number, a text or another message.
    """

    __slots__ = ("code", "parameters", "wording")

    def __init__(self, code: str, wording: str, /, **parameters: "float | str | Message") -> None:
        self.code, self.wording, self.parameters = code, wording, parameters

    @classmethod
    def of(cls, cause: "BaseException | Message | str") -> "Message":
        """An exception may carry a message. Any other text, such as a driver's, has no translation."""
        carried = cause.args[0] if isinstance(cause, BaseException) and cause.args else cause
        return carried if isinstance(carried, Message) else cls("text", "{text}", text=str(cause))

    @staticmethod
    def joined(clauses: "Sequence[Message]") -> "Message":
        return reduce(
            lambda first, second: Message("and_also", "{first}, and {second}", first=first, second=second), clauses
        )

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Message":
        """The English sentence comes ready made, so a reader need not know the code."""
        given = data["parameters"].items()
        parameters = {name: cls.from_data(value) if isinstance(value, dict) else value for name, value in given}
        return cls(data["code"], data["text"].replace("{", "{{").replace("}", "}}"), **parameters)

    def as_data(self) -> dict[str, Any]:
        given = self.parameters.items()
        parameters = {name: value.as_data() if isinstance(value, Message) else value for name, value in given}
        return {"code": self.code, "parameters": parameters, "text": str(self)}

    def __str__(self) -> str:
        # A file's name may hold bytes that are no text.
        return self.wording.format_map(self.parameters).encode(errors="backslashreplace").decode()

    def __repr__(self) -> str:
        return f"Message({self.code!r}, {str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.code, str(self)) == (other.code, str(other))

    def __hash__(self) -> int:
        return hash(self.code)
