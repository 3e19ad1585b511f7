"""From a workbook of glance intervals and a vehicle log to a policy, folds and a figure.

python3 generate.py FOLDER
python3 study.py FOLDER
"""

import sys
from pathlib import Path

import pandas as pd

import pilot

AREAS = {"Forward": "ROAD", "Left mirror": "MIRROR", "Right mirror": "MIRROR", "Phone": "PHONE"}


def frames_of(folder: Path) -> pd.DataFrame:
    """The log at 10 Hz, with the area that the driver looks at on each frame."""
    sheets = pd.read_excel(folder / "glances.xlsx", sheet_name=None)
    glances = pd.concat(sheets, names=["driver"]).reset_index("driver").sort_values("Start")
    log = pd.read_csv(folder / "vehicle.csv", parse_dates=["time"])
    log = log.groupby(["driver", log["time"].dt.floor("100ms")]).first()
    log = log.drop(columns="time").reset_index().sort_values("time")
    both = pd.merge_asof(log, glances, left_on="time", right_on="Start", by="driver")
    both["area"] = both["Target"].map(AREAS).where(both["time"] < both["End"])
    return both.drop(columns=["Start", "End", "Target"])


def main(folder: Path) -> None:
    frames = frames_of(folder)
    sketch = pilot.init(frames, label="area", episode="driver", time="time")
    policy = sketch.synthesize(frames, folds=3)
    policy.save(folder / "glances.pilot")
    print(*policy.rules["sentence"], sep="\n")

    assert policy.summary is not None
    print(policy.summary.stability[["from", "to", "comparison", "found"]])
    policy.summary.folds.to_csv(folder / "folds.csv", index=False)

    report = policy.report(frames)
    report.save(folder / "report.html")
    report.figures["states"].save(folder / "states.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
