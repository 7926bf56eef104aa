"""What holds across all the policies about compute."""

from copy import copy
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.azure import types
from scanner.model.estate import SourceKind
from tests.support.pools import CPU, NC, ND, OPEN, SUBSCRIPTION, node_pool, resource, scale_set, verdicts, vm

STOCK = {"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server"}
HPC = {"publisher": "microsoft-dsvm", "offer": "ubuntu-hpc", "sku": "2204"}

NEVER_TOGETHER = [
    # Each would undo the other.
    ("training-single-zone", "inference-availability-zones"),
    ("training-proximity-placement", "inference-availability-zones"),
    ("training-rdma-size", "inference-infiniband-unneeded"),
    ("rdma-driver", "inference-infiniband-unneeded"),
    ("batch-inter-node-communication", "inference-infiniband-unneeded"),
    ("training-one-fabric", "inference-infiniband-unneeded"),
    ("gpu-idle-minimum", "inference-min-instances"),
    ("spot-candidate", "inference-spot-only"),
    ("spot-candidate", "inference-min-instances"),
    ("gpu-auto-shutdown", "inference-min-instances"),
    # Both would report one cause.
    ("gpu-secure-boot-driver", "gpu-image-or-driver"),
    ("training-single-zone", "training-proximity-placement"),
    ("training-one-fabric", "training-proximity-placement"),
]


@st.composite
def pools(draw):
    def pick(*options):
        return draw(st.sampled_from(options))

    size = pick(ND, NC, CPU, "Standard_NC6s_v3", "Standard_NV36ads_A10_v5", "Standard_ND96isr_MI300X_v5")
    tags = {"workload": pick("training", "inference", "development", None), "env": pick("prod", "dev", None)}
    zones, nodes, spot, image = pick([], ["1"], ["1", "2"]), pick(1, 4), draw(st.booleans()), pick(STOCK, HPC)
    driver = {"publisher": "Microsoft.HpcCompute", "type": "NvidiaGpuDriverLinux"}
    profile = {
        "priority": "Spot" if spot else "Regular",
        "storageProfile": {"imageReference": image},
        "securityProfile": {"uefiSettings": {"secureBootEnabled": draw(st.booleans())}},
        "extensionProfile": {"extensions": pick([], [{"name": "gpu", "properties": driver}])},
    }
    kind = pick("vm", "scale-set", "aks", "ml", "online", "batch")
    if kind == "vm":
        found = [vm(f"pool-{number}", size, **profile) for number in range(min(nodes, 2))]
    elif kind == "scale-set":
        found = [
            scale_set(
                "pool", size, nodes, virtualMachineProfile=profile, singlePlacementGroup=pick(True, False)
            )
        ]
    elif kind == "aks":
        scaling = {
            "enableAutoScaling": draw(st.booleans()),
            "count": nodes,
            "minCount": pick(0, 1),
            "maxCount": nodes,
        }
        settings = {
            "availabilityZones": zones,
            "scaleSetPriority": profile["priority"],
            "mode": pick("User", "System"),
        }
        found = [node_pool("pool", size, tags=tags, **scaling, **settings)]
    elif kind == "ml":
        inner = {"vmSize": size, "scaleSettings": {"minNodeCount": pick(0, 1), "maxNodeCount": nodes}}
        found = [
            resource(
                types.ML_COMPUTE, "ws/pool", properties={"computeType": "AmlCompute", "properties": inner}
            )
        ]
    elif kind == "online":
        body = {"sku": {"capacity": nodes}, "properties": {"instanceType": size}}
        found = [resource(types.ML_ONLINE_DEPLOYMENT, "ws/chat/pool", **body)]
    else:
        properties = {
            "vmSize": size,
            "interNodeCommunication": pick("Enabled", "Disabled"),
            "scaleSettings": {"fixedScale": {f"target{'LowPriority' if spot else 'Dedicated'}Nodes": nodes}},
            "deploymentConfiguration": {"virtualMachineConfiguration": {"imageReference": image}},
        }
        found = [resource(types.BATCH_POOL, "batch/pool", properties=properties)]
    for each in found:
        each.body |= {"location": "eastus", "tags": tags, "zones": zones[:1] if kind == "vm" else zones}
    return found


def places(value, at=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*at, key)
        yield from places(member, (*at, key))


def hidden(value, path):
    if not path:
        return OPEN
    value = copy(value)
    value[path[0]] = hidden(value[path[0]], path[1:])
    return value


@settings(derandomize=True, max_examples=300, deadline=None)
@given(pools())
def test_no_two_findings_contradict_or_repeat_each_other(resources):
    found = verdicts(*resources)
    failing = {policy for (policy, _), status in found.items() if status == "fail"}
    assert [pair for pair in NEVER_TOGETHER if failing.issuperset(pair)] == []
    assert "error" not in found.values()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(pools())
def test_an_unknown_value_never_flips_a_verdict(resources):
    first, *others = resources
    before = verdicts(*resources, kind=SourceKind.BICEP)
    for path in places(first.body):
        after = verdicts(replace(first, body=hidden(first.body, path)), *others, kind=SourceKind.BICEP)
        assert "error" not in after.values(), path
        assert [key for key in after if {after[key], before.get(key)} == {"pass", "fail"}] == [], path


def test_a_well_built_platform_meets_them_all_at_once():
    vnet = resource(types.VNET, "vnet", properties={"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}})
    subnet = f"{vnet.id}/subnets/gpu"
    account = resource(types.STORAGE_ACCOUNT, "models")
    elastic = {
        "enableAutoScaling": True,
        "maxCount": 4,
        "nodeTaints": ["sku=gpu:NoSchedule"],
        "vnetSubnetID": subnet,
    }
    estate = [
        vnet,
        account,
        resource(types.LUSTRE, "lustre", properties={"filesystemSubnet": subnet}),
        resource(types.AKS_CLUSTER, "aks", tags={"env": "prod", "owner": "ml", "cost-center": "7"}),
        node_pool("train", ND, minCount=0, availabilityZones=["1"], **elastic),
        node_pool("serve", NC, minCount=2, availabilityZones=["1", "2"], **elastic),
        *(
            resource(types.COMPUTE_USAGE, f"eastus/{family}", SUBSCRIPTION, limit=400)
            for family in ("standardNDSH100v5Family", "StandardNCADSA100v4Family")
        ),
    ]
    for each in estate:
        each.body["location"] = "eastus"
    found = verdicts(*estate)
    assert set(found.values()) == {"pass", "not_applicable"}
    assert found["training-one-fabric", "train"] == found["inference-availability-zones", "serve"] == "pass"
