"""Prints the seconds that pandas takes to read some columns of a folder's CSV files.

usage: load_pandas.py FOLDER COLUMN...
"""

import sys
import time
from pathlib import Path

import pandas as pd


def seconds(folder: Path, columns: list[str]) -> float:
    start = time.perf_counter()
    tables = [
        pd.read_csv(path, usecols=columns, dtype="float64")
        for path in sorted(folder.glob("*.csv"))
    ]
    if len(tables) > 1:
        pd.concat(tables)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(min(seconds(Path(sys.argv[1]), sys.argv[2:]) for _ in range(2)))
