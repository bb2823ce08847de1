//! Which objects and arrows of a plan are shown as part of a hazard.

use foldhash::HashSet;

use super::unit_plan::{Arrow, Hazard, UnitPlan};
use crate::graph::MemberId;

/// Arrows are highlighted among this many members of a chain, which bounds the number of pairs.
const MOST_PAIRED_MEMBERS: usize = 20;

/// The objects in the chain of a hazard, and the arrows within one chain.
#[derive(Default)]
pub struct Highlights {
    members: HashSet<MemberId>,
    /// Any two members of the same chain, in both orders.
    pairs: HashSet<(MemberId, MemberId)>,
}

impl Highlights {
    pub fn as_written(plan: &UnitPlan) -> Self {
        Self::of(plan.hazards.iter())
    }

    /// Highlights the hazards that the fix leaves.
    pub fn after_fix(plan: &UnitPlan) -> Self {
        Self::of(plan.hazards.iter().filter(|hazard| !hazard.is_fixable))
    }

    fn of<'p>(hazards: impl Iterator<Item = &'p Hazard>) -> Self {
        let mut highlights = Self::default();
        for Hazard { chain, .. } in hazards {
            highlights.members.extend(chain);
            for &from in chain.iter().take(MOST_PAIRED_MEMBERS) {
                for &to in chain.iter().take(MOST_PAIRED_MEMBERS) {
                    highlights.pairs.insert((from, to));
                }
            }
        }
        highlights
    }

    /// The highlighted members, in no particular order.
    pub fn members(&self) -> impl Iterator<Item = MemberId> {
        self.members.iter().copied()
    }

    pub fn has_member(&self, member: MemberId) -> bool {
        self.members.contains(&member)
    }

    pub fn has_arrow(&self, arrow: &Arrow) -> bool {
        self.pairs.contains(&(arrow.from, arrow.to))
    }
}
