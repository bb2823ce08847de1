//! Recognises well-known remote sources, and works out what each is taken to install.

use super::argo_install;
use crate::argo::{Remote, RemoteUse, StandIn, StandIns};
use crate::input::helm_values;
use crate::input::inventory::OutlinedUnit;
use crate::input::options::Options;
use crate::knowledge::Knowledge;
use crate::knowledge::schema::KnownSource;
use crate::kube::{Key, Name};
use crate::text::wildcard;

pub fn of<'u>(
    units: impl Iterator<Item = &'u OutlinedUnit>,
    options: &Options,
    knowledge: &Knowledge,
) -> StandIns {
    let mut stand_ins = StandIns::default();
    for unit in units {
        let stand_in = |groups: &[String], kinds: &[String], controller: &Option<String>| StandIn {
            owner: unit.owner.clone(),
            cluster: unit.cluster,
            groups: groups.iter().map(|group| Name::new(group)).collect(),
            kinds: kinds.iter().map(|kind| Name::new(kind)).collect(),
            controller: controller.as_deref().map(Name::new),
            namespace: unit.namespace,
        };
        let mut declared = options
            .declared_installs
            .iter()
            .filter(|declared| wildcard(&declared.application, &unit.name))
            .peekable();
        // What the user says of an Application replaces what its sources are taken for.
        let is_declared = declared.peek().is_some();
        if unit.skip.is_some() {
            stand_ins.sources.extend(
                declared.map(|declared| stand_in(&declared.groups, &[], &declared.controller)),
            );
            stand_ins.open_namespaces.extend(
                unit.namespace
                    .map(|name| Key::namespace_named(unit.cluster, &name)),
            );
        }
        for used in &unit.outline.remotes {
            let Some(known) = recognise(used, knowledge) else {
                continue;
            };
            let has_crds = installs_crds(known, used);
            if let Some(facts) = &known.argo_cd {
                stand_ins.argo_installs.push(argo_install::of(
                    unit,
                    used,
                    facts,
                    has_crds && !known.groups.is_empty(),
                ));
            } else if !used.is_read && !is_declared {
                let groups = if has_crds { &known.groups[..] } else { &[] };
                let is_chart = matches!(used.remote, Remote::Chart { .. });
                stand_ins.sources.push(StandIn {
                    // A file of manifests names its own namespace.
                    namespace: unit.namespace.filter(|_| is_chart),
                    ..stand_in(groups, &known.kinds, &known.controller)
                });
            }
        }
    }
    stand_ins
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
    let mut sources = knowledge.files().flat_map(|file| &file.sources);
    sources.find(|known| match used.remote {
        Remote::Chart { .. } => known.charts.iter().any(fits_chart),
        Remote::Git { .. } | Remote::File { .. } => {
            known.urls.iter().any(|pattern| wildcard(pattern, &address))
        }
    })
}

/// In doubt a chart is taken not to, since a stand-in can only add findings.
fn installs_crds(known: &KnownSource, used: &RemoteUse) -> bool {
    if !matches!(used.remote, Remote::Chart { .. }) {
        return true;
    }
    let is_on = |(path, default): (&String, &bool)| {
        used.values
            .as_ref()
            .is_some_and(|values| helm_values::at(values, path).as_bool().unwrap_or(*default))
    };
    (used.includes_crd_folder || !known.crd_folder)
        && (known.crd_switches.is_empty() || known.crd_switches.iter().any(is_on))
}
