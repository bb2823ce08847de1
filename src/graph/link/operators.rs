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
    let mut controllers = entry
        .facts
        .needs()
        .filter(|need| matches!(need.fact, Fact::ControllerRunning(_)));
    if controllers.any(|need| linker.resolve(need.fact).is_some()) {
        return;
    }
    let status = format!("{}/status", world.all.plural_of(key.kind_key()));
    let operators = members.catalog.operators_of(&key, &status);
    if operators.is_empty() || world.all.operators_of(&key, &status).len() > operators.len() {
        return;
    }
    let mut ways: Vec<_> = operators
        .iter()
        .map(|operator| linker.graph.ready(operator.id))
        .collect();
    if operators
        .iter()
        .any(|operator| world.live.has(&operator.key()))
    {
        ways.push(live());
    }
    let controller = ControllerKey::operator_of(&key);
    let need = Need::new(
        Fact::ControllerRunning(controller),
        Via::Field,
        entry.resource.at("kind").offset(),
    );
    if let Some(running) = linker.graph.any(ways) {
        let healthy = linker.graph.ready(entry.id);
        linker
            .graph
            .add_derived_need(healthy, running, need.at_most(Confidence::Likely));
    }
}
