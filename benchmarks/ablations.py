"""The papers' ablations and Var-MNDR's Table 2, at equal steps.

python benchmarks/ablations.py neck YOLO_SET --steps 600
python benchmarks/ablations.py var-mndr MVTEC_SET --steps 1000
python benchmarks/ablations.py types --steps 500
"""

import argparse
import tempfile
from pathlib import Path

from common import learn_and_evaluate, varispect

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("study", choices=["neck", "var-mndr", "types"])
parser.add_argument("data", type=Path, nargs="?")
parser.add_argument("--steps", type=int, required=True)
args = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    home, steps = Path(scratch, "home"), ("--steps", args.steps)
    alone = ("--anomaly", "var-mndr", *steps)
    if args.study == "neck":
        variants = {"yolo11n": ["--no-iema", "--no-eucb"], "iema": ["--no-eucb"], "eucb": ["--no-iema"], "both": []}
        for label, switches in variants.items():
            learn_and_evaluate(label, home, ("train", args.data, *steps, *switches), args.data)
    elif args.study == "var-mndr":
        for label, switches in {"complete": [], "no-kan": ["--no-kan"], "no-body": ["--whole-frame"]}.items():
            learn_and_evaluate(label, home, ("teach", args.data / "train/good", *alone, *switches), args.data)
    else:
        for part in (f"{colour}-{size}" for colour in ("blue", "yellow") for size in (5, 7, 10)):
            good, test = Path(scratch, part, "good"), Path(scratch, part, "test")
            varispect("simulate", good, "--count", 300, "--seed", 11, "--set", f"part={part},defect_rate=0")
            varispect("simulate", test, "--count", 300, "--seed", 12, "--set", f"part={part},defect_rate=0.43")
            learn_and_evaluate(part, home, ("teach", good / "images", *alone), test)
