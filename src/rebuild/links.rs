//! What the apps need from one another.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::alarms::Alarm;
use super::app::AppId;
use super::timeline::Timeline;
use crate::argo::Seconds;
use crate::confidence::Confidence;
use crate::facts::{Via, wanted};
use crate::graph::Member;
use crate::kube::Key;

/// The needs that one app has of another, with one of them as an example.
pub struct Link {
    pub from: AppId,
    pub to: AppId,
    /// The object that has the need.
    pub user: Key,
    /// The need as the end of a sentence.
    pub need: String,
    /// What is needed, such as `Secret/login`.
    pub subject: String,
    /// When the need is met, if the first app has to wait for that.
    pub wait_ends: Option<Seconds>,
    /// An error or a warning is about it, or it is never met in time.
    pub is_hazard: bool,
}

pub fn find(timeline: &Timeline, alarms: &[Alarm]) -> Vec<Link> {
    let mut hazards = foldhash::HashSet::default();
    for alarm in alarms.iter().filter(|alarm| alarm.position.is_some()) {
        for user in alarm.finding.mentions() {
            hazards.extend(alarm.others.iter().map(|&other| (user.key, other)));
        }
    }
    let mut links: IndexMap<(AppId, AppId), Link> = IndexMap::new();
    for member in timeline.graph.members.iter() {
        for mut link in of_member(timeline, member) {
            link.is_hazard |= hazards.contains(&(link.user, link.to));
            // Nearly everything needs a Namespace too, which is seldom what a finding is about.
            let rank = |link: &Link| {
                (
                    link.is_hazard,
                    link.is_hazard && !link.subject.starts_with("Namespace/"),
                    link.wait_ends,
                )
            };
            let pair = (link.from, link.to);
            if links.get(&pair).is_none_or(|old| rank(&link) > rank(old)) {
                links.insert(pair, link);
            }
        }
    }
    let mut links: Vec<Link> = links.into_values().collect();
    links.sort_by_key(|link| (link.from, Reverse(link.wait_ends)));
    links
}

fn of_member(timeline: &Timeline, member: &Member) -> Vec<Link> {
    let from = timeline.tree.owner(member.id);
    let mut links = Vec::new();
    for linked in timeline.graph.needs_of(member.id) {
        let need = linked.need;
        if need.confidence == Confidence::Optional || need.via == Via::Webhook {
            continue;
        }
        let met = timeline.time(linked.provider);
        let reached = timeline.reached.get(&member.id).copied();
        let is_awaited = timeline.outlook.mode.counts(linked.edge) && reached.is_some();
        let is_late = is_awaited && met > reached;
        let is_fatal =
            (is_awaited && met.is_none()) || (is_late && timeline.syncs[from].has_given_up);
        for to in timeline.suppliers(linked.provider) {
            // The project and the Namespace of an Application's own manifest say nothing about what it syncs.
            let is_definition = timeline.tree.defined_by(member.id).is_some();
            let is_inherited = is_definition && timeline.tree.is_below(from, to);
            if to != from && !is_inherited {
                links.push(Link {
                    from,
                    to,
                    user: member.key(),
                    need: wanted(need),
                    subject: need.fact.subject(),
                    wait_ends: met.filter(|_| is_late),
                    is_hazard: is_fatal,
                });
            }
        }
    }
    links
}
