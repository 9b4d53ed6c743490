"""From a camera SPEC to a camera."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from acquisition.camera import Camera, CameraError
from acquisition.folder import FileCamera
from acquisition.images import list_images
from acquisition.simulator.settings import SimulatorSettings
from app.errors import describe_invalid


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


def absolute_spec(spec: str) -> str:
    """The SPEC in a form that means the same in any working folder."""
    kind, _, detail = spec.partition(":")
    return f"folder:{Path(detail).expanduser().absolute()}" if kind.lower() == "folder" and detail else spec


def open_camera(spec: str, *, loop: bool = False) -> Camera:
    kind, _, detail = spec.partition(":")
    if kind.lower() == "folder" and detail:
        return FileCamera(list_images(Path(detail).expanduser()), loop=loop)
    if kind.lower() == "simulator":
        from acquisition.simulator.camera import SimulatedCamera

        return SimulatedCamera(simulator_settings(detail.split(",")))
    raise CameraError(f"'{spec}' is not a camera: use folder:PATH or simulator")
