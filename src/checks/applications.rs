//! Faults of Applications themselves, and between the units that they define.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::application::{Application, is_application, is_set};
use crate::argo::{Layout, MissingPath, annotation, rolling};
use crate::graph::{Certainty, Entry, World};
use crate::kube::Key;
use crate::text::{counted, listed};

pub fn check_waves(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let mut applications: Vec<usize> = scene
        .own()
        .filter(|(_, own)| is_application(&own.resource.key))
        .map(|(member, _)| member)
        .collect();
    applications.sort_by_key(|&member| view.schedule.step_of(member));
    let (Some(&first), Some(&last)) = (applications.first(), applications.last()) else {
        return Vec::new();
    };
    let wave_of = |member: usize| view.resource(member).annotations().get(annotation::WAVE);
    let (severity, effect, help) = if let Some(set) = scene
        .unit
        .owner
        .as_ref()
        .filter(|_| scene.unit.layout == Layout::Generated)
    {
        if !rolling::steps(set).is_empty()
            || applications
                .iter()
                .all(|&member| wave_of(member).str() == wave_of(first).str())
        {
            return Vec::new();
        }
        (
            Severity::Note,
            "An ApplicationSet creates its Applications all at once, outside any sync.",
            "Use a RollingSync strategy to order them.",
        )
    } else {
        let help = "Add the key `resource.customizations.health.argoproj.io_Application` to argocd-cm, with a script that relays status.health.";
        match scene.gate(first) {
            _ if view.schedule.step_of(first) == view.schedule.step_of(last) => return Vec::new(),
            Some(Certainty::Passing) => (
                Severity::Warning,
                "argocd-cm has no health check for Application, so the waves only create them 2 s apart, and all sync at once.",
                help,
            ),
            Some(Certainty::Likely) => (
                Severity::Note,
                "They wait for one another only if argocd-cm, which is out of view, has a health check for Application.",
                help,
            ),
            _ => return Vec::new(),
        }
    };
    let message = format!(
        "the waves of {} and {} may order nothing",
        scene.key(first),
        counted(applications.len() - 1, "other Application")
    );
    let message = if severity == Severity::Warning {
        message.replace(" may order", " order")
    } else {
        message
    };
    let resource = view.resource(first);
    let offset = if wave_of(first).exists() {
        wave_of(first).offset()
    } else {
        resource.name_offset()
    };
    let finding = Finding::new(
        rule::APPLICATION_WAVES_IGNORED,
        severity,
        Mention::at(resource, offset, "nothing waits for it to be healthy"),
        message,
    );
    vec![
        finding.effect(effect).help(help).with(
            applications[1..]
                .iter()
                .map(|&member| Mention::whole(view.resource(member), "")),
        ),
    ]
}

pub fn check_status(view: ScheduledUnit) -> Vec<Finding> {
    let has_value = |node: crate::yaml::Node| {
        node.entries().any(|(_, part)| {
            part.filled().is_some() || part.entries().any(|(_, it)| it.filled().is_some())
        })
    };
    let written = view
        .scene
        .own()
        .map(|(_, own)| own.resource)
        .filter(|it| is_application(&it.key) && has_value(it.at("status")));
    let describe = |resource: &crate::kube::Resource| {
        let offset = resource
            .root()
            .entry("status")
            .map_or(resource.name_offset(), |(key, _)| key.offset());
        Finding::new(
            rule::STATUS_IN_GIT,
            Severity::Warning,
            Mention::at(resource, offset, "written back at every sync"),
            format!("{} is committed with a status", resource.key),
        )
        .effect("Its parent and the controller both write that status, so a stale health can keep coming back.")
        .help("Delete the status block.")
    };
    written.map(describe).collect()
}

pub fn missing_path(missing: &MissingPath) -> Finding {
    let MissingPath {
        application,
        offset,
        path,
        nearest,
    } = missing;
    let subject = Mention::object(application, *offset, "no such folder");
    Finding::new(
        rule::MISSING_SOURCE_PATH,
        Severity::Warning,
        subject,
        format!("{} names the path `{path}`, which is not in this repository", application.written),
    )
    .effect(
        "The Application gets a ComparisonError and never syncs; a parent that waits for its health waits for good.",
    )
    .help(
        nearest
            .as_ref()
            .map_or("Correct the path, or commit the folder.".into(), |nearest| format!("Did you mean `{nearest}`?")),
    )
}

/// One resource in two Applications, seen in their units or evident from their specs.
pub fn check_ownership(world: &World) -> Vec<Finding> {
    let mut roots: Vec<usize> = (0..world.units.len()).collect();
    for (parent, unit) in world.units.iter().enumerate() {
        unit.children
            .iter()
            .for_each(|&(_, child)| roots[child] = parent);
    }
    let root_of = |unit: usize| {
        std::iter::successors(Some(unit), |&unit| {
            Some(roots[unit]).filter(|&parent| parent != unit)
        })
        .last()
    };
    let is_tracked = |entry: &Entry| {
        world.units[entry.id].application().is_some()
            && !entry.profile.directives.is_hook
            && !entry.resource.key.is_crd()
    };
    let mut first_holder: HashMap<Key, Entry> = HashMap::default();
    let mut by_pair: IndexMap<(usize, usize), Vec<Entry>> = IndexMap::new();
    for entry in world.entries().filter(is_tracked) {
        let first = *first_holder.entry(entry.resource.key).or_insert(entry);
        if first.id != entry.id {
            by_pair.entry((first.id, entry.id)).or_default().push(entry);
        }
    }
    let mut findings = Vec::new();
    for ((a, b), mut shared) in by_pair {
        let [Some(first), Some(second)] = [a, b].map(|unit| world.units[unit].owner.as_ref())
        else {
            continue;
        };
        shared.sort_by_key(|entry| entry.resource.key.is_namespace());
        let is_fatal =
            world.units[a].options().fail_on_shared || world.units[b].options().fail_on_shared;
        let severity = match shared[0].resource.key.is_namespace() {
            // Separate trees are often the same stack for separate clusters.
            _ if root_of(a) != root_of(b) => Severity::Note,
            _ if is_fatal => Severity::Error,
            true => Severity::Note,
            false => Severity::Warning,
        };
        let message = format!(
            "{} and {} both hold {}",
            first.written,
            second.written,
            listed(shared.iter().map(|entry| entry.resource.key), 2)
        );
        let finding = contested(
            severity,
            Mention::whole(shared[0].resource, format!("in {}", second.written)),
            message,
            is_fatal,
        )
        .with([Mention::whole(
            first_holder[&shared[0].resource.key].resource,
            format!("in {}", first.written),
        )])
        .with([first, second].map(|owner| Mention::object(owner, owner.name_offset(), "")));
        findings.push(
            finding.with(
                shared[1..]
                    .iter()
                    .map(|entry| Mention::whole(entry.resource, "")),
            ),
        );
    }
    findings.extend(twins(world));
    findings
}

fn contested(severity: Severity, subject: Mention, message: String, is_fatal: bool) -> Finding {
    let effect = if is_fatal {
        "With FailOnSharedResource, the second one to sync fails."
    } else {
        "Each sync takes it from the other, which goes OutOfSync and may prune it."
    };
    Finding::new(rule::SHARED_RESOURCE, severity, subject, message)
        .effect(effect)
        .help("Keep it in one Application, or give each its own namespace or name.")
}

/// Siblings whose sources are out of view, but are the same and go to the same place.
fn twins(world: &World) -> Vec<Finding> {
    let read: HashSet<_> = world
        .units
        .iter()
        .filter_map(|unit| unit.owner.as_ref())
        .map(|owner| owner.written.name)
        .collect();
    let mut first_with = HashMap::default();
    let mut findings = Vec::new();
    for Entry { id, resource, .. } in world
        .entries()
        .filter(|it| is_application(&it.resource.key) && !read.contains(&it.resource.key.name))
    {
        let application = Application::of(resource);
        let sources = application.sources();
        // A chart names its objects after the release, which defaults to the Application's name.
        let is_own_release = |source: &crate::yaml::Node| {
            (source.get("chart").exists() || source.get("helm").exists())
                && source.at("helm.releaseName").is_null()
        };
        if sources.is_empty()
            || sources
                .iter()
                .any(|source| is_own_release(source) || source.get("plugin").exists())
        {
            continue;
        }
        let texts: Vec<_> = sources
            .iter()
            .map(|source| source.to_json().to_string())
            .collect();
        let first = *first_with
            .entry((id, texts, application.cluster(), application.namespace()))
            .or_insert(resource);
        if first.key != resource.key {
            let message = format!(
                "{} and {} sync the same source to the same destination",
                first.key, resource.key
            );
            let subject = Mention::at(
                resource,
                sources[0].offset(),
                format!("the same as in {}", first.key),
            );
            findings.push(
                contested(Severity::Warning, subject, message, false)
                    .with([Mention::whole(first, "")]),
            );
        }
    }
    findings
}

pub fn check_namespaces(world: &World) -> Vec<Finding> {
    let owned = || {
        world
            .units
            .iter()
            .filter(|unit| unit.application().is_some() && !unit.is_partial)
    };
    if owned().next().is_none() {
        return Vec::new();
    }
    let mut known: HashSet<Key> = world
        .live
        .entries()
        .iter()
        .map(|entry| entry.resource.key.home())
        .collect();
    for entry in world
        .entries()
        .filter(|entry| is_application(&entry.resource.key) || is_set(&entry.resource.key))
    {
        let application = Application::of(entry.resource);
        let created = application
            .namespace()
            .filter(|_| application.options().create_namespace);
        known.extend(created.map(|name| {
            Key {
                cluster: application.cluster(),
                ..Key::default()
            }
            .global("", "Namespace", name)
        }));
        known.insert(entry.resource.key.home());
    }
    known.extend(world.units.iter().filter_map(World::created_namespace));
    let mut findings = Vec::new();
    for resource in owned()
        .flat_map(|unit| &unit.resources)
        .filter(|resource| !resource.key.namespace.is_empty())
    {
        let namespace = resource.key.home();
        if known.insert(namespace)
            && world.all().get(&namespace).is_none()
            && world.live.get(&namespace).is_none()
            && !world.is_given(&namespace)
        {
            let finding = Finding::new(
                rule::MISSING_NAMESPACE,
                Severity::Note,
                Mention::whole(resource, format!("goes into {namespace}")),
                format!("nothing in view creates {namespace}"),
            );
            findings.push(
                finding
                    .effect("On a cluster without it, the sync fails.")
                    .help("Add the Namespace, or `CreateNamespace=true` if it is the destination.")
                    .with([Mention::bare(namespace)]),
            );
        }
    }
    findings
}
