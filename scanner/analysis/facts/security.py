"""Facts about identities, their roles, and Defender for Cloud."""

from scanner.analysis.fact import Fact
from scanner.analysis.services import defender, identity
from scanner.azure.types import ROLE_ASSIGNMENT, VM

FACTS = (
    Fact(
        "identity.names",
        "The managed identities of a resource, with those of a scale set's VMs and an AKS cluster's kubelet.",
        identity.identities_of,
        reads=(VM,),
    ),
    Fact(
        "identity.roles",
        "The Azure roles that are assigned to those identities. Roles held through a group are not seen.",
        identity.role_assignments,
        reads=(VM, ROLE_ASSIGNMENT, "Microsoft.ManagedIdentity/userAssignedIdentities"),
        fields={
            "identity": "For messages: which identity holds the role.",
            "role": "Owner, Contributor, Reader, User Access Administrator, Role Based Access Control "
            "Administrator, or else the id of the role's definition.",
            "level": "tenant, management group, subscription, resource group or resource.",
            "scope": "For messages: the level and the name.",
        },
    ),
    Fact(
        "defender.plans",
        "The Defender for Cloud plans that protect the kinds of resource in a subscription.",
        defender.defender_plans,
        reads=(defender.PRICING, *defender.PLANS),
        fields={
            "plan": "Its name, such as VirtualMachines.",
            "tier": "Standard or Free.",
            "resources": "How many resources it would protect.",
        },
    ),
)
