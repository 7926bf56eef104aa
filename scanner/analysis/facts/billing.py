"""What a pool costs: power states, Advisor's recommendations and chargeback tags."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from scanner.analysis.context import Context, once_per_graph
from scanner.analysis.fact import Argument, Clue, Fact, Item
from scanner.analysis.members import listed
from scanner.analysis.pools import POOL_READS, pool_of
from scanner.analysis.pools.declare import pool_fact
from scanner.analysis.pools.machines import ScaleSet
from scanner.analysis.pools.membership import group_of
from scanner.analysis.pools.view import Pool
from scanner.analysis.unknowns import above, derive, doubt_among, is_set, shown, truth, unless
from scanner.azure import ids
from scanner.azure.regions import region_key
from scanner.azure.types import ADVISOR_RECOMMENDATION, SCALE_SET_INSTANCE
from scanner.model.paths import dig, walk
from scanner.model.resource import Resource
from scanner.model.values import Cause, PartialObject, Truth, Unknown, Value, all_of, any_of, negate, readable

_POWER_STATE = "properties.extended.instanceView.powerState.code"
_NO_POWER_STATE = Unknown("its power state was not collected", Cause.NOT_COLLECTED)
_ADVICE_BY_TYPE_ID = {
    "e10b1381-5f0a-47ff-8c7b-37bd13d7c974": "right-size",
    "94aea435-ef39-493f-a547-8408092c22a7": "right-size",
    "84b1a508-fc21-49da-979e-96894f1665df": "reservation",
    "89515250-1243-43d1-b4e7-f9437cedffd8": "savings-plan",
}
# Advisor adds types often, so one that is not listed is told by its wording.
_ADVICE_BY_WORDING = {
    "right-size": re.compile(r"right-?\s?siz|under-?(utili[sz]|us)ed"),
    "reservation": re.compile(r"(virtual machines?|vms?) reserv|reserved (virtual machine|vm)"),
    "savings-plan": re.compile(r"^(?!.*database).*savings plan"),
}


def _power_state(machine: Resource) -> Value:
    code = dig(machine.body, _POWER_STATE)
    if code is None:
        statuses = (found for _, found, _ in walk(machine.body, "properties.instanceView.statuses[*].code"))
        code = next((found for found in statuses if str(found).startswith("PowerState/")), _NO_POWER_STATE)
    return derive(code, lambda text: str(text).rpartition("/")[2])


def _machine(machine: Resource) -> Item:
    name = readable(machine.name)
    if machine.type_key == SCALE_SET_INSTANCE.lower():
        name = f"instance {name}"
    return Item(
        {"name": name, "power_state": _power_state(machine)}, name, lambda: (Clue("", machine, _POWER_STATE),)
    )


def _machines(pool: Pool) -> Value:
    if pool.kind == "vm":
        return [_machine(pool.resource)]
    instances = pool.graph.related(pool.resource, "instances")
    found = [*pool.members, *(link.resource for link in instances.links)]
    hidden = not found and above(pool.nodes, 0) is not False
    unseen = pool.more_members if isinstance(pool, ScaleSet) else None
    doubt = doubt_among(
        (None if pool.members else instances.doubt, unseen, _NO_POWER_STATE if hidden else None)
    )
    return [*map(_machine, found), *([] if doubt is None else [doubt])]


@once_per_graph
def _advice_by_scope(context: Context) -> dict[str, list[Resource]]:
    found = defaultdict(list)
    for advice in context.graph.of_type(ADVISOR_RECOMMENDATION):
        target = dig(advice.body, "properties.resourceMetadata.resourceId")
        found[target.lower() if isinstance(target, str) else ids.parent_of(advice.key)].append(advice)
    return found


def _kind_of(advice: Resource) -> Value:
    def by_wording(text: Value) -> str:
        return next(
            (kind for kind, words in _ADVICE_BY_WORDING.items() if words.search(str(text).lower())), "other"
        )

    def by_type(type_id: Value) -> Value:
        problem = dig(advice.body, "properties.shortDescription.problem")
        return _ADVICE_BY_TYPE_ID.get(str(type_id).lower()) or derive(problem, by_wording)

    return derive(dig(advice.body, "properties.recommendationTypeId"), by_type)


def _advice_item(advice: Resource, kind: Value) -> Item:
    details = dig(advice.body, "properties.extendedProperties")
    amount, currency = dig(details, "annualSavingsAmount"), dig(details, "savingsCurrency")
    saving = (
        f"{amount} {currency} a year"
        if isinstance(currency, str) and amount is not None
        else "an unstated amount"
    )
    problem = dig(advice.body, "properties.shortDescription.problem")
    clue = Clue(f"Advisor: {shown(problem if isinstance(problem, str) else kind)}", advice)
    name = derive(kind, lambda known: known.replace("-", " "))
    return Item({"kind": kind, "name": name, "saving": saving}, shown(kind), lambda: (clue,), (advice.key,))


def _concerns(pool: Pool, advice: Resource, kind: Value) -> Truth:
    """Reservations are recommended to the subscription, for one size in one region."""
    if kind != "reservation":
        return True
    details = dig(advice.body, "properties.extendedProperties")

    def same(advised: Value, own: Value) -> Truth:
        return truth(
            advised, lambda a: a is None or truth(own, lambda b: region_key(str(a)) == region_key(str(b)))
        )

    return all_of((same(dig(details, "sku"), pool.size), same(dig(details, "region"), pool.region)))


def _advice(pool: Pool) -> Iterator[tuple[Value, Truth]]:
    by_scope, resource = _advice_by_scope(pool.context), pool.resource
    if by_scope:
        subscription = f"/subscriptions/{ids.subscription_of(resource.key)}"
        for scope in (resource.key, *(member.key for member in pool.members), subscription):
            for advice in by_scope.get(scope, ()):
                kind = _kind_of(advice)
                dismissed = is_set(dig(advice.body, "properties.suppressionIds"))
                # Only a commitment is recommended to the subscription as a whole.
                if kind != "other" and (scope != subscription or kind != "right-size"):
                    yield (
                        _advice_item(advice, kind),
                        all_of((negate(dismissed), _concerns(pool, advice, kind))),
                    )
    doubt = pool.graph.unseen(ADVISOR_RECOMMENDATION, resource)
    if doubt is not None:
        yield doubt.bare(), unless(doubt)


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
    pool_fact(
        "pool.machines",
        "The VM itself, or the running machines of a scale set.",
        _machines,
        reads=("instances",),
        fields={"name": "Its name.", "power_state": "running, stopped, deallocated..."},
    ),
    pool_fact(
        "pool.advice",
        "Advisor's open cost recommendations that bear on it.",
        lambda pool: listed(_advice(pool)),
        reads=(ADVISOR_RECOMMENDATION,),
        fields={
            "kind": "right-size, reservation or savings-plan.",
            "name": "The kind, for messages.",
            "saving": "Advisor's estimate, for messages.",
        },
    ),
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
