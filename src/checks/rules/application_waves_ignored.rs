//! Waves on Applications that make none of them wait for another.

use crate::argo::application::is_application;
use crate::argo::{annotation, rolling};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::graph::Member;
use crate::sync::ScheduledUnit;
use crate::text::counted;
use crate::yaml::Node;

const ADD_HEALTH_CHECK: &str = "Add the key `resource.customizations.health.argoproj.io_Application` to argocd-cm, with a \
     script that returns the Application's status.health.";

/// Why the waves order nothing.
enum Reason {
    /// An ApplicationSet creates the Applications, and has no RollingSync.
    Generated,
    NoHealthCheck,
    /// Argo CD's install was not read, and its values and patches add none.
    NoHealthCheckAdded,
    /// argocd-cm is not in the input.
    MaybeNoHealthCheck,
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut applications: Vec<&Member> = unit
        .members
        .own()
        .filter(|member| is_application(&member.key()))
        .collect();
    applications.sort_by_key(|member| unit.schedule.step_of(member.id));
    let Some(reason) = reason(unit, &applications) else {
        return Vec::new();
    };
    let (confidence, verb, effect, help) = match reason {
        Reason::Generated => (
            Confidence::Possible,
            "may have",
            "An ApplicationSet creates its Applications all at once, outside any sync.",
            "Use a RollingSync strategy to order them.",
        ),
        Reason::NoHealthCheck => (
            Confidence::Certain,
            "have",
            "argocd-cm has no health check for Application, so Argo CD creates the \
             Applications 2 s apart and they all sync at once.",
            ADD_HEALTH_CHECK,
        ),
        Reason::NoHealthCheckAdded => (
            Confidence::Possible,
            "may have",
            "The values and patches of your Argo CD install add no health check for \
             Application, so the Applications all sync at once.",
            ADD_HEALTH_CHECK,
        ),
        Reason::MaybeNoHealthCheck => (
            Confidence::Possible,
            "may have",
            "The Applications wait for one another only if argocd-cm has a health check for \
             Application, and argocd-cm is not in the manifests that were read.",
            ADD_HEALTH_CHECK,
        ),
    };
    let first = applications[0];
    let others = &applications[1..];
    let wave = written_wave(first);
    let offset = if wave.exists() {
        wave.offset()
    } else {
        first.resource.name_offset()
    };
    let subject = Mention::at_offset(first.resource, offset, "nothing waits for it to be healthy");
    let message = format!(
        "the sync waves of {} and {} {verb} no effect on the order in which they sync",
        first.key(),
        counted(others.len(), "other Application")
    );
    let finding = Finding::new(Rule::ApplicationWavesIgnored, subject, message)
        .confidence(confidence)
        .effect(effect)
        .help(help)
        .related(others.iter().map(|other| Mention::listed(other.resource)));
    vec![finding]
}

/// `applications` is sorted by step. None if they have no different waves, or if those work.
fn reason(unit: ScheduledUnit, applications: &[&Member]) -> Option<Reason> {
    let first = applications.first()?;
    let last = applications.last()?;
    if let Some(set) = unit.members.unit.application_set() {
        let has_waves = applications
            .iter()
            .any(|other| written_wave(other).str() != written_wave(first).str());
        return (has_waves && rolling::steps(set).is_empty()).then_some(Reason::Generated);
    }
    if !unit.schedule.is_in_earlier_step(first.id, last.id) {
        return None;
    }
    match &unit.world.argo.settings {
        None => Some(Reason::MaybeNoHealthCheck),
        // A check that answers Healthy at once is there to switch the waiting off.
        Some(settings) if settings.has_check_for(&first.key()) => None,
        Some(settings) if settings.is_assumed => Some(Reason::NoHealthCheckAdded),
        Some(_) => Some(Reason::NoHealthCheck),
    }
}

fn written_wave<'w>(member: &Member<'w>) -> Node<'w> {
    member.resource.annotations().get(annotation::WAVE)
}
