"""What the jobs give back, and how a notebook shows it."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pilot import _core
from pilot._data import Path


class Result(dict[str, Any]):
    """The object that the command prints with `--json`. Its `str` is what it prints without.

    As an attribute, a list or a dict of records is a DataFrame, and a dict of numbers a Series:
    `result["groups"]` is a list, and `result.groups` a table.
    """

    def __init__(self, data: dict[str, Any], text: str) -> None:
        super().__init__(data)
        self._text = text

    def table(self, *keys: str) -> pd.DataFrame:
        """The records under these keys, as in `table("durations", "actions")`.

        A key after a table's own gives a row for each record within its rows, beside what names
        the row: `table("rules", "numbers")`.
        """
        value: Any = self
        for at, key in enumerate(keys):
            if isinstance(value, list) or (
                key not in value and is_table(value) and value is not self
            ):
                return inner_table(value, keys[at:])
            value = value[key]
        if not is_table(value):
            raise KeyError(f"{keys} holds no records")
        return table_of(value)

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(f"this result has no {key!r}; it has {', '.join(self)}")
        value = self[key]
        if value and is_table(value):
            return table_of(value)
        return pd.Series(value, name=key) if isinstance(value, dict) else value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return self._text.rstrip("\n") or super().__repr__()


def is_table(value: object) -> bool:
    rows = list(value.values()) if isinstance(value, dict) else value
    return isinstance(rows, list) and all(isinstance(row, dict) for row in rows)


def table_of(records: Any) -> pd.DataFrame:
    if isinstance(records, dict):
        return pd.json_normalize(list(records.values())).set_axis(list(records))
    return pd.json_normalize(records)


def inner_table(records: Any, keys: tuple[str, ...]) -> pd.DataFrame:
    rows = []
    for name, outer in records.items() if isinstance(records, dict) else enumerate(records):
        names = {key: outer[key] for key in ("name", "from", "to", "line") if key in outer}
        inner = outer
        for key in keys:
            inner = inner[key]
        rows += [{**(names or {"name": name}), **row} for row in inner]
    return pd.json_normalize(rows)


def save(path: Path, content: bytes) -> None:
    _core.write_file(os.fspath(path), content)


@dataclass(frozen=True)
class Picture:
    """A figure, which a notebook shows."""

    svg: str = field(repr=False)
    width: float

    def save(self, path: Path) -> None:
        """Writes SVG if the name ends in .svg, and otherwise PNG, which needs `rsvg-convert`."""
        save(path, _core.picture_file(os.fspath(path), self.svg, self.width))

    def _repr_svg_(self) -> str:
        return self.svg


class Report:
    """One page, which loads nothing: its `html`, and its `figures` by name. A notebook shows it."""

    def __init__(self, page: str, figures: dict[str, tuple[str, float]]) -> None:
        self.html = page
        self.figures = {name: Picture(*figure) for name, figure in figures.items()}

    def save(self, path: Path) -> None:
        """Writes the page, whole or not at all."""
        save(path, self.html.encode())

    def _repr_html_(self) -> str:
        # In a frame of its own, neither its styles nor its script reach the notebook.
        # Without the base, its links to its own sections would lead to the notebook's address.
        page = html.escape('<base href="about:srcdoc">' + self.html)
        return (
            f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{page}" '
            'title="pilot report" style="width: 100%; height: 800px; border: 0"></iframe>'
        )
