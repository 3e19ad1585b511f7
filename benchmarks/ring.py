"""ring.py ACTIONS COLUMNS FRAMES: synthetic labelled frames, as CSV on standard output.

The actions form a ring, and each is left when one of the wandering columns rises above 1.
"""

import sys

import numpy as np


def main(actions: int, columns: int, frames: int) -> None:
    random = np.random.default_rng(0)
    values = np.zeros(columns)
    action = 0
    print(*(f"c{i}" for i in range(columns)), "action", sep=",")
    for _ in range(frames):
        values = 0.9 * values + 0.436 * random.normal(size=columns)
        if values[(7 * action + 3) % columns] > 1 + 0.1 * random.logistic():
            action = (action + 1) % actions
        print(*(f"{value:.3f}" for value in values), f"S{action:02}", sep=",")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
