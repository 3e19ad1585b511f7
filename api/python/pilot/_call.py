"""One call into the engine: its warnings, its progress, and Ctrl-C."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from types import FrameType
from typing import NamedTuple, TypeVar

from pilot import _core
from pilot._errors import Warning

T = TypeVar("T")


class Progress(NamedTuple):
    """How far a search is. `size` counts the comparisons of the best policy so far."""

    seconds: float
    stage: str
    candidates: int
    size: int

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s  {self.stage}: {self.candidates} candidates, "
            f"best has {self.size} comparisons"
        )


def warn(message: str) -> None:
    """Points at the nearest caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Warning, stacklevel=level)


def call(job: Callable[[_core.Call], T]) -> T:
    """Runs a job. Its warnings are given even if it fails, as they may say why."""
    state = _core.Call()
    try:
        return job(state)
    finally:
        for message in state.warnings:
            warn(message)


class StatusLine:
    """One line on standard error, which is wiped at the end."""

    def __init__(self) -> None:
        self.width = 0

    def show(self, what: object) -> None:
        text = str(what)
        print("\r" + text.ljust(self.width), end="", file=sys.stderr, flush=True)
        self.width = len(text)

    def wipe(self) -> None:
        if self.width > 0:
            print("\r" + " " * self.width, end="\r", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def search(
    job: Callable[[_core.Call], T], progress: bool | Callable[[Progress], object] | None
) -> T:
    """Runs a job on another thread, so that this one can show progress and hear Ctrl-C."""
    start = time.monotonic()
    line = StatusLine()
    if progress is None:
        progress = is_watched()
    show = progress if callable(progress) else line.show if progress else None

    def follow(state: _core.Call) -> T:
        pool = ThreadPoolExecutor(1, "pilot")
        try:
            outcome = pool.submit(job, state)
            try:
                while not wait([outcome], timeout=0.1).done:
                    if show is not None:
                        show(Progress(time.monotonic() - start, *state.progress))
            except KeyboardInterrupt:
                state.interrupt()  # and a second Ctrl-C gives up on the result
            return outcome.result()
        finally:
            state.interrupt()
            pool.shutdown(wait=False)
            line.wipe()

    return call(follow)
