"""A run's camera, and the way in which its frames become parts."""

import queue
from collections.abc import Callable
from functools import partial

from acquisition.feed import EveryFrame, Feed
from acquisition.triggers import OnTrigger, Trigger
from app.cameras import absolute_spec, open_camera, takes_settings
from app.recipes.library import Version
from app.station.protocol import RunOrder
from app.station.tracking import PartTracker
from app.store.runs import judged_by_camera
from app.store.store import Store


class Source:
    def __init__(
        self,
        order: RunOrder,
        version: Version,
        store: Store,
        triggers: "queue.SimpleQueue[Trigger] | None",
        on_fault: Callable[[str], None],
    ) -> None:
        self._order, self._version = order, version
        judged = partial(judged_by_camera, store, absolute_spec(order.camera))
        self._camera = open_camera(
            order.camera, version.recipe.camera, loop=order.loop, on_fault=on_fault, judged=judged
        )
        self.traits = self._camera.traits
        self._frames = EveryFrame(self._camera, order.rate)
        self._follows_parts = triggers is None and self.traits.free_running and not order.every_frame
        self.feed: Feed = self._feed_for(version) if triggers is None else OnTrigger(self._camera, triggers)

    def close(self) -> None:
        self._camera.close()

    def must_reopen_for(self, version: Version) -> bool:
        return takes_settings(self._order.camera) and version.recipe.camera != self._version.recipe.camera

    def must_start_over_for(self, version: Version) -> bool:
        """A part that is half way across is followed on, unless the recipe looks for another part."""
        old, new = self._version.recipe.models, version.recipe.models
        return self._follows_parts and (old.frame, old.body) != (new.frame, new.body)

    def start_over(self, version: Version) -> None:
        self._version, self.feed = version, self._feed_for(version)

    def frames_bridged(self) -> int:
        return self.feed.frames_lost if isinstance(self.feed, PartTracker) else 0

    def _feed_for(self, version: Version) -> Feed:
        return (
            PartTracker(self._frames, version) if self._follows_parts and version.recipe.models.body else self._frames
        )
