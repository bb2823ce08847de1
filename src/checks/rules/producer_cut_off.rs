//! A pod that must call the API server, and whose NetworkPolicies allow no way there.

use super::known_defect;
use crate::checks::finding::Mention;
use crate::graph::MemberId;
use crate::knowledge::schema::DefectCondition;
use crate::kube::network::ApiEgress;
use crate::sync::ScheduledUnit;

/// The new and the live policies that keep the member's pods from the API server.
pub fn blocking_policies(unit: ScheduledUnit, member: MemberId) -> Vec<Mention> {
    let workload = unit.members[member].entry();
    let mut mentions = Vec::new();
    for policy in unit
        .members
        .catalog
        .policies_with(ApiEgress::Blocked, workload)
    {
        mentions.push(Mention::whole(
            policy.resource,
            "allows no egress to the API server",
        ));
    }
    for policy in unit.world.live.policies_with(ApiEgress::Blocked, workload) {
        mentions.push(Mention::whole(
            policy.resource,
            "the live policy allows no egress to the API server",
        ));
    }
    mentions
}

/// More help, for a release of Argo CD whose own policy is known to do this. Empty for any other.
pub fn known_defects(unit: ScheduledUnit) -> String {
    let mut help = String::new();
    for present in known_defect::present_defects(unit.members) {
        if present.defect.condition == DefectCondition::ProducerCutOff
            && unit.members.manages_itself
        {
            help += &format!(
                " In Argo CD {}, {}. {}",
                present.version,
                present.defect.effect,
                present.help()
            );
        }
    }
    help
}
