//! Recognises well-known remote sources, and works out what each is taken to install.

use std::collections::BTreeMap;

use super::argo_install;
use crate::argo::remote::is_at_least;
use crate::argo::{
    AnnotationsInValues, Remote, RemoteUse, StandIn, StandIns, UnreadUnit, annotation,
};
use crate::discover::discovery::OutlinedUnit;
use crate::knowledge::Knowledge;
use crate::knowledge::schema::{DroppedApi, KnownSource, ShippedKind};
use crate::kube::{Key, KindKey, Name};
use crate::render::{Context, SkipReason, helm_values};
use crate::text::wildcard;

pub fn of<'u>(
    units: impl Iterator<Item = &'u OutlinedUnit>,
    context: &Context,
    knowledge: &Knowledge,
) -> StandIns {
    let mut stand_ins = StandIns::default();
    for unit in units {
        let mut declared: Vec<_> = context.options.declared_installs.iter().collect();
        declared.retain(|declared| wildcard(&declared.application, &unit.name));
        if unit.skip.is_some() {
            for declared in &declared {
                stand_ins
                    .sources
                    .push(plain(unit, &declared.groups, &declared.controller));
            }
            stand_ins.unread.push(UnreadUnit {
                name: unit.name.clone(),
                destination: unit
                    .namespace
                    .map(|name| Key::namespace_named(unit.cluster, &name)),
                groups: unread_groups(unit, knowledge).filter(|_| declared.is_empty()),
                cluster: unit.cluster,
                remotes: unit.outline.unread_remotes(),
            });
        }
        for used in &unit.outline.remotes {
            stand_ins
                .annotations
                .extend(annotations_in_values(unit, used));
            let Some(known) = recognise(used, knowledge) else {
                continue;
            };
            if let Some(facts) = &known.argo_cd {
                let has_crds = installs_crds(known, used) && !known.groups.is_empty();
                stand_ins
                    .argo_installs
                    .push(argo_install::of(unit, used, facts, has_crds, knowledge));
            } else if !used.is_read && declared.is_empty() {
                // What the user says of an Application replaces what its sources are taken for.
                stand_ins
                    .sources
                    .push(of_known(unit, used, known, knowledge));
            }
        }
    }
    stand_ins
}

fn annotations_in_values(unit: &OutlinedUnit, used: &RemoteUse) -> Vec<AnnotationsInValues> {
    let (Some(owner), Some(values), false) = (&unit.owner, &used.values, used.is_read) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let mut pending = vec![(String::new(), values)];
    while let Some((path, value)) = pending.pop() {
        // Most charts leave out a part that is not enabled.
        let Some(map) = value.as_object().filter(|_| value["enabled"] != false) else {
            continue;
        };
        let texts = map
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_string())));
        let entries: BTreeMap<_, _> = texts
            .filter(|(key, _)| key.contains("argoproj.io/"))
            .collect();
        pending.extend(
            map.iter()
                .rev()
                .map(|(key, value)| (format!("{path}.{key}"), value)),
        );
        if !entries.is_empty() {
            found.push(AnnotationsInValues {
                owner: owner.clone(),
                source: used.remote.to_string(),
                path: path.trim_start_matches('.').into(),
                entries,
            });
        }
    }
    found
}

fn names(texts: &[String]) -> Vec<Name> {
    texts.iter().map(|text| Name::new(text)).collect()
}

/// A stand-in of which only the groups and the controller are known.
fn plain(unit: &OutlinedUnit, groups: &[String], controller: &Option<String>) -> StandIn {
    StandIn {
        unit: unit.name.clone(),
        source: unit.name.clone(),
        owner: unit.owner.clone(),
        cluster: unit.cluster,
        groups: names(groups),
        kinds: Vec::new(),
        controller: controller.as_deref().map(Name::new),
        namespace: unit.namespace,
        version: None,
        may_have_native_sidecars: false,
        registers_crds: false,
        large_crds: Vec::new(),
        withheld_groups: Vec::new(),
        ships: Vec::new(),
        dropped: Vec::new(),
        upcoming: Vec::new(),
    }
}

fn of_known(
    unit: &OutlinedUnit,
    used: &RemoteUse,
    known: &KnownSource,
    knowledge: &Knowledge,
) -> StandIn {
    let file = knowledge
        .files()
        .find(|file| known.controller.as_ref() == Some(&file.name));
    let injector = file.and_then(|file| file.injector.as_ref());
    let groups = if installs_crds(known, used) {
        &known.groups[..]
    } else {
        &[]
    };
    let is_shipped = |shipped: &&ShippedKind| {
        let mut switches = shipped.switches.iter();
        switches.all(|(path, &default)| match path.strip_prefix('!') {
            Some(path) => used.values.is_some() && !is_on(used, path, default),
            None => is_on(used, path, default),
        })
    };
    let shipped = known.ships.iter().filter(is_shipped);
    let dropped = known
        .dropped
        .iter()
        .filter(|dropped| is_dropped(dropped, used));
    let upcoming = known.added.iter().filter(|added| {
        let is_new_enough = used
            .remote
            .version()
            .and_then(|version| is_at_least(version, &added.since));
        is_new_enough == Some(false) && wildcard(&added.address, &used.address())
    });
    let release_namespace = used.namespace.as_deref().map(Name::new).or(unit.namespace);
    StandIn {
        source: used.remote.to_string(),
        kinds: names(&known.kinds),
        // A file of manifests names its own namespace.
        namespace: release_namespace.filter(|_| is_chart(used)),
        version: used.remote.version().map(String::from),
        may_have_native_sidecars: injector.is_some_and(|injector| {
            used.values
                .as_ref()
                .is_none_or(|values| injector.is_made_native_by(&values.to_string()))
        }),
        registers_crds: known.registers_crds,
        large_crds: known
            .large_crds
            .iter()
            .filter(|_| !groups.is_empty() && has_large_crd(unit, used, known))
            .flat_map(|large| names(&large.names))
            .collect(),
        withheld_groups: if groups.is_empty() && used.values.is_some() {
            names(&known.groups)
        } else {
            Vec::new()
        },
        ships: shipped
            .map(|shipped| KindKey::new(unit.cluster, &shipped.group, &shipped.kind))
            .collect(),
        dropped: dropped.map(|dropped| dropped.api.clone()).collect(),
        upcoming: upcoming.map(|added| added.api.clone()).collect(),
        ..plain(unit, groups, &known.controller)
    }
}

fn is_dropped(dropped: &DroppedApi, used: &RemoteUse) -> bool {
    let is_new_enough = used
        .remote
        .version()
        .and_then(|version| is_at_least(version, &dropped.since));
    let may_be_back = dropped
        .unless
        .as_ref()
        .is_some_and(|path| used.values.is_none() || is_on(used, path, false));
    is_new_enough == Some(true) && !may_be_back
}

fn has_large_crd(unit: &OutlinedUnit, used: &RemoteUse, known: &KnownSource) -> bool {
    let since = known
        .large_crds
        .as_ref()
        .filter(|large| wildcard(&large.address, &used.address()))
        .map(|large| &large.since);
    let versions = used.remote.version().zip(since);
    let may_set_options = used
        .values
        .as_ref()
        .is_none_or(|values| values.to_string().contains(annotation::OPTIONS))
        || unit
            .outline
            .patches
            .iter()
            .any(|patch| patch.mentions("sync-options"));
    is_chart(used)
        && !may_set_options
        && versions.is_some_and(|(version, since)| is_at_least(version, since) == Some(true))
}

fn unread_groups(unit: &OutlinedUnit, knowledge: &Knowledge) -> Option<Vec<Name>> {
    let unread = unit.outline.remotes.iter().filter(|used| !used.is_read);
    let known: Option<Vec<&KnownSource>> = unread.map(|used| recognise(used, knowledge)).collect();
    match known {
        Some(known) if !known.is_empty() && unit.skip == Some(SkipReason::Remote) => {
            // A controller's own registration comes too late for the sync that installs it.
            let written = known.iter().filter(|source| !source.registers_crds);
            Some(written.flat_map(|source| names(&source.groups)).collect())
        }
        _ => None,
    }
}

/// The first entry that fits counts, and the user's rule files come first.
fn recognise<'k>(used: &RemoteUse, knowledge: &'k Knowledge) -> Option<&'k KnownSource> {
    let address = used.address();
    let name = address.rsplit('/').next().unwrap_or("");
    let fits_chart = |pattern: &String| {
        wildcard(
            pattern,
            if pattern.contains('/') {
                &address
            } else {
                name
            },
        )
    };
    knowledge.sources().find(|known| match used.remote {
        Remote::Chart { .. } => known.charts.iter().any(fits_chart),
        Remote::Git { .. } | Remote::File { .. } => {
            known.urls.iter().any(|pattern| wildcard(pattern, &address))
        }
    })
}

/// In doubt a chart is taken not to, since a stand-in can only add findings.
fn installs_crds(known: &KnownSource, used: &RemoteUse) -> bool {
    let mut switches = known.crd_switches.iter();
    let is_switched_on = known.crd_switches.is_empty()
        || switches.any(|(path, &default)| is_on(used, path, default));
    !is_chart(used) || (is_switched_on && (used.includes_crd_folder || !known.crd_folder))
}

fn is_chart(used: &RemoteUse) -> bool {
    matches!(used.remote, Remote::Chart { .. })
}

/// Whether a chart value is true. False where the values cannot be read.
fn is_on(used: &RemoteUse, path: &str, default: bool) -> bool {
    let values = used.values.as_ref();
    values.is_some_and(|values| helm_values::at(values, path).as_bool().unwrap_or(default))
}
