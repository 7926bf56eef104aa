"""A rule and a NIC may spell one application security group in two ways."""

import pytest

from tests.support.inputs import RULE

GROUP = "resourceId('Microsoft.Network/applicationSecurityGroups', {})"
FIELDS = ", ".join(f"{key}: {value!r}" for key, value in RULE.items() if key != "destinationAddressPrefix")


def machine(in_rule, on_nic):
    return f"""
    param p string
    resource nsg 'Microsoft.Network/networkSecurityGroups@2023-11-01' = {{
      name: 'nsg'
      properties: {{ securityRules: [{{ name: 'ssh', properties: {{
        {FIELDS}, destinationApplicationSecurityGroups: [{{ id: {GROUP.format(in_rule)} }}]
      }} }}] }}
    }}
    resource vnet 'Microsoft.Network/virtualNetworks@2023-11-01' = {{
      name: 'vnet'
      properties: {{ subnets: [{{ name: 's', properties: {{ addressPrefix: '10.0.0.0/24' }} }}] }}
    }}
    resource ip 'Microsoft.Network/publicIPAddresses@2023-11-01' = {{
      name: 'ip'
      sku: {{ name: 'Standard' }}
    }}
    resource nic 'Microsoft.Network/networkInterfaces@2023-11-01' = {{
      name: 'nic'
      properties: {{
        networkSecurityGroup: {{ id: nsg.id }}
        ipConfigurations: [{{ name: 'a', properties: {{
          subnet: {{ id: vnet.properties.subnets[0].id }}
          publicIPAddress: {{ id: ip.id }}
          applicationSecurityGroups: [{{ id: {GROUP.format(on_nic)} }}]
        }} }}]
      }}
    }}
    resource vm 'Microsoft.Compute/virtualMachines@2024-07-01' = {{
      name: 'vm'
      properties: {{
        hardwareProfile: {{ vmSize: 'Standard_NC24ads_A100_v4' }}
        networkProfile: {{ networkInterfaces: [{{ id: nic.id }}] }}
      }}
    }}
    """


@pytest.mark.parametrize(
    ("in_rule", "on_nic", "status"),
    [
        ("'login'", "'login'", "fail"),
        ("p", "p", "fail"),
        ("'login'", "p", "unknown"),
        ("p", "'login'", "unknown"),
        ("'${p}-login'", "'${p}-nodes'", "pass"),
        ("'login'", "'nodes'", "pass"),
    ],
)
def test_membership(project, in_rule, on_nic, status):
    project.write("main.bicep", machine(in_rule, on_nic))
    assert project.scan("--show=all").statuses("vm-internet-exposed") == {"vm": status}
