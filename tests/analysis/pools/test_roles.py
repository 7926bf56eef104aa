import pytest

from scanner.analysis.pools import is_ai
from scanner.azure import ids, types
from scanner.model.resource import Resource
from scanner.model.values import Unknown, hole
from tests.support.pools import (
    CPU,
    GROUP,
    NC,
    ND,
    OPEN,
    SUBSCRIPTION,
    context_of,
    fact,
    node_pool,
    resource,
    scale_set,
    vm,
)

SCIENCE = {"imageReference": {"publisher": "microsoft-dsvm", "offer": "ubuntu-2204"}}


@pytest.mark.parametrize(
    ("subject", "role"),
    [
        (vm("vmGpuTrain01"), "training"),
        (vm("llm-serving", ND), "inference"),
        (vm("gpu-dev"), "development"),
        (vm("train-dev"), "training"),
        (vm("serve", tags={"Workload": "Model Training"}), "training"),
        (vm("serve", tags={"role": "web"}), "inference"),
        (vm("serve", tags={"aiscan-role": "other"}), "other"),
        (vm("box", CPU, storageProfile=SCIENCE), "development"),
        (vm("vllm", CPU), "inference"),
        (vm("ml-training", CPU), "training"),
        (vm("staff-training", CPU), "other"),
        (vm("web", CPU, tags={"role": "dev", "workload": OPEN}), "other"),
        (node_pool("train", nodeLabels={"purpose": "inference"}), "inference"),
        (node_pool("gpu", nodeTaints=["job=training:NoSchedule"]), "training"),
    ],
)
def test_role(subject, role):
    assert fact("role", subject) == role


def test_an_unknown_size_leaves_the_role_open_without_making_it_ai():
    jumpbox, serving = vm("jumpbox", OPEN), vm("serve", OPEN)
    assert fact("role_shown", jumpbox).options == ("other", "none")
    assert fact("role", serving).options == ("other", "inference")
    assert not is_ai(context_of(jumpbox), jumpbox)


@pytest.mark.parametrize(
    "name", ["gpu", "constraints", "server", "train-and-serve", hole("var.training_name")]
)
def test_a_gpu_pool_that_nothing_marks_asks_for_its_role(name):
    assert fact("role", vm(name, ND)).needs == ("role",)
    assert fact("role_shown", vm(name, ND)) == "none"


def test_an_unknown_role_tag_asks_for_its_parameter():
    assert fact("role", vm("train", tags={"workload": OPEN})).needs == ("x",)


def test_the_config_file_outweighs_a_tag():
    pool = vm("box-1", tags={"workload": "training"})
    assert fact("role", pool, roles={"box-*": "inference"}) == "inference"


def test_a_member_has_the_role_of_its_pool():
    owner = scale_set("pool", tags={"workload": "inference"})
    assert fact("role", vm("train-1", virtualMachineScaleSet={"id": owner.id}), owner) == "inference"


@pytest.mark.parametrize(
    ("port", "role"), [("8888", "development"), ("11434", "inference"), ("22", "training")]
)
def test_a_port_on_its_own_nsg_outweighs_its_name(port, role):
    rule = {"access": "Allow", "direction": "Inbound", "destinationPortRange": port}
    nsg = resource(types.NSG, "nsg", properties={"securityRules": [{"name": "in", "properties": rule}]})
    nic = resource(types.NIC, "nic", properties={"networkSecurityGroup": {"id": nsg.id}})
    assert fact("role", vm("train", networkProfile={"networkInterfaces": [{"id": nic.id}]}), nic, nsg) == role


@pytest.mark.parametrize(("size", "role"), [(NC, "inference"), (CPU, "other")])
def test_a_balanced_web_port_marks_only_gpus_as_serving(size, role):
    rules = [{"properties": {"backendPort": 443}}]
    balancer = resource(types.LOAD_BALANCER, "lb", properties={"loadBalancingRules": rules})
    address = {
        "properties": {"loadBalancerBackendAddressPools": [{"id": f"{balancer.id}/backendAddressPools/b"}]}
    }
    network = {"networkInterfaceConfigurations": [{"properties": {"ipConfigurations": [address]}}]}
    assert (
        fact("role", scale_set("pool", size, virtualMachineProfile={"networkProfile": network}), balancer)
        == role
    )


@pytest.mark.parametrize(
    ("subject", "environment"),
    [
        (vm("box", tags={"Environment": "Production"}), "production"),
        (vm("box-prod", tags={"env": "pre-prod"}), "non-production"),
        (vm("box-prd-01"), "production"),
        (vm("box", scope=f"{SUBSCRIPTION}/resourceGroups/rg-nonprod"), "non-production"),
        (vm("products"), "unstated"),
        (vm("box-prod", tags=OPEN), OPEN),
    ],
)
def test_environment(subject, environment):
    assert fact("environment", subject) == environment


def test_environment_from_further_out():
    group = Resource(GROUP, ids.RESOURCE_GROUP_TYPE, {"tags": {"env": "prod"}})
    assert fact("environment", vm("load-test"), group) == "production"
    assert fact("environment", vm("box"), group, environments={"rg": "non-production"}) == "non-production"
    assert isinstance(fact("environment", vm("box", tags={"env": OPEN}), group), Unknown)
