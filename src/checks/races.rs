//! Needs that are met in time only if a producer is quick: nothing in the sync waits between the two.

use indexmap::IndexMap;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::view::{degrades, wanted};
use super::{Finding, ScheduledUnit, Severity, rule};
use crate::graph::{Aspect, Certainty, Node, Via};
use crate::knowledge::schema::ArgoProgram;
use crate::sync::{Simulation, SimulationMode, UnmetNeed};
use crate::text::listed;

/// What losing the race costs, mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    PodRetries,
    SyncRetries,
    JobDeadline,
    StartsWithout,
    SyncFails,
    RepoServerDown,
    ControllerDown,
}

#[derive(Clone, Copy)]
struct Race<'w> {
    hop: UnmetNeed<'w>,
    supplier: usize,
    loss: Loss,
}

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let play = Simulation::new(
        scene,
        view.schedule,
        SimulationMode {
            from: Certainty::Likely,
            has_live: true,
        },
    );
    let mut by_cause: IndexMap<_, Vec<Race>, foldhash::fast::RandomState> = IndexMap::default();
    for (member, _) in scene.own().filter(|(_, member)| {
        member.profile.pod_stage.is_some() || member.profile.kind.pod_path.is_none()
    }) {
        for edge in scene
            .nodes_of(member)
            .flat_map(|node| scene.graph.edges(node))
        {
            let Some(hop) = edge.weight().need.map(|need| UnmetNeed { member, need }) else {
                continue;
            };
            let Some(loss) = loss(view, hop, scene.graph[edge.source()]) else {
                continue;
            };
            let supplier = play
                .suppliers(edge.target())
                .into_iter()
                .find_map(|node| unguarded(view, hop, node, loss));
            if let Some(supplier) = supplier {
                by_cause
                    .entry((hop.need.fact.key, supplier))
                    .or_default()
                    .push(Race {
                        hop,
                        supplier,
                        loss,
                    });
            }
        }
    }
    by_cause
        .into_values()
        .map(|races| describe(view, races))
        .collect()
}

fn loss(view: ScheduledUnit, UnmetNeed { member, need }: UnmetNeed, node: Node) -> Option<Loss> {
    let is_required = need.certainty == Certainty::Certain
        && matches!(node, Node::Milestone { .. })
        && need.via != Via::Webhook;
    let never_retries = view
        .scene
        .unit
        .application()
        .is_some_and(|application| application.never_retries());
    match need.via {
        _ if is_required && view.loses_its_pod(member, ArgoProgram::ApplicationController) => {
            Some(Loss::ControllerDown)
        }
        _ if is_required && view.loses_its_pod(member, ArgoProgram::RepoServer) => {
            Some(Loss::RepoServerDown)
        }
        Via::Env if need.certainty == Certainty::Optional => Some(Loss::StartsWithout),
        _ if matches!(node, Node::Applied(_))
            || degrades(view, UnmetNeed { member, need }) && view.is_gate(member) =>
        {
            Some(if never_retries {
                Loss::SyncFails
            } else {
                Loss::SyncRetries
            })
        }
        Via::Env | Via::Volume
            if view
                .resource(member)
                .at("spec.activeDeadlineSeconds")
                .exists() =>
        {
            Some(Loss::JobDeadline)
        }
        Via::Env | Via::Volume | Via::PullSecret => Some(Loss::PodRetries),
        _ => None,
    }
}

/// The member behind `node`, if the sync does not make sure that it has delivered before `hop` needs it.
fn unguarded(view: ScheduledUnit, hop: UnmetNeed, node: NodeIndex, loss: Loss) -> Option<usize> {
    let (scene, schedule) = (view.scene, view.schedule);
    let supplier = scene.graph[node]
        .member()
        .filter(|&supplier| supplier != hop.member)?;
    let (task, holds_health) = (scene.members[supplier].task, scene.holds_health(node));
    let is_at_run_time = task != supplier || !matches!(scene.graph[node], Node::Applied(_));
    let is_open = match schedule
        .step_of(supplier)
        .cmp(&schedule.step_of(hop.member))
    {
        std::cmp::Ordering::Less => is_at_run_time && !(holds_health && view.is_gate(task)),
        std::cmp::Ordering::Equal if is_at_run_time => true,
        std::cmp::Ordering::Equal => {
            (loss >= Loss::SyncFails || loss == Loss::SyncRetries)
                && !schedule.applies_before(scene, supplier, hop.member)
        }
        // Any other need on a later step is a stall.
        std::cmp::Ordering::Greater => is_at_run_time && loss == Loss::StartsWithout,
    };
    is_open.then_some(supplier)
}

fn describe(view: ScheduledUnit, mut races: Vec<Race>) -> Finding {
    races.sort_by_key(|race| (std::cmp::Reverse(race.loss), race.hop.member));
    races.dedup_by_key(|race| race.hop.member);
    let Race {
        hop,
        supplier,
        loss,
    } = races[0];
    let (scene, needed) = (view.scene, hop.need.fact.key);
    let (consumer, producer, task) = (
        scene.key(hop.member),
        scene.key(supplier),
        scene.members[supplier].task,
    );
    let position = view
        .schedule
        .step_of(supplier)
        .cmp(&view.schedule.step_of(hop.member));
    let can_gate = scene.is_checked(task) && position.is_ge();
    // An earlier wave is all that an object with a manifest needs.
    let waves_help = can_gate || producer == needed;
    let rule = match loss {
        Loss::ControllerDown => rule::CONTROLLER_LOCKOUT,
        Loss::RepoServerDown => rule::REPO_SERVER_OUTAGE,
        _ if hop.need.via == Via::Webhook => rule::WEBHOOK_NOT_READY,
        _ if position.is_lt() => rule::UNAWAITED_PRODUCER,
        _ => rule::MISSING_SYNC_WAVE,
    };
    let severity = match loss {
        Loss::ControllerDown => Severity::Error,
        Loss::PodRetries | Loss::SyncRetries => Severity::Note,
        // Its author may mean it to come later, as with a first start that needs none.
        Loss::StartsWithout
            if position.is_gt() || scene.members[supplier].profile.component.is_some() =>
        {
            Severity::Note
        }
        _ => Severity::Warning,
    };
    let verb = match hop.need.fact.aspect {
        _ if task != supplier => format!("and nothing waits for {} to deliver it", scene.key(task)),
        Aspect::Exists | Aspect::HasKey(_) if producer == needed => {
            format!("which is applied after it in {}", view.when(supplier))
        }
        _ if hop.need.via == Via::Webhook => format!("whose backend {producer} is only starting"),
        _ if position.is_lt() => format!("and no wave waits for {producer} to deliver it"),
        Aspect::Ready if producer == needed => "and both start in the same wave".into(),
        Aspect::Serving | Aspect::Ready => format!("and {producer} only starts in the same wave"),
        _ if position.is_gt() => format!("which {producer} makes later"),
        _ => format!("which {producer} makes in the same wave"),
    };
    let mut effect = String::from(match loss {
        Loss::ControllerDown => {
            "This is a race, not a certain deadlock. The running controller is stopped before its successor starts. If the producer is then late or fails, no controller is left to finish the sync or to apply a fix. The risk ends once the object is live, which --from can show."
        }
        Loss::RepoServerDown => {
            "The old repo-server is stopped first. Until the new one starts, the sync cannot render its next step and ends in an error."
        }
        Loss::SyncFails => {
            "The first attempt is likely to fail, and the Application's retry block allows no second one."
        }
        Loss::StartsWithout => {
            "The reference is optional, so a container that starts first runs without the value until something restarts it."
        }
        Loss::JobDeadline => {
            "The pod waits for it, but the Job fails for good once its activeDeadlineSeconds have passed."
        }
        Loss::SyncRetries => {
            "The first attempt may fail. An automated sync retries and gets through; a manual one must be run again."
        }
        Loss::PodRetries => "The pod waits and starts once it is there.",
    });
    if races.len() > 1 {
        effect += &format!(
            " Also waiting: {}.",
            listed(races[1..].iter().map(|race| scene.key(race.hop.member)), 2)
        );
    }
    let help = match waves_help {
        true => format!(
            "{} must be in an earlier wave than {consumer}.",
            scene.key(task)
        ),
        false if scene.is_checked(task) => {
            format!(
                "{producer} is healthy before it delivers, so no wave helps. Let an init container wait for it."
            )
        }
        false => format!(
            "Argo CD {} has no health check for {}, so a wave buys only its 2 s pause. Add one to argocd-cm as `resource.customizations.health.{}_{}`, and give it an earlier wave.",
            scene.version,
            scene.key(task).kind,
            scene.key(task).group,
            scene.key(task).kind
        ),
    };
    let mut finding = Finding::new(
        rule,
        severity,
        view.needing(hop),
        format!("{consumer} {}, {verb}", wanted(hop.need)),
    )
    .effect(effect)
    .help(help)
    .with(view.needed(hop.need))
    .with([view.providing(supplier, &needed)])
    .with(races[1..].iter().map(|race| view.also_needing(race.hop)));
    let at_stake = races
        .iter()
        .filter(|race| waves_help && (race.loss > Loss::SyncRetries || race.loss == loss));
    finding
        .orders
        .extend(at_stake.filter_map(|race| view.order(supplier, race.hop.member, true)));
    finding
}
