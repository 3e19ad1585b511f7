"""examples/workbook, as a user runs it."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

import pilot

EXAMPLE = Path(__file__).parents[2] / "examples" / "workbook"


def test_the_study_finds_the_synthetic_drivers_rules(tmp_path):
    for script in ("generate.py", "study.py"):
        subprocess.run([sys.executable, EXAMPLE / script, tmp_path], check=True)
    rules = pilot.Policy.read(tmp_path / "glances.pilot").rules.set_index("to")["condition"]
    assert "indicator" in rules["MIRROR"]
    assert "speed" in rules["PHONE"]
    assert not rules.str.contains("cabin").any()
    folds = pd.read_csv(tmp_path / "folds.csv")
    assert len(folds) == 3
    rates = folds["baselines.constant switching rates.total_log_likelihood"]
    assert (folds["total_log_likelihood"] > rates).all()
    words = set(ElementTree.parse(tmp_path / "states.svg").getroot().itertext())
    assert {"ROAD", "MIRROR", "PHONE"} <= words
