"""Learning from good parts where the lines lie, what the fixed text looks like, and how the fields read best."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from acquisition.images import Image
from inference.errors import InferenceError
from inference.geometry import Affine, then
from inference.locate.part import LocatedPart
from inference.tools.marking import layout
from inference.tools.marking.lines import PLAINLY_SAME, Line
from inference.tools.marking.pattern import Pattern, is_valid
from inference.tools.marking.recogniser import Reading, Recogniser, recogniser_for
from inference.tools.marking.settings import TEMPLATES_FILE, LineSettings, MarkingSettings, ReadingSettings
from inference.tools.marking.strips import to_part
from inference.tools.marking.template import TextTemplate, learn_template
from resources.messages import Message

Seen = tuple[Image, LocatedPart]

MOST_PARTS = 80  # that the templates are learned from
_SEARCHED, _TRIED = 4, 12  # parts
_SURELY_A_LINE = 0.9  # in likeness
_MOST_DIFFERENCE = 0.75  # beyond this, not even a missing character would show


def find_lines(
    parts: Sequence[Seen], texts: Sequence[str], recogniser: Recogniser
) -> tuple[list[LineSettings], int] | None:
    """With the index of the part that they were found on. None if these parts bear none of them."""
    best: tuple[float, list[LineSettings | None], int] = (0, [], 0)
    for attempt, index in product(layout.TRIES, range(min(_SEARCHED, len(parts)))):
        found: list[LineSettings | None] = [None] * len(texts)
        seen, total = layout.sightings(*parts[index], recogniser, attempt), 0.0
        for line, likeness, *where in layout.assign(seen, texts):
            found[line], total = layout.fitted_line(*parts[index], *where), total + likeness  # type: ignore[arg-type]
        best = max(best, (total, found, index), key=lambda option: option[0])
        if total >= len(texts) * 1.02 or (not best[0] and not seen and attempt == layout.TRIES[1] and index):
            break
    # On a plain face, glare may read as a few doubtful characters that half fit a line.
    if not best[0] or (None in best[1] and best[0] < _SURELY_A_LINE):
        return None
    if missing := [text for text, line in zip(texts, best[1], strict=True) if line is None]:
        raise InferenceError(
            Message(
                "line_not_borne",
                "the good parts do not bear the line '{line}': {seen}",
                line=missing[0],
                seen=_what_they_bear(parts, recogniser),
            )
        )
    return list(filter(None, best[1])), best[2]


def learn_lines(found: Sequence[LineSettings], parts: Sequence[Seen], recogniser: Recogniser) -> list[Line]:
    """The first part is the one on which they were found."""
    lines = []
    for settings in found:
        line = Line(settings, [], recogniser)
        templates, limits = [], []
        for run in line.pattern.runs(fixed=True):
            strips = [line.strip_of(run, frame, then(to_part(part.pose), line.to_line))[0] for frame, part in parts]
            templates.append(template := learn_template(strips, line.span_of(run)[1]))
            usual, high = np.quantile([template.match(strip).difference for strip in strips], (0.5, 0.85))
            limits.append(round(float(np.clip(high + 3 * (high - usual) + 0.1, PLAINLY_SAME, _MOST_DIFFERENCE)), 3))
        lines.append(Line(replace(settings, limits=tuple(limits)), templates, recogniser))
    return [_with_reading(line, lines, parts[:_TRIED], recogniser) for line in lines]


def steadied(lines: Sequence[Line], found: Sequence[Affine | None], part: LocatedPart) -> list[Affine]:
    """Each line's map to the part: by its own fixed text, or else by the longest."""
    usable = [
        (len(line.pattern.slots), affine) for line, affine in zip(lines, found, strict=True) if affine is not None
    ]
    shared = max(usable, key=lambda pair: pair[0])[1] if usable else to_part(part.pose)
    return [shared if own is None else own for own in found]


def read_lines(parts: Sequence[Seen]) -> list[str]:
    """The lines that these parts all bear, in reading order. What differs between them is a field."""
    recogniser = recogniser_for("")
    attempt = max(layout.TRIES[:4], key=lambda one: _amount(_sure_sightings(*parts[0], recogniser, one)))
    sure = [_sure_sightings(frame, part, recogniser, attempt) for frame, part in parts[:_TRIED]]
    lines = []
    for first in max(sure, key=len):
        near = 0.7 * first.line.place.height
        texts = [
            one.reading.text
            for own in sure
            for one in own
            if np.linalg.norm(np.subtract(one.line.place.centre, first.line.place.centre)) < near
        ]
        length = Counter(map(len, texts)).most_common(1)[0][0]
        if len(texts := [text for text in texts if len(text) == length]) >= 0.7 * len(sure):
            lines.append(_common_pattern(texts))
    return lines


def save_templates(lines: Sequence[Line], folder: Path) -> None:
    arrays = {
        f"{number}.{run}": np.stack([template.mean, template.spread])
        for number, line in enumerate(lines)
        for run, template in enumerate(line.templates)
    }
    save_file(arrays, folder / TEMPLATES_FILE)


def load_lines(settings: MarkingSettings, folder: Path, recogniser: Recogniser, lot_code: str) -> Iterator[Line]:
    arrays = load_file(folder / TEMPLATES_FILE)
    for number, own in enumerate(settings.lines):
        bare = Line(own, [], recogniser)
        runs = enumerate(bare.pattern.runs(fixed=True))
        templates = [TextTemplate(*arrays[f"{number}.{index}"], bare.span_of(run)[1]) for index, run in runs]  # type: ignore[call-arg]
        yield Line(own, templates, recogniser, lot_code)


def _with_reading(line: Line, lines: Sequence[Line], parts: Sequence[Seen], recogniser: Recogniser) -> Line:
    """The first way of showing it to the recogniser that reads nearly all parts surely, or else the best."""
    placed = []
    for frame, part in parts:
        maps = steadied(lines, [other.match(frame, to_part(part.pose))[1] for other in lines], part)
        from_frame = then(maps[lines.index(line)], line.to_line)
        placed.append((frame, line.centred(frame, from_frame)[0] if line.pattern.changes else from_frame))
    margins = ((1.0, 1.0), (0.3, 1.0), (1.0, 0.3), (0.3, 0.3))  # a logo or the part's rim may lie close by
    ways = [ReadingSettings(margin, 20, blur) for margin in margins for blur in (0, 1.2)]
    merits, texts = {}, {}
    for how in ways:
        readings = [line.read(frame, from_frame, how) for frame, from_frame in placed]
        merits[how] = float(np.mean(sorted(confidence for *_, confidence in readings)[len(readings) // 8 :]))
        texts[how] = [reading for reading, *_ in readings]
        if merits[how] > 0.97:
            break
    best = max(merits, key=merits.__getitem__)
    if merits[best] < 0.5:
        if other := _other_text(line.pattern, [one for own in texts.values() for one in own], len(parts)):
            raise InferenceError(
                Message(
                    "other_line_borne",
                    "the good parts bear '{other}', not '{line}': check both",
                    other=other,
                    line=line.settings.text,
                )
            )
        if line.pattern.changes:
            raise InferenceError(
                Message(
                    "line_unreadable",
                    "'{line}' cannot be read on the good parts: improve the light or the focus",
                    line=line.settings.text,
                )
            )
    return Line(replace(line.settings, reading=best, readable=merits[best] > 0.85), line.templates, recogniser)


def _other_text(pattern: Pattern, readings: Sequence[Reading], parts: int) -> str:
    """What they bear instead: a text that is often read surely, or one wrong character that is nearly always read.

    If the line was typed rightly, its print is too coarse to tell it from that text, and such parts would pass.
    """
    sure = Counter(one.text for one in readings if one.confidence() > 0.9 and pattern.fitted(one.text) is None)
    if sure and sure.most_common(1)[0][1] > parts:
        return sure.most_common(1)[0][0]
    whole = [one.text for one in readings if len(one.text) == len(pattern.slots)]
    usual = [Counter(column).most_common(1)[0] for column in zip(*whole, strict=True)]
    places = zip(pattern.slots, usual, strict=False)
    wrong = any(slot.fitted(one) is None and count > max(0.8 * len(whole), parts) for slot, (one, count) in places)
    return "".join(one for one, _ in usual) if wrong else ""


def _sure_sightings(
    frame: Image, part: LocatedPart, recogniser: Recogniser, attempt: tuple[int, int, float]
) -> list[layout.Sighting]:
    """Those that run in the direction in which most is read surely, once each, from the top down."""
    seen = [one for one in layout.sightings(frame, part, recogniser, attempt) if one.reading.confidence() > 0.8]

    def along(one: layout.Sighting) -> list[layout.Sighting]:
        return [other for other in seen if np.cos(other.line.place.angle - one.line.place.angle) > 0.9]

    chosen = max(map(along, seen), key=_amount, default=[])
    once = {one.line.place.centre: one for one in sorted(chosen, key=lambda one: one.reading.confidence())}

    def depth(one: layout.Sighting) -> float:
        (x, y), angle = one.line.place.centre, chosen[0].line.place.angle
        return float(y * np.cos(angle) - x * np.sin(angle))

    return sorted((one for one in once.values() if len(one.reading.text) > 1), key=depth)


def _amount(seen: Sequence[layout.Sighting]) -> float:
    return sum(len(one.reading.text) * one.reading.confidence() for one in seen)


def _common_pattern(texts: Sequence[str]) -> str:
    commonest, count = Counter(texts).most_common(1)[0]
    if count >= 0.7 * len(texts):
        return commonest
    if all(len(text) == 4 and text.isdecimal() and is_valid("YYWW", text) for text in texts):
        return "{YYWW}"
    columns = [
        Counter(column).most_common(1)[0] + ("".join(column).isdecimal(),) for column in zip(*texts, strict=True)
    ]
    pieces = (one if count >= 0.7 * len(texts) else "{#}" if digits else "{?}" for one, count, digits in columns)
    return "".join(pieces).replace("}{", "")


def _what_they_bear(parts: Sequence[Seen], recogniser: Recogniser) -> Message:
    texts = [one.reading.text for one in _sure_sightings(*parts[0], recogniser, layout.TRIES[0])]
    if texts:
        return Message("they_read", "they read {texts}", texts=", ".join(texts))
    return Message("no_text_on_them", "no text can be read on them")
