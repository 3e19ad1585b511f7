"""Sketches and policies, with a method for each job."""

from __future__ import annotations

import html
import os
from collections.abc import Callable, Hashable, Iterable
from typing import Any, ClassVar, Literal, Self

import pandas as pd

from pilot import _core
from pilot._call import Progress, call, search, warn
from pilot._data import Data, Path, Recordings, frame_of, header
from pilot._results import Picture, Report, Result, save

Mode = Literal["filter", "policy", "smooth", "viterbi"]


def name_of(column: Hashable) -> str | None:
    return None if column is None else header(column)


def names_of(columns: Any) -> list[str]:
    """Of one column, or of a list of them."""
    if columns is None:
        return []
    is_many = isinstance(columns, Iterable) and not isinstance(columns, str)
    return [header(column) for column in (columns if is_many else [columns])]


class Program:
    """What sketches and policies share. A program never changes, so threads may share it."""

    _is_policy: ClassVar[bool] = False

    def __init__(self, text: str, path: Path | None = None) -> None:
        """As `parse`."""
        if not isinstance(text, str):
            raise TypeError(
                f"a program's text is a str, not {type(text).__name__}; `read` takes a path"
            )
        name = f"<{type(self).__name__.lower()}>" if path is None else os.fspath(path)
        self._program = _core.Program(text, name, self._is_policy)

    @classmethod
    def parse(cls, text: str, path: Path | None = None) -> Self:
        """Checks a program's text. `path` names it in messages, and is where `use` looks from."""
        return cls(text, path)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads and checks a .pilot file."""
        return cls(_core.read_source(os.fspath(path)), path)

    def save(self, path: Path) -> None:
        """Writes its text, whole or not at all."""
        save(path, str(self).encode(errors="surrogateescape"))

    @property
    def actions(self) -> list[str]:
        """The actions' names, in the order of their declaration."""
        return self._program.actions

    def formatted(self) -> Self:
        """The same program in the standard layout, as `pilot fmt` gives it."""
        return type(self)(_core.format(self._program), self._program.path)

    def check(
        self, data: Data | None = None, *, label: Hashable = None, base_sketches: bool = False
    ) -> Result:
        """What `pilot check` says of it, and of whether the data fits it."""
        view = self._view(data, label)
        return checked(str(self), self._program.path, view, label, base_sketches)

    def _view(self, data: Data | None, label: Hashable = None) -> _core.View | None:
        return None if data is None else Recordings(data).view(self._program, label)

    def _learn(self, data: Data, progress: Any, **options: Any) -> Policy:
        view = Recordings(data).view(self._program, options["label"])
        options["label"] = name_of(options["label"])
        options["report"] = "<policy>" if options.get("report") else None
        text, summary, front, page = search(
            lambda state: _core.synthesize(state, self._program, view, options), progress
        )
        policy = Policy(text)
        policy.summary = Result(*summary)
        policy._front = front
        if options["report"]:
            policy.training_report = Report(*page)
        if policy.summary["stopped"] == "interrupted":
            warn("the search was interrupted; this is the best policy so far")
        return policy

    def __str__(self) -> str:
        return self._program.text

    def __repr__(self) -> str:
        return str(self).rstrip("\n").encode(errors="replace").decode()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str(other) == str(self)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        rest = {name: value for name, value in vars(self).items() if name != "_program"}
        return type(self), (self._program.standalone_text, self._program.path), rest


class Sketch(Program):
    """A program that may have holes.

    `notes` says what `init` guessed or left out, if it made the sketch.
    """

    __module__ = "pilot"
    notes: tuple[str, ...] = ()

    def synthesize(
        self,
        data: Data,
        *,
        seed: int = 0,
        label: Hashable = None,
        folds: int | None = None,
        validate: bool = False,
        front: bool = False,
        report: bool = False,
        max_size: int | None = None,
        read_as: Literal["switches", "modes"] | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        progress: bool | Callable[[Progress], object] | None = None,
    ) -> Policy:
        """Fills the holes, as `pilot synth` does. Ctrl-C gives the best policy so far.

        Args:
            data: The demonstrations.
            seed: The same seed gives the same text, on any number of threads.
            label: The column of recorded actions, in place of the sketch's.
            folds: Also repeat the search with each Kth of the groups held out.
            validate: Hold out a fifth of the groups, and score on them too.
            front: Find `Policy.front` even if time is short or nothing was searched.
            report: Make `Policy.training_report`, with the folds and the held-out figures.
            max_size: At most this many comparisons.
            read_as: Fit the timing of the labels' switches, or follow them as modes.
            time_limit: End after this many seconds, with the best policy so far.
            threads: At most this many; by default one for each core.
            progress: Whether to show a line of progress, as by default in a terminal or a
                notebook; or a function that is told it ten times a second.
        """
        return self._learn(
            data,
            progress,
            seed=seed,
            label=label,
            folds=folds,
            validate=validate,
            front=front,
            report=report,
            max_size=max_size,
            read_as=read_as,
            time_limit=time_limit,
            threads=threads,
        )


class Policy(Program):
    """A program with no holes. Its `str` is the text that `pilot synth` writes.

    `summary` is what `pilot synth` says of it, or None if it was read or parsed.
    `training_report` is the page of `pilot synth --report`, if it was asked for.
    """

    __module__ = "pilot"
    _is_policy = True
    _front: tuple[tuple[int, str], ...] = ()
    summary: Result | None = None
    training_report: Report | None = None

    @property
    def front(self) -> dict[int, Policy]:
        """Ever smaller versions of a policy that was just learned, by their comparisons."""
        return {size: Policy(text) for size, text in self._front}

    @property
    def rules(self) -> pd.DataFrame:
        """A row for each rule: `from`, `to`, `line`, `condition` and `sentence`."""
        names = ["from", "to", "line", "condition", "sentence"]
        return pd.DataFrame(_core.rules(self._program), columns=names)

    def repair(
        self, data: Data, what: Literal["numbers", "rules", "all"] = "numbers", **options: Any
    ) -> Policy:
        """Refits the numbers, searches again from the rules, or searches all pairs of actions.

        It takes the options of `Sketch.synthesize`.
        """
        return self._learn(
            data, options.pop("progress", None), repair=what, **{"label": None, **options}
        )

    def run(self, data: Data, mode: Mode = "filter") -> pd.DataFrame:
        """The columns of `pilot run`, with the data's own index and order of rows.

        `mode` is "filter" to weigh the outputs so far, "policy" for the rules alone, "smooth" to
        weigh the whole episode, or "viterbi" for the likeliest path. Labels are never read.
        """
        given = Recordings(data)
        view = given.view(self._program, only_runs=True)
        columns = call(lambda state: _core.run(state, self._program, view, mode))
        return frame_of(columns, given.index())

    def evaluate(self, data: Data, *, label: Hashable = None) -> Result:
        """The figures of `pilot eval`, with tables such as `groups` and `switches`."""
        view = Recordings(data).view(self._program, label)
        options = {"label": name_of(label)}
        return Result(*call(lambda state: _core.evaluate(state, self._program, view, options)))

    def explain(
        self,
        data: Data,
        *,
        label: Hashable = None,
        frame: int | None = None,
        episode: Hashable = None,
    ) -> Result:
        """What each rule does on the data, with an interval for each number.

        With `frame`, why that frame went as it did. It counts from 0 through all the data or, as
        `run` does, within `episode`.
        """
        view = Recordings(data).view(self._program, label)
        options = {"label": name_of(label), "frame": frame, "episode": name_of(episode)}
        return Result(*call(lambda state: _core.explain(state, self._program, view, options)))

    def report(
        self,
        data: Data,
        *,
        label: Hashable = None,
        train: Data | None = None,
        scene: Path | None = None,
    ) -> Report:
        """The page of `pilot report`, and its figures.

        The baselines are fitted on `train`. `scene` is a PNG or JPEG file to lie under the point.
        """
        view = Recordings(data).view(self._program, label)
        training = self._view(train, label)
        options = {"label": name_of(label), "scene": scene and os.fspath(scene)}
        return Report(
            *call(lambda state: _core.report(state, self._program, view, training, options))
        )

    def simulate(
        self,
        data: Data,
        *,
        rollouts: int | None = None,
        seed: int = 0,
        episode: Hashable = None,
        start: int = 0,
        frames: int | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Lets the policy draw its own actions and outputs, on the recorded inputs.

        Args:
            data: The recordings.
            rollouts: How many; by default 1.
            seed: The same seed gives the same draws.
            episode: Use only this one.
            start: Follow the recording until this frame of each episode.
            frames: Stop after this many; by default at the episode's end.
            threads: At most this many; by default one for each core.
        """
        options = {
            "rollouts": rollouts,
            "seed": seed,
            "episode": episode,
            "start": start,
            "frames": frames,
            "threads": threads,
        }
        return frame_of(self._simulate("draws", data, options))

    def simulation_figures(
        self, data: Data, *, label: Hashable = None, train: Data | None = None, **options: Any
    ) -> Result:
        """The figures of `pilot simulate --figures`: durations, and the outputs by horizon.

        The baselines are fitted on `train`. It takes the options of `simulate`, with 64 rollouts.
        """
        view = self._view(train)
        return Result(*self._simulate("figures", data, {**options, "label": name_of(label)}, view))

    def heat_map(self, data: Data, *, scene: Path | None = None, **options: Any) -> Picture:
        """Where the first episode's rollouts go, over the PNG or JPEG file `scene`.

        It takes the options of `simulate`, with 256 rollouts.
        """
        options["scene"] = scene and os.fspath(scene)
        return Picture(*self._simulate("heat_map", data, options))

    def trace(self, data: Data, *, scene: Path | None = None, **options: Any) -> Picture:
        """The first episode's outputs over time. It takes the options of `heat_map`."""
        options["scene"] = scene and os.fspath(scene)
        return Picture(*self._simulate("trace", data, options))

    def _simulate(
        self, what: str, data: Data, options: dict[str, Any], train: _core.View | None = None
    ) -> Any:
        view = Recordings(data).view(self._program, options.get("label"))
        options["episode"] = name_of(options.get("episode"))
        return call(lambda state: _core.simulate(state, self._program, view, train, what, options))

    def c_header(self, name: str = "policy", *, single: bool = False) -> str:
        """One C99 header whose names start with `name`. `single` computes in float."""
        content, _ = call(
            lambda state: _core.export_c(state, self._program, None, name + ".h", single)
        )
        return content.decode(errors="surrogateescape")

    def export(self, path: Path, *, single: bool = False, verify: Data | None = None) -> Result:
        """Writes NAME.h, a C header, or NAME.so, a shared library, as `pilot export` does.

        With `verify`, the C is first compiled and compared with the engine on that data.
        """
        view = self._view(verify)
        content, result = call(
            lambda state: _core.export_c(state, self._program, view, os.fspath(path), single)
        )
        save(path, content)
        return Result(*result)

    def _repr_html_(self) -> str:
        return _core.card(self._program)


def checked(
    text: str, path: str, view: _core.View | None, label: Hashable, base_sketches: bool
) -> Result:
    options = {"label": name_of(label), "base_sketches": base_sketches}
    return Result(*call(lambda state: _core.check(state, text, path, view, options)))


def check(
    program: Program | Path,
    data: Data | None = None,
    *,
    label: Hashable = None,
    base_sketches: bool = False,
) -> Result:
    """Checks a program or a .pilot file, and whether the data fits it, as `pilot check` does.

    An `Error` lists the faults of a file's text together with the columns that the data lacks.
    """
    if isinstance(program, Program):
        return program.check(data, label=label, base_sketches=base_sketches)
    path = os.fspath(program)
    view = None if data is None else Recordings(data).view(None)
    return checked(_core.read_source(path), path, view, label, base_sketches)


def init(
    data: Data,
    *,
    label: Hashable = None,
    observe: Hashable | Iterable[Hashable] = None,
    ignore: Hashable | Iterable[Hashable] = None,
    episode: Hashable | Iterable[Hashable] = None,
    group: Hashable = None,
    time: Hashable = None,
    actions: int | None = None,
) -> Sketch:
    """A starter sketch from the columns of some data, as `pilot init` writes it.

    Its `notes` say what was guessed or left out.

    Args:
        data: The demonstrations.
        label: The column of recorded actions.
        observe: The columns in which the action shows; guessed if there is no label.
        ignore: Columns to leave out.
        episode: The columns that tell episodes apart; guessed by default, as are the next two.
        group: The column that says whose each episode is.
        time: The clock.
        actions: How many there are, with no label; by default held-out fit decides.
    """
    options = {
        "label": name_of(label),
        "observe": names_of(observe),
        "ignore": names_of(ignore),
        "episode": names_of(episode),
        "group": name_of(group),
        "time": name_of(time),
        "actions": actions,
    }
    view = Recordings(data).view(None)
    text, notes, warnings = _core.init(view, options)
    for message in warnings:
        warn(message)
    sketch = Sketch(text)
    sketch.notes = tuple(notes)
    return sketch
