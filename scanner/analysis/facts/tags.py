"""The tags by which costs are charged back."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from scanner.analysis.context import Context
from scanner.analysis.fact import Argument, Clue, Fact, Item
from scanner.analysis.members import listed
from scanner.analysis.pools import POOL_READS, pool_of
from scanner.analysis.pools.membership import group_of
from scanner.analysis.unknowns import is_set, truth
from scanner.azure import ids
from scanner.model.paths import dig
from scanner.model.resource import Resource
from scanner.model.values import PartialObject, Truth, Value, any_of, negate


def _tag_key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower())).replace("centre", "center")


def _has_tag(tags: Value, wanted: str) -> Truth:
    if not isinstance(tags, dict):
        return truth(tags, lambda known: isinstance(known, dict) and _has_tag(known, wanted))
    filled = [is_set(value) for key, value in tags.items() if _tag_key(str(key)) == wanted]
    return any_of([*filled, tags.rest] if isinstance(tags, PartialObject) else filled)


def _missing_tags(context: Context, resource: Resource, names: list[str]) -> Value:
    graph, pool = context.graph, pool_of(context, resource)
    sources = [dig(resource.body, "tags") if pool is None else pool.tags]
    holder_id = resource.id
    for _ in range(min(resource.type_key.count("/") - 1, 3)):
        holder_id = ids.parent_of(holder_id)
        sources += [dig(link.resource.body, "tags") for link in graph.resolve(resource, holder_id).links]
    group = graph.get(group_of(resource))
    unseen = graph.unseen(ids.RESOURCE_GROUP_TYPE, resource) if graph.deployed else None
    sources.append(unseen if group is None else dig(group.body, "tags"))
    clues = partial(_explain_tags, context, resource, names)
    return listed(
        (
            Item({"name": name}, name, clues),
            negate(any_of(_has_tag(tags, _tag_key(name)) for tags in sources)),
        )
        for name in names
    )


def _explain_tags(context: Context, resource: Resource, names: list[str]) -> Iterator[Clue]:
    pool = pool_of(context, resource)
    yield Clue("", resource, pool.PATHS.get("tags", "tags") if pool else "tags")


FACTS = (
    Fact(
        "missing_tags",
        "Those of the given tags that neither the resource, its parents nor its resource group has.",
        _missing_tags,
        _explain_tags,
        POOL_READS,
        arguments={
            "names": Argument(
                "Tag names. Case, punctuation and the spelling of centre do not matter.",
                "a list of tag names",
                lambda names: isinstance(names, list) and all(isinstance(name, str) for name in names),
            )
        },
        fields={"name": "The tag's name."},
    ),
)
