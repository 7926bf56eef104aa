"""Machines that a template makes one by one, and that train together."""

import pytest

HPC = "{ publisher: 'microsoft-dsvm', offer: 'ubuntu-hpc', sku: '2204' }"
STOCK = "{ publisher: 'Canonical', offer: 'ubuntu-24_04-lts', sku: 'server' }"
LONG_NAME = "take(toLower(replace('${resourceGroup().name}-node-${n}', '_', '-')), 15)"


def machines(over, name, image=HPC, more=""):
    return f"""
    param count int
    resource nodes 'Microsoft.Compute/virtualMachines@2024-07-01' = [for n in {over}: {{
      name: {name}
      tags: {{ workload: 'training' }}
      properties: {{
        hardwareProfile: {{ vmSize: 'Standard_ND96asr_v4' }}
        storageProfile: {{ imageReference: {image} }}
        {more}
      }}
    }}]
    """


@pytest.mark.parametrize(
    ("over", "name", "status"),
    [
        ("['east', 'west']", "n", "fail"),
        ("['east']", "n", "not_applicable"),
        (
            "range(0, 3)",
            "uniqueString(subscription().id, resourceGroup().id, deployment().name, '${n}')",
            "fail",
        ),
        ("range(0, count)", LONG_NAME, "unknown"),
    ],
)
def test_the_rounds_of_a_loop_are_one_cluster_whatever_their_names(project, over, name, status):
    project.write("main.bicep", machines(over, name))
    assert set(project.scan("--show=all").statuses("training-one-fabric").values()) == {status}


def test_a_terraform_loop_of_unknown_length_may_be_a_cluster(project):
    project.write(
        "main.tf",
        """
        variable "names" { type = set(string) }
        resource "azurerm_linux_virtual_machine" "node" {
          for_each = var.names
          name     = "node"
          size     = "Standard_ND96asr_v4"
          tags     = { workload = "training" }
        }
        """,
    )
    assert project.scan("--show=all").statuses("training-one-fabric") == {"node": "unknown"}


@pytest.mark.parametrize(("equipped", "status"), [("n == 0", "fail"), ("n == 2", "fail"), ("true", "pass")])
def test_a_flexible_scale_set_has_a_driver_only_if_every_vm_has(project, equipped, status):
    member = "virtualMachineScaleSet: { id: flex.id }"
    project.write(
        "main.bicep",
        machines("range(0, 3)", "'node-${n}'", f"{equipped} ? {HPC} : {STOCK}", member)
        + """resource flex 'Microsoft.Compute/virtualMachineScaleSets@2024-07-01' = {
          name: 'flex'
          properties: { orchestrationMode: 'Flexible' }
        }""",
    )
    assert project.scan("--show=all").statuses("gpu-image-or-driver") == {"flex": status}


def test_a_tag_gives_the_role_of_a_gpu_pool_that_may_have_inter_node_communication(project):
    project.write(
        "main.bicep",
        """
        param mpi bool
        resource pool 'Microsoft.Batch/batchAccounts/pools@2024-07-01' = {
          name: 'account/pool'
          tags: { workload: 'train' }
          properties: {
            vmSize: 'Standard_NC24ads_A100_v4'
            interNodeCommunication: mpi ? 'Enabled' : 'Disabled'
            scaleSettings: { fixedScale: { targetDedicatedNodes: 4 } }
          }
        }
        """,
    )
    assert project.scan("--show=all").statuses("training-rdma-size") == {"pool": "fail"}


def test_a_loop_of_machines_with_no_role_is_no_cluster(project):
    project.write(
        "main.bicep",
        machines("['east', 'west']", "n", STOCK).replace("workload", "owner").replace("training", "n"),
    )
    assert "fail" not in project.scan().statuses("rdma-driver").values()
