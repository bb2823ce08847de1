//! A sync option in a place where Argo CD does not read it.

use crate::argo::application::{Application, is_application, written_options};
use crate::argo::{Version, annotation, values};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::Fact;
use crate::graph::Member;
use crate::sync::ScheduledUnit;
use crate::yaml::Node;

const CREATE_NAMESPACE: &str = "CreateNamespace=true";
const FORCE: &str = "Force=true";

/// Argo CD reads these only from an Application's `syncOptions`.
const OF_APPLICATIONS: [&str; 4] = [
    CREATE_NAMESPACE,
    "ApplyOutOfSyncOnly=true",
    "FailOnSharedResource=true",
    "RespectIgnoreDifferences=true",
];

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for option in OF_APPLICATIONS {
        findings.extend(check_resources(unit, option));
    }
    for member in unit.members.annotated() {
        let options = written_options(member.resource);
        for &option in &options {
            findings.extend(check_application(member, option, unit.members.version));
        }
        findings.extend(check_overridden(member, &options));
    }
    findings
}

fn annotation_of<'w>(member: &Member<'w>) -> Node<'w> {
    member.resource.annotations().get(annotation::OPTIONS)
}

/// One finding for all resources with the option, since a kustomization often writes it on each.
fn check_resources(unit: ScheduledUnit, option: &str) -> Option<Finding> {
    let mut holders: Vec<&Member> = unit.members.annotated().iter().collect();
    holders.retain(|member| values(annotation_of(member).str()).any(|written| written == option));
    let does_harm = |member: &Member| option == CREATE_NAMESPACE && lacks_namespace(unit, member);
    holders.sort_by_cached_key(|member| !does_harm(member));
    let (first, others) = holders.split_first()?;

    let subject = Mention::at(first.resource, annotation_of(first), "ignored here");
    let message = format!(
        "{} has `{option}` as an annotation, where it does nothing",
        first.key()
    );
    let finding = Finding::new(Rule::MisplacedSyncOption, subject, message)
        .related(others.iter().map(|other| Mention::listed(other.resource)));
    Some(if does_harm(first) {
        finding
            .effect(
                "Nothing else creates the namespace, so on a cluster without it the sync fails.",
            )
            .help(
                "Add a Namespace manifest. For the Application's destination namespace, it \
                 is enough to put the option in the Application's `syncOptions`.",
            )
    } else {
        finding
            .impact(Impact::Harmless)
            .effect("Argo CD reads this option only from the Application.")
            .help("Move it to the Application's `spec.syncPolicy.syncOptions`.")
    })
}

/// Whether nothing creates the namespace that the author expects the option to create.
fn lacks_namespace(unit: ScheduledUnit, member: &Member) -> bool {
    let world = unit.world;
    let mut namespace = member.key().home();
    if is_application(&member.key()) {
        let application = Application::of(member.resource);
        namespace.cluster = application.cluster();
        namespace.name = application.namespace().unwrap_or("").into();
        if application.options().create_namespace {
            return false;
        }
    }
    !(namespace.name.is_empty()
        || world.live.has(&namespace)
        || world.supply(Fact::Exists(namespace)).is_known())
}

fn check_application(member: &Member, option: Node, version: Version) -> Option<Finding> {
    let text = option.str();
    let effect = match text {
        FORCE => "Argo CD reads this option only from a resource's annotation, so a change to an \
             immutable field is still refused."
            .into(),
        "SkipDryRunOnMissingResource=true" if !version.inherits_skip_dry_run() => {
            format!(
                "Argo CD reads this option from an Application only since v3.1, and this is \
                 {version}."
            )
        }
        "Prune=false" | "Prune=confirm" | "Delete=false" | "Delete=confirm"
            if !version.inherits_prune_option() =>
        {
            format!(
                "Argo CD reads this option from an Application only since v3.4, and this is \
                 {version}."
            )
        }
        _ => return None,
    };
    let subject = Mention::at(member.resource, option, "ignored here");
    let message = format!(
        "{} has `{text}` among its sync options, where it does nothing",
        member.key()
    );
    let finding = Finding::new(Rule::MisplacedSyncOption, subject, message)
        .impact(if text == FORCE {
            Impact::Ignored
        } else {
            Impact::Harmless
        })
        .effect(effect)
        .help(format!(
            "Put it on the resources that need it, in the annotation `{}`.",
            annotation::OPTIONS
        ));
    Some(finding)
}

fn check_overridden(member: &Member, options: &[Node]) -> Option<Finding> {
    let find = |text| options.iter().copied().find(|option| option.is(text));
    let (server_side, _) = find("ServerSideApply=true").zip(find("Replace=true"))?;
    let subject = Mention::at(member.resource, server_side, "ignored");
    let message = format!(
        "{} has `ServerSideApply=true`, which `Replace=true` overrides",
        member.key()
    );
    let finding = Finding::new(Rule::MisplacedSyncOption, subject, message)
        .effect("Each sync replaces whole resources. That drops what controllers have set, and fails where such a field is immutable.")
        .help("Remove `Replace=true`. Server-side apply alone is enough for large CRDs.");
    Some(finding)
}
