//! Whether NetworkPolicies let a pod reach the Services that it needs.

use super::builder::{live, never};
use super::providers::{Linker, backends};
use crate::argo::UnitId;
use crate::graph::catalog::Entry;
use crate::graph::fact::{Certainty, Fact, Need, Via};
use crate::graph::members::{MemberId, Members};
use crate::graph::unit_graph::{Vertex, VertexId};
use crate::graph::world::World;
use crate::kube::network::{self, Direction, NAME_LABEL, Peer};
use crate::kube::{Key, KindKey, Resource};

/// The policies that limit one direction of a connection. It passes if any of them allows it.
#[derive(Debug)]
struct Barrier<'w> {
    blocking: Vec<Entry<'w, UnitId>>,
    allowing: Vec<Entry<'w, UnitId>>,
}

/// Adds an edge for each barrier between the member's pods and a Service that they need.
pub fn link(linker: &mut Linker, client: Entry<MemberId>) {
    let members = linker.members;
    let policy = || KindKey::new(client.key().cluster, "networking.k8s.io", "NetworkPolicy");
    if !client.facts.starts_pods() || !members.world.all.has_kind(policy()) {
        return;
    }
    let mut needs = Vec::new();
    for (id, milestone) in client.facts.milestones.iter_enumerated() {
        let vertex = linker.graph.milestone(client.id, id);
        needs.extend(milestone.needs.iter().map(|need| (vertex, need)));
    }
    let ready = linker.graph.ready(client.id);
    needs.extend(client.facts.connections.iter().map(|need| (ready, need)));

    for (vertex, need) in needs {
        let Fact::Serving(service) = need.fact else {
            continue;
        };
        for barrier in barriers(members, client.id, &service) {
            let is_open_in_the_end = !barrier.allowing.is_empty();
            if is_open_in_the_end && need.via == Via::Connection {
                continue;
            }
            let way = if is_open_in_the_end {
                way_through(linker, client.id, &barrier)
            } else {
                Some(never())
            };
            if let Some(way) = way {
                let derived = Need::new(Fact::Reaches(service), need.via, need.offset());
                linker.graph.add_derived_need(
                    vertex,
                    way,
                    derived.at_most(need.certainty.min(Certainty::Likely)),
                );
            }
        }
    }
}

/// The policies that shut the member's pods out of the Service for good.
pub fn blocking_policies<'w>(
    members: &Members<'w>,
    client: MemberId,
    service: &Key,
) -> Vec<&'w Resource> {
    let shut = barriers(members, client, service)
        .into_iter()
        .filter(|barrier| barrier.allowing.is_empty());
    shut.flat_map(|barrier| barrier.blocking)
        .map(|policy| policy.resource)
        .collect()
}

/// A policy that allows it is applied, or the pod comes before all that block. None if it is open from the start.
fn way_through(linker: &mut Linker, client: MemberId, barrier: &Barrier) -> Option<VertexId> {
    let members = linker.members;
    let member_of = |policy: &Entry<UnitId>| Some(members.catalog.get(&policy.key())?.id);
    let mut ways = Vec::new();
    for policy in &barrier.allowing {
        ways.push(linker.graph.applied(member_of(policy)?));
        if members.world.live.has(&policy.key()) {
            ways.push(live());
        }
    }
    let blockers: Option<Vec<MemberId>> = barrier.blocking.iter().map(member_of).collect();
    if let Some(blockers) = blockers {
        let ahead = blockers
            .into_iter()
            .map(|policy| linker.graph.add(Vertex::Precedes(client, policy)))
            .collect();
        ways.push(linker.graph.all(ahead));
    }
    linker.graph.any(ways)
}

/// Empty where the way is open, and where something that was not read may open it.
fn barriers<'w>(members: &Members<'w>, client: MemberId, service: &Key) -> Vec<Barrier<'w>> {
    let world = members.world;
    let client = members[client].world_entry();
    let Some(service) = world
        .all
        .with_key(service)
        .find(|service| world.meet(service.id, client.id))
    else {
        return Vec::new();
    };
    let mut servers = backends(&world.all, service.resource);
    servers.retain(|server| world.meet(server.id, client.id));
    let [server] = servers[..] else {
        return Vec::new();
    };
    let may_be_open = |end: Entry<UnitId>| {
        world.units[end.id].is_partial
            || world.may_be_unread(&end.key())
            || end
                .pod()
                .is_some_and(|pod| pod.spec.get("hostNetwork").is_true())
    };
    if server.key() == client.key()
        || may_be_open(server)
        || may_be_open(client)
        || world.has_plugin_policies()
    {
        return Vec::new();
    }
    let ports = target_ports(service.resource, server);
    let sides = [
        (Direction::Egress, client, server),
        (Direction::Ingress, server, client),
    ];
    let barriers = sides.into_iter().filter_map(|(direction, own, other)| {
        barrier(world, direction, own, &peer(world, other)?, &ports)
    });
    barriers.collect()
}

fn barrier<'w>(
    world: &World<'w>,
    direction: Direction,
    own: Entry<UnitId>,
    peer: &Peer,
    ports: &[i64],
) -> Option<Barrier<'w>> {
    let mut policies = world.all.policies_selecting(own);
    policies.retain(|policy| network::limits(policy.resource, direction));
    let (allowing, mut blocking): (Vec<_>, Vec<_>) = policies
        .into_iter()
        .partition(|policy| network::may_allow(policy.resource, direction, peer, ports));
    blocking.retain(|policy| world.meet(policy.id, own.id));
    (!blocking.is_empty()).then_some(Barrier { blocking, allowing })
}

fn peer<'w>(world: &World<'w>, workload: Entry<'w, UnitId>) -> Option<Peer<'w>> {
    let namespace = workload.key().namespace.as_str();
    let home = workload.key().home();
    let written = world.all.get(&home).filter(|_| !world.is_ambiguous(&home));
    let mut namespace_labels = written.map(|entry| entry.resource.labels());
    if let Some(labels) = &mut namespace_labels {
        labels.0.push((NAME_LABEL, namespace));
    }
    Some(Peer {
        namespace,
        labels: workload.pod()?.labels(),
        namespace_labels,
    })
}

/// The ports of the server behind a Service. Empty if one of them has a name that the server does not declare.
fn target_ports(service: &Resource, server: Entry<UnitId>) -> Vec<i64> {
    let number_of = |name: &str| {
        let containers = server.pod()?.all_containers();
        let mut declared = containers.flat_map(|container| container.get("ports").items());
        let port = declared.find(|port| port.get("name").is(name))?;
        port.get("containerPort").int()
    };
    let targets = service.at("spec.ports").items().map(|port| {
        let target = port.get("targetPort");
        if target.exists() {
            target.int().or_else(|| number_of(target.str()))
        } else {
            port.get("port").int()
        }
    });
    targets.collect::<Option<_>>().unwrap_or_default()
}
