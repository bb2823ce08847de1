//! Config management plugins. None is ever run, but one that only calls kustomize or helm, or fills in values, can be
//! built without it.

mod commands;
mod script;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::BuildEnvironment;
use super::source_settings::{HelmSettings, Tool};
use crate::kube::Object;
use crate::yaml::json_of;
use script::Pipe;

const KIND: &str = "ConfigManagementPlugin";

/// What `init` may do, since wavelint brings dependencies in by itself.
const PREPARATIONS: [&str; 7] = [
    "helm dependency build",
    "helm dependency update",
    "helm dep build",
    "helm dep up",
    "helm dep update",
    "helm repo add",
    "helm repo update",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plugin {
    /// What an Application calls it.
    pub name: String,
    /// Empty if its script does more than run some in turn.
    pipes: Vec<Pipe>,
    pub discovery: PluginMatch,
}

/// A program that prints the manifests which it is given, with values filled in.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Filler {
    /// The words that its command starts with.
    pub words: Vec<String>,
    /// A regular expression for what it replaces.
    pub placeholder: String,
    /// The flags that take the next word as their value.
    #[serde(default)]
    pub flags: Vec<String>,
}

/// What a plugin amounts to.
#[derive(Clone, PartialEq, Eq)]
pub struct Build {
    pub tool: Tool,
    /// A chart that is first rendered into this file, for a kustomization to take it from there.
    pub chart_first: Option<(HelmSettings, String)>,
    /// The patterns of what is filled in afterwards.
    pub placeholders: Vec<String>,
}

impl From<Tool> for Build {
    fn from(tool: Tool) -> Self {
        Self {
            tool,
            chart_first: None,
            placeholders: Vec::new(),
        }
    }
}

/// Which sources a plugin takes that do not name it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PluginMatch {
    None,
    /// Those with a file that fits this glob.
    File(String),
    Command,
}

impl Plugin {
    /// The plugins that an object is or holds.
    pub fn all_in(object: &Object) -> Vec<Self> {
        let mut plugins = Vec::new();
        if object.written.kind == KIND {
            let spec = object.at("spec").to_json();
            plugins.push(Self::new(&object.written.name, &spec));
        } else if object.written.is("", "ConfigMap") {
            for (key, text) in object.at("data").entries() {
                plugins.extend(Self::all_in_entry(key.str(), text.str()));
            }
        }
        plugins
    }

    /// Those in one entry of a ConfigMap.
    pub fn all_in_entry(key: &str, text: &str) -> Vec<Self> {
        let is_old_list = key == "configManagementPlugins";
        if !is_old_list && !text.contains(KIND) {
            return Vec::new();
        }
        let named = |name: &Value, spec: &Value| Some(Self::new(name.as_str()?, spec));
        match json_of(text) {
            Some(Value::Array(items)) if is_old_list => items
                .iter()
                .filter_map(|item| named(&item["name"], item))
                .collect(),
            Some(plugin) if plugin["kind"] == KIND => {
                Vec::from_iter(named(&plugin["metadata"]["name"], &plugin["spec"]))
            }
            _ => Vec::new(),
        }
    }

    /// Those that a manifest, a patch or the values of a chart define, at any depth.
    pub fn all_below(value: &Value) -> Vec<Self> {
        let mut plugins = Vec::new();
        if value["kind"] == KIND {
            plugins.extend(
                value["metadata"]["name"]
                    .as_str()
                    .map(|name| Self::new(name, &value["spec"])),
            );
        }
        let specs = value["plugins"].as_object().into_iter().flatten();
        plugins.extend(
            specs
                .filter(|(_, spec)| spec["generate"].is_object())
                .map(|(name, spec)| Self::new(name, spec)),
        );
        for (key, inner) in value.as_object().into_iter().flatten() {
            plugins.extend(inner.as_str().map_or_else(
                || Self::all_below(inner),
                |text| Self::all_in_entry(key, text),
            ));
        }
        plugins.extend(
            value
                .as_array()
                .into_iter()
                .flatten()
                .flat_map(Self::all_below),
        );
        plugins
    }

    pub fn new(name: &str, spec: &Value) -> Self {
        let mut steps = match (
            script::pipes(&spec["init"]),
            script::pipes(&spec["generate"]),
        ) {
            (Some(init), Some(generate)) => [init, generate].concat(),
            _ => Vec::new(),
        };
        for preparation in PREPARATIONS {
            steps.retain(|pipe| !pipe.commands[0].join(" ").starts_with(preparation));
        }
        let discover = &spec["discover"];
        let glob = discover["fileName"]
            .as_str()
            .or(discover["find"]["glob"].as_str());
        Self {
            name: spec["version"]
                .as_str()
                .map_or(name.into(), |version| format!("{name}-{version}")),
            pipes: steps,
            discovery: match glob {
                Some(glob) => PluginMatch::File(glob.trim_start_matches("./").into()),
                None if discover["find"].is_object() => PluginMatch::Command,
                None => PluginMatch::None,
            },
        }
    }

    /// What the config says that a plugin amounts to: `directory`, `kustomize`, `helm`, or a command of those two.
    pub fn mapped(name: &str, command: &str) -> Self {
        let in_full = match command {
            "kustomize" => "kustomize build",
            "helm" => {
                "helm template $ARGOCD_APP_NAME . --namespace=$ARGOCD_APP_NAMESPACE --include-crds --api-versions=$KUBE_API_VERSIONS"
            }
            other => other,
        };
        Self::new(
            name,
            &serde_json::json!({"generate": {"command": ["sh", "-c", in_full]}}),
        )
    }

    pub fn is_one_command(&self) -> bool {
        matches!(&self.pipes[..], [Pipe { commands, output: None }] if commands.len() == 1)
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        self.pipes.iter().flat_map(|pipe| &pipe.commands).flatten()
    }

    /// The names of the variables of a source's `env` that it reads.
    pub fn variables(&self) -> BTreeSet<&str> {
        let after_prefix = self
            .words()
            .flat_map(|word| word.split("ARGOCD_ENV_").skip(1));
        after_prefix
            .filter_map(|rest| {
                rest.split(|next: char| !next.is_alphanumeric() && next != '_')
                    .next()
            })
            .collect()
    }

    /// The first flag of a `helm template` command that no Application can express.
    pub fn unknown_helm_flag(&self) -> Option<&str> {
        let flags = self.words().filter(|word| word.starts_with('-'));
        flags
            .map(|word| word.split_once('=').map_or(word.as_str(), |(flag, _)| flag))
            .find(|flag| {
                commands::helm(&[".", &format!("{flag}=a=b")], &BuildEnvironment::default())
                    .is_none()
            })
    }

    /// How to get the same manifests without it, if there is a way.
    pub fn as_build(&self, environment: &BuildEnvironment, fillers: &[Filler]) -> Option<Build> {
        let of_pipe = |pipe| build_of(pipe, environment, fillers);
        match &self.pipes[..] {
            [only] if only.output.is_none() => of_pipe(only),
            [first, second] if second.output.is_none() => match (of_pipe(first)?, of_pipe(second)?)
            {
                (
                    Build {
                        tool: Tool::Helm(chart),
                        placeholders,
                        ..
                    },
                    mut build @ Build {
                        tool: Tool::Kustomize(_),
                        ..
                    },
                ) => {
                    build.chart_first = Some((
                        chart,
                        first
                            .output
                            .clone()
                            .filter(|file| !file.contains(['/', '$']))?,
                    ));
                    build.placeholders.extend(placeholders);
                    Some(build)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// What one pipe amounts to. None unless its first command gives manifests, and the others only fill in values.
fn build_of(pipe: &Pipe, environment: &BuildEnvironment, fillers: &[Filler]) -> Option<Build> {
    let filler_of = |words: &[String]| {
        let line = std::iter::once(words[0].rsplit('/').next().unwrap_or(""))
            .chain(words[1..].iter().map(String::as_str));
        fillers
            .iter()
            .find(|filler| line.clone().take(filler.words.len()).eq(&filler.words))
    };
    let (first, others) = pipe.commands.split_first()?;
    let mut placeholders: Vec<String> = others
        .iter()
        .map(|words| Some(filler_of(words)?.placeholder.clone()))
        .collect::<Option<_>>()?;
    let words = commands::expanded(first, environment)?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let tool = match filler_of(first) {
        Some(filler) => {
            placeholders.push(filler.placeholder.clone());
            let arguments = words.get(filler.words.len()..)?;
            let is_operand = |&position: &usize| {
                !arguments[position].starts_with('-')
                    && (position == 0
                        || !filler
                            .flags
                            .iter()
                            .any(|flag| flag == arguments[position - 1]))
            };
            commands::directory(
                &(0..arguments.len())
                    .filter(is_operand)
                    .map(|position| arguments[position])
                    .collect::<Vec<_>>(),
            )?
        }
        None => commands::tool(&words, environment)?,
    };
    Some(Build {
        placeholders,
        ..tool.into()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tool_of(init: &str, generate: &str) -> Option<String> {
        let step = |script: &str| json!({"command": ["/bin/sh", "-c"], "args": [script]});
        let plugin = Plugin::new(
            "it",
            &json!({"init": step(init), "generate": step(generate)}),
        );
        let environment = BuildEnvironment::default()
            .for_plugin(&[("MORE".into(), "-f a.yaml --set b=c".into())]);
        let filler = |words: &str| Filler {
            words: words.split(' ').map(String::from).collect(),
            placeholder: String::new(),
            flags: vec!["-s".into()],
        };
        let build = plugin.as_build(
            &environment,
            &[filler("envsubst"), filler("vault generate")],
        )?;
        Some(match build.tool {
            Tool::Helm(helm) => format!(
                "{} {} {:?} {}",
                helm.release_name?,
                helm.namespace?,
                helm.value_files,
                helm.parameters.len()
            ),
            Tool::Kustomize(_) => build
                .chart_first
                .map_or("kustomize".into(), |(_, file)| format!("helm into {file}")),
            Tool::Directory(settings) => settings.include,
        })
    }

    #[test]
    fn only_a_plain_call_of_kustomize_or_helm_is_taken_for_that_tool() {
        let table = [
            ("", "kustomize build --enable-helm .", Some("kustomize")),
            (
                "",
                "set -e\n# Build.\n/usr/bin/kubectl kustomize \\\n .",
                Some("kustomize"),
            ),
            (
                "helm dependency build",
                "helm template .",
                Some("release-name default [] 0"),
            ),
            (
                "",
                "helm dep up && helm template web . -n 'shop' $ARGOCD_ENV_MORE $ARGOCD_ENV_UNSET",
                Some(r#"web shop ["a.yaml"] 1"#),
            ),
            ("", "kustomize build . |\n envsubst", Some("kustomize")),
            ("", "kustomize build . | sed s/a/b/", None),
            ("", "vault generate -s login ./", Some("{*}")),
            ("", "envsubst < a.yaml", Some("{a.yaml}")),
            ("", "vault generate ../other", None),
            (
                "",
                "helm template . -f <(echo \"$ARGOCD_ENV_MORE\") | vault generate -",
                Some("release-name default [] 0"),
            ),
            ("", "kustomize build overlays/prod", None),
            ("./prepare.sh", "kustomize build", None),
            (
                "",
                "helm template . > all.yaml; kustomize build",
                Some("helm into all.yaml"),
            ),
            ("", "helm template . >> all.yaml; kustomize build", None),
            ("", "helm template . --post-renderer ./edit", None),
            ("", "helm template . -f $SITE", None),
            ("", "helm template . -f /etc/spot/values.yaml", None),
            ("", "", None),
        ];
        for (init, generate, wanted) in table {
            assert_eq!(tool_of(init, generate).as_deref(), wanted, "{generate}");
        }
    }
}
