"""Networks as OpenVINO has converted and compiled them, on disk, so that a later start is quick and needs no torch."""

import hashlib
import io
import logging
import os
import shutil
import warnings
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from inference.errors import InferenceError
from inference.runtime.network import Network

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # or the import reports to Google Analytics

import openvino as openvino  # others take it from here

from resources.messages import Message

logger = logging.getLogger(__name__)

_CONVERTED_FILES = ("network.xml", "network.bin", "expected.npy")
_MOST_KEPT = 60
_GRAPH_VERSION = 3  # raise it when a network's code changes, so that cached conversions are not used


def converted(network: Network, cache: Path) -> Path:
    digest = hashlib.sha256(f"{_GRAPH_VERSION} {openvino.__version__} {network.size}".encode())
    digest.update(network.weights.read_bytes())
    folder = cache / digest.hexdigest()[:24]
    if not _is_whole(folder):
        # One at a time: another process may be making the same one, and torch.export is not safe in two threads.
        with FileLock(cache / "converting.lock"):
            if not _is_whole(folder):
                _convert(network, folder)
                _forget_unused(cache)
    with suppress(OSError):
        os.utime(folder)
    return folder


def _forget_unused(cache: Path) -> None:
    """Each teaching and correction adds a network, of up to 80 MB."""
    folders = sorted((path.parent for path in cache.glob("*/network.xml")), key=lambda one: -one.stat().st_mtime)
    for folder in folders[_MOST_KEPT:]:
        shutil.rmtree(folder, ignore_errors=True)


def compiled(
    core: Any, folder: Path, options: Mapping[str, object], *, keep: bool, change: Callable[[Any], Any] | None = None
) -> Any:
    """Reading one that was compiled before takes a third of the time. Its file ends with its checksum."""
    path = folder / f"compiled-{processor_mark(core)}-{zlib.crc32(repr((options, bool(change))).encode()):08x}"
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[-4:] == zlib.crc32(body := stored[:-4]).to_bytes(4) and body:
            return core.import_model(io.BytesIO(body), "CPU", options)
    graph = core.read_model(folder / "network.xml")
    model = core.compile_model(change(graph) if change else graph, "CPU", options)
    if keep:
        body = model.export_model().getvalue()
        with suppress(OSError):
            path.write_bytes(body + zlib.crc32(body).to_bytes(4))
    return model


def processor_mark(core: Any) -> str:
    """A home may be moved to another machine."""
    facts = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    return f"{zlib.crc32(repr((facts, os.cpu_count())).encode()):08x}"


def _checksum(folder: Path) -> bytes:
    return b" ".join(b"%08x" % zlib.crc32((folder / name).read_bytes()) for name in _CONVERTED_FILES)


def _is_whole(folder: Path) -> bool:
    """Damaged weights still load, and the probe need not show the harm."""
    try:
        return (folder / "checksum").read_bytes() == _checksum(folder)
    except OSError:
        return False


def _convert(network: Network, folder: Path) -> None:
    import torch

    from inference.layers import fold_batch_norms
    from inference.runtime.reference import plain_runner

    module, probe = fold_batch_norms(network.module()), network.probe()
    example, root = torch.from_numpy(probe)[None], logging.getLogger()
    level = root.level
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            program = torch.export.export(module, (example,))
            model = openvino.convert_model(program, input=[(list(example.shape), np.uint8)])
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        openvino.save_model(model, folder / "network.xml", compress_to_fp16=False)
    except Exception as error:  # both libraries raise many kinds, with pages of text
        logger.debug("converting %s failed", network.weights, exc_info=True)
        cause = f"{type(error).__name__}: {error}".strip().splitlines()[0][:200]
        raise InferenceError(
            Message(
                "not_convertible",
                "{file} cannot be converted by torch {torch} for OpenVINO {openvino} ({cause}): upgrade "
                "both, or use --runtime torch",
                file=network.weights.name,
                torch=torch.__version__,
                openvino=openvino.__version__.partition("-")[0],
                cause=cause,
            )
        ) from error
    finally:
        root.setLevel(level)  # a conversion that fails leaves every warning switched off
    np.save(folder / "expected.npy", plain_runner(module)(probe))
    (folder / "checksum").write_bytes(_checksum(folder))
