"""Finding producers, and the cameras that they see."""

import logging
import os
from pathlib import Path
from typing import Any

from genicam import genapi, gentl
from harvesters.core import Harvester

from acquisition.camera import CameraError

logging.getLogger("harvesters.core").setLevel(logging.CRITICAL)  # it prints the tracebacks of what it also raises

DRIVER_ERRORS = (genapi.GenericException, gentl.GenericException)  # they share no base of their own


def open_producer(path: Path) -> Any:
    """Harvester's `update` destroys every open camera, so it is called here and never again."""
    harvester = Harvester()
    try:
        harvester.add_file(os.fspath(path), check_existence=True, check_validity=True)
        harvester.update()
    except (OSError, *DRIVER_ERRORS) as error:
        raise CameraError(f"{path} cannot be loaded as a GenTL producer ({error}): reinstall it") from error
    return harvester


def describe_devices(path: Path) -> list[dict[str, str]]:
    """Plain values: a node that is read after its producer has closed crashes the process."""
    with open_producer(path) as harvester:
        return [
            {name: str(device.property_dict.get(name) or "") for name in ("serial_number", "vendor", "model")}
            for device in harvester.device_info_list
        ]
