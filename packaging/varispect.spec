# A folder that runs with no Python installed:  pyinstaller packaging/varispect.spec
import os
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # the analysis imports it
root = Path(SPECPATH).parent
rapidocr = Path(find_spec("rapidocr").origin)

analysis = Analysis(
    [str(root / "packaging/frozen_main.py")],
    pathex=[str(root)],
    # Alembic reads its migrations as files. OpenVINO loads its plugins and front ends by name.
    datas=[
        (str(root / "resources"), "resources"),
        (str(root / "app/store/migrations"), "app/store/migrations"),
        *collect_data_files("openvino", excludes=["include", "cmake"]),
        # The marking reader finds its models beside this file, which it never runs.
        (str(rapidocr), "rapidocr"),
        (str(rapidocr.with_name("models") / "PP-OCRv6_*.onnx"), "rapidocr/models"),
    ],
    binaries=[
        library
        for package in ("openvino", "genicam", "torchvision")
        for library in collect_dynamic_libs(package, search_patterns=["*.dll", "*.pyd", "*.so", "*.so.*"])
    ],
    hiddenimports=[
        "app.store.migrations",
        "matplotlib.backends.backend_svg",
        *collect_submodules("openvino.frontend.pytorch"),
        *collect_submodules("openvino.tools.ovc"),
    ],
    excludes=["triton", "tkinter", "pytest", "mypy", "hypothesis"],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="varispect")
COLLECT(program, analysis.binaries, analysis.datas, name="varispect")
