//! An automated Application for which Argo CD never starts a sync.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex_lite::Regex;

use crate::argo::application::Application;
use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::Impact;
use crate::checks::projects::Projects;
use crate::checks::rule::Rule;
use crate::kube::Object;
use crate::sync::ScheduledUnit;
use crate::text::wildcard;
use crate::validation;
use crate::world::World;
use crate::yaml::Node;

static GO_DURATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)$").expect("the pattern is valid")
});

/// Hooks are not compared, so they never make an Application OutOfSync.
pub fn check_hooks(unit: ScheduledUnit) -> Vec<Finding> {
    let own = unit.members.unit;
    let is_judged = own.application().is_some_and(|own| {
        own.is_automated()
            && own
                .created_namespace()
                .is_none_or(|_| !own.manages_namespace())
    }) && !own.is_partial
        && !own.has_assumed_values;
    let Some(first) = unit
        .members
        .own()
        .next()
        .filter(|_| is_judged && unit.members.own().all(|member| member.directives.is_hook))
    else {
        return Vec::new();
    };
    let message = format!(
        "Application/{} has nothing but hooks, so {} never runs",
        own.name,
        first.key()
    );
    let finding = Finding::new(
        Rule::SyncNeverStarts,
        Mention::whole(first.resource, "a hook"),
        message,
    )
    .effect("Hooks do not make an Application OutOfSync, so no automated sync starts.")
    .help("Add a plain resource, such as a ConfigMap that changes when the hooks should run.");
    vec![finding]
}

pub fn check_windows(world: &World) -> Vec<Finding> {
    let projects = Projects::of(world);
    let automated = world
        .own_units()
        .filter(|(_, unit)| unit.application().is_some_and(Application::is_automated));
    let check = |owner: &Object| {
        let [known] = projects.of_application(owner)[..] else {
            return None;
        };
        let project = known.project.object();
        let mut windows = project
            .at("spec.syncWindows")
            .items()
            .filter(|&window| selects(window, owner));
        windows.find_map(|window| {
            unreadable(project, window).or_else(|| endless(project, window, owner))
        })
    };
    let mut findings: Vec<_> = automated
        .filter_map(|(_, unit)| check(unit.kind.owner()?))
        .collect();
    // One window that cannot be read stops many Applications.
    let mut seen = HashSet::default();
    findings.retain(|finding| seen.insert((finding.subject.key, finding.message.clone())));
    findings
}

/// Argo CD checks a window only if it comes through its own API, and not from a manifest.
fn unreadable(project: &Object, window: Node) -> Option<Finding> {
    let (schedule, duration) = (window.get("schedule"), window.get("duration"));
    let has_five_fields =
        !schedule.str().starts_with('@') && validation::is_schedule(schedule.str());
    let (field, node, help) = if !has_five_fields && !schedule.str().contains("TZ=") {
        (
            "schedule",
            schedule,
            "Write five cron fields, such as `0 22 * * *`.",
        )
    } else if !GO_DURATION.is_match(duration.str()) {
        (
            "duration",
            duration,
            "Write it in hours, minutes or seconds, such as `24h`.",
        )
    } else {
        return None;
    };
    let message = format!(
        "a sync window of {} has a `{field}` that Argo CD cannot read",
        project.written
    );
    let finding = Finding::new(
        Rule::SyncNeverStarts,
        Mention::object(project, node.offset(), "here"),
        message,
    )
    .effect("No Application that the window selects can sync.")
    .help(help);
    (!node.is_opaque()).then_some(finding)
}

fn endless(project: &Object, window: Node, owner: &Object) -> Option<Finding> {
    let message = format!(
        "{} lies in a deny window of {} that never ends",
        owner.written, project.written
    );
    // That is also the usual way to freeze a project.
    always_denies(window).then(|| {
        Finding::new(Rule::SyncNeverStarts, Mention::object(owner, owner.name_offset(), "is automated"), message)
            .impact(Impact::Harmless)
            .effect("It never syncs by itself.")
            .help("If that is not meant, make the window's `duration` shorter than the time between its starts.")
            .related([Mention::object(project, window.offset(), "starts again before it ends")])
    })
}

fn always_denies(window: Node) -> bool {
    let fields: Vec<&str> = window.get("schedule").str().split_whitespace().collect();
    let longest_gap = match fields[..] {
        ["*", "*", "*", "*", "*"] => 60,
        [_, "*", "*", "*", "*"] => 3600,
        [_, _, "*", "*", "*"] => 24 * 3600,
        _ => return false,
    };
    window.get("kind").is("deny")
        && crate::argo::seconds(window.get("duration"))
            .is_some_and(|duration| duration >= longest_gap)
}

fn selects(window: Node, application: &Object) -> bool {
    let destination = application.at("spec.destination");
    let cluster = destination
        .get("server")
        .filled()
        .unwrap_or(destination.get("name").str());
    let values = [
        ("applications", application.written.name.as_str()),
        ("namespaces", destination.get("namespace").str()),
        ("clusters", cluster),
    ];
    let mut given = values
        .into_iter()
        .filter(|(list, _)| !window.get(list).is_empty());
    let fits = |(list, value): (&str, &str)| {
        window
            .get(list)
            .texts()
            .any(|pattern| wildcard(pattern, value))
    };
    if window.get("andOperator").is_true() {
        given.all(fits)
    } else {
        given.any(fits)
    }
}
