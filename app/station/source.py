"""A run's cameras, one for each view, and the way in which their frames become parts."""

from functools import partial
from pathlib import Path

from acquisition.assembly import PartAssembler
from acquisition.camera import Camera, Traits
from acquisition.feed import EveryFrame, Feed, InStep
from acquisition.frozen import FreezeGuard
from acquisition.settings import DELIVERY_MS
from acquisition.shutters import FeedShutter, LiveShutter, Shutter, SoftwareShutter
from acquisition.simulator.camera import SimulatedCamera
from acquisition.simulator.trigger_line import SimulatedTriggerLine
from acquisition.together import TriggeredTogether
from acquisition.watched import WatchedFolder, WatchedViews
from app.core.errors import StationError, expected_errors
from app.inspection.folder import parts_of_views
from app.recipes.recipe import Recipe
from app.recipes.version import Version
from app.state.station_state import StationState, in_view
from app.state.status import RunOrder
from app.station.cameras import absolute_spec, folder_of, is_simulator, open_camera, takes_settings
from app.station.tracking import PartTracker
from app.store.runs import judged_by_camera
from app.store.store import Store
from resources.messages import Message

_SETTING = Message("setting_camera", "the camera is being set for the new recipe")
_UNPAIRED = Message(
    "cameras_unpaired",
    "these cameras' frames cannot be paired into parts: let a PLC trigger them, or use only software-triggered "
    "cameras, only folders, only watched folders or only simulators",
)
_UNTIMED = Message(
    "camera_not_pipelined",
    "the pipelined form needs a camera on a trigger line, with a clock that can be latched: set camera.trigger, or "
    "modbus.form=handshake",
)


class Source:
    feed: Feed

    def __init__(self, order: RunOrder, version: Version, store: Store, state: StationState) -> None:
        self._order, self._version, self._store, self._state = order, version, store, state
        self.specs: dict[str, str] = {}
        self._cameras: dict[str, Camera] = {}
        self._frames: dict[str, EveryFrame] = {}
        self._faults: dict[tuple[str, str], Message | None] = {}
        self._parts: PartAssembler | None = None
        self._tracker: PartTracker | None = None
        self.triggers: PartAssembler | None = None

    @property
    def traits(self) -> Traits:
        """Of the cameras as a whole."""
        each = [camera.traits for camera in self._cameras.values()]
        return Traits(
            live=any(one.live for one in each),
            simulated=any(one.simulated for one in each),
            real=all(one.real for one in each),
        )

    @property
    def wired(self) -> list[SimulatedTriggerLine]:
        return [camera for camera in self._cameras.values() if isinstance(camera, SimulatedTriggerLine)]

    def open(self) -> None:
        """Those cameras that are not open."""
        recipe = self._version.recipe
        self.specs = self._order.cameras_for(recipe.views)
        distinct = [absolute_spec(spec) for spec in self.specs.values() if not is_simulator(spec)]
        if len(set(distinct)) < len(distinct):
            raise StationError(Message("camera_shared", "two views are given the same camera: give each its own"))
        folders = {view: folder for view, spec in self.specs.items() if (folder := folder_of(spec))}
        paired = parts_of_views(recipe, folders) if len(folders) == len(self.specs) > 1 else []
        for view in (view for view in self.specs if view not in self._cameras):
            camera = self._open(view, [part.paths.get(view) for part in paired])
            self._cameras[view], self._frames[view] = camera, EveryFrame(camera)
        if self.wired and not self._order.simulated_plc:
            raise StationError(
                Message(
                    "needs_simulated_plc",
                    "only the simulated PLC can fire a simulated trigger line: give --simulated-plc",
                )
            )

    def start(self, triggers: PartAssembler | None) -> None:
        """With no triggers, the cameras give the parts."""
        self._parts, self.triggers, self._tracker = triggers, triggers, None
        views, traits = list(self.specs), [camera.traits for camera in self._cameras.values()]
        together = len(views) > 1 and all(one.real and not one.live for one in traits)
        for frames in self._frames.values():
            frames.pace(None if self.triggers or together else self._order.rate)
        if triggers is not None:
            self.feed = triggers
        elif together:
            self._parts = PartAssembler()
            self.feed = TriggeredTogether(self._parts, self._order.rate, self._cameras_there)
        elif len(views) == 1 and self._follows_parts(self._version.recipe):
            self._tracker = PartTracker(self._frames[views[0]], self._version)
            self.feed = InStep({views[0]: self._tracker})
        else:
            self.feed = self._paired(views)
        if self._parts is not None:
            self._parts.start(views, self._shutters())

    def close(self) -> None:
        if self._parts is not None:
            self._parts.stop()
        for view in list(self._cameras):
            self._close(view)

    def expect_samples(self, kinds: list[str]) -> None:
        """On a line that is simulated from end to end, nobody else could put them in."""
        for camera in self._cameras.values() if self._order.simulated_plc else ():
            if isinstance(camera, SimulatedCamera | SimulatedTriggerLine):
                camera.present(kinds)

    def must_start_over_for(self, version: Version) -> bool:
        """A part that is half way across is followed on, unless the recipe looks for another part."""
        old, new = self._version.recipe, version.recipe
        if list(old.views) != list(new.views) or self._to_reopen(new):
            return True
        looks_for = [[(view.frame, view.locator) for view in recipe.views.values()] for recipe in (old, new)]
        return looks_for[0] != looks_for[1] and (self._follows_parts(old) or self._follows_parts(new))

    def start_over(self, version: Version) -> None:
        """After the feed has finished."""
        closing, self._version = self._to_reopen(version.recipe), version
        for view in closing:
            self._on_fault(view, "driver", _SETTING)
            self._close(view)
        self.open()
        for view in closing:
            self._on_fault(view, "frozen", None)
            self._on_fault(view, "driver", None)
        self.start(self.triggers)

    def frames_bridged(self) -> int:
        return self._tracker.frames_lost if self._tracker else 0

    def _open(self, view: str, files: list[Path | None]) -> Camera:
        spec = self.specs[view]
        try:
            camera = open_camera(
                spec,
                self._version.recipe.views[view].camera,
                loop=self._order.loop,
                on_fault=partial(self._on_fault, view, "driver"),
                judged=partial(judged_by_camera, self._store, absolute_spec(spec)),
                files=files,
            )
        except expected_errors() as error:
            raise StationError(in_view(view if len(self.specs) > 1 else "", Message.of(error))) from error
        return FreezeGuard(camera, partial(self._on_fault, view, "frozen")) if camera.traits.real else camera

    def _close(self, view: str) -> None:
        del self._frames[view]
        self._cameras.pop(view).close()

    def _to_reopen(self, recipe: Recipe) -> list[str]:
        old = self._version.recipe.views
        if list(old) != list(recipe.views):
            return list(old)
        return [one for one in old if takes_settings(self.specs[one]) and old[one].camera != recipe.views[one].camera]

    def _follows_parts(self, recipe: Recipe) -> bool:
        view, camera = next(iter(recipe.views.values())), next(iter(self._cameras.values()))
        return camera.traits.free_running and bool(view.locator) and not (self.triggers or self._order.every_frame)

    def _paired(self, views: list[str]) -> Feed:
        """One camera's frames, or those of several that pair by name or by number."""
        cameras = [self._cameras[view] for view in views]
        watched = {view: camera for view in views if isinstance(camera := self._cameras[view], WatchedFolder)}
        flowing = any(one.traits.free_running for one in cameras) and not (self.triggers or self._order.every_frame)
        simulated = all(isinstance(camera, SimulatedCamera) for camera in cameras) and not flowing
        if len(views) == 1 or simulated or all(map(folder_of, self.specs.values())):
            return InStep({view: self._frames[view] for view in views})
        if len(watched) == len(views):
            return WatchedViews(watched, None if self.triggers else self._order.rate)
        raise StationError(_UNPAIRED)

    def _shutters(self) -> list[Shutter]:
        shutters: list[Shutter] = []
        waiting, reported = [], self._parts is not None and self._parts.reported
        for view, camera in self._cameras.items():
            timed = camera.traits.on_trigger_line and camera.traits.exact_times
            if reported and (camera.traits.live or camera.traits.real) and not timed:
                raise StationError(in_view(view if len(self.specs) > 1 else "", _UNTIMED))
            if camera.traits.live:
                allowed = 0 if self._order.stepped else DELIVERY_MS  # a part that is placed by hand lies still
                delivery = self._version.recipe.views[view].camera.delivery_ms or allowed
                shutters.append(
                    LiveShutter(view, camera.traits, self._frames[view], delivery / 1000, reported=reported)
                )
            elif isinstance(camera, FreezeGuard):
                shutters.append(SoftwareShutter(view, camera, self._frames[view]))
            else:
                waiting.append(view)
        return [*shutters, FeedShutter(waiting, self._paired(waiting))] if waiting else shutters

    def _cameras_there(self) -> bool:
        return not self._state.status.interlocked_by("camera")

    def _on_fault(self, view: str, origin: str, cause: Message | None) -> None:
        self._faults[view, origin] = cause
        self._state.interlock(
            "camera", self._faults.get((view, "driver")) or self._faults.get((view, "frozen")), view=view
        )
