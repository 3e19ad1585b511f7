"""Synthetic drives, a policy learned from them, and the command line to compare with."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest

import pilot

DECLARATIONS = """actions OFF, ON
label "action"
episode "trip"
time "t" [s]
start OFF
input x
input road
output y
observe OFF: y ~ normal(0, 1)
observe ON: y ~ normal(4, 1)
rule ON -> OFF when road == "urban" and chance(0.5)
"""


def make_drives(trips=6, frames=150, seed=1):
    random = np.random.default_rng(seed)
    rows = trips * frames
    x = random.random(rows).round(3)
    road = random.choice(["urban", "rural"], rows)
    on = np.zeros(rows, bool)
    for t in range(rows):
        was_on = t % frames > 0 and on[t - 1]
        on[t] = not (road[t] == "urban" and random.random() < 0.5) if was_on else x[t] > 0.7
    return pd.DataFrame(
        {
            "trip": np.arange(rows) // frames + 1,
            "t": np.arange(rows) % frames / 10,
            "x": x,
            "road": road,
            "y": (4 * on + random.normal(size=rows)).round(3),
            "action": np.where(on, "ON", "OFF"),
        }
    )


@pytest.fixture
def drives():
    return make_drives()


@pytest.fixture
def sketch():
    return pilot.Sketch.parse(DECLARATIONS + "rule OFF -> ON when ??\n")


@pytest.fixture
def policy():
    return pilot.Policy.parse(DECLARATIONS + "rule OFF -> ON when x > 0.7 soft 0.02\n")


@pytest.fixture
def command(tmp_path, monkeypatch, drives, sketch, policy):
    """Runs `pilot` in a folder that holds data.csv, sketch.pilot and policy.pilot."""
    monkeypatch.chdir(tmp_path)
    drives.to_csv("data.csv", index=False)
    sketch.save("sketch.pilot")
    policy.save("policy.pilot")

    def run(line, status=0):
        done = subprocess.run(
            [os.environ["PILOT_COMMAND"], *line.split()],
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return run
