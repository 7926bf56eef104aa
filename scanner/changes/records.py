"""The stored form of findings, which baselines and history records share.

A record is JSON with its summary on the first line and one finding on each line after, so that it diffs
well and a trend can be drawn without reading whole files.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from scanner.files import limits
from scanner.files.atomic import write_atomically
from scanner.files.text import read_text
from scanner.files.workspace import leads_out, require_no_way_out
from scanner.model.errors import InputError, LimitError
from scanner.model.estate import SourceKind
from scanner.model.location import Location
from scanner.model.result import ResourceRef, Result, Severity, Status

VERSION = 1
_RESOURCE_TEXTS = (
    "id",
    "type",
    "name",
    "address",
    "root",
    "subscription",
    "resource_group",
    "region",
    "owner",
)
_OPENS_FINDINGS = ', "findings": ['


def encode(result: Result, *, with_lines: bool) -> dict[str, Any]:
    """Lines are left out of a baseline, which would otherwise change whenever code moves."""
    resource = result.resource
    entry = {
        "policy": result.policy,
        "status": result.status,
        "severity": result.severity,
        "message": result.message,
        "details": result.details,
        "fingerprint": result.fingerprint,
        "resource": {
            key: getattr(resource, key) for key in (*_RESOURCE_TEXTS, "source") if getattr(resource, key)
        },
    }
    return entry | {"location": result.location[:2]} if with_lines and result.location else entry


def decode(entry: Mapping[str, Any]) -> Result:
    stored = entry["resource"]
    texts: dict[str, Any] = {key: str(stored[key]) for key in _RESOURCE_TEXTS if key in stored}
    place = entry.get("location")
    return Result(
        policy=str(entry["policy"]),
        status=Status(entry["status"]),
        severity=Severity(entry["severity"]),
        message=str(entry["message"]),
        fingerprint=str(entry["fingerprint"]),
        resource=ResourceRef(source=SourceKind(stored["source"]), **texts),
        location=Location(str(place[0]), int(place[1])) if place else None,
        details=tuple(map(str, entry["details"])),
    )


def write(path: Path, kind: str, summary: Mapping[str, Any], findings: Iterable[Mapping[str, Any]]) -> None:
    head = json.dumps({"format": kind, "version": VERSION, **summary}).removesuffix("}")
    lines = ",\n".join(map(json.dumps, findings))
    write_atomically(path, f"{head}{_OPENS_FINDINGS}\n{lines}\n]}}\n".encode())


def read(path: Path, kind: str) -> dict[str, Any]:
    require_no_way_out(path, path.as_posix())
    return _parse(read_text(path, path.as_posix(), limits.DATA_FILE_BYTES), path, kind)


def read_summary(path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file() or leads_out(path):
        return read(path, kind)  # which says why it cannot be read
    with suppress(OSError, UnicodeError), path.open(encoding="utf-8") as stream:
        first = stream.readline(limits.SOURCE_FILE_BYTES).rstrip()
        if first.startswith("{") and first.endswith(_OPENS_FINDINGS):
            return _parse(first + "]}", path, kind)
    return read(path, kind)


def _parse(text: str, path: Path, kind: str) -> dict[str, Any]:
    name = path.as_posix()
    if 4 * (text.count("{") + text.count("[")) + text.count(",") > limits.SNAPSHOT_VALUES:
        raise LimitError("it holds too many values to read", name)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"invalid JSON: {error.msg}", name, error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise InputError("invalid JSON: nested too deeply, or a number is too long", name) from None
    if not isinstance(document, dict) or document.get("format") != kind:
        raise InputError(f"this is not an {kind} file", name)
    if str(document.get("version")) != str(VERSION):
        cause = f"this aiscan reads format version {VERSION}, not {document.get('version')}"
        raise InputError(cause, name)
    return document


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a damaged record trips into a message about that file."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"the file is damaged: {cause}", path.as_posix()) from None
