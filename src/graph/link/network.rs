//! Whether NetworkPolicies let a pod reach the Services that it needs.

use foldhash::HashMap;

use super::builder::{live, never};
use super::providers::{Linker, backends};
use super::scope::Scope;
use crate::argo::UnitId;
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact, MultiMap, Need, PolicySelection, Via};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::vertices::VertexId;
use crate::kube::network::{self, Direction, NAME_LABEL, Peer, PeerClass};
use crate::kube::{Key, Resource};
use crate::world::World;

/// The policies that limit one direction for some pods. A connection passes if any of them allows it.
struct Barrier<'w> {
    /// The first of them to be applied. None if one is no member, and so may be there already.
    first_policy: Option<MemberId>,
    by_peer: MultiMap<PeerClass<'w>, Entry<'w, UnitId>>,
    /// What those for any pod allow, by the peer's namespace and the ports.
    for_any_pod: HashMap<(&'w str, Vec<i64>), Opening>,
}

/// What the policies that allow one connection come to.
#[derive(Clone, Copy, Default)]
struct Opening {
    /// The first of the members among them.
    first_policy: Option<MemberId>,
    is_live: bool,
    /// One of them is no member.
    is_from_outside: bool,
}

/// One end of a connection, whose policies must let it pass.
struct End<'w> {
    direction: Direction,
    own: Entry<'w, UnitId>,
    peer: Peer<'w>,
    ports: Vec<i64>,
}

/// Each is worked out once for all pods of a unit that the same policies select.
#[derive(Default)]
pub struct Barriers<'w>(HashMap<(PolicySelection, Direction, UnitId), Option<Barrier<'w>>>);

impl<'w> Barriers<'w> {
    /// Adds an edge for each barrier between the member's pods and a Service that they need.
    pub fn link(&mut self, linker: &mut Linker<'w>, client: Entry<MemberId>) {
        let members = linker.members;
        if !client.facts.starts_pods() || !members.world.all.has_policies(client.key().cluster) {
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
            for end in ends(members, client.id, &service) {
                if let Some(way) = self.way_through(linker, client.id, &end, need.via) {
                    let confidence = need.confidence.min(Confidence::Likely);
                    let derived = Need::new(Fact::Reaches(service), need.via, need.offset());
                    linker
                        .graph
                        .add_derived_need(vertex, way, derived.at_most(confidence));
                }
            }
        }
    }

    /// A policy that allows it is applied, or the pod comes before all. None if it is open from the start.
    fn way_through(
        &mut self,
        linker: &mut Linker<'w>,
        client: MemberId,
        end: &End<'w>,
        via: Via,
    ) -> Option<VertexId> {
        let scope = linker.scope;
        let selection = linker.members.world.all.policy_selection(end.own);
        let known = self.0.entry((selection, end.direction, end.own.id));
        let barrier = known.or_insert_with(|| Barrier::of(scope, end)).as_mut()?;
        let opening = barrier.opening(scope, end);
        if opening.is_from_outside {
            return None;
        }
        let Some(allowing) = opening.first_policy else {
            return Some(never());
        };
        let is_ahead = |first| first == allowing || scope.starts_before(client, first);
        // A running program tries again, so it needs a way only in the end.
        if via == Via::Connection || barrier.first_policy.is_some_and(is_ahead) {
            return None;
        }
        let mut ways = vec![linker.graph.applied(allowing)];
        if opening.is_live {
            ways.push(live());
        }
        linker.graph.any(ways)
    }
}

impl<'w> Barrier<'w> {
    /// None if no policy surely limits that end.
    fn of(scope: Scope<'w>, end: &End<'w>) -> Option<Self> {
        let members = scope.members();
        let mut by_peer = MultiMap::default();
        let mut limiting = Vec::new();
        for policy in end.policies(members.world) {
            for class in network::peer_classes(policy.resource, end.direction) {
                by_peer.insert(class, policy);
            }
            if members.world.meet(policy.id, end.own.id) {
                limiting.push(members.catalog.get(&policy.key()).map(|member| member.id));
            }
        }
        let first_policy = scope
            .earliest(limiting.iter().flatten().copied())
            .filter(|_| !limiting.contains(&None));
        (!limiting.is_empty()).then(|| Self {
            first_policy,
            by_peer,
            for_any_pod: HashMap::default(),
        })
    }

    fn opening(&mut self, scope: Scope<'w>, end: &End<'w>) -> Opening {
        let widened = |mut opening: Opening, class| {
            for policy in self.by_peer.get(class) {
                if end.is_allowed_by(policy) {
                    opening.add(scope, policy);
                }
            }
            opening
        };
        let known = self
            .for_any_pod
            .entry((end.peer.namespace, end.ports.clone()));
        let mut opening = *known.or_insert_with(|| widened(Opening::default(), PeerClass::Any));
        for &(key, value) in &end.peer.labels.0 {
            opening = widened(opening, PeerClass::Labelled(key, value));
        }
        widened(opening, PeerClass::Other)
    }
}

impl Opening {
    fn add(&mut self, scope: Scope, policy: Entry<UnitId>) {
        let members = scope.members();
        let member = members.catalog.get(&policy.key()).map(|member| member.id);
        self.first_policy = scope.earliest(self.first_policy.into_iter().chain(member));
        self.is_live |= members.world.live.has(&policy.key());
        self.is_from_outside |= member.is_none();
    }
}

impl<'w> End<'w> {
    fn policies(&self, world: &World<'w>) -> Vec<Entry<'w, UnitId>> {
        let mut policies = world.all.policies_selecting(self.own);
        policies.retain(|policy| network::limits(policy.resource, self.direction));
        policies
    }

    fn is_allowed_by(&self, policy: Entry<UnitId>) -> bool {
        network::may_allow(policy.resource, self.direction, &self.peer, &self.ports)
    }
}

/// The policies that shut the member's pods out of the Service for good.
pub fn blocking_policies<'w>(
    members: &MemberSet<'w>,
    client: MemberId,
    service: &Key,
) -> Vec<&'w Resource> {
    let mut blocking = Vec::new();
    for end in ends(members, client, service) {
        let policies = end.policies(members.world);
        if !policies.iter().any(|&policy| end.is_allowed_by(policy)) {
            let meeting = policies
                .iter()
                .filter(|policy| members.world.meet(policy.id, end.own.id));
            blocking.extend(meeting.map(|policy| policy.resource));
        }
    }
    blocking
}

/// Empty where the server is not known, and where something that was not read may open the way.
fn ends<'w>(members: &MemberSet<'w>, client: MemberId, service: &Key) -> Vec<End<'w>> {
    let world = members.world;
    let client = members[client].world_entry();
    let mut copies = world.all.with_key(service);
    let Some(service) = copies.find(|service| world.meet(service.id, client.id)) else {
        return Vec::new();
    };
    let mut servers = backends(&world.all, service.resource);
    servers.retain(|server| world.meet(server.id, client.id));
    let [server] = servers[..] else {
        return Vec::new();
    };
    let may_be_open = |end: Entry<UnitId>| {
        world.units[end.id].is_partial || world.may_be_unread(&end.key()) || end.uses_host_network()
    };
    if server.key() == client.key()
        || may_be_open(server)
        || may_be_open(client)
        || world.has_plugin_policies
    {
        return Vec::new();
    }
    let ports = target_ports(service.resource, server);
    let end = |direction, own, other| {
        Some(End {
            direction,
            own,
            peer: peer(world, other)?,
            ports: ports.clone(),
        })
    };
    let egress = end(Direction::Egress, client, server);
    let ingress = end(Direction::Ingress, server, client);
    egress.into_iter().chain(ingress).collect()
}

fn peer<'w>(world: &World<'w>, workload: Entry<'w, UnitId>) -> Option<Peer<'w>> {
    let namespace = workload.key().namespace.as_str();
    let home = workload.key().home();
    let mut namespace_labels = None;
    if let Some(written) = world.all.get(&home)
        && !world.all.is_ambiguous(&home)
    {
        let labels = namespace_labels.insert(written.resource.labels());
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
