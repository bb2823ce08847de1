//! What one reading of the input shows of the setup.

use std::collections::BTreeSet;

use crate::argo::{Cluster, Clusters, Plugin, StandIns, Version, install, values};
use crate::confidence::Confidence;
use crate::kube::{Name, Object};
use crate::options::Declared;
use crate::text::wildcard;

const NEW_FILE_GLOBBING: &str = "applicationsetcontroller.enable.new.git.file.globbing";
const FURTHER_NAMESPACES: &str = "application.namespaces";
const BUILD_OPTIONS: &str = "kustomize.buildOptions";

#[derive(Clone, Default)]
pub struct Learnt {
    /// Each with the environment whose unit holds its Secret.
    pub(super) clusters: Vec<(Name, Cluster)>,
    /// The identity of an ApplicationSet, with the name of a cluster whose Secret is in another Argo CD.
    pub hidden_clusters: foldhash::HashSet<(blake3::Hash, String)>,
    pub plugins: Vec<Plugin>,
    /// None unless all installs agree.
    pub version: Option<Version>,
    pub(super) has_new_file_globbing: bool,
    /// The namespace of an install, with a pattern for others from which it takes Applications.
    pub(super) further_namespaces: BTreeSet<(Name, String)>,
    /// Each `group/version` and `group/version/Kind` of a CRD.
    apis: BTreeSet<String>,
    /// The API groups of stand-ins, whose versions are not known.
    groups: BTreeSet<Name>,
}

impl Learnt {
    /// The APIs of `earlier` are kept, because a chart may leave a CRD out once that is served.
    /// `plugins` are those in the files of the sources that a plugin builds.
    pub fn from<'o>(
        objects: impl Iterator<Item = (Name, &'o Object)>,
        plugins: Vec<Plugin>,
        stand_ins: &StandIns,
        earlier: &Self,
    ) -> Self {
        let mut learnt = Self {
            plugins,
            apis: earlier.apis.clone(),
            groups: earlier.groups.clone(),
            ..Self::default()
        };
        let mut versions = BTreeSet::new();
        for (environment, object) in objects {
            learnt.add(object, environment);
            versions.extend(install::controller_version(object));
        }
        for install in stand_ins
            .argo_installs
            .iter()
            .filter(|install| !install.is_read)
        {
            versions.extend(install.version);
            learnt.plugins.extend(install.plugins.iter().cloned());
            for (key, text) in install.settings.iter().flat_map(|data| &data.0) {
                learnt.plugins.extend(Plugin::all_in_entry(key, text));
            }
            let globbing = install
                .parameters
                .as_ref()
                .and_then(|data| data.0.get(NEW_FILE_GLOBBING));
            learnt.has_new_file_globbing |= globbing.is_some_and(|value| value == "true");
            let listed = install
                .parameters
                .as_ref()
                .and_then(|data| data.0.get(FURTHER_NAMESPACES));
            learnt.add_namespaces(
                install.namespace().into(),
                listed.map_or("", String::as_str),
            );
        }
        // A source that is read now no longer shows its plugins in its files, and may not render them.
        let lost: Vec<Plugin> = earlier
            .plugins
            .iter()
            .filter(|old| learnt.plugins.iter().all(|new| new.name != old.name))
            .cloned()
            .collect();
        learnt.plugins.extend(lost);
        learnt.groups.extend(
            stand_ins
                .sources
                .iter()
                .flat_map(|stand_in| &stand_in.groups),
        );
        learnt.version = versions.first().copied().filter(|_| versions.len() == 1);
        // The order of units can differ from one reading to the next.
        learnt
            .clusters
            .sort_by_cached_key(|(environment, cluster)| {
                (environment.as_str(), cluster.name.clone())
            });
        learnt
            .plugins
            .sort_by_cached_key(|plugin| format!("{plugin:?}"));
        learnt.plugins.dedup();
        learnt
    }

    fn add(&mut self, object: &Object, environment: Name) {
        self.clusters
            .extend(Cluster::of_secret(object).map(|cluster| (environment, cluster)));
        self.plugins.extend(Plugin::all_in(object));
        if is_config_map(object, "argocd-cmd-params-cm") {
            self.has_new_file_globbing |= object.at("data").get(NEW_FILE_GLOBBING).is("true");
            self.add_namespaces(
                object.written.namespace,
                object.at("data").get(FURTHER_NAMESPACES).str(),
            );
        }
        if object.written.is_crd() {
            for version in object
                .at("spec.versions")
                .items()
                .filter(|version| version.get("served").bool() != Some(false))
            {
                let api = format!(
                    "{}/{}",
                    object.at("spec.group").str(),
                    version.get("name").str()
                );
                self.apis
                    .insert(format!("{api}/{}", object.at("spec.names.kind").str()));
                self.apis.insert(api);
            }
        }
    }

    fn add_namespaces(&mut self, home: Name, listed: &str) {
        self.further_namespaces
            .extend(values(listed).map(|pattern| (home, pattern.into())));
    }

    /// Those of the config, and then those of the Secrets that an environment has.
    pub fn clusters(&self, declared: &Declared, environment: Name) -> Clusters {
        let mut known = declared.clusters.clone().unwrap_or_default();
        for (_, cluster) in self
            .clusters
            .iter()
            .filter(|(other, _)| other.is_empty() || *other == environment)
        {
            if known.iter().all(|other| other.name != cluster.name) {
                known.push(cluster.clone());
            }
        }
        Clusters {
            known,
            is_complete: declared.clusters.is_some(),
        }
    }

    /// All that CRDs define in the groups of `asked`, and whatever is asked of the group of a stand-in.
    pub(super) fn installed_among(&self, asked: &BTreeSet<String>) -> BTreeSet<String> {
        let groups: BTreeSet<&str> = asked.iter().map(|api| group_of(api)).collect();
        let defined = self
            .apis
            .iter()
            .filter(|api| groups.contains(group_of(api)));
        let assumed = asked.iter().filter(|api| {
            self.groups
                .iter()
                .any(|pattern| wildcard(pattern, group_of(api)))
        });
        defined.chain(assumed).cloned().collect()
    }
}

pub fn group_of(api: &str) -> &str {
    api.split('/').next().unwrap_or(api)
}

fn is_config_map(object: &Object, name: &str) -> bool {
    object.written.is("", "ConfigMap") && object.written.name == name
}

/// The flags that Argo CD gives kustomize, and how they are known. Where several installs are in the input, those of all.
pub fn build_options<'o>(
    objects: impl Iterator<Item = &'o Object>,
    stand_ins: &StandIns,
) -> (String, Confidence) {
    let mut options = Vec::new();
    let mut evidence = Confidence::Possible;
    for object in objects {
        if is_config_map(object, "argocd-cm") {
            let entries = object
                .at("data")
                .entries()
                .filter(|(key, _)| key.str().starts_with(BUILD_OPTIONS));
            options.extend(entries.map(|(_, value)| value.str()));
            evidence = Confidence::Certain;
        } else if object.written.is("argoproj.io", "ArgoCD") {
            options.push(object.at("spec.kustomizeBuildOptions").str());
        }
    }
    let mut is_any_hidden = false;
    for install in stand_ins.unread_argo() {
        let entries = install
            .settings
            .iter()
            .flat_map(|data| &data.0)
            .filter(|(key, _)| key.starts_with(BUILD_OPTIONS));
        options.extend(entries.map(|(_, value)| value.as_str()));
        is_any_hidden |= install.settings.is_none() && evidence != Confidence::Certain;
        if evidence == Confidence::Possible {
            evidence = Confidence::Likely;
        }
    }
    (
        options.join(" "),
        if is_any_hidden {
            Confidence::Possible
        } else {
            evidence
        },
    )
}
