from collections.abc import Sequence
from pathlib import Path


class InferenceError(Exception):
    """An expected failure. The message is one line with the cause and the remedy."""


class DeviceError(InferenceError):
    """The GPU has failed, so the next part will fare no better."""


def name_files(paths: Sequence[Path], most: int = 5) -> str:
    names = ", ".join(path.name for path in paths[:most])
    return names if len(paths) <= most else f"{names} and {len(paths) - most} more"
