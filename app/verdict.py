from enum import StrEnum


class Verdict(StrEnum):
    """From best to worst. Only PASS goes to the good bin."""

    PASS = "pass"
    REVIEW = "review"
    REJECT = "reject"
    EMPTY = "empty"
    ERROR = "error"


GOOD_BIN = "good"
