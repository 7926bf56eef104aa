"""Small synthetic estates of compute, and their facts and verdicts."""

from datetime import date
from functools import cache

from scanner.analysis.context import Context, Settings
from scanner.analysis.facts import facts_by_name
from scanner.azure import ids, types
from scanner.graph.graph import Graph
from scanner.model.estate import Estate, SourceKind
from scanner.model.resource import Resource
from scanner.model.values import Cause, Unknown
from scanner.policy.engine import evaluate
from scanner.policy.library import load_library

SUBSCRIPTION = "/subscriptions/s"
GROUP = f"{SUBSCRIPTION}/resourceGroups/rg"
ND, NC, CPU = "Standard_ND96isr_H100_v5", "Standard_NC24ads_A100_v4", "Standard_D8s_v5"
OPEN = Unknown("parameter 'x' has no value", Cause.INPUT, ("x",))


def resource(resource_type, name, scope=GROUP, **body):
    return Resource(ids.build_id(scope, resource_type, *name.split("/")), resource_type, body)


def vm(name, size=NC, scope=GROUP, tags=None, **properties):
    properties = {"hardwareProfile": {"vmSize": size}, **properties}
    return resource(types.VM, name, scope, tags=tags, properties=properties)


def scale_set(name, size=NC, capacity=4, scope=GROUP, tags=None, **properties):
    sku = {"name": size, "capacity": capacity}
    return resource(types.SCALE_SET, name, scope, tags=tags, sku=sku, properties=properties)


def node_pool(name, size=NC, **properties):
    return resource(types.AKS_POOL, f"aks/{name}", properties={"vmSize": size, **properties})


def context_of(*resources, kind=SourceKind.LIVE, **settings):
    return Context(Graph(Estate(kind, resources=list(resources))), Settings(date(2026, 1, 1), **settings))


def fact(name, subject, *others, **options):
    return facts_by_name()[name].compute(context_of(subject, *others, **options), subject)


@cache
def pool_policies():
    """The built-in policies about compute."""
    return [
        policy.compile()
        for policy in load_library().values()
        if policy.info.category in ("gpu", "reliability", "cost") or policy.info.id.startswith("training-")
    ]


def verdicts(*resources, **options):
    """Statuses by policy and resource name."""
    outcome = evaluate(context_of(*resources, **options), pool_policies(), keep_all=True)
    return {
        (each.policy.info.id, each.resource.name): each.decision.status.value for each in outcome.verdicts
    }
