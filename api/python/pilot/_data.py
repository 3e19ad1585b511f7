"""From DataFrames to the columns that the engine views. Numbers are not copied here."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pilot import _core

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = (
    pd.DataFrame | Iterable[pd.DataFrame] | Mapping[Any, pd.DataFrame] | Path | Iterable[Path]
)
"""A DataFrame, a list or a dict of them, or the paths of files and folders."""

MASKED = (pd.arrays.IntegerArray, pd.arrays.FloatingArray)


class Column(NamedTuple):
    """`values` are numbers, seconds since 1970 or positions in `levels`, as `kind` says."""

    kind: str
    values: Any
    absent: Any = None
    levels: tuple[str, ...] = ()


def header(name: Hashable) -> str:
    return (
        "_".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)
    )


def texts(cells: Any) -> Column:
    if cells.dtype == object:
        cells = cells.to_numpy()
    try:
        codes, levels = pd.factorize(cells)
    except TypeError:  # cells such as lists, which have no hash
        codes, levels = pd.factorize(np.array([str(cell) for cell in cells], object))
    return Column("texts", codes, levels=tuple(map(str, levels)))


def seconds(cells: Any) -> Any:
    """Whole seconds and their fraction are rounded apart, as those of a date in a file are."""
    unit, count = np.datetime_data(cells.dtype)
    ticks = np.timedelta64(1, "s") // np.timedelta64(count, unit)
    whole, rest = np.divmod(cells.view(np.int64), ticks)
    values = whole + rest / ticks
    values[np.isnat(cells)] = np.nan
    return values


def column(cells: Any, use: _core.Use) -> Column:
    """Of a Series or an Index."""
    dtype = cells.dtype
    if isinstance(dtype, np.dtype) and dtype.char in "fd" and dtype.isnative:
        return Column("numbers", cells.values)
    if isinstance(dtype, pd.CategoricalDtype):
        return Column("texts", cells.array.codes, levels=tuple(map(str, dtype.categories)))
    if isinstance(dtype, pd.PeriodDtype):
        return column(pd.PeriodIndex(cells).to_timestamp(), use)
    if dtype.kind == "M":
        return Column("dates", seconds(pd.DatetimeIndex(cells).values))
    if dtype.kind == "m":
        lengths = seconds(pd.TimedeltaIndex(cells).values)
        if use.second is None:
            return Column("dates", lengths)
        return Column("numbers", lengths * use.second)
    if dtype == np.bool_:
        return Column("texts", cells.to_numpy().view(np.int8), levels=("False", "True"))
    # A double would merge ids of more than 15 digits.
    if dtype.kind not in "iuf" or (use.names and dtype.itemsize == 8 and has_long_ids(cells)):
        return texts(cells)
    if not isinstance(dtype, np.dtype):
        if isinstance(cells.array, MASKED):
            return Column("numbers", cells.array._data, np.ascontiguousarray(cells.array._mask))
        return Column("numbers", cells.to_numpy(np.float64, na_value=np.nan))
    values = cells.to_numpy()
    is_plain = dtype.isnative and dtype.char not in "eg"
    return Column("numbers", values if is_plain else values.astype(np.float64))


def has_long_ids(cells: Any) -> bool:
    return cells.dtype.kind in "iu" and bool((abs(cells) > 2**53).any())


def sheet(
    name: str, frame: pd.DataFrame, program: _core.Program | None, label: str, only_runs: bool
) -> _core.Sheet:
    """The index's named levels count as columns. Only what the program may read is looked at."""
    names = frame.columns.tolist()
    headers = [header(name) for name in names]
    is_clock = frame.index.name is None and frame.index.dtype.kind in "mM"
    is_free = is_clock and all(name.strip().lower() != "time" for name in headers)
    index_names = ["time"] if is_free else frame.index.names
    levels = [
        level
        for level, name in enumerate(index_names)
        if name is not None and header(name) not in headers
    ]
    headers[:0] = [header(index_names[level]) for level in levels]

    def cells(at: int) -> Any:
        if at < len(levels):
            return frame.index.get_level_values(levels[at])
        at -= len(levels)
        return frame[names[at]] if is_plain else frame.iloc[:, at]

    is_plain = frame.columns.is_unique and frame.columns.nlevels == 1
    if program is None:
        uses = dict.fromkeys(range(len(headers)), _core.Use())
    else:
        uses = _core.uses(program, headers, label, only_runs)
    columns = {at: column(cells(at), use) for at, use in uses.items()}
    return name, len(frame), headers, columns


class Recordings:
    """What a caller gave as data: frames by their names, or else paths."""

    def __init__(self, data: Data) -> None:
        self.frames: dict[str, pd.DataFrame] = {}
        self.paths: list[str] = []
        if isinstance(data, pd.DataFrame):
            self.frames["data"] = data
            return
        if isinstance(data, (str, os.PathLike)):
            data = [data]
        if isinstance(data, Mapping):
            given = {str(name): part for name, part in data.items()}
        elif isinstance(data, Iterable) and not isinstance(data, (np.ndarray, pd.Series, bytes)):
            given = {f"data[{at}]": part for at, part in enumerate(data)}
        else:
            given = {"": None}
        if all(isinstance(part, pd.DataFrame) for part in given.values()):
            self.frames = given
        elif not isinstance(data, Mapping) and all(
            isinstance(part, (str, os.PathLike)) for part in given.values()
        ):
            self.paths = [os.fspath(part) for part in given.values()]
        else:
            raise TypeError(
                "data is a DataFrame, a list or a dict of DataFrames, or paths, "
                f"and not this {type(data).__name__}"
            )

    def view(
        self, program: _core.Program | None, label: Hashable = None, only_runs: bool = False
    ) -> _core.View:
        if not self.frames:
            return _core.View.of_paths(self.paths)
        read = "" if label is None else header(label)
        return _core.View.of_sheets(
            [sheet(name, frame, program, read, only_runs) for name, frame in self.frames.items()]
        )

    def index(self) -> pd.Index | None:
        """Of all the frames, end to end."""
        indexes = [frame.index for frame in self.frames.values()]
        if len(indexes) > 1:
            return indexes[0].append(indexes[1:])
        return indexes[0] if indexes else None


def frame_of(columns: Sequence[_core.Column], index: pd.Index | None = None) -> pd.DataFrame:
    """The DataFrame takes over the engine's memory. Texts become categories."""
    cells = [
        np.asarray(values)
        if levels is None
        else pd.Categorical.from_codes(np.asarray(values), levels)
        for _, values, levels in columns
    ]
    names = [name for name, _, _ in columns]
    if len(set(names)) == len(names):
        return pd.DataFrame(dict(zip(names, cells)), index=index, copy=False)
    return pd.DataFrame(dict(enumerate(cells)), index=index, copy=False).set_axis(names, axis=1)
