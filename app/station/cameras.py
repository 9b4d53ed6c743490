"""From a camera SPEC to a camera."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from acquisition import drivers
from acquisition.camera import Camera, CameraError, OnFault
from acquisition.folder import FileCamera
from acquisition.hosting import HostedCamera, call_hosted
from acquisition.images import list_images
from acquisition.settings import CameraSettings
from acquisition.simulator.camera import SimulatedCamera
from acquisition.simulator.settings import SimulatorSettings
from acquisition.simulator.trigger_line import SimulatedTriggerLine
from acquisition.video import VideoFile
from acquisition.watched import Stamp, WatchedFolder
from app.core.errors import describe_invalid
from resources.messages import Message


class _Simulator(BaseModel):
    model_config = ConfigDict(extra="forbid")
    simulator: SimulatorSettings


def simulator_settings(assignments: Iterable[str]) -> SimulatorSettings:
    """From texts of the form key=value."""
    pairs = (assignment.partition("=") for assignment in assignments if assignment.strip())
    values = {key.strip().lower().replace("-", "_"): value.strip().lower() for key, _, value in pairs}
    try:
        return _Simulator.model_validate({"simulator": values}).simulator
    except ValidationError as error:
        raise CameraError(describe_invalid(error)) from error


def _parse(spec: str) -> tuple[str, str]:
    kind, _, detail = spec.partition(":")
    return "usb" if kind.lower() == "video" and detail.isdecimal() else kind.lower(), detail


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _producer_and_serial(detail: str) -> tuple[str, str]:
    producer, mark, serial = detail.rpartition("#")
    return (producer, serial) if mark and not _path(detail).exists() else (detail, "")


def absolute_spec(spec: str) -> str:
    """The SPEC in a form that means the same in any working folder."""
    kind, detail = _parse(spec)
    producer = _producer_and_serial(detail)[0]
    is_path = kind in ("folder", "watch", "video") or (kind == "genicam" and producer and _path(producer).exists())
    return f"{kind}:{_path(detail)}" if is_path and detail else spec


def takes_settings(spec: str) -> bool:
    return _parse(spec)[0] in ("genicam", "usb")


def folder_of(spec: str) -> Path | None:
    """Of a `folder:` SPEC."""
    kind, detail = _parse(spec)
    return Path(detail).expanduser() if kind == "folder" and detail else None


def is_simulator(spec: str) -> bool:
    return _parse(spec)[0] == "simulator"


def simulators(views: Collection[str]) -> dict[str, str]:
    """A SPEC for each view: with several, above and below the plate by turns."""
    if len(views) == 1:
        return dict.fromkeys(views, "simulator")
    return {view: f"simulator:camera={side}" for view, side in zip(views, cycle(("top", "bottom")))}


def open_camera(
    spec: str,
    settings: CameraSettings,
    *,
    loop: bool = False,
    on_fault: OnFault = lambda _: None,
    judged: Callable[[], Mapping[str, Stamp]] = dict,
    files: Sequence[Path | None] | None = None,
) -> Camera:
    """`judged` is as for `WatchedFolder`. `files` are shown in the place of a folder's own list."""
    kind, detail = _parse(spec)
    if kind == "folder" and detail:
        return FileCamera(files or list_images(Path(detail).expanduser()), loop=loop)
    if kind == "watch" and detail:
        return WatchedFolder(_path(detail), judged(), on_fault)
    if kind == "video" and detail:
        return VideoFile(Path(detail).expanduser())
    if kind == "usb":
        return HostedCamera(partial(drivers.open_usb, int(detail), settings), on_fault)
    if kind == "genicam":
        producer, serial = _producer_and_serial(detail)
        return HostedCamera(partial(drivers.open_genicam, _producer_for(producer, serial), serial, settings), on_fault)
    if kind == "simulator":
        line = simulator_settings(detail.split(","))
        if line.camera == "both":
            raise CameraError(
                Message(
                    "one_side_each", "a camera sees one side: give camera=top to one view, and camera=bottom to another"
                )
            )
        return SimulatedTriggerLine(line) if line.motion == "line" else SimulatedCamera(line)
    raise CameraError(
        Message(
            "not_a_camera",
            "'{spec}' is not a camera: use genicam:PRODUCER.cti[#SERIAL], video:PATH_OR_INDEX, "
            "folder:PATH, watch:PATH or simulator",
            spec=spec,
        )
    )


def _producer_for(named: str, serial: str) -> Path:
    """The first that sees the camera. Each is asked in a process of its own, since any may crash as it loads."""
    producers, seen, troubles = drivers.find_producers(named), [], []
    if len(producers) == 1:
        return producers[0]
    for producer in producers:
        found, trouble = list_cameras(str(producer))
        if any(serial in ("", device["serial_number"]) for device in found):
            return producer
        seen += [device["serial_number"] for device in found]
        troubles += trouble
    missing = drivers.no_such_camera(serial, seen)
    raise CameraError("; ".join([str(missing), *troubles])) if troubles else missing


def list_cameras(named: str = "") -> tuple[list[dict[str, str]], list[str]]:
    """The cameras, and what went wrong. One maker's broken producer does not hide another's cameras."""
    try:
        producers = drivers.find_producers(named)
    except CameraError as error:
        return [], [str(error)]
    found: list[dict[str, str]] = []
    troubles = []
    for producer in producers:
        try:
            devices = call_hosted(partial(drivers.list_genicam, producer))
            found += (
                {"spec": f"genicam:{producer}#{device['serial_number']}", "producer": str(producer), **device}
                for device in devices
            )
        except CameraError as error:
            troubles.append(str(error) if str(producer) in str(error) else f"{producer}: {error}")
    return found, troubles
