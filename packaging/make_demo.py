"""Make the demo recipe in resources/demo from simulated parts. Run it in the project's environment.

    python packaging/make_demo.py [--teach-minutes 5] [--train-minutes 12]

It is the one step that downloads anything: the pretrained ResNet-18, from Hugging Face.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download

from app.home import Home
from app.recipes.library import DEMO_FOLDER, Library

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--teach-minutes", default="5")
parser.add_argument("--train-minutes", default="12")
args = parser.parse_args()


def varispect(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "app", *map(str, arguments)], check=True)


with tempfile.TemporaryDirectory() as scratch:
    good, labelled, home = (Path(scratch, name) for name in ("good", "labelled", "home"))
    backbone = hf_hub_download("timm/resnet18.tv_in1k", "model.safetensors")
    varispect("simulate", good, "--count", 1000, "--seed", 1, "--set", "defect_rate=0")
    varispect("simulate", labelled, "--count", 3000, "--seed", 2, "--set", "defect_rate=0.9")
    recipe = ("--recipe", "new", "--home", home)
    teaching = ("--backbone", backbone, "--pixels-per-mm", 17, "--false-rejects", 0.01)
    varispect("teach", good / "images", *recipe, *teaching, "--minutes", args.teach_minutes)
    varispect("train", labelled, *recipe, "--minutes", args.train_minutes)
    shutil.rmtree(DEMO_FOLDER, ignore_errors=True)
    shutil.copytree(Library(Home.at(home)).open("new").folder, DEMO_FOLDER)
