"""From the types that the policies read to the rows that must be collected."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from scanner.azure.ids import RESOURCE_GROUP_TYPE, SUBSCRIPTION_TYPE
from scanner.azure.inline import INLINE_PARENT
from scanner.azure.types import ROLE_ASSIGNMENT, ROLE_DEFINITION
from scanner.collectors.live.sources import Source
from scanner.collectors.live.table import SOURCES
from scanner.collectors.snapshot.documents import ARM_TYPE
from scanner.model.estate import ANY_TYPE


def plan(wanted: Collection[str] | None) -> list[Source]:
    """The rows for these lower-case types (None for all), each after its parents."""
    asked = set(SOURCES if wanted is None or ANY_TYPE in wanted else ()) | set(wanted or ())
    asked = {INLINE_PARENT.get(key, key) for key in asked if ARM_TYPE.fullmatch(key)}
    asked = asked - {SUBSCRIPTION_TYPE.lower()} | {RESOURCE_GROUP_TYPE.lower()}
    if ROLE_DEFINITION.lower() in asked:
        asked.add(ROLE_ASSIGNMENT.lower())
    rows: dict[str, Source] = {}

    def add(key: str) -> None:
        if key not in rows:
            row = SOURCES.get(key) or _unlisted(key)
            parents = [parent.lower() for parent in row.parents]
            if row.extends:  # read only on those kinds of host that the policies look at
                parents = [
                    parent for parent in parents if "/".join(parent.split("/")[:2]) in asked
                ] or parents
            for parent in parents:
                add(parent)
            rows[key] = replace(row, parents=tuple(parents))

    for key in sorted(asked):
        add(key)
    return list(rows.values())


def _unlisted(key: str) -> Source:
    """Which table holds such a type is not known, so it is read from its provider."""
    parents = (key.rpartition("/")[0],) if key.count("/") > 1 else ()
    return Source(key, "", None, parents)
