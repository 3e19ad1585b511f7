"""What pilot raises, and what it warns with."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Diagnostic(NamedTuple):
    """One fault. Lines and columns count from 1, and are None where they are not known.

    In a program the end lies just past the last character at fault. In data a column is a field.
    """

    cause: str
    file: str | None
    line: int | None
    column: int | None
    end_line: int | None
    end_column: int | None
    text: str


class Error(ValueError):
    """A fault in a program, in data or in a call, with the command line's message.

    `diagnostics` lists the faults in the program or the data, as many as were found in one go.
    """

    __module__ = "pilot"

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class Warning(UserWarning):
    """What the command line prints after `warning:`."""

    __module__ = "pilot"
