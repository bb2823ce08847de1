//! Facts about kinds, commands and Argo CD releases, loaded from `rules/` and from the user's own rule files.

pub mod api;
mod mistakes;
mod named;
mod packages;
pub mod schema;
pub mod template;

use std::sync::Arc;

use foldhash::HashMap;

use crate::argo::application;
use crate::kube::pod::split_image;
use crate::kube::{Key, KindKey, Name};
use crate::memo::Memo;
use crate::text::{nearest, wildcard};
use crate::yaml::{InputError, Node, SourceText, handwritten};
use schema::{
    Api, Controller, HeldData, KindEntry, KnowledgeFile, KnownSource, Migrations, ObjectTemplate,
    StockSettings, Tool,
};
use template::{ObjectScope, applies};

pub use api::Schema;
pub use mistakes::mistakes;
pub use named::{FiledEntry, NamedController, NamedKind, plural};

/// Everything that the rule files say about one kind.
#[derive(Default)]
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

    /// What the rule files say of the data in an object of this kind. None if it holds none.
    pub fn data(&self, object: Node) -> Option<&HeldData> {
        let scope = ObjectScope::of(object);
        let mut entries = self.entries().filter(|entry| entry.holds_data.is_some());
        entries
            .find(|entry| applies(&entry.when, &entry.unless, &scope))?
            .holds_data
            .as_ref()
    }
}

/// The built-in rule files together with the user's.
pub struct Knowledge {
    files: Vec<KnowledgeFile>,
    controllers: Vec<NamedController>,
    kinds_by_word: HashMap<String, Vec<NamedKind>>,
    /// The answers of [`Self::kind`], by group and kind.
    kinds: Memo<(Name, Name), Arc<KindFacts>>,
    pub crd_schemas: api::CrdSchemas,
}

/// All files in `rules/`, as `build.rs` embeds them.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/rules.jsonl"));

impl Knowledge {
    /// The user's files take precedence over the built-in ones.
    pub fn load(user_sources: &[Arc<SourceText>]) -> Result<Self, InputError> {
        let mut files: Vec<KnowledgeFile> = Vec::new();
        for source in user_sources {
            files.push(handwritten::read(source)?);
        }
        let built_in: Vec<&str> = BUILT_IN.lines().collect();
        files.extend(crate::parallel::map(&built_in, |json| {
            serde_json::from_str(json)
                .expect("the test `built_in_rule_files_are_valid` names the file and line")
        }));
        let mut controllers = Vec::new();
        for file in &files {
            for facts in file.controller.iter().chain(&file.controllers).cloned() {
                let name = named::controller_name(&facts, file);
                controllers.push(NamedController { name, facts });
            }
        }
        let kinds_by_word = named::kinds_by_word(&files);
        Ok(Self {
            files,
            controllers,
            kinds_by_word,
            kinds: Memo::default(),
            crd_schemas: Default::default(),
        })
    }

    /// All rule files, in order of precedence.
    pub fn files(&self) -> impl Iterator<Item = &KnowledgeFile> {
        self.files.iter()
    }

    /// What remote sources are known to install, in order of precedence.
    pub fn sources(&self) -> impl Iterator<Item = &KnownSource> {
        self.files().flat_map(|file| &file.sources)
    }

    pub fn tools_named<'k>(&'k self, program: &str) -> impl Iterator<Item = &'k Tool> {
        let tools = self.files().flat_map(|file| &file.tools);
        tools.filter(move |tool| tool.programs.iter().any(|known| known == program))
    }

    /// The tools that are the entry point of the image with this repository.
    pub fn tools_of_image(&self, image: &str) -> Vec<&Tool> {
        let tools = self.files().flat_map(|file| &file.tools);
        tools
            .filter(|tool| is_one_of(image, &tool.images))
            .collect()
    }

    /// The controller that a container runs.
    pub fn controller_in(&self, container: Node) -> Option<&NamedController> {
        let (image, _) = split_image(container.get("image").str());
        let arguments = container.get("args");
        let has_argument = |word: &String| arguments.texts().any(|argument| argument == word);
        self.controllers
            .iter()
            .find(|NamedController { facts, .. }| {
                is_one_of(image, &facts.images)
                    && (facts.args.is_empty() || facts.args.iter().any(has_argument))
                    && !facts.unless_args.iter().any(has_argument)
            })
    }

    /// The controller that writes the kind's status, if `controllers` names one.
    fn status_writer(&self, group: &str, kind: &str) -> Option<Name> {
        let writer = self.controllers.iter().find(|controller| {
            let Controller { groups, kinds, .. } = &*controller.facts;
            groups.iter().any(|known| known == group)
                && (kinds.is_empty() || kinds.iter().any(|known| known == kind))
        });
        Some(writer?.name)
    }

    pub fn volume_needs(&self) -> impl Iterator<Item = &ObjectTemplate> {
        self.files().flat_map(|file| &file.volume_needs)
    }

    /// One list under `migrations`, of all files together.
    pub fn migrations(&self, list: fn(&Migrations) -> &[String]) -> impl Iterator<Item = &String> {
        self.files().flat_map(move |file| list(&file.migrations))
    }

    /// What is known about the key's kind.
    pub fn kind(&self, key: &Key) -> Arc<KindFacts> {
        let gather = || Arc::new(self.gather(&key.group, &key.kind));
        self.kinds.get_or(&(key.group, key.kind), gather)
    }

    fn gather(&self, group: &str, kind: &str) -> KindFacts {
        let mut facts = KindFacts::default();
        for file in self.files() {
            for entry in file
                .kinds
                .iter()
                .filter(|entry| wildcard(&entry.group, group))
            {
                if !entry.kinds.iter().any(|pattern| wildcard(pattern, kind)) {
                    continue;
                }
                let pod_path = entry.pod.as_deref().map(|path| Name::new(path).as_str());
                facts.pod_path = facts.pod_path.or(pod_path);
                facts.is_cluster_scoped |= entry.cluster_scoped;
                let writer = entry.health.and_then(|_| self.status_writer(group, kind));
                let of_file = file.controller.as_ref();
                facts.filed.push(FiledEntry {
                    entry: entry.clone(),
                    controller: writer.or(of_file.map(|own| named::controller_name(own, file))),
                });
            }
        }
        facts
    }

    /// The kind that kubectl takes `word` for: a singular, a plural or a short name, maybe with `.group` after it.
    pub fn kind_named(&self, word: &str) -> Option<NamedKind> {
        let word = word.to_lowercase();
        let (name, group) = word.split_once('.').unwrap_or((&word, ""));
        let named = self.kinds_by_word.get(name)?.iter().copied();
        let in_group = named.filter(|named| group.is_empty() || group.ends_with(&*named.group));
        // The better known kind wins, and then Kubernetes' own, whose groups are the short ones.
        in_group.min_by_key(|named| (named.is_bare, named.group.len()))
    }

    /// The kind of Kubernetes or Argo CD that the key's kind is a misspelling of.
    pub fn meant_kind(&self, key: &Key) -> Option<&str> {
        if !key.group.contains('.') {
            let entries = self.files().flat_map(|file| &file.kinds);
            let in_group = entries.filter(|entry| key.group == entry.group.as_str());
            let kinds = in_group.flat_map(|entry| &entry.kinds).map(String::as_str);
            return self
                .kind(key)
                .filed
                .is_empty()
                .then(|| nearest(&key.kind, kinds))
                .flatten();
        }
        let apis = self.files().flat_map(|file| &file.built_in.apis);
        let in_group = apis.filter(|api| api.version.split('/').next() == Some(&key.group));
        let of_argo = application::KINDS
            .into_iter()
            .filter(|_| key.group == application::GROUP);
        let kinds: Vec<&str> = in_group
            .flat_map(|api| &api.kinds)
            .map(String::as_str)
            .chain(of_argo)
            .collect();
        if kinds.contains(&key.kind.as_str()) {
            return None;
        }
        // These groups gain kinds, so only a slip of one letter or of case counts.
        let written = key.kind.to_lowercase();
        kinds
            .into_iter()
            .find(|meant| strsim::damerau_levenshtein(&meant.to_lowercase(), &written) <= 1)
    }

    /// Whether a cluster serves this API group without any CRD being installed.
    pub fn is_built_in_group(&self, group: &str) -> bool {
        let mut patterns = self.files().flat_map(|file| &file.built_in.groups);
        !group.contains('.') || patterns.any(|pattern| wildcard(pattern, group))
    }

    pub fn is_built_in_object(&self, key: &Key) -> bool {
        let objects = self.files().flat_map(|file| &file.built_in.objects);
        objects
            .filter_map(|object| object.split_once('/'))
            .any(|(kind, name)| key.kind == kind && wildcard(name, &key.name))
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

    pub fn usually_binds_late(&self, class: &str) -> bool {
        self.files()
            .flat_map(|file| &file.built_in.late_binding_storage)
            .any(|known| known == class)
    }

    pub fn symptom_in(&self, text: &str) -> Option<&schema::Symptom> {
        let mut symptoms = self.files().flat_map(|file| &file.symptoms);
        symptoms.find(|symptom| {
            symptom
                .messages
                .iter()
                .any(|part| wildcard(&format!("*{part}*"), text))
        })
    }

    /// Whether a package is known to install the kind, or its name suggests so.
    pub fn package_fits(&self, package: &str, group: &str, kind: &str) -> bool {
        let kind = Some(kind).filter(|_| !self.is_widespread_group(group));
        packages::fits(&self.files, package, group, kind)
    }

    /// Whether separate projects have kinds in the group, so that the CRDs of one say nothing of the others.
    pub fn is_shared_group(&self, group: &str) -> bool {
        let mut shared = self.files().flat_map(|file| &file.built_in.shared_groups);
        shared.any(|pattern| wildcard(pattern, group))
    }

    /// Whether the kind is of the network plugin of Argo CD's own cluster, which has to run before Argo CD can.
    pub fn comes_before_argo(&self, kind: KindKey) -> bool {
        let mut of_plugins = self.files().flat_map(|file| &file.built_in.network_plugins);
        kind.cluster.is_empty() && of_plugins.any(|pattern| wildcard(pattern, &kind.group))
    }

    pub fn is_system_namespace(&self, namespace: &str) -> bool {
        let mut patterns = self
            .files()
            .flat_map(|file| &file.built_in.system_namespaces);
        patterns.any(|pattern| wildcard(pattern, namespace))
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
