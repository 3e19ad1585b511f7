"""use_python.py learn|alone|numba-first|numba-last: uses an installed pilot, for python.sh."""

import re
import sys
from pathlib import Path

import pandas as pd

# What every Linux system has, and a manylinux wheel may therefore leave out.
EVERYWHERE = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so")


def learn():
    import pilot

    assert Path(pilot.__file__).is_relative_to(sys.prefix)
    assert Path(pilot.__file__).with_name("py.typed").exists()
    trips = pd.read_csv("trips.csv", float_precision="round_trip")
    policy = pilot.Sketch.read("source/examples/stop/sketch.pilot").synthesize(trips)
    assert policy.summary["kernels"] > 0, "LLVM has compiled nothing"
    assert str(policy) == Path("driver.pilot").read_text()
    assert len(policy.run(trips)) == len(trips)
    assert policy.evaluate(trips, label="action")["policy_accuracy"] > 0.8


def libraries():
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {Path(line.split(maxsplit=5)[-1]) for line in lines if ".so" in line}


def alone():
    """All the code that the main job loads is the wheel's own, or Python's."""
    before = libraries()
    assert not any("llvm" in path.name.lower() for path in before)
    learn()
    foreign = [
        str(path)
        for path in libraries() - before
        if not (
            path.is_relative_to(sys.prefix)
            or ".cpython-" in path.name
            or EVERYWHERE.match(path.name)
        )
    ]
    assert not foreign, f"it needs {foreign}"


def compile_with_numba():
    import numba

    assert numba.njit(lambda x: 2 * x + 1)(20) == 41


steps = {
    "learn": [learn],
    "alone": [alone],
    "numba-first": [compile_with_numba, learn, compile_with_numba],
    "numba-last": [learn, compile_with_numba, learn],
}
for step in steps[sys.argv[1]]:
    step()
