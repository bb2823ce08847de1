//! The Application resource.

use super::{Remote, Retry, SyncOptions, cluster, constraint};
use crate::kube::{Key, Name, Object};
use crate::text::{is_templated, wildcard};
use crate::yaml::Node;

pub const GROUP: &str = "argoproj.io";

pub const KINDS: [&str; 3] = ["Application", "ApplicationSet", "AppProject"];

pub fn is_application(key: &Key) -> bool {
    key.is(GROUP, "Application")
}

pub fn is_set(key: &Key) -> bool {
    key.is(GROUP, "ApplicationSet")
}

pub fn is_application_or_set(key: &Key) -> bool {
    is_application(key) || is_set(key)
}

/// The `syncOptions` of an Application, or of an ApplicationSet's template. Empty for any other object.
pub fn written_options(object: &Object) -> Vec<Node<'_>> {
    let application = if is_application(&object.written) {
        object.root()
    } else if is_set(&object.written) {
        object.at("spec.template")
    } else {
        return Vec::new();
    };
    application
        .at("spec.syncPolicy.syncOptions")
        .items()
        .collect()
}

/// Tells apart Applications and ApplicationSets that share a name, as those of separate clusters do.
pub fn identity(owner: &Object) -> blake3::Hash {
    let text = format!("{} {}", owner.written, owner.at("spec").to_json());
    blake3::hash(text.as_bytes())
}

#[derive(Clone, Copy)]
pub struct Application<'d> {
    spec: Node<'d>,
}

impl<'d> Application<'d> {
    pub fn of(object: &'d Object) -> Self {
        Self {
            spec: object.at("spec"),
        }
    }

    /// The sources that Argo CD reads: the hydrator's dry source, or else `sources`, or else `source`.
    pub fn sources(self) -> Vec<ApplicationSource<'d>> {
        let dry = self.spec.at("sourceHydrator.drySource");
        let several = self.spec.get("sources");
        let single = self.spec.get("source");
        let source = |node| ApplicationSource {
            node,
            application: self,
        };
        if dry.exists() {
            vec![source(dry)]
        } else if !several.is_empty() {
            several.items().map(source).collect()
        } else {
            Vec::from_iter(single.exists().then(|| source(single)))
        }
    }

    /// The destination cluster as it is written. Empty for the one that Argo CD runs in.
    pub fn cluster(self) -> Name {
        let destination = self.spec.get("destination");
        let server = destination.get("server").filled();
        let written = server.unwrap_or(destination.get("name").str());
        let destination = written.trim_end_matches('/');
        if cluster::is_local(destination) {
            Name::default()
        } else {
            destination.into()
        }
    }

    pub fn namespace(self) -> Option<&'d str> {
        self.spec.at("destination.namespace").filled()
    }

    /// The Namespace that it creates with `CreateNamespace=true`.
    pub fn created_namespace(self) -> Option<Key> {
        if !self.options().create_namespace {
            return None;
        }
        Some(Key::namespace_named(self.cluster(), self.namespace()?))
    }

    pub fn manages_namespace(self) -> bool {
        self.spec.at("syncPolicy.managedNamespaceMetadata").exists()
    }

    pub fn options(self) -> SyncOptions {
        SyncOptions::read(self.spec.at("syncPolicy.syncOptions").texts())
    }

    pub fn is_automated(self) -> bool {
        let automated = self.spec.at("syncPolicy.automated");
        automated.exists() && automated.get("enabled").bool() != Some(false)
    }

    /// A person who syncs by hand may prune at any time.
    pub fn may_prune(self) -> bool {
        !self.is_automated() || self.spec.at("syncPolicy.automated.prune").is_true()
    }

    pub fn allows_empty(self) -> bool {
        self.spec.at("syncPolicy.automated.allowEmpty").is_true()
    }

    /// Whether a sync sends the live value of a field in place of the written one. `path` is as in `spec.selector`.
    pub fn keeps_live_value(self, key: &Key, path: &str) -> bool {
        self.has_option("RespectIgnoreDifferences=true")
            && self.ignore_rules(key).any(|rule| covers(rule, path))
    }

    /// The items of `ignoreDifferences` that are for the object.
    pub fn ignore_rules(self, key: &Key) -> impl Iterator<Item = Node<'d>> {
        self.spec.get("ignoreDifferences").items().filter(|rule| {
            let pattern = |field| rule.get(field).filled().unwrap_or("*");
            wildcard(pattern("group"), &key.group)
                && wildcard(pattern("kind"), &key.kind)
                && wildcard(pattern("name"), &key.name)
                && wildcard(pattern("namespace"), &key.namespace)
        })
    }

    pub fn heals_itself(self) -> bool {
        self.is_automated() && self.spec.at("syncPolicy.automated.selfHeal").is_true()
    }

    pub fn has_option(self, option: &str) -> bool {
        self.spec
            .at("syncPolicy.syncOptions")
            .texts()
            .any(|written| written == option)
    }

    pub fn retry(self) -> Retry {
        Retry::read(self.spec.at("syncPolicy.retry"))
    }

    pub fn never_retries(self) -> bool {
        self.retry().limit == Some(0)
    }

    /// Whether it syncs by itself, and stops trying for good after some retries.
    pub fn gives_up(self) -> bool {
        self.is_automated() && self.retry().limit.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct ApplicationSource<'d> {
    pub node: Node<'d>,
    application: Application<'d>,
}

impl<'d> ApplicationSource<'d> {
    /// The address of its repository. A hydrator's source is in the repository of the dry source.
    pub fn repository(self) -> &'d str {
        let dry = self.application.spec.at("sourceHydrator.drySource.repoURL");
        self.node.get("repoURL").filled().unwrap_or(dry.str())
    }

    /// Where a source hydrator writes what this source gives. That is on a branch of its own.
    pub fn hydrated(self) -> Option<Self> {
        let node = self.application.spec.at("sourceHydrator.syncSource");
        node.exists().then_some(Self { node, ..self })
    }

    /// Its folder in a git repository.
    pub fn path(self) -> &'d str {
        self.node.get("path").filled().unwrap_or(".")
    }

    pub fn path_offset(self) -> usize {
        self.node.get("path").offset()
    }

    /// The name of its chart in a Helm repository.
    pub fn chart(self) -> Option<&'d str> {
        self.node.get("chart").filled()
    }

    /// The chart that it installs from a Helm repository, or the artifact of a registry.
    pub fn remote_chart(self) -> Option<Remote> {
        let (repository, name) = if self.is_artifact() {
            self.repository().trim_end_matches('/').rsplit_once('/')?
        } else {
            (self.repository(), self.chart()?)
        };
        Some(Remote::chart(repository, name, self.revision()))
    }

    /// With `oci://`, the address names the artifact itself, whatever `chart` says.
    pub fn is_artifact(self) -> bool {
        self.repository().starts_with("oci://")
    }

    /// The `chart` that its author seems to expect after the address of an artifact.
    pub fn ignored_chart(self) -> Option<&'d str> {
        let last = self.repository().trim_end_matches('/').rsplit('/').next()?;
        self.chart().filter(|chart| {
            self.is_artifact() && !last.contains(chart) && !is_templated(self.repository())
        })
    }

    /// Its revision in a git repository, with its `tagPrefix`.
    pub fn git_revision(self) -> String {
        constraint::with_prefix(self.revision(), self.node.get("tagPrefix").str())
    }

    /// Where it gives its version, or else its repository.
    pub fn version_offset(self) -> usize {
        let version = self.node.get("targetRevision");
        if version.exists() {
            version.offset()
        } else {
            self.node.get("repoURL").offset()
        }
    }

    /// A git revision or a chart version. Empty where none is given.
    pub fn revision(self) -> &'d str {
        self.node
            .get("targetRevision")
            .filled()
            .unwrap_or(self.node.get("targetBranch").str())
    }

    /// The name by which other sources take values files from it, as `$name/path`.
    pub fn reference_name(self) -> Option<&'d str> {
        self.node.get("ref").text()
    }

    /// Whether it only lends files to other sources, and gives no manifests.
    pub fn is_only_a_reference(self) -> bool {
        self.node.get("ref").exists()
            && self.node.get("path").filled().is_none()
            && self.chart().is_none()
    }

    pub fn has_kustomize_settings(self) -> bool {
        !self.node.get("kustomize").is_empty()
    }

    /// Whether what it renders may depend on the Application's name, which is the default name of a Helm release.
    pub fn may_depend_on_application_name(self) -> bool {
        let is_chart = self.node.get("chart").exists() || self.node.get("helm").exists();
        let has_release_name = self.node.at("helm.releaseName").exists();
        (is_chart && !has_release_name) || self.node.get("plugin").exists()
    }
}

/// Whether an item of `ignoreDifferences` is about the field. An expression that reaches into it is taken to be.
pub fn covers(rule: Node, path: &str) -> bool {
    let mut expressions = rule
        .get("jsonPointers")
        .texts()
        .chain(rule.get("jqPathExpressions").texts());
    expressions.any(|text| {
        let ignored = text.trim_start_matches(['/', '.']).replace('/', ".");
        ignored.starts_with(path) || path.starts_with(&format!("{ignored}."))
    })
}

pub fn is_default_branch(revision: &str) -> bool {
    matches!(revision, "" | "HEAD" | "main" | "master")
}

/// A repository's address without what differs between its HTTPS and SSH forms, and without any credential.
pub fn repository_id(url: &str) -> String {
    let without_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let without_query = without_scheme.split('?').next().unwrap_or("");
    let without_user = without_query
        .rsplit_once('@')
        .map_or(without_query, |(_, rest)| rest);
    let address = without_user.trim_end_matches('/').trim_end_matches(".git");
    address.replacen(':', "/", 1).to_lowercase()
}
