"""Runs an exported policy on NumPy arrays.

pilot export braking.pilot -o braking.so
python3 run_policy.py braking.so
"""

import ctypes
import sys
from collections.abc import Mapping
from itertools import count, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Policy:
    """A library from `pilot export -o NAME.so`. `name` is its prefix, if not the file's stem."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self._library = ctypes.CDLL(str(path.resolve()))
        self._prefix = f"{name or path.stem}_"
        self.columns = self._names("column_names")
        self.actions = self._names("action_names")

    def _names(self, function: str) -> list[str]:
        listing = self._library[self._prefix + function]
        listing.restype = ctypes.POINTER(ctypes.c_char_p)
        names = listing()
        return [name.decode() for name in takewhile(bool, (names[i] for i in count()))]

    def run(
        self, episode: Mapping[str, ArrayLike]
    ) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """Each frame's likeliest action and its probabilities, as `pilot run` gives them."""
        table = np.array([episode[name] for name in self.columns], dtype=np.float64)
        _, frames = table.shape
        columns = (ctypes.c_void_p * len(table))(
            *(column.ctypes.data for column in table)
        )
        actions = np.empty(frames, dtype=np.int32)
        p = np.empty((frames, len(self.actions)))

        state = ctypes.create_string_buffer(
            self._library[self._prefix + "state_size"]()
        )
        self._library[self._prefix + "init"](state)
        self._library[self._prefix + "run"](
            state, columns, ctypes.c_size_t(frames), actions.ctypes, p.ctypes, None
        )
        return actions, p


def main() -> None:
    policy = Policy(Path(sys.argv[1]))
    gap = np.linspace(60, 10, 6)
    actions, p = policy.run({"gap": gap, "closing": np.full(6, 9.0)})
    for metres, action, belief in zip(gap, actions, p, strict=True):
        print(f"{metres:.0f} m: {policy.actions[action]} {belief[action]:.4f}")


if __name__ == "__main__":
    main()
