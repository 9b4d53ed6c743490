from collections.abc import Mapping
from enum import StrEnum


class Verdict(StrEnum):
    """From best to worst. Only PASS goes to the good bin."""

    PASS = "pass"
    REVIEW = "review"
    REJECT = "reject"
    EMPTY = "empty"
    ERROR = "error"


GOOD_BIN, GOLDEN_BIN = "good", "golden"


def summary(counts: Mapping[str, int]) -> str:
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts.get(verdict))
    return f"{sum(counts.values())} parts: {verdicts}" if verdicts else "No parts"
