//! The format of a rule file, which `docs/rule-files.md` explains. Users store these files, so it only grows.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::template::{Condition, Path, Template};
use crate::argo::Version;
use crate::yaml::typed::{self, FormatVersion};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnowledgeFile {
    #[serde(rename = "version")]
    _version: FormatVersion,
    pub name: String,
    /// The workload that reconciles this file's kinds.
    pub controller: Option<Controller>,
    #[serde(default)]
    pub kinds: Vec<KindEntry>,
    #[serde(default)]
    pub tools: Vec<Tool>,
    #[serde(default)]
    pub defects: Vec<Defect>,
    #[serde(default)]
    pub built_in: BuiltIn,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Controller {
    pub images: Vec<String>,
    /// Arguments that mark another role of the same image.
    pub unless_args: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BuiltIn {
    pub groups: Vec<String>,
    pub objects: Vec<String>,
    /// Groups that so many clusters have that no package is taken for their source without its name saying so.
    pub widespread: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct KindEntry {
    pub group: String,
    pub kinds: Vec<String>,
    pub cluster_scoped: bool,
    pub short_names: BTreeMap<String, String>,
    /// The path of the pod template.
    pub pod: Option<String>,
    pub health: Option<Health>,
    pub never_healthy: Vec<NeverHealthy>,
    /// Paths, each with its default after `=` where it has one.
    pub immutable: Vec<Condition>,
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    pub needs: Vec<ObjectTemplate>,
    pub makes: Vec<ObjectTemplate>,
    /// What it makes is deleted with it.
    pub owns_products: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Health {
    pub since: Option<Version>,
    /// With a need unmet it turns Degraded, which fails the sync, rather than staying Progressing.
    pub degrades: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NeverHealthy {
    pub when: Condition,
    pub since: Option<Version>,
    pub is: String,
}

/// Something that is needed or made.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectTemplate {
    pub each: Option<Path>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    pub group: Option<Template>,
    pub kind: Template,
    pub name: Option<Template>,
    pub namespace: Option<Template>,
    /// Made in every namespace that fits one of these comma-separated regular expressions.
    pub namespaces: Option<Template>,
    pub keys: Option<Vec<Template>>,
    #[serde(default)]
    pub state: State,
    #[serde(default)]
    pub likely: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Exists,
    Ready,
    /// A Service with a ready pod behind it.
    Serving,
    /// The API server knows the kind.
    Served,
    /// It has its credentials: a webhook configuration its CA bundle, or an issuer its solver's Secret.
    Trusted,
    /// An object that is shipped empty has its keys.
    Filled,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    pub programs: Vec<String>,
    /// Images whose entry point it is.
    pub images: Vec<String>,
    /// The options that take their value from the next word.
    pub flags: Vec<String>,
    /// It only runs the command that follows.
    pub wraps: bool,
    pub component: Option<ArgoProgram>,
    pub commands: Vec<Command>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArgoProgram {
    ApplicationController,
    ApplicationsetController,
    RepoServer,
    /// A part of Argo CD that a running sync can do without.
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Command {
    /// The leading words; `a|b` is either.
    pub words: Vec<String>,
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// It keeps trying by itself, without a loop around it.
    pub insists: bool,
    /// A controller does this on the side, so its pod turns ready either way.
    pub background: bool,
    pub api: Vec<Request>,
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
    /// What it does to those objects, as a verb.
    pub disrupts: Option<String>,
    /// It applies the manifests on its standard input.
    pub applies: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub verb: String,
    #[serde(default)]
    pub group: String,
    pub resource: String,
    pub name: Option<Template>,
    pub namespace: Option<Template>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Defect {
    pub condition: DefectCondition,
    pub affected: Vec<Affected>,
    pub effect: String,
    pub link: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DefectCondition {
    DynamicShardingWithReplicas,
    RollingSync,
    ServerSideApplyWithWaves,
    ProducerCutOff,
}

/// `FIRST..FIXED`: the first release with the defect, and the first without.
pub struct Affected(pub std::ops::Range<Version>);

impl FromStr for Affected {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, fixed) = text
            .split_once("..")
            .ok_or("expected a range such as v2.9.0..v3.0.0")?;
        Ok(Self(first.parse()?..fixed.parse()?))
    }
}

impl<'de> Deserialize<'de> for Affected {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        typed::parsed(deserializer)
    }
}
