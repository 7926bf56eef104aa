"""Whether nodes can reach each other over InfiniBand."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import ip_network

from scanner.analysis.context import Context
from scanner.analysis.fact import Argument, Clue, Fact, Item
from scanner.analysis.members import listed
from scanner.analysis.pools import POOL_READS, pool_of
from scanner.analysis.pools.declare import at, pool_fact
from scanner.analysis.pools.machines import ScaleSet, VirtualMachine
from scanner.analysis.pools.peers import Group, group_for
from scanner.analysis.pools.view import Pool
from scanner.analysis.unknowns import doubt_among, folded_text, is_on, is_word, truth, unless
from scanner.azure.types import VNET
from scanner.model.paths import dig, walk
from scanner.model.resource import Resource
from scanner.model.values import (
    HOLE_OPEN,
    Cause,
    KeyPath,
    Truth,
    Unknown,
    Value,
    all_of,
    any_of,
    negate,
    readable,
)

_FLEXIBLE = Unknown(
    "Azure's own pages disagree on whether InfiniBand works in a Flexible scale set; test it, or use Uniform",
    Cause.UNMODELLED,
)
_SET_NOT_SEEN = Unknown("its scale set is not in the scan", Cause.NOT_COLLECTED)
_MAY_DIFFER = Unknown("the names of their sets are settled at deployment", Cause.DEPLOY_TIME)


def _set_of(pool: Pool) -> Value:
    found = [
        dig(pool.resource.body, f"properties.{name}.id")
        for name in ("availabilitySet", "virtualMachineScaleSet")
    ]
    return next((each for each in found if folded_text(each)), doubt_among(found))


def _in_one_set(group: Group) -> Truth:
    sets = [(_set_of(pool), belongs) for pool, belongs in group.pools]
    sure = [found for found, belongs in sets if belongs is True]
    names = {folded_text(found) for found in sure} - {None}
    if (
        any(found is None for found in sure)
        or len({name for name in names if HOLE_OPEN not in str(name)}) > 1
    ):
        return False
    odd = [entry for entry in sets if folded_text(entry[0]) not in names]
    doubt = doubt_among(value for entry in odd for value in entry)
    return unless(doubt if doubt is not None or len(names) < 2 else _MAY_DIFFER)


def _one_set(pool: Pool) -> Truth:
    if pool.kind == "aks-node-pool":
        return negate(is_word(pool.read("fabric"), "virtualmachines"))
    if pool.kind != "vm":
        return True
    group = group_for(pool.context, pool.resource)
    if "one set" not in group.memo:
        group.memo["one set"] = _in_one_set(group)
    answer: Truth = group.memo["one set"]
    return answer


def _one_placement_group(pool: Pool) -> Truth:
    if isinstance(pool, VirtualMachine):
        return any_of((negate(pool.in_scale_set), _SET_NOT_SEEN))
    if not isinstance(pool, ScaleSet):
        return pool.kind != "cyclecloud-node-array" or is_on(pool.read("fabric"))
    if is_on(dig(pool.resource.body, pool.PATHS["fabric"])) is True:
        return True
    if pool.flexible is False:
        return is_on(pool.read("fabric"))
    return _FLEXIBLE if pool.flexible is True else pool.flexible


def _range_item(vnet: Resource, path: KeyPath, prefix: str) -> Item:
    name = readable(vnet.name)
    clue = Clue(f"{name} has the address space {prefix}", vnet, path, decides=True)
    return Item(
        {"vnet": name, "prefix": prefix}, f"{name} {prefix}", lambda: (clue,), (f"{vnet.key} {prefix}",)
    )


def _ranges(pool: Pool, cidr: str) -> Iterator[tuple[Value, Truth]]:
    wanted = ip_network(cidr, strict=False)

    def overlaps(prefix: Value) -> bool:
        try:
            return ip_network(str(prefix), strict=False).overlaps(wanted)
        except ValueError:
            return False

    for subnet in pool.subnets.links:
        for vnet in pool.graph.resolve(pool.resource, subnet.resource.id, VNET).links:
            for path, prefix, doubt in walk(vnet.resource.body, "properties.addressSpace.addressPrefixes[*]"):
                there = all_of((truth(prefix, overlaps), unless(doubt), unless(subnet.doubt)))
                yield _range_item(vnet.resource, path, prefix if isinstance(prefix, str) else "?"), there
    if pool.subnets.doubt is not None:
        yield pool.subnets.doubt.bare(), pool.subnets.doubt


def _is_range(cidr: Value) -> bool:
    try:
        ip_network(cidr, strict=False)
    except (TypeError, ValueError):
        return False
    return isinstance(cidr, str)


def _overlapping(context: Context, resource: Resource, cidr: str) -> Value:
    pool = pool_of(context, resource)
    return None if pool is None else listed(_ranges(pool, cidr))


FACTS = (
    pool_fact(
        "fabric.one_set",
        "Whether its nodes, and the VMs that work with it, are all in one scale set or availability set.",
        _one_set,
        at("fabric"),
    ),
    pool_fact(
        "fabric.one_placement_group",
        "Whether its scale set is kept to one placement group.",
        _one_placement_group,
        at("fabric"),
    ),
    Fact(
        "fabric.overlapping_ranges",
        "The address ranges of its virtual networks that overlap a given range.",
        _overlapping,
        reads=POOL_READS,
        arguments={"cidr": Argument("The range, such as 172.16.0.0/16.", "an address range", _is_range)},
        fields={"vnet": "The network's name.", "prefix": "Its range."},
    ),
)
