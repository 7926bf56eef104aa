"""Which sets of variable files a root is evaluated under."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scanner.collectors.interface import FileRequest
from scanner.collectors.terraform.configuration import names
from scanner.collectors.terraform.configuration.library import Library
from scanner.collectors.terraform.configuration.module import Module
from scanner.model.errors import InputError

_NOT_AN_ENVIRONMENT = re.compile(r"(?<![a-z])(example|sample|template|backend)s?(?![a-z])")


class Variant(NamedTuple):
    name: str
    files: list[Path]
    """A later file overrides an earlier one."""


def variants(library: Library, request: FileRequest, root: Module, nearby: list[Path]) -> list[Variant]:
    """`nearby` holds the variable files that lie with the root."""
    automatic = [path for path in library.listing(root.folder) if names.loads_itself(path.name)]
    automatic.sort(key=lambda path: (".auto." in path.name, path.name))
    if given := given_files(library, request, root):
        return [Variant("", automatic + given)]
    offered = [
        path
        for path in nearby
        if path not in automatic
        and (path in request.named or not _NOT_AN_ENVIRONMENT.search(path.name.lower()))
        and _suits(library, path, root, share=0.5)
    ]
    found = [Variant(library.workspace.name(path), [*automatic, path]) for path in offered]
    required = {
        name for name, block in root.declared("variable").items() if "default" not in block.attributes
    }
    lacking = required - _names_in(library, automatic) - request.variables.keys()
    # Where these files supply a required value, nobody can apply the root without one of them.
    return found if lacking & _names_in(library, offered) else [Variant("", automatic), *found]


def given_files(library: Library, request: FileRequest, root: Module) -> list[Path]:
    """Those from --var-file that are meant for this root. As in Terraform, they may have any name."""

    def is_meant(path: Path) -> bool:
        if path.name.lower().endswith(names.VARIABLE_SUFFIXES):
            return _suits(library, path, root, share=0)
        assigned = _names_in(library, [path])
        return "$schema" not in assigned and not assigned.isdisjoint(root.declared("variable"))

    return list(filter(is_meant, request.var_files))


def sets_nothing(library: Library, path: Path) -> bool:
    return path.name.lower().endswith(names.VARIABLE_SUFFIXES) and not _names_in(library, [path])


def _suits(library: Library, path: Path, root: Module, share: float) -> bool:
    """Whether the root declares enough of what the file sets."""
    try:
        assigned = library.variable_file(path).attributes.keys()
    except InputError:
        return True  # reading it again makes the gap
    declared = len(assigned & root.declared("variable").keys())
    return declared > 0 and declared >= share * len(assigned)


def _names_in(library: Library, paths: Iterable[Path]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        try:
            found.update(library.variable_file(path).attributes)
        except InputError:
            continue
    return found
