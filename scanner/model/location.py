"""Where a resource or one of its values was written."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from scanner.model.values import KeyPath


class Location(NamedTuple):
    file: str
    """Relative to the working directory, with forward slashes."""
    line: int
    column: int | None = None
    end_line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Origin(NamedTuple):
    value: Location
    """The line to change: the literal itself, a parameter's default, a caller's argument."""
    assignment: Location
    """Where the resource's property is set."""
    via: tuple[Location, ...] = ()
    """Other lines that helped to decide the value: variables, conditions, arguments passed along."""
    attribute: str | None = None
    """Its name in the source language, where that is not ARM's: blob_properties.versioning_enabled."""


class SourceMap(Protocol):
    def origin(self, path: KeyPath) -> Origin | None:
        """Where the value at `path` of the body came from, or else the nearest written value around it.

        Keys ignore case. Asked only for what is reported, so it may do its work late.
        """
