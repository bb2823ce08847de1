//! The sync of each app as a list of actions on the graph that spans all of them.

use foldhash::HashMap;
use typed_index_collections::{TiSlice, TiVec};

use super::app::AppId;
use super::app_tree::{self, AppTree};
use super::prerequisites::{Prerequisites, comes_with_root, project_of};
use super::skips::Skips;
use crate::argo::Retry;
use crate::argo::application::is_application_or_set;
use crate::confidence::Confidence;
use crate::facts::{Fact, Need, Via};
use crate::graph::{
    self, Graph, LinkedNeed, MemberId, MemberSet, Members, Schedule, Step, Vertex, VertexId,
};
use crate::world::World;

/// What one app's sync does, in order.
pub struct Script {
    pub actions: Vec<Action>,
    pub retry: Retry,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Sends the member to the API server, which accepts it once its kind and Namespace are there.
    Apply(MemberId),
    /// The sync has passed its validation, and this vertex says so.
    Begin(VertexId),
    /// Argo CD does not begin the sync until the need is met.
    Precondition(Requirement),
    /// Each attempt fails until the need is met.
    Require(Requirement),
    /// Waits without limit until the vertex is true, if Argo CD is that certain to check it.
    Await(VertexId, Confidence),
    Pause,
}

/// A need of a member, and the vertex that meets it.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub member: MemberId,
    pub need: Need,
    pub provider: VertexId,
}

/// All that a timeline is played on.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub graph: &'a Graph<'a>,
    pub tree: &'a AppTree<'a>,
    pub prerequisites: &'a Prerequisites,
    pub scripts: &'a TiSlice<AppId, Script>,
}

impl Setting<'_> {
    pub fn with<T>(world: &World, skips: &Skips, work: impl FnOnce(Setting) -> T) -> T {
        let roots = app_tree::roots(world);
        let members = MemberSet::of_rebuild(world, &roots);
        let graph = &graph::link(graph::Scope::Cluster(&members));
        let tree = &AppTree::of(&members, &roots, skips);
        let prerequisites = &Prerequisites::of(tree);
        work(Setting {
            graph,
            tree,
            prerequisites,
            scripts: &scripts(graph, tree, prerequisites),
        })
    }
}

fn scripts(graph: &Graph, tree: &AppTree, prerequisites: &Prerequisites) -> TiVec<AppId, Script> {
    let world = graph.members.world;
    let mut beginnings = HashMap::default();
    for vertex in graph.vertices.node_indices() {
        if let Vertex::Begun(unit) = graph.vertices[vertex] {
            beginnings.insert(unit, vertex);
        }
    }
    let mut scripts = TiVec::new();
    for (id, app) in tree.apps.iter_enumerated() {
        let mut actions = preconditions(graph, tree, prerequisites, id);
        let mut retry = Retry::ENDLESS;
        if let Some(unit) = app.unit.filter(|_| app.takes_part()) {
            let own = &Members::of(world, unit, &[]);
            let writer = Writer { graph, tree, own };
            actions.extend(writer.actions(beginnings.get(&unit).copied()));
            if let Some(application) = own.unit.application().filter(|_| !app.is_manual) {
                let timeout = graph
                    .members
                    .world
                    .argo
                    .parameter("controller.sync.timeout.seconds")
                    .and_then(|text| text.parse().ok());
                retry = timeout
                    .filter(|&seconds| seconds > 0)
                    .map_or(application.retry(), |seconds| {
                        application.retry().within(seconds)
                    });
            }
        }
        scripts.push(Script { actions, retry });
    }
    scripts
}

/// Waits for the app's project and cluster. Of several copies, any may be the first, so then nothing is assumed.
fn preconditions(
    graph: &Graph,
    tree: &AppTree,
    prerequisites: &Prerequisites,
    app: AppId,
) -> Vec<Action> {
    let Some(member) = tree.definition(app) else {
        return Vec::new();
    };
    let project = project_of(graph.members.world, &graph.members[member]);
    let projects = project.map(|project| prerequisites.projects(tree, app, &project));
    let mut actions = Vec::new();
    for copies in [
        projects.unwrap_or_default(),
        prerequisites.registrations(tree, app),
    ] {
        if let [only] = copies[..]
            && !comes_with_root(tree, only)
        {
            actions.push(Action::Precondition(Requirement {
                member,
                need: Need::new(Fact::Exists(graph.members.key(only)), Via::Field, 0),
                provider: graph.applied(only),
            }));
        }
    }
    actions
}

/// Writes the script of one unit. Only `own` knows its steps and its options.
struct Writer<'a> {
    graph: &'a Graph<'a>,
    tree: &'a AppTree<'a>,
    own: &'a Members<'a>,
}

impl Writer<'_> {
    fn actions(&self, begun: Option<VertexId>) -> Vec<Action> {
        let mut actions = Vec::new();
        // Argo CD validates every kind before the first step.
        let own = self.own;
        for member in own.own().filter(|member| !own.skips_dry_run(member.id)) {
            let refusals = self.refusals(member.id);
            let of_kinds = refusals.filter(|it| matches!(it.need.fact, Fact::KindServed(_)));
            actions.extend(of_kinds.map(Action::Require));
        }
        actions.extend(begun.map(Action::Begin));
        for step in &Schedule::of(self.own).steps {
            self.add_step(step, &mut actions);
        }
        // The sync is over, but what it did not wait for must still become healthy. A claim may stay unused.
        for member in self.own.own() {
            if !member.key().is_claim() && !is_application_or_set(&member.key()) {
                actions.extend(self.await_health(member.id));
            }
        }
        actions
    }

    fn add_step(&self, step: &Step, actions: &mut Vec<Action>) {
        // An empty cluster has nothing to prune.
        let tasks = step.tasks.iter().map(|task| task.member);
        let members = || tasks.clone().filter(|&id| self.own.is_own(id));
        actions.extend(members().map(|id| Action::Apply(self.member(id))));
        actions.extend(
            members()
                .flat_map(|id| self.refusals(id))
                .map(Action::Require),
        );
        actions.push(Action::Pause);
        for id in members().filter(|&id| step.awaits.includes(&self.own[id])) {
            if self.own.is_checked(id) {
                actions.extend(self.degradations(id));
            }
            actions.extend(self.await_health(id));
        }
    }

    fn await_health(&self, id: MemberId) -> Option<Action> {
        let ready = self.graph.ready(self.member(id));
        Some(Action::Await(ready, self.own.health_check(id)?))
    }

    /// The needs without which the API server refuses the member.
    fn refusals(&self, id: MemberId) -> impl Iterator<Item = Requirement> {
        let applied = self.graph.applied(self.member(id));
        let needs = self.graph.needs_of(self.member(id));
        let refusing = needs.filter(move |linked| {
            linked.at == applied && matches!(linked.need.via, Via::Apply | Via::Webhook)
        });
        refusing.map(move |linked| self.requirement(id, linked))
    }

    /// A member that turns Degraded fails each attempt, but only once its controller runs and says so.
    fn degradations(&self, id: MemberId) -> Vec<Action> {
        let mut waits = Vec::new();
        let mut failures = Vec::new();
        for linked in self.graph.needs_of(self.member(id)) {
            if matches!(linked.need.fact, Fact::ControllerRunning(_)) {
                waits.push(Action::Await(linked.provider, linked.need.confidence));
            } else if self.own.degrades(id, linked.need) {
                failures.push(Action::Require(self.requirement(id, linked)));
            }
        }
        waits.extend(failures);
        waits
    }

    fn requirement(&self, id: MemberId, linked: LinkedNeed) -> Requirement {
        Requirement {
            member: self.member(id),
            need: *linked.need,
            provider: linked.provider,
        }
    }

    /// The member of the whole graph that stands for one of the unit's own.
    fn member(&self, own: MemberId) -> MemberId {
        self.tree.member(self.own.unit_id, own)
    }
}
