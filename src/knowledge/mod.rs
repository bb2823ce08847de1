//! Facts about kinds, commands and Argo CD releases, loaded from `rules/` and from the user's own rule files.

mod index;
mod mistakes;
mod packages;
pub mod schema;
pub mod template;

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use crate::kube::pod::split_image;
use crate::kube::{Key, Name};
use crate::text::{nearest, wildcard};
use crate::yaml::{InputError, Node, SourceText, handwritten};
use index::{KnowledgeIndex, image_name};
use packages::PackageName;
use schema::{
    Api, Controller, KindEntry, KnowledgeFile, KnownSource, Migrations, ObjectTemplate,
    StockSettings, Tool,
};

pub use index::{FiledEntry, NamedController, NamedKind};
pub use mistakes::mistakes;

/// Everything that the rule files say about one kind.
#[derive(Debug)]
pub struct KindFacts {
    /// Every entry that matches the kind, in order of precedence.
    pub filed: Vec<FiledEntry>,
    pub is_cluster_scoped: bool,
    /// The path of its pod template. Empty for a Pod.
    pub pod_path: Option<&'static str>,
}

impl KindFacts {
    pub fn entries(&self) -> impl Iterator<Item = &KindEntry> {
        self.filed.iter().map(|filed| &*filed.entry)
    }
}

/// The built-in rule files together with the user's.
#[derive(Debug)]
pub struct Knowledge {
    index: KnowledgeIndex,
    /// The answers of [`Self::kind`], by group and kind.
    kinds: RwLock<HashMap<(Name, Name), Arc<KindFacts>>>,
}

/// All files in `rules/`, as `build.rs` embeds them.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/rules.json"));

impl Knowledge {
    /// The user's files take precedence over the built-in ones.
    pub fn load(user_sources: &[Arc<SourceText>]) -> Result<Self, InputError> {
        let mut files = Vec::new();
        for source in user_sources {
            files.push(handwritten::read(source)?);
        }
        let built_in: Vec<Arc<KnowledgeFile>> = serde_json::from_str(BUILT_IN)
            .expect("the test `built_in_rule_files_are_valid` names the file and line");
        files.extend(built_in);
        Ok(Self {
            index: KnowledgeIndex::new(files),
            kinds: RwLock::default(),
        })
    }

    /// All rule files, in order of precedence.

    pub fn files(&self) -> impl Iterator<Item = &KnowledgeFile> {
        self.index.files.iter().map(Arc::as_ref)
    }

    /// What remote sources are known to install, in order of precedence.
    pub fn sources(&self) -> impl Iterator<Item = &KnownSource> {
        self.files().flat_map(|file| &file.sources)
    }

    /// The entries under `kinds` whose `group` is wanted, each with its file, in order of precedence.
    fn kind_entries(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<(&Arc<KindEntry>, &KnowledgeFile)> {
        let mut entries = Vec::new();
        for file in self.files() {
            for entry in file.kinds.iter().filter(|entry| is_wanted(&entry.group)) {
                entries.push((entry, file));
            }
        }
        entries
    }

    pub fn tools_named(&self, program: &str) -> impl Iterator<Item = &Tool> + use<'_> {
        let tools = self.index.tools_by_program.get(program);
        tools.into_iter().flatten().map(Arc::as_ref)
    }

    /// The tools that are the entry point of the image with this repository.
    pub fn tools_of_image(&self, image: &str) -> Vec<&Tool> {
        let candidates = self.index.tools_by_image.get(image_name(image));
        let tools = candidates.into_iter().flatten().map(Arc::as_ref);
        tools
            .filter(|tool| is_one_of(image, &tool.images))
            .collect()
    }

    /// The controller that a container runs.
    pub fn controller_in(&self, container: Node) -> Option<&NamedController> {
        let (image, _) = split_image(container.get("image").str());
        let has_argument = |word: &String| {
            container
                .get("args")
                .texts()
                .any(|argument| argument == word)
        };
        let mut candidates = self
            .index
            .controllers_by_image
            .get(image_name(image))?
            .iter()
            .map(Arc::as_ref);
        candidates.find(|NamedController { facts, .. }| {
            is_one_of(image, &facts.images)
                && (facts.args.is_empty() || facts.args.iter().any(has_argument))
                && !facts.unless_args.iter().any(has_argument)
        })
    }

    /// The controller that writes the kind's status, if `controllers` names one.
    fn status_writer(&self, group: &str, kind: &str) -> Option<Name> {
        let mut controllers = self.index.controllers_of_kinds.iter();
        let writer = controllers.find(|controller| {
            let Controller { groups, kinds, .. } = &*controller.facts;
            groups.iter().any(|known| known == group)
                && (kinds.is_empty() || kinds.iter().any(|known| known == kind))
        });
        Some(writer?.name)
    }

    pub fn volume_needs(&self) -> impl Iterator<Item = &ObjectTemplate> {
        let files = &self.index.files_with_volume_needs;
        files.iter().flat_map(|file| &file.volume_needs)
    }

    pub fn migrations(&self) -> &Migrations {
        &self.index.migrations
    }

    /// What is known about the key's kind.
    pub fn kind(&self, key: &Key) -> Arc<KindFacts> {
        let id = (key.group, key.kind);
        let known = self.kinds.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(facts) = known.get(&id) {
            return facts.clone();
        }
        drop(known);
        let facts = Arc::new(self.gather(&key.group, &key.kind));
        let mut known = self.kinds.write().unwrap_or_else(PoisonError::into_inner);
        known.entry(id).or_insert(facts).clone()
    }

    fn gather(&self, group: &str, kind: &str) -> KindFacts {
        let mut facts = KindFacts {
            filed: Vec::new(),
            is_cluster_scoped: false,
            pod_path: None,
        };
        for (entry, file) in self.kind_entries(|pattern| wildcard(pattern, group)) {
            if entry.kinds.iter().any(|pattern| wildcard(pattern, kind)) {
                let pod_path = entry.pod.as_deref().map(|path| Name::new(path).as_str());
                facts.pod_path = facts.pod_path.or(pod_path);
                facts.is_cluster_scoped |= entry.cluster_scoped;
                let mut filed = FiledEntry::new(entry, file);
                if entry.health.is_some() {
                    filed.controller = self.status_writer(group, kind).or(filed.controller);
                }
                facts.filed.push(filed);
            }
        }
        facts
    }

    /// The kind that kubectl takes `word` for: a singular, a plural or a short name, maybe with `.group` after it.
    pub fn kind_named(&self, word: &str) -> Option<NamedKind> {
        let word = word.to_lowercase();
        let (name, group) = word.split_once('.').unwrap_or((&word, ""));
        let named = self.index.kinds_by_word.get(name)?.iter().copied();
        let in_group = named.filter(|named| group.is_empty() || group.ends_with(&*named.group));
        // The better known kind wins, and then Kubernetes' own, whose groups are the short ones.
        in_group.min_by_key(|named| (named.is_bare, named.group.len()))
    }

    /// The kind of one of Kubernetes' own groups that the key's kind is a misspelling of.
    pub fn meant_kind(&self, key: &Key) -> Option<&str> {
        if key.group.contains('.') || !self.kind(key).filed.is_empty() {
            return None;
        }
        let in_group = self.kind_entries(|group| key.group == group);
        let kinds = in_group.into_iter().flat_map(|(entry, _)| &entry.kinds);
        nearest(&key.kind, kinds.map(String::as_str))
    }

    /// Whether a cluster serves this API group without any CRD being installed.
    pub fn is_built_in_group(&self, group: &str) -> bool {
        let patterns = &self.index.built_in_groups;
        !group.contains('.') || patterns.iter().any(|pattern| wildcard(pattern, group))
    }

    pub fn is_built_in_object(&self, key: &Key) -> bool {
        let patterns = self.index.built_in_objects.get(&*key.kind);
        let mut patterns = patterns.into_iter().flatten();
        patterns.any(|pattern| wildcard(pattern, &key.name))
    }

    pub fn is_widespread_group(&self, group: &str) -> bool {
        let mut widespread = self.files().flat_map(|file| &file.built_in.widespread);
        widespread.any(|known| known == group)
    }

    pub fn is_unattached_storage(&self, name: &str) -> bool {
        let mut patterns = self
            .files()
            .flat_map(|file| &file.built_in.unattached_storage);
        patterns.any(|pattern| wildcard(pattern, name))
    }

    /// Whether a package is known to install the kind, or its name suggests so.
    pub fn package_fits(&self, package: &str, group: &str, kind: &str) -> bool {
        let packages = &self.index.packages;
        let name = PackageName::new(package, packages);
        name.is_known_for(group)
            || name.suggests_group(group)
            || (name.suggests_kind(kind) && !self.is_widespread_group(group))
    }

    /// Whether separate projects have kinds in the group, so that the CRDs of one say nothing of the others.
    pub fn is_shared_group(&self, group: &str) -> bool {
        let mut shared = self.files().flat_map(|file| &file.built_in.shared_groups);
        shared.any(|pattern| wildcard(pattern, group))
    }

    /// The built-in APIs that have or had this kind in this version.
    pub fn apis(&self, version: &str, kind: &str) -> Vec<&Api> {
        let apis = self.files().flat_map(|file| &file.built_in.apis);
        apis.filter(|api| api.version == version && api.kinds.iter().any(|known| known == kind))
            .collect()
    }

    pub fn stock_settings(&self) -> Option<&StockSettings> {
        self.files().find_map(|file| file.stock_settings.as_ref())
    }

    /// Whether a text has a sign that a Job stops its sidecars.
    pub fn has_stop_word(&self, text: &str) -> bool {
        let mut words = self.files().flat_map(|file| &file.stop_words);
        words.any(|word| text.contains(word))
    }

    /// How to get going again when the application controller lacks the Secret with this name.
    pub fn recovery_advice(&self, secret: &str) -> Option<&str> {
        let mut recoveries = self.files().flat_map(|file| &file.recoveries);
        let recovery = recoveries.find(|recovery| recovery.secret == secret)?;
        Some(&recovery.advice)
    }
}

/// Whether an image's repository ends in one of `names`, so that mirrors count.
fn is_one_of(image: &str, names: &[String]) -> bool {
    let mut prefixes = names
        .iter()
        .filter_map(|name| image.strip_suffix(name.as_str()));
    prefixes.any(|prefix| prefix.is_empty() || prefix.ends_with('/'))
}

/// A kind's resource name by the usual rule.
pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    if let Some(stem) = kind.strip_suffix('y')
        && !stem.ends_with(['a', 'e', 'o'])
    {
        format!("{stem}ies")
    } else if kind == "endpoints" {
        kind
    } else if kind.ends_with(['s', 'x']) || kind.ends_with("ch") {
        kind + "es"
    } else {
        kind + "s"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_on_a_command_line_name_kinds() {
        let knowledge = Knowledge::load(&[]).unwrap();
        for (word, expected) in [
            ("deploy", Some("apps/Deployment")),
            ("Deployments.apps", Some("apps/Deployment")),
            ("ingresses", Some("networking.k8s.io/Ingress")),
            ("job-wr", Some("batch/Job")),
            ("pod-we", Some("/Pod")),
            ("deploy.batch", None),
            ("teapot", None),
        ] {
            let named = knowledge.kind_named(word);
            let found = named.map(|named| format!("{}/{}", named.group, named.kind));
            assert_eq!(found.as_deref(), expected, "{word}");
        }
    }

    #[test]
    fn a_package_fits_the_groups_that_its_name_suggests() {
        let knowledge = Knowledge::load(&[]).unwrap();
        for (package, kind, expected) in [
            ("provider-aws-s3:v1.2.0", "Bucket.s3.aws.upbound.io", true),
            ("provider-aws-s3", "Cluster.rds.aws.upbound.io", false),
            ("provider-family", "ProviderConfig.aws.upbound.io", false),
            (
                "provider-kubernetes",
                "Object.kubernetes.crossplane.io",
                true,
            ),
            (
                "openshift-cert-manager-operator",
                "Issuer.cert-manager.io",
                true,
            ),
            ("kubernetes-operator", "Widget.kubernetes.example.io", false),
            ("apple-press-operator", "ApplePress.example.org", true),
            ("apple-operator", "ApplePress.example.org", true),
            ("press-operator", "ApplePress.example.org", false),
            (
                "prometheus-adapter",
                "PrometheusAdapter.monitoring.coreos.com",
                false,
            ),
            ("rhacs-operator", "Central.platform.stackrox.io", true),
            (
                "acme/hive/releases/download/v1/install.yaml",
                "Frame.hive.example.org",
                true,
            ),
            (
                "acme/org/releases/download/v1/install.yaml",
                "Frame.hive.example.org",
                false,
            ),
        ] {
            let (kind, group) = kind.split_once('.').unwrap();
            let fits = knowledge.package_fits(package, group, kind);
            assert_eq!(fits, expected, "{package} and {group}");
        }
    }
}
