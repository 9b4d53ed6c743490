"""teach, train, retrain, labels, evaluate and simulate."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.options import (
    HomeOption,
    JsonOption,
    RecipeOption,
    RuntimeOption,
    UnlabelledOption,
    ViewOption,
    as_engineer,
    open_home,
    open_runtime,
    paths_by_view,
    yield_to_station,
)

if TYPE_CHECKING:
    from inference.tools.anomaly.settings import Zone

commands = typer.Typer()

Name = Annotated[str, typer.Option("--recipe", help="The recipe to make, or its version to build on: NAME or NAME@N.")]
Minutes = Annotated[
    float | None, typer.Option(min=0.01, max=100_000, help="Wall time of the whole command. Default: 10.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps instead: exactly repeatable.")]
Preset = Annotated[Literal["quick", "paper"], typer.Option(help="paper is the paper's optimiser and epochs.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds every random choice.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Start again instead of resuming an interrupted run.")]
Activate = Annotated[
    bool | None,
    typer.Option(
        "--activate/--no-activate", help="Default: unless the new version is plainly worse, or finds nothing."
    ),
]

_DEFAULT_MINUTES = 10.0


def _order(
    recipe: str, minutes: float | None, steps: int | None, preset: str, seed: int, fresh: bool, activate: bool | None
) -> dict[str, Any]:
    if minutes is None and steps is None and preset == "quick":
        minutes = _DEFAULT_MINUTES
    yield_to_station()
    # The clock starts before torch is imported, which is part of the command's time.
    budget = {"started": time.monotonic(), "minutes": minutes, "steps": steps}
    return {"recipe": recipe, "preset": preset, "seed": seed, "fresh": fresh, "activate": activate, **budget}


def _parse_region(text: str) -> tuple[int, int, int, int]:
    try:
        left, top, right, bottom = map(int, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"--region {text}: give four whole numbers of pixels, such as 100,0,500,400") from None
    return left, top, right, bottom


def _parse_marking(lines: list[str] | None) -> tuple[str, ...] | None:
    from inference.tools.marking.settings import MarkingRules

    try:
        return MarkingRules(tuple(lines)).lines if lines else None
    except ValueError as error:
        raise typer.BadParameter(f"--marking: {error}") from None


def _parse_zones(texts: list[str] | None) -> "tuple[Zone, ...] | None":
    return tuple(_parse_zone(text) for text in texts if text.strip().lower() != "none") if texts else None


def _parse_zone(text: str) -> "Zone":
    from inference.tools.anomaly.settings import Zone

    try:
        left, top, right, bottom, *slack = map(float, text.split(","))
        return Zone((left, top, right, bottom), *slack)
    except (ValueError, TypeError):
        raise typer.BadParameter(
            f"--zone {text}: give four shares from 0 to 1, such as 0,0.7,1,1, and perhaps a slack"
        ) from None


@commands.command()
def teach(
    context: typer.Context,
    good_dir: Annotated[Path, typer.Argument(help="Pictures of good parts, one part in each.")],
    recipe: Name,
    view: ViewOption = None,
    background: Annotated[Path | None, typer.Option(help="A picture with no part. Default: estimated.")] = None,
    whole_frame: Annotated[bool, typer.Option("--whole-frame", help="Do not look for a part.")] = False,
    anomaly: Annotated[
        Literal["var-mndr", "memory", "both"], typer.Option(help="memory takes under a minute.")
    ] = "both",
    minutes: Minutes = None,
    region: Annotated[str | None, typer.Option(metavar="X1,Y1,X2,Y2", help="Look for the part only here.")] = None,
    pixels_per_mm: Annotated[float | None, typer.Option(min=0.01, help="Gives sizes in millimetres.")] = None,
    zone: Annotated[
        list[str] | None,
        typer.Option(metavar="X1,Y1,X2,Y2[,SLACK]", help="Shares of upright.png to ignore or judge loosely, or none."),
    ] = None,
    marking: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LINE", help="Each line that the part must bear, such as 10D471K or {YYWW}; auto; or none."
        ),
    ] = None,
    gauges: Annotated[Literal["disc"] | None, typer.Option(help="Measure the body and the leads.")] = None,
    defective: Annotated[Path | None, typer.Option(help="Defective examples, to tighten the limits with.")] = None,
    false_rejects: Annotated[
        float | None,
        typer.Option(min=0.0001, max=0.3, help="Share of good parts that may fail. Default: set from their spread."),
    ] = None,
    keep_odd: Annotated[bool, typer.Option("--keep-odd", help="Also learn pictures unlike the rest.")] = False,
    size: Annotated[Literal["compact", "full"], typer.Option(help="Var-MNDR's size; full is for a GPU.")] = "compact",
    kan: Annotated[bool, typer.Option(help="--no-kan is the paper's ablation.")] = True,
    resolution: Annotated[
        int | None, typer.Option(min=64, max=1024, help="Judge in N² pixels. Default: 256, or 384 for a whole frame.")
    ] = None,
    textures: Annotated[Path | None, typer.Option(help="Pictures to fill pseudo-anomalies with.")] = None,
    backbone: Annotated[Path | None, typer.Option(help="A ResNet-18 in safetensors form, for the memory.")] = None,
    preset: Preset = "quick",
    steps: Steps = None,
    seed: Seed = 0,
    fresh: Fresh = False,
    activate: Activate = None,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Teach a recipe what good parts look like."""
    if whole_frame and (background or region or pixels_per_mm):
        raise typer.BadParameter("--background, --region and --pixels-per-mm have no use with --whole-frame")
    common = _order(recipe, minutes, steps, preset, seed, fresh, activate)
    engineer = as_engineer(open_home(context, home))
    from app.cli.output import open_reporter
    from app.training import teach as job
    from app.training.good_parts import PartOptions
    from inference.tools.anomaly.settings import VarMndrSettings

    parts = PartOptions(
        background, whole_frame, _parse_region(region) if region else None, pixels_per_mm, resolution, keep_odd
    )
    order = job.TeachOrder(
        good=good_dir, parts=parts, models=anomaly, var_mndr=VarMndrSettings(size, kan), textures=textures,
        view=view, zones=_parse_zones(zone), disc_gauges=bool(gauges),
        marking=_parse_marking(marking), backbone=backbone, defective=defective,
        false_reject_rate=false_rejects, **common,
    )  # fmt: skip
    job.teach(engineer, order, open_runtime(engineer.home, runtime), open_reporter())


@commands.command()
def train(
    context: typer.Context,
    dataset: Annotated[Path, typer.Argument(help="A labelled folder, or its YAML or label file.")],
    recipe: Name,
    view: ViewOption = None,
    minutes: Minutes = None,
    good: Annotated[Path | None, typer.Option(help="More good parts, to learn as having no defect.")] = None,
    unlabelled: UnlabelledOption = "stop",
    start_from: Annotated[str | None, typer.Option("--from", help="Start from this recipe's detector.")] = None,
    whole_frame: Annotated[bool, typer.Option("--whole-frame", help="Do not look for a part.")] = False,
    iema: Annotated[bool, typer.Option(help="C3k2-iEMA in the neck.")] = True,
    eucb: Annotated[bool, typer.Option(help="EUCB in the neck. With neither, it is YOLO11n.")] = True,
    most_side: Annotated[int, typer.Option(min=64, max=4096, help="Longer parts or frames are reduced.")] = 1024,
    preset: Preset = "quick",
    steps: Steps = None,
    seed: Seed = 0,
    fresh: Fresh = False,
    activate: Activate = None,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Train a recipe's defect detector on labelled pictures."""
    common = _order(recipe, minutes, steps, preset, seed, fresh, activate)
    engineer = as_engineer(open_home(context, home))
    from app.cli.output import open_reporter
    from app.training import train as job

    order = job.TrainOrder(
        dataset=dataset,
        view=view,
        good=good,
        unlabelled=unlabelled,
        start_from=start_from,
        whole_frame=whole_frame,
        iema=iema,
        eucb=eucb,
        most_side=most_side,
        **common,
    )
    job.train(engineer, order, open_runtime(engineer.home, runtime), open_reporter())


@commands.command()
def retrain(
    context: typer.Context,
    recipe: Name,
    view: ViewOption = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = 0,
    as_json: JsonOption = False,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Learn from the parts labelled in the window, and compare the result with the active version."""
    common = _order(recipe, minutes, steps, "quick", seed, fresh=False, activate=False)
    engineer = as_engineer(open_home(context, home))
    from app.cli.output import open_reporter
    from app.training import retrain as job
    from app.training.common import Order

    old, new = job.retrain(engineer, Order(**common, view=view), open_runtime(engineer.home, runtime), open_reporter())
    if as_json:
        print(json.dumps({"old": old, "new": new}))
        return
    for name in job.COMPARED:
        cells = (f"{value:.1%}" if isinstance(value, float) else str(value) for value in (old[name], new[name]))
        print(f"{name:<18}" + "".join(f"{cell:>16}" for cell in cells))


@commands.command()
def labels(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    recipe: Annotated[str, typer.Option(help="The recipe's name.")],
    view: ViewOption = None,
    home: HomeOption = None,
) -> None:
    """Export the parts labelled in the window, as YOLO and as COCO."""
    from app.cli.output import open_reporter
    from app.training.label_sets import export_label_set, read_label_set

    parts = read_label_set(open_home(context, home), recipe, view)
    export_label_set(parts, folder)
    open_reporter().say(
        f"Wrote {len(parts.train)} pictures to train on, {len(parts.held_out)} held out, "
        f"and {len(parts.unboxed)} bad ones that have no box, to {folder}."
    )


@commands.command()
def evaluate(
    context: typer.Context,
    recipe: RecipeOption,
    dataset: Annotated[Path | None, typer.Argument(help="A labelled folder, or one with good/ and bad/.")] = None,
    view: Annotated[
        list[str] | None,
        typer.Option(metavar="VIEW=DATASET", help="For each view. A part is the pictures of one name."),
    ] = None,
    unlabelled: UnlabelledOption = "stop",
    report: Annotated[Path | None, typer.Option(help="Write a self-contained HTML page.")] = None,
    as_json: JsonOption = False,
    runtime: RuntimeOption = "auto",
    home: HomeOption = None,
) -> None:
    """Measure a recipe on labelled pictures that it did not learn from."""
    if bool(dataset) == bool(view):
        raise typer.BadParameter("give a data set, or else --view VIEW=DATASET for each view")
    from app.cli.output import open_reporter
    from app.recipes.recipe_store import RecipeStore
    from app.training import evaluate as job

    yield_to_station()
    station_home = open_home(context, home)
    recipes = RecipeStore(station_home)
    version = recipes.base(recipe) or recipes.open(recipe)  # a version is evaluated before it is activated
    datasets = {version.recipe.view()[0]: dataset} if dataset else paths_by_view(version.recipe, view or [])
    evaluation = job.evaluate(version, datasets, open_runtime(station_home, runtime), open_reporter(), unlabelled)
    figures = evaluation.figures()
    if report:
        from app.reports.page import write_report

        write_report(evaluation, figures, ", ".join(path.resolve().name for path in datasets.values()), report)
    if as_json:
        print(json.dumps(figures))
        return
    for name, value in figures.items():
        if value is not None and not isinstance(value, dict):
            values = value if isinstance(value, tuple) else (value,)
            print(f"{name:<25}{' to '.join(f'{one:.1%}' if isinstance(one, float) else str(one) for one in values)}")
    for name, one in (figures["classes"] or {}).items():
        print(f"  {name}: {one['boxes']} boxes" + ("" if one["ap50"] is None else f", AP50 {one['ap50']:.1%}"))


@commands.command()
def simulate(
    folder: Annotated[Path, typer.Argument(help="A new folder for images/, labels/ and masks/.")],
    count: Annotated[int, typer.Option(min=1, max=999_999, help="Parts to write.")] = 200,
    seed: Seed = 0,
    settings: Annotated[list[str] | None, typer.Option("--set", help="key=value, as in docs/simulator.md.")] = None,
) -> None:
    """Write a labelled data set of rendered varistors."""
    from acquisition.simulator.dataset import write_dataset
    from app.cli.output import open_reporter
    from app.station.cameras import simulator_settings

    line = simulator_settings([f"seed={seed}", *",".join(settings or ()).split(",")])
    reporter = open_reporter()
    progress = iter(reporter.each(range(count), "Rendering"))
    try:
        write_dataset(folder, line, count, lambda: next(progress))
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    next(progress, None)
    reporter.say(f"Wrote {count} synthetic parts to {folder}.")
