//! The `directory`, `helm`, `kustomize` and `plugin` blocks of an Application's source.

use serde_json::Value;

/// The blocks of one source that choose its tool and set it up.
///
/// A block is None if it sets nothing, which Argo CD takes as not choosing that tool.
#[derive(Clone, Debug, Default)]
pub struct SourceSettings {
    pub directory: Option<DirectorySettings>,
    pub helm: Option<HelmSettings>,
    pub kustomize: Option<KustomizeSettings>,
    pub has_plugin: bool,
}

/// Which files of a folder of plain manifests are read.
#[derive(Clone, Debug, Default)]
pub struct DirectorySettings {
    pub recurse: bool,
    /// A glob for the files to read. Empty for all of them.
    pub include: String,
    /// A glob for the files to leave out.
    pub exclude: String,
}

/// What Argo CD passes to `helm template`.
///
/// Its values may be secret, so it prints none of them.
#[derive(Clone, Default)]
pub struct HelmSettings {
    pub release_name: Option<String>,
    pub namespace: Option<String>,
    pub value_files: Vec<String>,
    /// `valuesObject` or `values`, as YAML.
    pub inline_values: String,
    pub parameters: Vec<HelmParameter>,
    /// The value of each is the path of a file.
    pub file_parameters: Vec<HelmParameter>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub ignore_missing_value_files: bool,
    pub skip_crds: bool,
    pub skip_tests: bool,
    pub skip_schema_validation: bool,
}

impl std::fmt::Debug for HelmSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HelmSettings").finish_non_exhaustive()
    }
}

/// One value that is set on Helm's command line.
#[derive(Clone)]
pub struct HelmParameter {
    pub name: String,
    pub value: String,
    pub force_string: bool,
}

/// What Argo CD edits into a kustomization before it builds it. Kustomize's own structures stay JSON.
#[derive(Clone, Debug, Default)]
pub struct KustomizeSettings {
    /// Fields that are laid over those of the same name in the kustomization.
    pub overrides: Vec<(&'static str, Value)>,
    /// Each is `name=image:tag` or `image:tag`.
    pub images: Vec<String>,
    pub replicas: Vec<ReplicaCount>,
    pub patches: Vec<Value>,
    pub components: Vec<Value>,
}

/// The number of replicas that an Application sets for one workload.
#[derive(Clone, Debug)]
pub struct ReplicaCount {
    pub name: Value,
    pub count: Value,
}

impl SourceSettings {
    /// `source` is one source of an Application, with what its folder's `.argocd-source.yaml` lays over it.
    pub fn read(source: &Value) -> Self {
        let block = |name: &str| Some(&source[name]).filter(|block| sets_anything(block));
        Self {
            directory: DirectorySettings::read(&source["directory"]),
            helm: block("helm").map(HelmSettings::read),
            kustomize: block("kustomize").map(KustomizeSettings::read),
            has_plugin: block("plugin").is_some(),
        }
    }
}

impl DirectorySettings {
    fn read(block: &Value) -> Option<Self> {
        let recurse = block["recurse"] == true;
        let include = string(&block["include"]);
        let exclude = string(&block["exclude"]);
        (recurse || include.is_some() || exclude.is_some()).then(|| Self {
            recurse,
            include: include.unwrap_or_default(),
            exclude: exclude.unwrap_or_default(),
        })
    }
}

impl HelmSettings {
    fn read(block: &Value) -> Self {
        let parameters = |list: &str, value_field: &str| {
            let parameter = |item: &Value| HelmParameter {
                name: text(&item["name"]),
                value: text(&item[value_field]),
                force_string: item["forceString"] == true,
            };
            items(&block[list]).iter().map(parameter).collect()
        };
        Self {
            release_name: string(&block["releaseName"]).filter(|name| !name.is_empty()),
            namespace: string(&block["namespace"]),
            value_files: items(&block["valueFiles"]).iter().map(text).collect(),
            inline_values: match &block["valuesObject"] {
                Value::Null => string(&block["values"]).unwrap_or_default(),
                object => object.to_string(),
            },
            parameters: parameters("parameters", "value"),
            file_parameters: parameters("fileParameters", "path"),
            kube_version: string(&block["kubeVersion"]),
            api_versions: items(&block["apiVersions"]).iter().map(text).collect(),
            ignore_missing_value_files: block["ignoreMissingValueFiles"] == true,
            skip_crds: block["skipCrds"] == true,
            skip_tests: block["skipTests"] == true,
            skip_schema_validation: block["skipSchemaValidation"] == true,
        }
    }
}

impl KustomizeSettings {
    fn read(block: &Value) -> Self {
        let fields = [
            "namePrefix",
            "nameSuffix",
            "namespace",
            "commonLabels",
            "commonAnnotations",
        ];
        let written = fields.into_iter().filter(|field| !block[field].is_null());
        Self {
            overrides: written.map(|field| (field, block[field].clone())).collect(),
            images: items(&block["images"]).iter().filter_map(string).collect(),
            replicas: items(&block["replicas"])
                .iter()
                .map(ReplicaCount::read)
                .collect(),
            patches: items(&block["patches"]).to_vec(),
            components: items(&block["components"]).to_vec(),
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

fn sets_anything(block: &Value) -> bool {
    let mut values = block
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values());
    values.any(|value| !value.is_null() && *value != false)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

/// A string as it is, and anything else as JSON.
fn text(value: &Value) -> String {
    string(value).unwrap_or_else(|| value.to_string())
}
