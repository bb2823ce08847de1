//! `.wavelint.yaml`. Users store this file, so a key is never removed or given another meaning.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::args::FailOn;
use crate::argo::{Plugin, Version};
use crate::checks::{Rule, Severity};
use crate::options::{Grouping, KubeVersion};
use crate::yaml::typed::{self, FormatVersion};

/// The first that exists is read.
pub const FILE_NAMES: [&str; 2] = [".wavelint.yaml", ".wavelint.yml"];

/// Where the config for a path may be, the nearest first.
pub fn candidates<'p>(
    start: &'p Path,
    repository: Option<&'p Path>,
) -> impl Iterator<Item = PathBuf> + 'p {
    let folders = start
        .ancestors()
        .take_while(move |folder| repository.is_none_or(|root| folder.starts_with(root)));
    folders.flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)))
}

/// Settings for wavelint. Paths are relative to this file, and command-line flags override it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _version: FormatVersion,
    /// The level to report a rule at instead of its default, by rule id. `off` turns the rule off.
    #[schemars(schema_with = "levels_schema")]
    pub rules: IndexMap<RuleId, Level>,
    /// The lowest level of finding that makes wavelint exit with code 1.
    pub fail_on: Option<FailOn>,
    /// Fail if anything was skipped instead of checked. The same as `--fail-on-skip`.
    pub fail_on_skip: bool,
    /// The Applications and sources that may stay unread, even if a change touches them or `fail-on-skip` is set.
    pub allowed_skips: Vec<AllowedSkip>,
    /// Files and folders that are not checked.
    pub exclude: Vec<Pattern>,
    /// How manifests that belong to no Application are grouped into units. A unit is checked as one sync.
    pub group: Option<Grouping>,
    /// Groups of manifests that are synced together, although no Application that wavelint reads says so.
    pub units: Vec<UnitConfig>,
    /// The destination namespace for resources that do not set one.
    pub namespace: Option<String>,
    pub render: Render,
    pub fetch: Fetch,
    /// Download mirrors. Each key is the start of a URL, and its value replaces that part for the download.
    #[schemars(with = "BTreeMap<String, String>")]
    pub mirrors: IndexMap<String, String>,
    /// The only hosts that wavelint may download from, with `*` as a wildcard. By default, all hosts are allowed.
    pub allowed_hosts: Option<Vec<String>>,
    pub argocd: ArgoCd,
    pub kubernetes: Kubernetes,
    pub provided: Provided,
    /// The clusters registered in Argo CD, apart from those whose cluster Secrets are in the repository.
    pub clusters: Option<Vec<ClusterConfig>>,
    /// How to render the Helm charts that are not installed by any Application that wavelint reads.
    pub charts: Vec<ChartConfig>,
    /// How to build the sources of each config management plugin, by plugin name, with `*` as a wildcard.
    #[schemars(with = "BTreeMap<String, Renderer>")]
    pub plugins: IndexMap<String, Renderer>,
    /// A folder in the repository with manifests that were rendered beforehand: `NAME.yaml` or `NAME/` for each Application that wavelint cannot build.
    pub rendered: Option<PathBuf>,
    /// Values for placeholders, such as `<CLUSTER_NAME>`, that are filled in before Argo CD reads the files.
    pub placeholders: BTreeMap<String, String>,
    /// Local checkouts of other git repositories, by URL. They are used for Application sources and remote bases.
    #[schemars(with = "BTreeMap<String, PathBuf>")]
    pub repositories: IndexMap<String, PathBuf>,
    /// The CRDs and controllers that Applications install. Used when an Application's source is not read.
    pub installs: Vec<Install>,
    /// Your own rule files, which describe operators and programs that wavelint does not know.
    pub rule_files: Vec<PathBuf>,
    /// Findings to hide.
    pub ignore: Vec<Ignore>,
    /// A file written by `--write-baseline`. The findings that it lists are hidden.
    pub baseline: Option<PathBuf>,
}

impl Config {
    /// One that allows no download.
    pub fn without_hosts() -> Self {
        Self {
            allowed_hosts: Some(Vec::new()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Level {
    /// None for a rule that is off.
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// A group of manifests that is checked as one sync, like the resources of one Application.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitConfig {
    /// The name that reports use for the group.
    pub name: String,
    /// The files and folders that belong to the group.
    pub paths: Vec<Pattern>,
    /// The destination namespace for resources that do not set one.
    pub namespace: Option<String>,
}

/// How wavelint runs kustomize and helm.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Render {
    /// Whether kustomizations and Helm charts are rendered. `false` is the same as `--no-render`.
    pub enabled: Option<bool>,
    /// Download the remote sources that are not in the cache, and render. The same as `--allow-network`.
    pub allow_network: bool,
    /// The time limit for each render, in seconds. The default is 60.
    pub timeout: Option<u64>,
    /// Whether rendered manifests are cached. `false` is the same as `--no-cache`.
    pub cache: Option<bool>,
    /// Set this if your Argo CD runs kustomize with `--load-restrictor LoadRestrictionsNone`.
    pub load_outside_root: bool,
}

/// The limits for each download.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fetch {
    /// The time limit, in seconds. The default is 120.
    pub timeout: Option<u64>,
    /// The size limit, in MiB. The default is 1024.
    pub max_size: Option<u64>,
}

/// The Argo CD instance that syncs these manifests.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ArgoCd {
    /// Its version, such as v2.12.3. By default, the version of the application controller image in the manifests.
    #[schemars(with = "Option<String>")]
    pub version: Option<Version>,
    /// Whether Argo CD manages itself, so that the application controller in the manifests syncs its own install.
    pub self_managed: Option<bool>,
}

/// The Kubernetes version and APIs of the destination cluster, which are passed to helm.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Kubernetes {
    /// The cluster's version. The same as `--kube-version`.
    pub version: Option<KubernetesVersion>,
    /// APIs that are neither built in nor installed by the repository, as `group/version` or `group/version/Kind`.
    pub api_versions: Vec<String>,
}

/// A cluster registered in Argo CD, as an ApplicationSet's cluster generator sees it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClusterConfig {
    pub name: String,
    pub server: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

/// How one Helm chart is installed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChartConfig {
    /// The chart's folder.
    pub path: PathBuf,
    /// Values files. Later files override earlier ones.
    #[serde(default)]
    pub values: Vec<PathBuf>,
    /// The Helm release name.
    pub release: Option<String>,
    /// The namespace that the chart is installed in.
    pub namespace: Option<String>,
    /// The environment that it is installed in, such as `prod`. Each environment is checked separately.
    pub environment: Option<String>,
}

/// What already exists in the cluster, or is created outside the repository.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Provided {
    /// Resources that wavelint should assume to exist.
    pub objects: Vec<ObjectPattern>,
    /// API groups whose CRDs are installed, with `*` as a wildcard.
    pub api_groups: Vec<String>,
}

/// Hides the findings of one rule, everywhere or only for some resources or Applications.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    pub rule: RuleId,
    /// Hide only the findings that involve this resource.
    pub resource: Option<ObjectPattern>,
    /// Hide only the findings in this Application or source, named as in the report, with `*` as a wildcard.
    pub unit: Option<String>,
    /// Why the finding is acceptable.
    #[serde(rename = "reason")]
    _reason: Reason,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an entry such as {unit: NAME, reason: WHY}"
)]
pub struct AllowedSkip {
    /// The name of the skipped Application or source, as the summary shows it, with `*` as a wildcard.
    pub unit: String,
    /// Why it need not be checked.
    #[serde(rename = "reason")]
    _reason: Reason,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Install {
    /// An Application's name, with `*` as a wildcard.
    pub application: String,
    /// The API groups whose CRDs it installs.
    #[serde(default)]
    pub api_groups: Vec<String>,
    /// The operator that it installs, by the `name` of its rule file, such as `cert-manager`.
    pub controller: Option<String>,
}

/// A string that is checked where it is read, so that a fault is reported at its own line.
macro_rules! checked_string {
    ($name:ident($inner:ty), $schema:expr, $parse:expr) => {
        #[derive(Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub $inner);

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $parse(text).map(Self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                typed::parsed(deserializer)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

checked_string!(
    RuleId(Rule),
    json_schema!({"enum": Rule::all().map(Rule::id).collect::<Vec<_>>()}),
    Rule::from_str
);
checked_string!(
    Pattern(globset::Glob),
    json_schema!({"type": "string", "description": "A path or glob pattern, relative to the config file."}),
    glob
);
checked_string!(
    Reason(()),
    json_schema!({"type": "string", "minLength": 1}),
    reason
);
checked_string!(
    ObjectPattern(String),
    json_schema!({"type": "string", "description": "Kind/name or Kind/namespace/name, with `*` as a wildcard."}),
    object_pattern
);

checked_string!(
    KubernetesVersion(KubeVersion),
    json_schema!({"type": "string", "description": "A Kubernetes version, such as v1.33.2."}),
    KubeVersion::from_str
);
checked_string!(
    Renderer(String),
    json_schema!({"type": "string", "description": "How to build the plugin's sources: `directory`, `kustomize`, `helm`, or one `helm template` command."}),
    renderer
);

fn renderer(text: &str) -> Result<String, String> {
    let is_known =
        matches!(text, "directory" | "kustomize" | "helm") || text.starts_with("helm template ");
    if !is_known || !Plugin::mapped("", text).is_one_command() {
        return Err(
            "must be `directory`, `kustomize`, `helm`, or one plain `helm template` command".into(),
        );
    }
    if let Some(flag) = Plugin::mapped("", text).unknown_helm_flag() {
        return Err(format!(
            "wavelint does not pass `{flag}` on to helm; leave it out"
        ));
    }
    Ok(text.into())
}

fn glob(text: &str) -> Result<globset::Glob, String> {
    globset::Glob::new(text.trim_start_matches("./").trim_matches('/'))
        .map_err(|error| error.to_string())
}

fn reason(text: &str) -> Result<(), String> {
    if text.trim().is_empty() {
        Err("a reason must not be empty".into())
    } else {
        Ok(())
    }
}

fn object_pattern(text: &str) -> Result<String, String> {
    match text.split('/').count() {
        2 | 3 => Ok(text.into()),
        _ => Err(format!(
            "`{text}` is neither Kind/name nor Kind/namespace/name"
        )),
    }
}

fn levels_schema(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "propertyNames": generator.subschema_for::<RuleId>(), "additionalProperties": generator.subschema_for::<Level>()})
}
