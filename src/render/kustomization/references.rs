//! Everything that a kustomization, or the configuration of one of kustomize's built-in plugins, tells it to load.
//!
//! Kustomize matches field names whatever their case, so names are compared here in lower case.

use std::path::PathBuf;

use serde_json::Value;

/// The fields whose strings are files or folders of objects.
const RESOURCE_FIELDS: [&str; 3] = ["resources", "bases", "components"];

/// The fields whose strings are the configurations of plugins: their files or folders, or their text itself.
const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

/// The other fields whose strings are paths or URLs, at any depth.
#[rustfmt::skip]
const FILE_FIELDS: [&str; 12] = [
    "crds", "configurations", "patchesstrategicmerge", "path", "paths", "files", "envs", "env", "valuesfile",
    "additionalvaluesfiles", "values", "targetfilepath",
];

/// The fields below which kustomize loads nothing, so that a key such as `path` means something else there.
#[rustfmt::skip]
const OPAQUE_FIELDS: [&str; 10] = [
    "valuesinline", "valueslocal", "commonannotations", "commonlabels", "annotations", "labels", "metadata",
    "fieldspecs", "fields", "options",
];

/// The keys of a chart's name, version and repository.
const CHART_KEYS: [&str; 3] = ["name", "version", "repo"];
const LEGACY_CHART_KEYS: [&str; 3] = ["chartname", "chartversion", "chartrepourl"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Resources,
    PluginConfiguration,
    File,
}

/// A path or a URL. Where kustomize allows it, it may also be a patch or a configuration itself.
pub struct Reference {
    pub text: String,
    pub purpose: Purpose,
    /// Its field, as a JSON pointer.
    pub pointer: String,
    /// What stands before it in that field: the `key=` of a generator's file.
    pub prefix: String,
}

/// A chart that kustomize is to give to helm.
pub struct ChartEntry {
    pub name: String,
    pub version: String,
    /// Empty for a chart that must be in `home` already.
    pub repository: String,
    pub namespace: Option<String>,
    pub includes_crds: bool,
    pub values_file: Option<String>,
    pub inline_values: Value,
    pub further_values_files: Vec<String>,
    /// Its entry, as a JSON pointer.
    pub pointer: String,
    /// The keys of its name, version and repository, as they are written.
    keys: [String; 3],
    home: String,
}

impl ChartEntry {
    /// The pointers to its name, version and repository.
    pub fn pointers(&self) -> [String; 3] {
        self.keys
            .each_ref()
            .map(|key| format!("{}/{key}", self.pointer))
    }

    pub fn version_pointer(&self) -> String {
        let [name, version, _] = self.pointers();
        if self.version.is_empty() {
            name
        } else {
            version
        }
    }

    /// The folder of the charts, from the kustomization's.
    pub fn home(&self) -> PathBuf {
        if self.home.is_empty() {
            "charts"
        } else {
            &self.home
        }
        .into()
    }

    /// Where kustomize looks for the chart, from the kustomization's folder.
    pub fn folder(&self) -> PathBuf {
        let mut folder = self.home();
        if !self.repository.is_empty() && !self.version.is_empty() {
            folder.push(format!("{}-{}", self.name, self.version));
        }
        // Go's Join, unlike Rust's, lets no absolute part replace the rest.
        folder.join(self.name.trim_start_matches('/'))
    }
}

#[derive(Default)]
pub struct References {
    pub paths: Vec<Reference>,
    pub charts: Vec<ChartEntry>,
    /// It configures a plugin that is not built into kustomize.
    pub has_external_plugin: bool,
    /// It spells one key in two ways, so that it is not known which of them kustomize takes.
    pub is_ambiguous: bool,
}

impl References {
    pub fn of_kustomization(content: &Value) -> Self {
        let mut references = Self::default();
        references.visit(content, "", "");
        let mut home = text(field(content, "helmglobals"), "charthome");
        // The legacy field's last `chartHome` holds for all charts.
        let legacy = items(field(content, "helmchartinflationgenerator"));
        if let Some(last) = legacy
            .iter()
            .map(|chart| text(chart, "charthome"))
            .rfind(|home| !home.is_empty())
        {
            home = last;
        }
        let lists = [
            ("helmcharts", CHART_KEYS),
            ("helmchartinflationgenerator", LEGACY_CHART_KEYS),
        ];
        for (list, keys) in lists {
            for (position, chart) in items(field(content, list)).iter().enumerate() {
                references.add_chart(
                    chart,
                    format!("/{}/{position}", written_key(content, list)),
                    keys,
                    &home,
                );
            }
        }
        references
    }

    pub fn of_plugin_configuration(content: &Value) -> Self {
        let mut references = Self::default();
        references.visit(content, "", "");
        references.add_plugin(content, "");
        references
    }

    fn add_plugin(&mut self, configuration: &Value, pointer: &str) {
        if let Some(list) = configuration["items"].as_array() {
            for (position, item) in list.iter().enumerate() {
                self.add_plugin(item, &format!("{pointer}/items/{position}"));
            }
            if text(configuration, "kind").ends_with("List") {
                return;
            }
        }
        if configuration["apiVersion"] != "builtin" {
            self.has_external_plugin = true;
        } else if configuration["kind"] == "HelmChartInflationGenerator" {
            self.add_chart(
                configuration,
                pointer.into(),
                CHART_KEYS,
                &text(configuration, "charthome"),
            );
        }
    }

    fn add_chart(&mut self, entry: &Value, pointer: String, keys: [&str; 3], home: &str) {
        let [name, version, repository] = keys.map(|key| text(entry, key));
        let further_files = items(field(entry, "additionalvaluesfiles"))
            .iter()
            .filter_map(Value::as_str);
        self.charts.push(ChartEntry {
            name,
            version,
            repository,
            namespace: field(entry, "namespace").as_str().map(String::from),
            includes_crds: *field(entry, "includecrds") == true,
            values_file: field(entry, "valuesfile").as_str().map(String::from),
            inline_values: field(entry, "valuesinline").clone(),
            further_values_files: further_files.map(String::from).collect(),
            pointer,
            keys: keys.map(|key| written_key(entry, key)),
            home: home.into(),
        });
    }

    /// `key` is the folded key that the value, or its list, stands under.
    fn visit(&mut self, value: &Value, key: &str, pointer: &str) {
        match value {
            _ if OPAQUE_FIELDS.contains(&key) => {}
            Value::Object(fields) => {
                let mut seen = Vec::new();
                for (written, value) in fields {
                    let key = folded(written);
                    self.visit(
                        value,
                        &key,
                        &format!(
                            "{pointer}/{}",
                            written.replace('~', "~0").replace('/', "~1")
                        ),
                    );
                    self.is_ambiguous |= seen.contains(&key);
                    seen.push(key);
                }
            }
            Value::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    self.visit(item, key, &format!("{pointer}/{position}"));
                }
            }
            Value::String(text) => self.add_path(text, key, pointer),
            _ => {}
        }
    }

    fn add_path(&mut self, text: &str, key: &str, pointer: &str) {
        let purpose = if RESOURCE_FIELDS.contains(&key) {
            Purpose::Resources
        } else if PLUGIN_FIELDS.contains(&key) {
            Purpose::PluginConfiguration
        } else if FILE_FIELDS.contains(&key) {
            Purpose::File
        } else {
            return;
        };
        // A generator's file may be written as `key=path`.
        let key_length = text
            .find('=')
            .filter(|_| key == "files")
            .map_or(0, |sign| sign + 1);
        let (prefix, text) = text.split_at(key_length);
        self.paths.push(Reference {
            text: text.into(),
            purpose,
            pointer: pointer.into(),
            prefix: prefix.into(),
        });
    }
}

/// The spelling that a map has of a folded key.
fn written_key(map: &Value, name: &str) -> String {
    let mut keys = map.as_object().into_iter().flat_map(|fields| fields.keys());
    keys.find(|key| folded(key) == name)
        .map_or(name, String::as_str)
        .into()
}

/// A key as Go's JSON decoder compares it, for which the long s is an s too.
fn folded(key: &str) -> String {
    key.to_lowercase().replace('ſ', "s")
}

/// The field whose folded key is `name`.
pub fn field<'v>(map: &'v Value, name: &str) -> &'v Value {
    let mut fields = map.as_object().into_iter().flatten();
    fields
        .find(|(key, _)| folded(key) == name)
        .map_or(&Value::Null, |(_, value)| value)
}

fn text(map: &Value, name: &str) -> String {
    match field(map, name) {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
