"""Opening a producer, and the cameras that it sees."""

import logging
import os
from pathlib import Path
from typing import Any

from genicam import genapi, gentl
from harvesters.core import DeviceInfo, Harvester, Module, RemoteDevice

from acquisition.camera import CameraError
from acquisition.drivers import no_such_camera
from resources.messages import Message

logging.getLogger("harvesters.core").setLevel(logging.CRITICAL)  # it prints the tracebacks of what it also raises

DRIVER_ERRORS = (genapi.GenericException, gentl.GenericException)  # they share no base of their own
FACTS = ("serial_number", "vendor", "model", "tl_type")


def _forgiving(create_node_map: Any) -> Any:
    def create(module: Any, **arguments: Any) -> Any:
        try:
            return create_node_map(module, **arguments)
        except UnicodeDecodeError:
            if isinstance(module, RemoteDevice):
                raise
            return genapi.NodeMap()

    return create


# Harvester also reads texts that nothing here uses, and fails if one is not UTF-8: the description of Hikrobot's
# producer itself, or a name that the camera was given in Chinese.
Module._create_node_map = _forgiving(Module._create_node_map)
DeviceInfo.search_keys = list(FACTS)


def open_producer(path: Path) -> Any:
    """Harvester's `update` destroys every open camera, so it is called here and never again."""
    harvester = Harvester()
    try:
        harvester.add_file(os.fspath(path), check_existence=True, check_validity=True)
        harvester.update()
    except (OSError, *DRIVER_ERRORS) as error:
        raise CameraError(
            Message(
                "producer_unloadable",
                "{path} cannot be loaded as a GenTL producer ({cause}): reinstall it",
                path=str(path),
                cause=Message.of(error),
            )
        ) from error
    return harvester


def find_device(harvester: Any, serial: str) -> Any:
    """With no serial number, the first camera."""
    serials = [facts_of(device)["serial_number"] for device in harvester.device_info_list]
    if not serials or serial not in ("", *serials):
        raise no_such_camera(serial, serials)
    return harvester.device_info_list[serials.index(serial) if serial else 0]


def open_device(harvester: Any, device: Any) -> Any:
    try:
        return harvester.create(device)
    except (UnicodeDecodeError, *DRIVER_ERRORS) as error:
        raise CameraError(
            Message(
                "camera_not_opened",
                "the camera cannot be opened ({cause}): close any program that uses it",
                cause=" ".join(str(error).split()),
            )
        ) from error


def facts_of(device: Any) -> dict[str, str]:
    """Plain values: a node that is read after its producer has closed crashes the process."""
    return {name: str(device.property_dict.get(name) or "") for name in FACTS}
