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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Resources,
    PluginConfiguration,
    File,
}

/// A path or a URL. Where kustomize allows it, it may also be a patch or a configuration itself.
#[derive(Debug)]
pub struct Reference {
    pub text: String,
    pub purpose: Purpose,
}

/// A chart that kustomize is to give to helm.
#[derive(Debug)]
pub struct ChartEntry {
    pub name: String,
    pub version: String,
    /// Empty for a chart that must be in `home` already.
    pub repository: String,
    home: String,
}

impl ChartEntry {
    /// Where kustomize looks for the chart, from the kustomization's folder.
    pub fn folder(&self) -> PathBuf {
        let mut folder = PathBuf::from(if self.home.is_empty() {
            "charts"
        } else {
            &self.home
        });
        if !self.repository.is_empty() && !self.version.is_empty() {
            folder.push(format!("{}-{}", self.name, self.version));
        }
        // Go's Join, unlike Rust's, lets no absolute part replace the rest.
        folder.join(self.name.trim_start_matches('/'))
    }
}

#[derive(Debug, Default)]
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
        references.visit(content, "");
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
        for chart in items(field(content, "helmcharts")) {
            references.add_chart(chart, ["name", "version", "repo"], &home);
        }
        for chart in legacy {
            references.add_chart(chart, ["chartname", "chartversion", "chartrepourl"], &home);
        }
        references
    }

    pub fn of_plugin_configuration(content: &Value) -> Self {
        let mut references = Self::default();
        references.visit(content, "");
        references.add_plugin(content);
        references
    }

    fn add_plugin(&mut self, configuration: &Value) {
        if let Some(list) = configuration["items"].as_array() {
            for item in list {
                self.add_plugin(item);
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
                ["name", "version", "repo"],
                &text(configuration, "charthome"),
            );
        }
    }

    fn add_chart(&mut self, entry: &Value, [name, version, repository]: [&str; 3], home: &str) {
        self.charts.push(ChartEntry {
            name: text(entry, name),
            version: text(entry, version),
            repository: text(entry, repository),
            home: home.into(),
        });
    }

    /// `key` is the folded key that the value, or its list, stands under.
    fn visit(&mut self, value: &Value, key: &str) {
        match value {
            _ if OPAQUE_FIELDS.contains(&key) => {}
            Value::Object(fields) => {
                let mut seen = Vec::new();
                for (key, value) in fields {
                    let key = folded(key);
                    self.visit(value, &key);
                    self.is_ambiguous |= seen.contains(&key);
                    seen.push(key);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.visit(item, key);
                }
            }
            Value::String(text) => self.add_path(text, key),
            _ => {}
        }
    }

    fn add_path(&mut self, text: &str, key: &str) {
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
        let text = match text.split_once('=') {
            Some((_, path)) if key == "files" => path,
            _ => text,
        };
        self.paths.push(Reference {
            text: text.into(),
            purpose,
        });
    }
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
