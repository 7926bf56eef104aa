"""Finding the folder of a called module: a local one, or one that `terraform get` has installed."""

from __future__ import annotations

import json
import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from scanner.collectors.terraform.configuration.library import Library, local_folder
from scanner.collectors.terraform.configuration.module import Module
from scanner.model.errors import InputError

_EXACT_VERSION = re.compile(r"\s*+=?\s*+v?(\d++\.\d++\.\d++)\s*+")


class MissingModule(Exception):
    """The message completes "module 'x' ..." and gives the next step."""


class ModuleFinder:
    def __init__(self, library: Library, root: Module) -> None:
        self._library = library
        self._root = root

    def find(self, caller: Module, calls: tuple[str, ...], source: object, version: object) -> Module:
        """`calls` holds the name of each call from the root down to this one."""
        if not isinstance(source, str):
            raise MissingModule("has no source that is known before apply")
        folder = local_folder(caller.folder, source) or self._installed(".".join(calls), source, version)
        if not self._library.workspace.contains(folder):
            raise MissingModule("lies outside the repository, so it was not read")
        if not self._library.sources(folder):
            raise MissingModule(f"has no Terraform files in {self._library.workspace.name(folder)}")
        return self._library.module(folder)

    def _installed(self, key: str, source: str, version: object) -> Path:
        record = self._manifest.get(key)
        folder = record and Path(os.path.normpath(self._root.folder / record["Dir"].replace("\\", "/")))
        advice = f"run `terraform get` in {self._root.name}, then scan again"
        if not record or not folder or not os.path.isdir(folder):
            raise MissingModule(f"({_without_credentials(source)}) is not installed; {advice}")
        exact = _EXACT_VERSION.fullmatch(version) if isinstance(version, str) else None
        # The manifest spells a source in full: with its host, its scheme and its .git.
        other_source = not _words(source) <= _words(str(record.get("Source", source)))
        if other_source or (exact and exact[1] != record.get("Version", exact[1])):
            raise MissingModule(f"is installed from another source or version; {advice}")
        return folder

    @cached_property
    def _manifest(self) -> dict[str, dict[str, Any]]:
        path = self._root.folder / ".terraform" / "modules" / "modules.json"
        try:
            records = json.loads(self._library.workspace.read_text(path))["Modules"]
            return {record["Key"]: record for record in records if isinstance(record["Dir"], str)}
        except (InputError, ValueError, LookupError, TypeError, RecursionError):
            return {}  # each remote module then gets its own gap


def _words(source: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", source.lower()))


def _without_credentials(source: str) -> str:
    address = source.partition("?")[0]
    return address.rpartition("@")[2] if "://" in address else address
