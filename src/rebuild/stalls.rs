//! Follows each sync that a timeline leaves unfinished back to its root cause.

use foldhash::HashMap;

use super::app::AppId;
use super::script::Action;
use super::timeline::Timeline;
use crate::graph::{Vertex, VertexId};
use crate::sync::{
    Cause, CauseSearch, LateInput, MemberNeed, Moment, Playback, Propagation, Stall,
};

/// A stall, and the apps that it keeps from coming up.
pub struct RebuildStall<'a> {
    pub stall: Stall<'a>,
    pub stopped: Vec<AppId>,
}

pub fn find<'a>(timeline: &Timeline<'a>) -> Vec<RebuildStall<'a>> {
    let mut search = CauseSearch::new(timeline);
    let mut stopped: HashMap<Cause, Vec<AppId>> = HashMap::default();
    for app in timeline.unfinished() {
        if let Some(cause) =
            stuck_at(timeline, app).and_then(|gate| search.explore(gate, Moment::MAX))
        {
            stopped.entry(cause).or_default().push(app);
        }
    }
    let with_apps = |stall: Stall<'a>| RebuildStall {
        stopped: stopped.remove(&stall.cause).unwrap_or_default(),
        stall,
    };
    search.into_stalls().map(with_apps).collect()
}

/// What the app's sync waits for in vain. One that has not started waits for its Application to be applied.
fn stuck_at<'a>(timeline: &Timeline<'a>, app: AppId) -> Option<LateInput<'a>> {
    let sync = timeline.syncs[app];
    if sync.progress.start.is_none() {
        let definition = timeline.tree.definition(app)?;
        return Some(LateInput::new(timeline.graph.applied(definition), None));
    }
    match timeline.scripts[app].actions.get(sync.next)? {
        Action::Require(requirement) | Action::Precondition(requirement) => {
            let waiter = MemberNeed {
                member: requirement.member,
                need: &requirement.need,
            };
            Some(LateInput::new(requirement.provider, Some(waiter)))
        }
        Action::Await(vertex, _) => Some(LateInput::new(*vertex, None)),
        Action::Apply(_) | Action::Begin(_) | Action::Pause => None,
    }
}

impl<'a> Playback<'a> for Timeline<'a> {
    fn propagation(&self) -> &Propagation<'a> {
        &self.propagation
    }

    fn holdup(&self, vertex: VertexId) -> Option<LateInput<'a>> {
        match self.graph.vertices[vertex] {
            Vertex::Begun(unit) => stuck_at(self, self.tree.app_of(unit)?),
            Vertex::Applied(member) => {
                let app = self.tree.holder(member);
                let is_held = !self.is_sent[member] || self.syncs[app].has_given_up;
                stuck_at(self, app).filter(|_| is_held)
            }
            _ => None,
        }
    }

    /// A sync is stuck at something that does come true only if it has given up by then.
    fn cause_at(&self, input: VertexId, waiter: MemberNeed, _: Moment) -> Option<Cause> {
        self.time(input)?;
        let mut suppliers = self.propagation.suppliers(input).into_iter();
        let supplier = suppliers.find_map(|vertex| self.graph.vertices[vertex].member());
        Some(Cause::Late(supplier.unwrap_or(waiter.member)))
    }

    fn stops_sync(&self, _: MemberNeed, _: VertexId) -> bool {
        true
    }
}

impl Timeline<'_> {
    /// The vertex that meets a need of a member.
    pub fn provider_of(&self, waiter: MemberNeed) -> Option<VertexId> {
        let mut needs = self.graph.needs_of(waiter.member);
        if let Some(linked) = needs.find(|linked| linked.need.fact == waiter.need.fact) {
            return Some(linked.provider);
        }
        // The project and the cluster of an Application may be needed without an edge.
        let object = waiter.need.fact.object()?;
        let entry = self.graph.members.catalog.get(&object)?;
        Some(self.graph.applied(entry.id))
    }
}
