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
use crate::kube::Name;
use crate::yaml::typed::{self, FormatVersion};

/// Facts about the kinds and commands of one operator or tool.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "wavelint rule file")]
pub struct KnowledgeFile {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _version: FormatVersion,
    /// What messages call the operator.
    pub name: String,
    pub controller: Option<Arc<Controller>>,
    /// Further controllers, each for the kinds with a health check that its `groups` and `kinds` name.
    #[serde(default)]
    pub controllers: Vec<Arc<Controller>>,
    #[serde(default)]
    pub kinds: Vec<Arc<KindEntry>>,
    #[serde(default)]
    pub tools: Vec<Arc<Tool>>,
    /// What a pod needs for each volume that it mounts. Paths with a leading dot start at the volume.
    #[serde(default)]
    pub volume_needs: Vec<ObjectTemplate>,
    #[serde(default)]
    pub migrations: Migrations,
    pub injector: Option<Injector>,
    /// Words in a Job or its scripts which show that it stops its sidecars.
    #[serde(default)]
    pub stop_words: Vec<String>,
    #[serde(default)]
    pub packages: Packages,
    #[serde(default)]
    pub recoveries: Vec<Recovery>,
    #[serde(default)]
    pub defects: Vec<Defect>,
    #[serde(default)]
    pub upgrades: Vec<UpgradeHazard>,
    pub stock_settings: Option<StockSettings>,
    /// The ConfigMaps that Argo CD finds only by their `app.kubernetes.io/part-of` label, the vital one first.
    #[serde(default)]
    pub labelled_settings: Vec<String>,
    #[serde(default)]
    pub built_in: BuiltIn,
    /// Remote charts and URLs, and what each installs. The first that fits counts.
    #[serde(default)]
    pub sources: Vec<KnownSource>,
}

/// A remote source that is recognised without being downloaded.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnownSource {
    /// Names of charts, with `*` as a wildcard. One with a slash is matched against `host/path/name`.
    pub charts: Vec<String>,
    /// `host/path` of a file or of a folder in git, in lower case and without `.git`, with `*` as a wildcard.
    pub urls: Vec<String>,
    /// The API groups whose CRDs it installs.
    pub groups: Vec<String>,
    /// The kinds of those groups that it installs, if not all.
    pub kinds: Vec<String>,
    /// The name of the rule file whose controller it runs.
    pub controller: Option<String>,
    /// The values that make the chart install its CRDs, each with its default. One is enough.
    pub crd_switches: BTreeMap<String, bool>,
    /// The chart has its CRDs in a `crds` folder, which helm leaves out unless it is asked.
    pub crd_folder: bool,
    /// It has no manifest of its CRDs. Its controller registers them when it starts.
    pub registers_crds: bool,
    /// The kinds of other operators that it has objects of, whether or not the cluster serves them.
    pub ships: Vec<ShippedKind>,
    /// The API versions that its CRDs no longer serve.
    pub dropped: Vec<DroppedApi>,
    /// It is Argo CD itself.
    pub argo_cd: Option<ArgoSource>,
}

/// A kind that a source has objects of.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShippedKind {
    pub group: String,
    pub kind: String,
    /// The chart values that must all be on, each with its default. One that starts with `!` must be off.
    #[serde(default)]
    pub switches: BTreeMap<String, bool>,
}

/// An API version that a source serves only up to some release.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DroppedApi {
    /// As in `apiVersion`.
    pub api: String,
    /// The first version of the chart or the manifests without it.
    pub since: String,
    /// A chart value that brings it back.
    pub unless: Option<String>,
}

/// How a source of Argo CD is read without being downloaded.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ArgoSource {
    pub crds_only: bool,
    /// The chart values that fill argocd-cm.
    pub settings: Vec<String>,
    /// The chart values that fill argocd-cmd-params-cm.
    pub parameters: Vec<String>,
    /// The chart value that holds the spec of each config management plugin, by name.
    pub plugins: Option<String>,
    /// The chart value that overrides the version.
    pub image_tag: Option<String>,
    /// The first chart with each version of Argo CD.
    #[schemars(with = "BTreeMap<String, Version>")]
    pub chart_versions: BTreeMap<Version, Version>,
    /// The last chart for which `chart-versions` is known to hold.
    pub newest_chart: Option<Version>,
    /// The charts that have a CRD too large for client-side apply, and do not ask for server-side apply themselves.
    pub large_crd_charts: Option<Affected>,
}

/// The workload that reconciles some kinds.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Controller {
    /// What messages call it. By default, the name of the file.
    pub name: Option<String>,
    /// Each is matched against the end of an image's repository, so mirrors count.
    pub images: Vec<String>,
    /// Arguments of which it has one, where the image has other roles too.
    pub args: Vec<String>,
    /// Arguments that mark another role of the same image.
    pub unless_args: Vec<String>,
    /// The option that names the namespace in which it keeps objects of its own. Without it, that is where it runs.
    pub namespace_flag: Option<String>,
    /// Under `controllers`: the API groups whose status it writes.
    pub groups: Vec<String>,
    /// Under `controllers`: the kinds of those groups, if not all.
    pub kinds: Vec<String>,
}

/// What a cluster has before anything is synced.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BuiltIn {
    /// API groups that need no CRD.
    pub groups: Vec<String>,
    /// Objects as `Kind/name`, with `*` as a wildcard in the name.
    pub objects: Vec<String>,
    /// Groups that are so common that a package counts as their source only if its name says so.
    pub widespread: Vec<String>,
    /// Groups, with wildcards, whose kinds come from several projects or appear at run time.
    pub shared_groups: Vec<String>,
    /// Provisioners and names of StorageClasses, with wildcards, whose volumes are local or never attached to a node.
    pub unattached_storage: Vec<String>,
    /// The version that helm is told of, unless the user gives one.
    pub kubernetes_version: Option<String>,
    /// The APIs that helm is told of.
    pub apis: Vec<Api>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Api {
    /// As in `apiVersion`.
    pub version: String,
    pub kinds: Vec<String>,
    /// The first minor release of Kubernetes that serves it.
    pub since: Option<u16>,
    /// The first that no longer does.
    pub until: Option<u16>,
}

impl Api {
    pub fn is_served_in(&self, minor: u16) -> bool {
        self.since.is_none_or(|since| since <= minor)
            && self.until.is_none_or(|until| minor < until)
    }
}

/// Facts about some kinds of one API group.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KindEntry {
    /// The API group, with `*` as a wildcard. Empty for the core group.
    pub group: String,
    /// The kinds, with `*` as a wildcard.
    pub kinds: Vec<String>,
    pub cluster_scoped: bool,
    /// Other words for a kind on a command line, each with its kind.
    pub short_names: BTreeMap<String, String>,
    /// The path of the pod template.
    pub pod: Option<String>,
    pub health: Option<Health>,
    pub never_healthy: Vec<NeverHealthy>,
    /// The paths of fields that cannot change, each with its default after `=` where it has one.
    pub immutable: Vec<Condition>,
    /// The lists whose items server-side apply tells apart by some of their fields.
    pub keyed_lists: Vec<KeyedList>,
    /// The entry applies only if all of these hold.
    pub when: Vec<Condition>,
    /// The entry applies only if none of these holds.
    pub unless: Vec<Condition>,
    /// What its controller needs before it can do its work.
    pub needs: Vec<ObjectTemplate>,
    /// What its controller then makes.
    pub makes: Vec<ObjectTemplate>,
    /// What it makes is deleted with it.
    pub owns_products: bool,
    /// It sets the replicas of the workload that it needs.
    pub scales: Option<Scaling>,
}

/// The fewest and the most replicas that an autoscaler sets.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub min: Template,
    pub max: Template,
}

/// A list in which no two items may have the same key.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyedList {
    /// With a leading dot, it starts at the pod template.
    pub path: FieldPath,
    /// The fields of the key, each with its default after `=` where it has one.
    pub keys: Vec<Condition>,
}

/// Argo CD has a health check for the kind.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Health {
    /// The first release of Argo CD that has it.
    pub since: Option<Version>,
    /// With a need unmet it turns Degraded, which fails the sync, rather than staying Progressing.
    pub degrades: bool,
    /// It is Healthy until a controller writes its status, so a sync waits for it only if that is quick.
    pub healthy_at_first: bool,
}

/// A setting with which the object never becomes healthy.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NeverHealthy {
    pub when: Condition,
    /// The first release of Argo CD in which that is so.
    pub since: Option<Version>,
    /// What messages call the state, such as `paused`.
    pub is: String,
}

/// An object that is needed or made.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ObjectTemplate {
    /// There is one object for each match of this path. Paths with a leading dot start at the match.
    pub each: Option<FieldPath>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub group: Option<Template>,
    pub kind: Template,
    pub name: Option<Template>,
    /// By default, the namespace of the object that needs or makes it.
    pub namespace: Option<Template>,
    /// It is in the namespace of the controller with this name. Where that is not in the input, `namespace` counts.
    pub beside: Option<String>,
    /// It is made in every namespace that fits one of these comma-separated regular expressions.
    pub namespaces: Option<Template>,
    /// The keys of a Secret or ConfigMap that are needed or made.
    pub keys: Option<Vec<Template>>,
    #[serde(default)]
    pub state: State,
    /// A finding that rests on it is a warning, not an error.
    #[serde(default)]
    pub likely: bool,
}

/// The state in which an object is needed or made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Exists,
    Ready,
    /// A Service has a ready pod behind it.
    Serving,
    /// The API server knows the kind.
    Served,
    /// It has its credentials: a webhook configuration its CA bundle, or an issuer its solver's Secret.
    Trusted,
    /// An object that is shipped empty has its keys.
    Filled,
}

/// A program that containers run.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tool {
    /// Its file names.
    pub programs: Vec<String>,
    /// Images whose entry point it is.
    pub images: Vec<String>,
    /// The options that take their value from the next word.
    pub flags: Vec<String>,
    /// It only runs the command that follows.
    pub wraps: bool,
    #[serde(rename = "component")]
    pub argo_program: Option<ArgoProgram>,
    /// The hosts or URLs that it cannot work without, although its pod turns ready either way.
    pub uses: Vec<Template>,
    /// It is a proxy or an agent that runs until it is told to stop.
    pub never_exits: bool,
    /// What makes the probes of a container with one of its images fail.
    pub probes: Vec<Probe>,
    pub commands: Vec<Command>,
}

/// A readiness or startup probe that depends on more than its own process.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Probe {
    /// Conditions on the probe.
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// It fails until a command has set up the server with this name.
    pub needs_setup: Option<String>,
    /// It is likely to fail until these hosts or URLs answer.
    pub connects: Vec<Template>,
}

/// A webhook that adds a sidecar to pods.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Injector {
    /// Conditions on the Namespace's metadata, or on the pod template. One is enough to get the sidecar.
    pub namespace: Vec<Condition>,
    pub pod: Vec<Condition>,
    /// One of these is enough to get none, or a native one.
    pub unless_namespace: Vec<Condition>,
    pub unless_pod: Vec<Condition>,
    /// The first version of the file's controller whose sidecars are native by default.
    pub native_since: Option<String>,
    /// The setting that turns them on, in the controller's manifest, ConfigMaps or values.
    pub native_word: Option<String>,
    /// How a Job does without the sidecar.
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

/// A part of Argo CD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ArgoProgram {
    ApplicationController,
    ApplicationsetController,
    RepoServer,
    /// A part that a running sync can do without.
    Other,
}

/// One thing that a tool can be told to do.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Command {
    /// The leading words; `a|b` is either.
    pub words: Vec<String>,
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// It keeps trying by itself, without a loop around it.
    pub insists: bool,
    /// A controller does this on the side, so its pod turns ready either way.
    pub background: bool,
    /// Its requests to the API server, which need RBAC and egress.
    pub api: Vec<ApiRequest>,
    pub needs: Vec<ObjectTemplate>,
    pub makes: Vec<ObjectTemplate>,
    /// Hosts or URLs that it connects to.
    pub connects: Vec<Template>,
    /// Host names that it only looks up.
    pub resolves: Vec<Template>,
    /// The state in which it needs the objects that its arguments name, as kubectl names them.
    pub awaits: Option<State>,
    /// The RBAC verb that it uses on those objects.
    pub verb: Option<String>,
    /// What it does to those objects.
    pub disrupts: Option<DisruptionVerb>,
    /// It applies the manifests on its standard input.
    pub applies: bool,
    /// It sets up the server with this name in its own namespace.
    pub sets_up: Option<String>,
}

/// What a command does to a running workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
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

/// A request to the API server, in the words of a Role's rules.
#[derive(Debug, Deserialize, JsonSchema)]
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
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Migrations {
    /// A container has to do with migrations if its name or command holds one of these.
    pub words: Vec<String>,
    /// An init container only waits if its name holds one of these.
    pub waiting_names: Vec<String>,
    /// It also only waits if each line about migrations holds one of these.
    pub waiting_words: Vec<String>,
    /// It also only waits if it has one of these arguments.
    pub waiting_flags: Vec<String>,
    /// How the URL of a database starts.
    pub url_schemes: Vec<String>,
    /// How the name of a variable that holds a database's host ends.
    pub host_variables: Vec<String>,
}

/// How to guess from a package's name which API groups it installs.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Packages {
    /// Words of a name that say nothing about its groups.
    pub filler_words: Vec<String>,
    /// With one of these prefixes, every other word of the name must be in the group. Otherwise one is enough.
    pub strict_prefixes: Vec<String>,
    /// The API groups, with wildcards, of the packages whose names do not tell.
    pub groups: BTreeMap<String, Vec<String>>,
}

/// What `triage` advises when the application controller cannot start without a Secret.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recovery {
    /// The Secret's name.
    pub secret: String,
    pub advice: String,
}

/// A defect of some releases of Argo CD.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Defect {
    pub condition: DefectCondition,
    pub affected: Vec<Affected>,
    /// What goes wrong, as the end of a sentence.
    pub effect: String,
    /// The URL of the report or the fix.
    pub link: String,
}

/// What manifests must do to meet a defect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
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
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct UpgradeHazard {
    pub since: Version,
    /// It does harm only in the sync that upgrades to that release.
    #[serde(default)]
    pub only_on_upgrade: bool,
    #[serde(default)]
    pub group: String,
    pub kind: String,
    /// One of these must hold, and the finding points at it.
    pub fields: Vec<Condition>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub setting: Option<SettingCondition>,
    /// Text whose presence in another manifest shows that the change has been made.
    pub unless_text: Option<String>,
    /// It gives an error, not a warning.
    #[serde(default)]
    pub certain: bool,
    /// The rest of a sentence that starts with the object's name.
    pub problem: String,
    pub effect: String,
    pub advice: String,
}

/// What argocd-cm must hold.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingCondition {
    pub key: String,
    /// Texts that its value, or one item of it if it is a list, must all contain. Placeholders are filled from the object.
    pub holds: Vec<Template>,
}

/// What upstream's own argocd-cm holds.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StockSettings {
    pub since: Version,
    pub data: BTreeMap<String, String>,
}

/// `FIRST..FIXED`: the first release with a defect, and the first without.
#[derive(Debug)]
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

impl<'de> Deserialize<'de> for Affected {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        typed::parsed(deserializer)
    }
}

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
