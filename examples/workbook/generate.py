"""Writes a synthetic study: glances.xlsx, with a sheet of glance intervals for each driver, and
vehicle.csv, a log at 20 Hz.

python3 generate.py FOLDER

These drivers look at the mirror while the indicator is on, and at the phone below 30 km/h.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

DRIVERS = 6
FRAMES = 3000
STEP = pd.Timedelta("50ms")


def drive(random: np.random.Generator, start: pd.Timestamp) -> pd.DataFrame:
    seconds = np.arange(FRAMES) * STEP.total_seconds()
    speed = 50 + 40 * np.sin(seconds / 6 + random.uniform(0, 6)) + random.normal(0, 0.5, FRAMES)
    indicator = np.repeat(random.random(FRAMES // 60) < 0.25, 60)
    return pd.DataFrame(
        {
            "time": pd.date_range(start, periods=FRAMES, freq=STEP),
            "speed [km/h]": speed.round(1),
            "indicator": np.where(indicator, "on", "off"),
            "cabin [dB]": random.normal(60, 3, FRAMES).round(1),
        }
    )


def glances(random: np.random.Generator, log: pd.DataFrame) -> pd.DataFrame:
    targets = ["Forward"]
    for speed, indicator in zip(log["speed [km/h]"][1:], log["indicator"][1:]):
        if targets[-1] != "Forward":
            targets.append("Forward" if random.random() < 0.08 else targets[-1])
        elif indicator == "on" and random.random() < 0.08:
            targets.append(random.choice(["Left mirror", "Right mirror"]))
        else:
            targets.append("Phone" if speed < 30 and random.random() < 0.08 else "Forward")
    target = pd.Series(targets)
    starts = target != target.shift()
    begin = log["time"][starts]
    end = begin.shift(-1, fill_value=log["time"].iloc[-1] + STEP)
    return pd.DataFrame({"Start": begin, "End": end, "Target": target[starts]})


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    logs = {
        f"P{driver + 1:02}": drive(
            random, pd.Timestamp("2024-05-06 09:00") + pd.Timedelta(days=driver)
        )
        for driver in range(DRIVERS)
    }
    folder.mkdir(parents=True, exist_ok=True)
    pd.concat(logs, names=["driver"]).droplevel(1).to_csv(folder / "vehicle.csv")
    with pd.ExcelWriter(folder / "glances.xlsx") as workbook:
        for driver, log in logs.items():
            glances(random, log).to_excel(workbook, sheet_name=driver, index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
