//! The controller of a kind that no rule file names: the workload whose role lets it write that kind's status.

use super::builder::live;
use super::providers::Linker;
use crate::confidence::Confidence;
use crate::facts::{ControllerKey, Entry, Fact, Need, Via};
use crate::graph::member_set::MemberId;

/// Makes the health of a custom resource depend on its operator, if that is among the members.
pub fn link(linker: &mut Linker, entry: Entry<MemberId>) {
    let members = linker.members;
    let world = members.world;
    let key = entry.key();
    if members.health_check(entry.id) != Some(Confidence::Certain)
        || world.given.has_kind(key.kind_key())
    {
        return;
    }
    let mut controllers = entry.facts.controllers();
    if controllers.any(|controller| linker.resolve(controller).is_some()) {
        return;
    }
    let status = format!("{}/status", world.all.plural_of(key.kind_key()));
    let operators = members.catalog.operators_of(&key, &status);
    if operators.is_empty() || world.all.operators_of(&key, &status).len() > operators.len() {
        return;
    }
    let mut ways = Vec::new();
    for operator in &operators {
        ways.push(linker.graph.ready(operator.id));
    }
    if operators.iter().any(|entry| world.live.has(&entry.key())) {
        ways.push(live());
    }
    let fact = Fact::ControllerRunning(ControllerKey::operator_of(&key));
    let offset = entry.resource.at("kind").offset();
    let need = Need::new(fact, Via::Field, offset).at_most(Confidence::Likely);
    if let Some(running) = linker.graph.any(ways) {
        let healthy = linker.graph.ready(entry.id);
        linker.graph.add_derived_need(healthy, running, need);
    }
}
