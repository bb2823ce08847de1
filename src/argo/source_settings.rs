//! The `directory`, `helm`, `kustomize` and `plugin` blocks of an Application's source.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::BuildEnvironment;

#[derive(Clone, PartialEq, Eq)]
pub enum Tool {
    Directory(DirectorySettings),
    Helm(HelmSettings),
    Kustomize(KustomizeSettings),
}

/// What the blocks of one source choose. Argo CD drops an empty block first, unless it is `plugin`.
#[derive(Clone)]
pub enum SourceSettings {
    /// What its folder holds decides.
    Implicit,
    Tool(Tool),
    Plugin(PluginSettings),
    /// With the names of the blocks.
    Several(Vec<&'static str>),
}

#[derive(Clone, Default)]
pub struct PluginSettings {
    /// Empty for whichever plugin discovers the source.
    pub name: String,
    pub variables: Vec<(String, String)>,
}

/// What a source tells helm of the cluster, in place of what Argo CD finds there.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct WantedCapabilities {
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    /// A plugin calls helm, and does not pass the cluster's APIs on.
    pub is_untold: bool,
}

/// Which files of a folder of plain manifests are read.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct DirectorySettings {
    pub recurse: bool,
    /// A glob for the files to read. Empty for all of them.
    pub include: String,
    /// A glob for the files to leave out.
    pub exclude: String,
    pub jsonnet: JsonnetSettings,
}

/// Its values may be secret.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JsonnetSettings {
    /// Folders, from the repository's root.
    pub libraries: Vec<String>,
    pub variables: Vec<JsonnetValue>,
    pub arguments: Vec<JsonnetValue>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JsonnetValue {
    pub name: String,
    pub code: String,
}

/// What Argo CD passes to `helm template`.
///
/// Its values may be secret, so it prints none of them.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct HelmSettings {
    pub release_name: Option<String>,
    pub namespace: Option<String>,
    pub value_files: Vec<String>,
    /// `valuesObject` or `values`, as YAML.
    pub inline_values: String,
    pub parameters: Vec<HelmParameter>,
    /// The value of each is the path of a file.
    pub file_parameters: Vec<HelmParameter>,
    pub capabilities: WantedCapabilities,
    pub ignore_missing_value_files: bool,
    pub skip_crds: bool,
    pub skip_tests: bool,
    pub skip_schema_validation: bool,
}

/// One value that is set on Helm's command line.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HelmParameter {
    pub name: String,
    pub value: String,
    pub force_string: bool,
}

/// What Argo CD edits into a kustomization before it builds it. Kustomize's own structures stay JSON.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct KustomizeSettings {
    /// Fields that are laid over those of the same name in the kustomization.
    pub overrides: Vec<(&'static str, Value)>,
    /// Items of `labels`.
    pub labels: Vec<Value>,
    /// Each is `name=image` or `image`, with a tag or a digest.
    pub images: Vec<String>,
    pub replicas: Vec<ReplicaCount>,
    pub patches: Vec<Value>,
    pub components: Vec<String>,
    pub ignore_missing_components: bool,
    pub capabilities: WantedCapabilities,
    /// A plugin has flags of its own, so `kustomize.buildOptions` does not apply.
    pub is_by_plugin: bool,
}

/// The number of replicas that an Application sets for one workload.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReplicaCount {
    pub name: Value,
    pub count: Value,
}

impl SourceSettings {
    /// `source` is one source of an Application, with what its folder's `.argocd-source.yaml` lays over it.
    pub fn read(source: &Value, environment: &BuildEnvironment) -> Self {
        let mut chosen = vec!["kustomize", "helm", "directory"];
        chosen.retain(|name| sets_anything(&source[name]));
        if source["plugin"].is_object() {
            chosen.push("plugin");
        }
        match chosen[..] {
            [] => Self::Implicit,
            ["plugin"] => Self::Plugin(PluginSettings::read(&source["plugin"])),
            [name] => Self::Tool(match name {
                "kustomize" => Tool::Kustomize(KustomizeSettings::read(&source[name], environment)),
                "helm" => Tool::Helm(HelmSettings::read(&source[name], environment)),
                _ => Tool::Directory(DirectorySettings::read(&source[name], environment)),
            }),
            _ => Self::Several(chosen),
        }
    }
}

impl PluginSettings {
    fn read(block: &Value) -> Self {
        Self {
            name: string(&block["name"]).unwrap_or_default(),
            variables: each(&block["env"], |entry| {
                (text(&entry["name"]), text(&entry["value"]))
            }),
        }
    }
}

impl DirectorySettings {
    fn read(block: &Value, environment: &BuildEnvironment) -> Self {
        let values = |name: &str| {
            each(&block["jsonnet"][name], |item| {
                let value = environment.expand(&text(&item["value"]));
                JsonnetValue {
                    name: text(&item["name"]),
                    code: if item["code"] == true {
                        value
                    } else {
                        Value::from(value).to_string()
                    },
                }
            })
        };
        Self {
            jsonnet: JsonnetSettings {
                libraries: each(&block["jsonnet"]["libs"], text),
                variables: values("extVars"),
                arguments: values("tlas"),
            },
            recurse: block["recurse"] == true,
            include: string(&block["include"]).unwrap_or_default(),
            exclude: string(&block["exclude"]).unwrap_or_default(),
        }
    }
}

impl WantedCapabilities {
    fn read(block: &Value) -> Self {
        Self {
            kube_version: string(&block["kubeVersion"]),
            api_versions: each(&block["apiVersions"], text),
            is_untold: false,
        }
    }
}

impl HelmSettings {
    /// The names of files keep their variables, since `$name/` may mean another source.
    fn read(block: &Value, environment: &BuildEnvironment) -> Self {
        let parameter = |item: &Value, value| HelmParameter {
            name: text(&item["name"]),
            value,
            force_string: item["forceString"] == true,
        };
        let of_value = |item: &Value| parameter(item, environment.expand(&text(&item["value"])));
        let of_file = |item: &Value| parameter(item, text(&item["path"]));
        Self {
            release_name: string(&block["releaseName"]).filter(|name| !name.is_empty()),
            namespace: string(&block["namespace"]).filter(|name| !name.is_empty()),
            // A file that is listed twice keeps its first place.
            value_files: IndexSet::<String>::from_iter(each(&block["valueFiles"], text))
                .into_iter()
                .collect(),
            inline_values: match &block["valuesObject"] {
                Value::Null => string(&block["values"]).unwrap_or_default(),
                object => object.to_string(),
            },
            parameters: each(&block["parameters"], of_value),
            file_parameters: each(&block["fileParameters"], of_file),
            capabilities: WantedCapabilities::read(block),
            ignore_missing_value_files: block["ignoreMissingValueFiles"] == true,
            skip_crds: block["skipCrds"] == true,
            skip_tests: block["skipTests"] == true,
            skip_schema_validation: block["skipSchemaValidation"] == true,
        }
    }
}

impl KustomizeSettings {
    fn read(block: &Value, environment: &BuildEnvironment) -> Self {
        let expand = |value: &Value| environment.expand(&text(value));
        let expanded = |map: &Value| -> Value {
            let entries = map.as_object().into_iter().flatten();
            entries.map(|(key, value)| (key, expand(value))).collect()
        };
        let mut overrides = Vec::new();
        for field in ["namePrefix", "nameSuffix", "namespace"] {
            overrides.push((field, block[field].clone()));
        }
        let mut annotations = block["commonAnnotations"].clone();
        if block["commonAnnotationsEnvsubst"] == true {
            annotations = expanded(&annotations);
        }
        overrides.push(("commonAnnotations", annotations));
        let pairs = expanded(&block["commonLabels"]);
        let mut labels = Vec::new();
        if block["labelWithoutSelector"] != true {
            overrides.push(("commonLabels", pairs));
        } else if !is_zero(&pairs) {
            labels.push(serde_json::json!({"pairs": pairs, "includeTemplates": block["labelIncludeTemplates"] == true}));
        }
        overrides.retain(|(_, value)| !is_zero(value));
        Self {
            overrides,
            labels,
            images: each(&block["images"], expand),
            replicas: each(&block["replicas"], ReplicaCount::read),
            patches: each(&block["patches"], Value::clone),
            components: each(&block["components"], text),
            ignore_missing_components: block["ignoreMissingComponents"] == true,
            capabilities: WantedCapabilities::read(block),
            is_by_plugin: false,
        }
    }
}

impl ReplicaCount {
    fn read(item: &Value) -> Self {
        // Argo CD takes the count as a string too, and kustomize does not.
        let parsed = item["count"]
            .as_str()
            .and_then(|count| count.parse::<i64>().ok());
        Self {
            name: item["name"].clone(),
            count: parsed.map_or(item["count"].clone(), Value::from),
        }
    }
}

/// These only say how another setting is applied, and do not count by themselves.
const MODIFIERS: [&str; 5] = [
    "forceCommonLabels",
    "forceCommonAnnotations",
    "labelWithoutSelector",
    "labelIncludeTemplates",
    "commonAnnotationsEnvsubst",
];

fn sets_anything(block: &Value) -> bool {
    let mut fields = block.as_object().into_iter().flatten();
    fields.any(|(name, value)| match name.as_str() {
        "jsonnet" => sets_anything(value),
        name => !is_zero(value) && !MODIFIERS.contains(&name),
    })
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    list.as_array().into_iter().flatten().map(read).collect()
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

/// A string as it is, and anything else as JSON.
fn text(value: &Value) -> String {
    string(value).unwrap_or_else(|| value.to_string())
}
