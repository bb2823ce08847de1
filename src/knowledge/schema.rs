//! The format of a rule file, which `docs/rule-files.md` explains. Users store these files, so it only grows.
//!
//! The comments on fields are published in the JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::template::{Condition, FieldPath, Template};
use crate::argo::Version;
use crate::argo::plugin::Filler;
use crate::kube::Name;
use crate::yaml::typed::{self, FormatVersion};

/// Tells wavelint what the resources and commands of one operator or tool need and create.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "wavelint rule file")]
pub struct KnowledgeFile {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _version: FormatVersion,
    /// The operator's name, as shown in messages.
    pub name: String,
    /// How to recognise the workload that reconciles the kinds in this file.
    pub controller: Option<Arc<Controller>>,
    /// More controllers. Each applies to the kinds that its `groups` and `kinds` name, if they have a health check.
    #[serde(default)]
    pub controllers: Vec<Arc<Controller>>,
    /// What resources of each kind need and create, and how Argo CD assesses their health.
    #[serde(default)]
    pub kinds: Vec<Arc<KindEntry>>,
    /// Programs that containers run, and what their commands need and create.
    #[serde(default)]
    pub tools: Vec<Tool>,
    /// The resources that a pod needs for each volume that it mounts. Paths with a leading dot start at the volume.
    #[serde(default)]
    pub volume_needs: Vec<ObjectTemplate>,
    #[serde(default)]
    pub migrations: Migrations,
    pub injector: Option<Injector>,
    #[serde(default)]
    pub secret_tools: SecretTools,
    /// Conditions on a workload. If any one holds, something restarts it when its ConfigMaps or Secrets change.
    #[serde(default)]
    pub reloaded: Vec<Condition>,
    /// Words which, if found in a Job or its scripts, show that the Job stops its own sidecars.
    #[serde(default)]
    pub stop_words: Vec<String>,
    #[serde(default)]
    pub packages: Packages,
    #[serde(default)]
    pub recoveries: Vec<Recovery>,
    #[serde(default)]
    pub symptoms: Vec<Symptom>,
    /// Known bugs in particular Argo CD releases.
    #[serde(default)]
    pub defects: Vec<Defect>,
    /// Settings that stop working when Argo CD is upgraded.
    #[serde(default)]
    pub upgrades: Vec<UpgradeHazard>,
    pub stock_settings: Option<StockSettings>,
    /// The ConfigMaps that Argo CD finds only by their `app.kubernetes.io/part-of` label. It cannot run without the first.
    #[serde(default)]
    pub labelled_settings: Vec<String>,
    #[serde(default)]
    pub built_in: BuiltIn,
    /// What remote charts and URLs install, for when they are not downloaded. The first match is used.
    #[serde(default)]
    pub sources: Vec<KnownSource>,
}

/// The tools that only decrypt or fill in values, so that their sources can be read without them.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SecretTools {
    /// Programs that a plugin may run alone, or at the end of a pipe.
    pub fillers: Vec<Filler>,
    /// Kustomize generators that decrypt files which SOPS has encrypted.
    pub generators: Vec<SopsGenerator>,
    /// The URL schemes, with `*` as a wildcard, with which helm is given such a file as values.
    pub values_schemes: Vec<String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SopsGenerator {
    /// Its `kind`, or the name of the program that its `config.kubernetes.io/function` annotation runs.
    pub kind: String,
    /// The field that lists files of manifests.
    pub manifests: Option<String>,
    /// The field that lists Secrets, each with `metadata`, `files` and `envs`. Empty if the generator is one itself.
    pub secrets: Option<String>,
}

/// A remote source that is recognised without being downloaded.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnownSource {
    /// Chart names, with `*` as a wildcard. A name with a slash is matched against `host/path/name`.
    pub charts: Vec<String>,
    /// `host/path` of a file or of a folder in git, in lower case and without `.git`, with `*` as a wildcard.
    pub urls: Vec<String>,
    /// The API groups whose CRDs it installs.
    pub groups: Vec<String>,
    /// The kinds of those groups that it installs, if not all.
    pub kinds: Vec<String>,
    /// The operator that it installs, by the `name` of its rule file.
    pub controller: Option<String>,
    /// The chart values that make it install its CRDs, each with its default. Any one of them is enough.
    pub crd_switches: BTreeMap<String, bool>,
    /// The chart keeps its CRDs in a `crds` folder, so `skipCrds` and `includeCRDs` apply.
    pub crd_folder: bool,
    pub large_crds: Option<LargeCrds>,
    /// The source has no CRD manifests. Its controller creates the CRDs when it starts.
    pub registers_crds: bool,
    /// Other operators' kinds that it contains resources of, whether or not the cluster has their CRDs.
    pub ships: Vec<ShippedKind>,
    /// The API versions that its CRDs no longer serve.
    pub dropped: Vec<DroppedApi>,
    /// The API versions that its older releases do not serve.
    pub added: Vec<AddedApi>,
    /// Set if the source installs Argo CD itself.
    pub argo_cd: Option<ArgoSource>,
}

/// A chart has a CRD that is too large for client-side apply.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LargeCrds {
    pub names: Vec<String>,
    /// The first version with such a CRD.
    pub since: String,
    /// The `host/path/name` of upstream's chart, with `*` as a wildcard. Another chart of that name has other versions.
    pub address: String,
}

/// A kind that a source contains resources of.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShippedKind {
    pub group: String,
    pub kind: String,
    /// The chart values that must all be true, each with its default. A name that starts with `!` must be false.
    #[serde(default)]
    pub switches: BTreeMap<String, bool>,
}

/// An API version that a source serves only up to some release.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DroppedApi {
    /// The API version, written as in `apiVersion`.
    pub api: String,
    /// The first version of the chart or manifests that no longer serves it.
    pub since: String,
    /// A chart value that turns the API version back on.
    pub unless: Option<String>,
}

/// An API version that a source serves only from some release on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddedApi {
    /// The API version, written as in `apiVersion`.
    pub api: String,
    /// The first version of the chart or manifests that serves it.
    pub since: String,
    /// The `host/path/name` of upstream's source, with `*` as a wildcard. Another of that name has other versions.
    pub address: String,
}

/// How to find the version and settings of an Argo CD install without downloading it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ArgoSource {
    /// The source contains only Argo CD's CRDs.
    pub crds_only: bool,
    /// The chart values that fill argocd-cm.
    pub settings: Vec<String>,
    /// The chart values that fill argocd-cmd-params-cm.
    pub parameters: Vec<String>,
    /// The chart value that holds the spec of each config management plugin, by name.
    pub plugins: Option<String>,
    /// The chart value that overrides the Argo CD version.
    pub image_tag: Option<String>,
    /// Maps chart versions to Argo CD versions. List the first chart version that ships each Argo CD version.
    #[schemars(with = "BTreeMap<String, Version>")]
    pub chart_versions: BTreeMap<Version, Version>,
    /// The newest chart version for which `chart-versions` is known to be right.
    pub newest_chart: Option<Version>,
    /// The keys of argocd-cmd-params-cm that some chart versions set by default.
    pub default_parameters: Vec<DefaultParameter>,
    /// The chart versions that have a CRD too large for client-side apply, and do not turn on server-side apply.
    pub large_crd_charts: Option<Affected>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DefaultParameter {
    pub charts: Affected,
    pub key: String,
    pub value: String,
}

/// How to recognise the workload that reconciles some kinds.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Controller {
    /// The controller's name, as shown in messages. By default, the `name` of the rule file.
    pub name: Option<String>,
    /// Its images. Each is matched against the end of an image's repository, so mirrors match too.
    pub images: Vec<String>,
    /// For an image that has several roles: the controller has at least one of these arguments.
    pub args: Vec<String>,
    /// For an image that has several roles: a container with one of these arguments is not the controller.
    pub unless_args: Vec<String>,
    /// The flag that sets the namespace for the controller's own resources. By default, that is where it runs.
    pub namespace_flag: Option<String>,
    /// Only under `controllers`: the API groups of the resources whose status it writes.
    pub groups: Vec<String>,
    /// Only under `controllers`: the kinds in those groups that it reconciles, if not all.
    pub kinds: Vec<String>,
}

/// What a cluster has before anything is synced.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BuiltIn {
    /// API groups that need no CRD.
    pub groups: Vec<String>,
    /// Resources that always exist, as `Kind/name`, with `*` as a wildcard in the name.
    pub objects: Vec<String>,
    /// API groups so common that wavelint assumes a package installs them only if its name says so.
    pub widespread: Vec<String>,
    /// API groups, with wildcards, whose CRDs come from several projects or are created at run time.
    pub shared_groups: Vec<String>,
    /// The API groups, with wildcards, of network plugins. Argo CD cannot run before the plugin does.
    pub network_plugins: Vec<String>,
    /// The namespaces, with wildcards, whose objects come with the cluster, so that a manifest there may only patch one.
    pub system_namespaces: Vec<String>,
    /// Provisioners and names of StorageClasses, with wildcards, whose volumes are local or never attached to a node.
    pub unattached_storage: Vec<String>,
    /// The usual names of StorageClasses that bind a claim only once a pod mounts it.
    pub late_binding_storage: Vec<String>,
    /// The Kubernetes version that is passed to helm, unless the user gives one.
    pub kubernetes_version: Option<String>,
    /// The built-in APIs that are passed to helm.
    pub apis: Vec<Api>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Api {
    /// The API version, written as in `apiVersion`.
    pub version: String,
    pub kinds: Vec<String>,
    /// The first minor release of Kubernetes that serves it.
    pub since: Option<u16>,
    /// The first minor release of Kubernetes that no longer serves it.
    pub until: Option<u16>,
}

impl Api {
    pub fn is_served_in(&self, minor: u16) -> bool {
        self.since.is_none_or(|since| since <= minor)
            && self.until.is_none_or(|until| minor < until)
    }
}

/// What wavelint should know about some kinds of one API group.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KindEntry {
    /// The API group, with `*` as a wildcard. Empty for the core group.
    pub group: String,
    /// The kinds, with `*` as a wildcard.
    pub kinds: Vec<String>,
    /// Resources of these kinds have no namespace.
    pub cluster_scoped: bool,
    /// Short names that kubectl accepts, each mapped to its kind.
    pub short_names: BTreeMap<String, String>,
    /// The path of the pod template.
    pub pod: Option<String>,
    pub health: Option<Health>,
    /// Settings, such as `paused`, with which the resource never becomes Healthy.
    pub never_healthy: Vec<NeverHealthy>,
    /// Fields that the cluster changes, so that self-heal never comes to rest.
    pub drifts: Vec<Drift>,
    /// What Argo CD's own health script for the kind does. It adds to the `health` of any other entry.
    pub health_script: Option<HealthScript>,
    /// The paths of immutable fields, each followed by `=default` if the field has a default.
    pub immutable: Vec<Condition>,
    /// The paths below immutable fields that may change all the same.
    pub mutable: Vec<FieldPath>,
    /// Lists in which server-side apply refuses two items with the same key, for a kind whose CRD is not read.
    pub keyed_lists: Vec<KeyedList>,
    /// The entry applies only if all of these conditions hold.
    pub when: Vec<Condition>,
    /// The entry applies only if none of these conditions holds.
    pub unless: Vec<Condition>,
    /// The resources that the controller needs before it can reconcile a resource of this kind.
    pub needs: Vec<ObjectTemplate>,
    /// The resources that the controller creates for a resource of this kind.
    pub makes: Vec<ObjectTemplate>,
    /// Deleting the resource also deletes the resources listed under `makes`.
    pub owns_products: bool,
    /// The resource holds data that is lost when it is deleted.
    pub holds_data: Option<HeldData>,
    /// The resource is an autoscaler, and sets the replicas of the workload listed under `needs`.
    pub scales: Option<Scaling>,
}

/// The data in a resource.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct HeldData {
    /// How much room it has, as shown in messages.
    pub size: Option<Template>,
    /// The StorageClass whose `reclaimPolicy` decides whether the data outlives it.
    pub storage_class: Option<Template>,
    /// Its claims stay when it is deleted, so the data is lost only with its Namespace.
    pub leaves_claims: bool,
}

/// The minimum and maximum number of replicas that an autoscaler sets.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub min: Template,
    pub max: Template,
}

/// A list in which no two items may have the same key.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyedList {
    /// The path of the list. With a leading dot, it starts at the pod template.
    pub path: FieldPath,
    /// The fields that make up the key, each followed by `=default` if the field has a default.
    pub keys: Vec<Condition>,
}

/// Set if Argo CD has a health check for the kind, so that a sync waits for it to be Healthy.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Health {
    /// The first Argo CD release that has the health check.
    pub since: Option<Version>,
    /// If something that it needs is missing, it turns Degraded and fails the sync, instead of staying Progressing.
    pub degrades: bool,
    /// It counts as Healthy until its controller writes a status, so a sync may not wait for it.
    pub healthy_at_first: bool,
}

/// A setting with which the resource never becomes Healthy.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NeverHealthy {
    pub when: Condition,
    /// The first Argo CD release in which the setting has this effect.
    pub since: Option<Version>,
    /// The name of the state, as shown in messages, such as `paused`.
    pub is: String,
}

/// What running a health script on made-up resources has shown.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct HealthScript {
    /// It answers Degraded for `Ready=False`.
    pub degrades: bool,
    /// It answers Healthy for a resource without a status.
    pub healthy_at_first: bool,
}

/// A value in Git that the cluster does not keep.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Drift {
    pub when: Condition,
    /// The first Argo CD release that sees the difference.
    pub since: Option<Version>,
    /// The API server itself drops the value, which server-side diff knows.
    #[serde(default)]
    pub is_default: bool,
    /// The whole resource goes, so `ignoreDifferences` does not help.
    #[serde(default)]
    pub removes: bool,
    /// The finding's message, worded to follow the resource's name.
    pub problem: String,
    pub advice: String,
}

/// A resource that is needed (under `needs`) or created (under `makes`).
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ObjectTemplate {
    /// Repeats this item for each match of the path. Paths with a leading dot start at the match.
    pub each: Option<FieldPath>,
    /// The item applies only if all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
    /// The item applies only if none of these conditions holds.
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub group: Option<Template>,
    pub kind: Template,
    pub name: Option<Template>,
    /// Its namespace. By default, the namespace of the resource that needs or creates it.
    pub namespace: Option<Template>,
    /// It is in the namespace of the controller with this name. If that controller was not read, `namespace` is used.
    pub beside: Option<String>,
    /// It is created in every namespace that matches one of these comma-separated regular expressions.
    pub namespaces: Option<Template>,
    /// The keys of a Secret or ConfigMap that are needed or created.
    pub keys: Option<Vec<Template>>,
    #[serde(default)]
    pub state: State,
    /// The item is likely but not certain, so a finding that depends on it is a warning instead of an error.
    #[serde(default)]
    pub likely: bool,
}

/// The state that a needed resource must be in, or that a created resource reaches.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Exists,
    Ready,
    /// A Service has a ready pod behind it.
    Serving,
    /// The API server knows the kind.
    Served,
    /// It has its credentials: the CA bundle of a webhook configuration, or the solver's Secret of an issuer.
    Trusted,
    /// A resource that is applied empty has had its keys filled in.
    Filled,
}

/// A program that containers run.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tool {
    /// The file names of the program.
    pub programs: Vec<String>,
    /// The images that have this program as their entry point.
    pub images: Vec<String>,
    /// The flags that take the next word as their value.
    pub flags: Vec<String>,
    /// The program only runs the command that follows it, as `env` does.
    pub wraps: bool,
    #[serde(rename = "component")]
    pub argo_program: Option<ArgoProgram>,
    /// The hosts or URLs that it cannot work without, although its pod becomes ready either way.
    pub uses: Vec<Template>,
    /// It is a proxy or an agent that runs until it is stopped, so a Job that contains it never completes.
    pub never_exits: bool,
    /// What makes the probes fail in a container that runs one of these images.
    pub probes: Vec<Probe>,
    pub commands: Vec<Command>,
}

/// A readiness or startup probe that depends on more than its own process.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Probe {
    /// The entry applies only to a probe for which these conditions hold.
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// The probe fails until a command whose `sets-up` has this name has run.
    pub needs_setup: Option<String>,
    /// The probe is likely to fail until these hosts or URLs respond.
    pub connects: Vec<Template>,
}

/// A webhook that adds a sidecar to pods.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Injector {
    /// Conditions on the Namespace's metadata. If any one holds, its pods get the sidecar.
    pub namespace: Vec<Condition>,
    /// Conditions on the pod template. If any one holds, the pod gets the sidecar.
    pub pod: Vec<Condition>,
    /// Conditions on the Namespace's metadata. If any one holds, its pods get no sidecar, or a native one.
    pub unless_namespace: Vec<Condition>,
    /// Conditions on the pod template. If any one holds, the pod gets no sidecar, or a native one.
    pub unless_pod: Vec<Condition>,
    /// The first version of this file's controller that injects native sidecars by default.
    pub native_since: Option<String>,
    /// The name of the setting that turns native sidecars on, in the controller's manifest, ConfigMaps or values.
    pub native_word: Option<String>,
    /// The help text that says how to run a Job without the sidecar.
    pub advice: String,
}

impl Injector {
    /// Whether a manifest or some values have the word that turns native sidecars on, and not set to false.
    pub fn is_made_native_by(&self, text: &str) -> bool {
        let Some(word) = &self.native_word else {
            return false;
        };
        text.split(word.as_str()).skip(1).any(|rest| {
            let mut words = rest.split(|character: char| !character.is_alphanumeric());
            words.find(|word| !matches!(*word, "" | "value")) != Some("false")
        })
    }
}

/// The Argo CD component that the program is.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ArgoProgram {
    ApplicationController,
    ApplicationsetController,
    RepoServer,
    /// A component that a running sync does not depend on.
    Other,
}

/// One command of a tool, such as `kubectl wait`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Command {
    /// The words that the command starts with. `a|b` matches either word.
    pub words: Vec<String>,
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// The command retries by itself until it succeeds, without a loop around it.
    pub insists: bool,
    /// A controller does this in the background, so its pod becomes ready whether or not it succeeds.
    pub background: bool,
    /// The command's requests to the API server, which RBAC and NetworkPolicies must allow.
    pub api: Vec<ApiRequest>,
    /// The resources that the command needs.
    pub needs: Vec<ObjectTemplate>,
    /// The resources that the command creates.
    pub makes: Vec<ObjectTemplate>,
    /// Hosts or URLs that it connects to.
    pub connects: Vec<Template>,
    /// Host names that it looks up in DNS without connecting to them.
    pub resolves: Vec<Template>,
    /// The state that it needs the resources in its arguments to be in, as in `kubectl wait deploy/web`.
    pub awaits: Option<State>,
    /// The RBAC verb that it uses on the resources in its arguments.
    pub verb: Option<String>,
    /// What it does to the workloads in its arguments.
    pub disrupts: Option<DisruptionVerb>,
    /// It applies the manifests on its standard input.
    pub applies: bool,
    /// It initialises the server with this name in its own namespace. A probe's `needs-setup` refers to the name.
    pub sets_up: Option<String>,
}

/// What a command does to a running workload.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum DisruptionVerb {
    Restarts,
    Deletes,
    Scales,
    Replaces,
    /// Format version 1 allows any word. An unknown one counts as a restart.
    Unknown(Name),
}

impl DisruptionVerb {
    pub const KNOWN: [Self; 4] = [Self::Restarts, Self::Deletes, Self::Scales, Self::Replaces];

    pub fn word(self) -> &'static str {
        match self {
            Self::Restarts => "restarts",
            Self::Deletes => "deletes",
            Self::Scales => "scales",
            Self::Replaces => "replaces",
            Self::Unknown(word) => word.as_str(),
        }
    }
}

impl From<String> for DisruptionVerb {
    fn from(word: String) -> Self {
        let known = Self::KNOWN.into_iter().find(|verb| verb.word() == word);
        known.unwrap_or_else(|| Self::Unknown(Name::new(&word)))
    }
}

impl fmt::Display for DisruptionVerb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// A request to the API server, described as in the rules of a Role.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApiRequest {
    pub verb: String,
    #[serde(default)]
    pub group: String,
    pub resource: String,
    pub name: Option<Template>,
    pub namespace: Option<Template>,
}

/// How to tell that a container runs database migrations or waits for them.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Migrations {
    /// A container runs or waits for migrations if its name or command contains one of these words.
    pub words: Vec<String>,
    /// An init container waits for migrations, instead of running them, if its name contains one of these.
    pub waiting_names: Vec<String>,
    /// It also counts as waiting if each of its lines about migrations contains one of these.
    pub waiting_words: Vec<String>,
    /// It also counts as waiting if it has one of these arguments.
    pub waiting_flags: Vec<String>,
    /// The prefixes by which a database URL is recognised.
    pub url_schemes: Vec<String>,
    /// The suffixes of the names of environment variables that hold a database host.
    pub host_variables: Vec<String>,
}

/// How to guess which API groups a package, such as an OLM Subscription, installs from the package's name.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Packages {
    /// Words in a package's name that say nothing about its API groups.
    pub filler_words: Vec<String>,
    /// If a name starts with one of these, all its other words must be in the group's name. Otherwise one is enough.
    pub strict_prefixes: Vec<String>,
    /// The API groups, with wildcards, of packages whose names do not reveal them, by package name.
    pub groups: BTreeMap<String, Vec<String>>,
}

/// What `wavelint triage` advises when the application controller cannot start without a Secret.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recovery {
    /// The Secret's name.
    pub secret: String,
    pub advice: String,
}

/// What `wavelint triage` advises for a message of Argo CD or of a pod.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Symptom {
    /// What a person sees, for the docs.
    #[serde(rename = "see")]
    _see: String,
    /// Parts of messages, with `*` as a wildcard.
    #[serde(default)]
    pub messages: Vec<String>,
    /// The rules that find its cause.
    #[serde(default)]
    pub rules: Vec<String>,
    pub step: String,
}

/// A known bug in some Argo CD releases.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Defect {
    pub condition: DefectCondition,
    pub affected: Vec<Affected>,
    /// What goes wrong, worded to follow "In this release,".
    pub effect: String,
    /// The URL of a bug report or a fix. The finding shows it.
    pub link: Option<String>,
}

/// What the manifests must use to be affected by the bug.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DefectCondition {
    DynamicShardingWithReplicas,
    RollingSync,
    ServerSideApplyWithWaves,
    ProducerCutOff,
    LargeObjectServerSide,
    AwaitedDisruptionBudget,
}

/// Something in manifests that stops working with a release of Argo CD.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct UpgradeHazard {
    pub since: Version,
    /// It causes a problem only in the sync that upgrades to the release in `since`.
    #[serde(default)]
    pub only_on_upgrade: bool,
    #[serde(default)]
    pub group: String,
    pub kind: String,
    /// At least one of these conditions must hold. The finding points at that field.
    pub fields: Vec<Condition>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub setting: Option<SettingCondition>,
    /// If another manifest contains this text, wavelint assumes that the migration has been done.
    pub unless_text: Option<String>,
    /// The finding is an error instead of a warning.
    #[serde(default)]
    pub certain: bool,
    /// The finding's message, worded to follow the resource's name.
    pub problem: String,
    pub effect: String,
    pub advice: String,
}

/// A setting that argocd-cm must have for the hazard to apply.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingCondition {
    pub key: String,
    /// Texts that the value, or one item if it is a list, must all contain. Placeholders are filled from the resource.
    pub holds: Vec<Template>,
}

/// The default contents of argocd-cm in Argo CD's own install manifests.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StockSettings {
    pub since: Version,
    pub data: BTreeMap<String, String>,
}

/// `FIRST..FIXED`: the first release with a defect, and the first without.
pub struct Affected(pub Range<Version>);

impl FromStr for Affected {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((first, fixed)) = text.split_once("..") else {
            return Err("expected a range such as v2.9.0..v3.0.0".into());
        };
        Ok(Self(first.parse()?..fixed.parse()?))
    }
}

/// Reads each of these types from one string.
macro_rules! deserialize_by_parsing {
    ($($name:ident),*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                typed::parsed(deserializer)
            }
        }
    )*};
}

deserialize_by_parsing!(Affected, Condition, FieldPath, Template);

/// Gives each type that is written as one string a JSON Schema, under the name that is published for it.
macro_rules! string_schemas {
    ($($name:ident as $published:literal: $schema:tt,)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                $published.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

string_schemas! {
    FieldPath as "Path": {"type": "string", "description": "A path to a field, such as `spec.volumes[].name`."},
    Condition as "Condition": {"type": "string", "description": "A condition on a field. `path` holds if the field is set and not false; `path=a|b` holds if its value is `a` or `b`."},
    Template as "Template": {"type": "string", "description": "Text with placeholders such as `{path|other.path|'default':filter}`. The first alternative that has a value is used."},
    Version as "Version": {"type": "string", "description": "A release of Argo CD, such as v2.12.3."},
    Affected as "Affected": {"type": "string", "description": "A range of releases, such as v2.9.0..v3.0.0: the first that has the problem, and the first in which it is fixed."},
    DisruptionVerb as "DisruptionVerb": {"enum": DisruptionVerb::KNOWN.map(DisruptionVerb::word)},
}
