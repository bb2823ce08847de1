//! `.wavelint.yaml`. Users store this file, so a key is never removed or given another meaning.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::args::FailOn;
use crate::argo::{Plugin, Version};
use crate::checks::{Rule, Severity};
use crate::input::{Grouping, KubeVersion};
use crate::yaml::typed::{self, FormatVersion};

/// The first that exists is read.
pub const FILE_NAMES: [&str; 2] = [".wavelint.yaml", ".wavelint.yml"];

/// Settings for wavelint. Paths are relative to this file, and flags win over it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _version: FormatVersion,
    /// A level for each rule that should not have its own.
    #[schemars(schema_with = "levels_schema")]
    pub rules: IndexMap<RuleId, Level>,
    /// The level that makes the exit code 1.
    pub fail_on: Option<FailOn>,
    /// As with `--fail-on-skip`.
    pub fail_on_skip: bool,
    /// What may be skipped all the same.
    pub allowed_skips: Vec<AllowedSkip>,
    /// Files and folders to leave out.
    pub exclude: Vec<Pattern>,
    /// How manifests that no Application claims form units.
    pub group: Option<Grouping>,
    /// Manifests that are synced together, although no Application in view says so.
    pub units: Vec<UnitConfig>,
    /// Destination namespace for objects that name none.
    pub namespace: Option<String>,
    pub render: Render,
    pub fetch: Fetch,
    /// The start of an address, and what takes its place when it is downloaded.
    #[schemars(with = "BTreeMap<String, String>")]
    pub mirrors: IndexMap<String, String>,
    /// The only hosts to download from, with `*` as a wildcard. By default, all.
    pub allowed_hosts: Option<Vec<String>>,
    pub argocd: ArgoCd,
    pub kubernetes: Kubernetes,
    pub provided: Provided,
    /// The clusters that Argo CD knows, apart from those whose Secrets are in the repository.
    pub clusters: Option<Vec<ClusterConfig>>,
    /// How charts are installed that no Application in view installs.
    pub charts: Vec<ChartConfig>,
    /// The name of a config management plugin, with `*` as a wildcard, and what it amounts to.
    #[schemars(with = "BTreeMap<String, Renderer>")]
    pub plugins: IndexMap<String, Renderer>,
    /// Text in the repository's files, such as `<CLUSTER_NAME>`, and what takes its place before Argo CD reads them.
    pub placeholders: BTreeMap<String, String>,
    /// The address of another git repository, and the local folder that holds it, for sources and remote bases.
    #[schemars(with = "BTreeMap<String, PathBuf>")]
    pub repositories: IndexMap<String, PathBuf>,
    /// What some Applications install, for when their sources are not read.
    pub installs: Vec<Install>,
    /// Your own rule files.
    pub rule_files: Vec<PathBuf>,
    /// Findings to hide.
    pub ignore: Vec<Ignore>,
    /// A file made by `--write-baseline`.
    pub baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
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

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitConfig {
    pub name: String,
    pub paths: Vec<Pattern>,
    pub namespace: Option<String>,
}

/// How kustomize and helm are called.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Render {
    /// As with `--render`.
    pub enabled: bool,
    /// As with `--allow-network`.
    pub allow_network: bool,
    /// Seconds for each render; 60 by default.
    pub timeout: Option<u64>,
    /// False is `--no-cache`.
    pub cache: Option<bool>,
    /// For an Argo CD that builds with `--load-restrictor LoadRestrictionsNone`.
    pub load_outside_root: bool,
}

/// The limits of one download.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fetch {
    /// In seconds; 120 by default.
    pub timeout: Option<u64>,
    /// In MiB; 1024 by default.
    pub max_size: Option<u64>,
}

/// The Argo CD that does the syncing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ArgoCd {
    /// Such as v2.12.3. By default that of the controller image in the input.
    #[schemars(with = "Option<String>")]
    pub version: Option<Version>,
    /// Whether a controller in the input syncs itself.
    pub self_managed: Option<bool>,
}

/// What helm is told of the cluster.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Kubernetes {
    /// As with `--kube-version`.
    pub version: Option<KubernetesVersion>,
    /// Each `group/version` or `group/version/Kind` that is neither built in nor installed by the repository.
    pub api_versions: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClusterConfig {
    pub name: String,
    pub server: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChartConfig {
    /// The chart's folder.
    pub path: PathBuf,
    /// Values files, of which the last wins.
    #[serde(default)]
    pub values: Vec<PathBuf>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    /// The site that it is installed at. Each is checked apart from the others.
    pub environment: Option<String>,
}

/// What the cluster has from outside.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Provided {
    pub objects: Vec<ObjectPattern>,
    /// API groups whose CRDs are installed, with `*` as a wildcard.
    pub api_groups: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    pub rule: RuleId,
    pub resource: Option<ObjectPattern>,
    /// A unit's name, with `*` as a wildcard.
    pub unit: Option<String>,
    /// Why the finding is acceptable.
    #[serde(rename = "reason")]
    _reason: Reason,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowedSkip {
    /// The name that the summary gives it, with `*` as a wildcard.
    pub unit: String,
    /// Why it need not be checked.
    #[serde(rename = "reason")]
    _reason: Reason,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Install {
    /// An Application's name, with `*` as a wildcard.
    pub application: String,
    /// The API groups whose CRDs it installs.
    #[serde(default)]
    pub api_groups: Vec<String>,
    /// The name of the rule file whose controller it runs, such as `cert-manager`.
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
