"""Choosing how a view's part is found: by its outline where that holds, and else as the whole frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from acquisition.images import Image, read_image
from inference.locate.frames import conform
from inference.locate.locator import Locator
from inference.locate.settings import FrameSettings, Region
from inference.locate.teaching import SAMPLE, NoSteadyPart, spread_sample, teach_outline
from inference.locate.trial import PARTIAL, UNSTEADY, doubt_about, is_blank
from inference.tools.teaching import Narrator
from resources.messages import Message

_TRIED = 32  # pictures


@dataclass(frozen=True)
class PartOptions:
    background: Path | None = None
    whole_frame: bool = False
    region: Region | None = None
    pixels_per_mm: float | None = None
    resolution: int | None = None
    keep_odd: bool = False


def teach_locator(
    paths: Sequence[Path], frame: FrameSettings, options: PartOptions, previous: Locator | None, narrator: Narrator
) -> tuple[Locator, bool, list[Message]]:
    """And whether the part stands as it did for the previous one, and what speaks against sorting with it."""
    same_size = previous is not None and previous.frame.size == frame.size
    unpadded = replace(frame, smaller_allowed=True) if frame.least_size else frame  # padding would be judged as part
    whole = Locator(unpadded), bool(previous and same_size and previous.outline is None), list[Message]()
    if options.whole_frame:
        return whole
    # These options ask for an outline, and sizes in millimetres need one.
    asked_for = bool(options.background or options.region or options.pixels_per_mm)
    try:
        outline, same = teach_outline(paths, frame, options.background, options.region, options.pixels_per_mm, previous)
    except NoSteadyPart:
        if asked_for or is_blank([_read(path, frame) for path in spread_sample(paths, 5)]):
            raise
        narrator.say(_whole_frame_chosen(UNSTEADY))
        return whole
    taught = set(spread_sample(paths, SAMPLE))
    held_out = [path for path in paths if path not in taught]
    tried = spread_sample(held_out if len(held_out) >= _TRIED / 2 else paths, _TRIED)
    doubt = doubt_about(outline, (_read(path, frame) for path in tried), background_given=bool(options.background))
    if doubt and not asked_for:
        narrator.say(_whole_frame_chosen(doubt))
        return whole
    if doubt:
        narrator.say(Message("outline_in_doubt", "Take care: {cause}. Look at the recipe's upright.png.", cause=doubt))
    else:
        count = len(tried)
        narrator.say(Message("outline_chosen", "The part's outline held when tried on {count} pictures.", count=count))
    if previous and same and same_size and options.pixels_per_mm is None:
        outline.settings = replace(outline.settings, pixels_per_mm=previous.pixels_per_mm)
    objection = Message("not_judged", "{cause}, and they are not judged", cause=PARTIAL)
    return Locator(frame, outline), same, [objection] * (doubt is PARTIAL)


def _read(path: Path, frame: FrameSettings) -> Image:
    return conform(read_image(path), frame)


def _whole_frame_chosen(cause: Message) -> Message:
    return Message(
        "whole_frame_chosen",
        "The whole frame is judged, because {cause}. Sizes are then not measured, and an empty view is a reject. "
        "To follow the part's outline, use a contrasting background, or give --background or --region.",
        cause=cause,
    )
