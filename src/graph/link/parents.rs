//! What the health of a child Application depends on.

use foldhash::HashMap;

use crate::argo::Phase;
use crate::argo::application::is_set;
use crate::confidence::Confidence;
use crate::graph::member_set::{Member, MemberId, MemberSet};
use crate::graph::vertices::Graph;

type Step = (Option<Phase>, i64);

/// The child Applications among a unit's members.
pub struct Parents {
    /// For each, the step that its own sync must reach before it no longer reads Missing.
    present_from: HashMap<MemberId, Step>,
}

impl Parents {
    pub fn of(members: &MemberSet) -> Self {
        let mut present_from: HashMap<MemberId, Step> = HashMap::default();
        for member in members
            .applied()
            .filter(|member| !member.directives.is_hook)
        {
            let Some(parent) = member.parent else {
                continue;
            };
            let own = step(member);
            let pick = if members.version.is_missing_only_when_empty() {
                Step::min
            } else if members.world.is_missed(member.world_entry()) {
                Step::max
            } else {
                continue;
            };
            let present = present_from.entry(parent).or_insert(own);
            *present = pick(own, *present);
        }
        Self { present_from }
    }

    /// Makes the health of the member's Application depend on the member, unless that is a PostSync hook.
    pub fn link(&self, graph: &mut Graph, id: MemberId) {
        let members = graph.members;
        let member = &members[id];
        let Some(parent) = member.parent else { return };
        if member.directives.phase() == Some(Phase::PostSync) {
            return;
        }
        // What does not count in the health itself still does if it keeps its own sync from applying the rest.
        let holds_rest_back = Some(&step(member)) < self.present_from.get(&parent);
        let most = if member.directives.counts_in_health || holds_rest_back {
            Confidence::Certain
        } else {
            Confidence::Possible
        };
        if !is_set(&members.key(parent)) {
            graph.join(graph.ready(parent), graph.applied(id));
        }
        if let Some(confidence) = members.health_check(id) {
            graph.join_with(graph.ready(parent), graph.ready(id), confidence.min(most));
        }
    }
}

fn step(member: &Member) -> Step {
    (member.directives.phase(), member.directives.wave)
}
