"""Benchmarks go through the command, as users do."""

import json
import subprocess
import sys
import time


def varispect(*arguments):
    """Returns standard output and the wall time."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "app", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout, time.perf_counter() - started


def learn_and_evaluate(label, home, learning, test_set):
    """Run a teach or train command into a new recipe, evaluate it, and print one line of JSON."""
    recipe = ("--recipe", label, "--home", home)
    _, seconds = varispect(*learning, *recipe)
    figures = json.loads(varispect("evaluate", test_set, *recipe, "--json")[0])
    figures = {name: value for name, value in figures.items() if value is not None and name != "classes"}
    print(json.dumps({"seconds": round(seconds, 1), **figures}), flush=True)
