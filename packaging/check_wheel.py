"""Build the wheel, install it into a new environment outside the checkout, and run the demo from there.

python packaging/check_wheel.py             borrows this environment's libraries, which takes seconds
python packaging/check_wheel.py --whole     installs them too, as on a station with no network
python packaging/check_wheel.py --git       installs everything, from the last commit instead of a wheel
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def install(scratch: Path) -> Path:
    """Returns the command."""
    venv.create(scratch / "env")
    paths = sysconfig.get_paths("venv", vars={"base": scratch / "env", "platbase": scratch / "env"})
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    source, borrow = [f"git+{ROOT.as_uri()}"], len(sys.argv) == 1
    alone = ["--no-deps"] * borrow
    if "--git" not in sys.argv:
        # From a copy, so that nothing is left in the checkout, and nothing stale is taken from it.
        shutil.copytree(ROOT, scratch / "source", ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info"))
        subprocess.run([*pip, "wheel", *alone, "--wheel-dir", scratch / "wheels", scratch / "source"], check=True)
        source = ["--no-index", "--find-links", str(scratch / "wheels"), str(next(scratch.glob("wheels/varispect-*")))]
    subprocess.run([*pip, "--python", scratch / "env", "install", "--no-compile", *alone, *source], check=True)
    if borrow:
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "varispect")


def run_demo(command: Path, scratch: Path) -> None:
    options = {
        "cwd": scratch,
        "env": os.environ | {"QT_QPA_PLATFORM": "offscreen", "VARISPECT_HOME": str(scratch / "home")},
    }
    with subprocess.Popen([command, "demo"], **options) as window:
        deadline, passed = time.monotonic() + 180, ""
        while not passed and window.poll() is None and time.monotonic() < deadline:
            time.sleep(2)
            passed = subprocess.run([command, "results", "--verdict", "pass"], capture_output=True, **options).stdout
        subprocess.run([command, "stop"], check=False, **options)
        window.terminate()
    if not passed:
        sys.exit("The installed demo passed no part.")
    print("The installed demo runs.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run_demo(install(Path(folder)), Path(folder))
