"""Prints hmmlearn's nanoseconds a frame for forward-backward with three states, on synthetic data.

It times the posterior alone, with the emission densities given, in hmmlearn's faster mode.
"""

import timeit

import numpy as np
from hmmlearn import _hmmc

FRAMES = 100_000


def main() -> None:
    start = np.full(3, 1 / 3)
    moves = np.full((3, 3), 0.02) + 0.94 * np.eye(3)
    emission = np.random.default_rng(0).random((FRAMES, 3))

    def posterior() -> None:
        _, forward, scales = _hmmc.forward_scaling(start, moves, emission)
        backward = _hmmc.backward_scaling(start, moves, emission, scales)
        _hmmc.compute_scaling_xi_sum(forward, moves, backward, emission)
        both = forward * backward
        both /= both.sum(axis=1, keepdims=True)

    print(round(min(timeit.repeat(posterior, number=1, repeat=20)) / FRAMES * 1e9))


if __name__ == "__main__":
    main()
