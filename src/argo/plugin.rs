//! Config management plugins. None is ever run, but one that only calls kustomize or helm can be built as that tool.

use serde_json::Value;

use super::BuildEnvironment;
use super::source_settings::{HelmParameter, HelmSettings, KustomizeSettings, Tool};
use crate::kube::Object;
use crate::yaml::json_of;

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
    /// None if it does more than run one command.
    command: Option<Vec<String>>,
    pub discovery: PluginMatch,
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

    pub fn new(name: &str, spec: &Value) -> Self {
        let mut steps = match (commands(&spec["init"]), commands(&spec["generate"])) {
            (Some(init), Some(generate)) => [init, generate].concat(),
            _ => Vec::new(),
        };
        for preparation in PREPARATIONS {
            steps.retain(|words| !words.join(" ").starts_with(preparation));
        }
        let discover = &spec["discover"];
        let glob = discover["fileName"]
            .as_str()
            .or(discover["find"]["glob"].as_str());
        Self {
            name: spec["version"]
                .as_str()
                .map_or(name.into(), |version| format!("{name}-{version}")),
            command: steps.pop().filter(|_| steps.is_empty()),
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
                "helm template $ARGOCD_APP_NAME . --namespace=$ARGOCD_APP_NAMESPACE --include-crds"
            }
            other => other,
        };
        Self::new(
            name,
            &serde_json::json!({"generate": {"command": ["sh", "-c", in_full]}}),
        )
    }

    pub fn is_one_command(&self) -> bool {
        self.command.is_some()
    }

    /// The first flag of a `helm template` command that no Application can express.
    pub fn unknown_helm_flag(&self) -> Option<&str> {
        let flags = self
            .command
            .iter()
            .flatten()
            .filter(|word| word.starts_with('-'));
        flags
            .map(|word| word.split_once('=').map_or(word.as_str(), |(flag, _)| flag))
            .find(|flag| helm(&[".", &format!("{flag}=a=b")]).is_none())
    }

    /// The built-in tool that gives the same manifests, if there is one.
    pub fn as_tool(&self, environment: &BuildEnvironment) -> Option<Tool> {
        let mut line = String::new();
        for word in self.command.as_ref()? {
            line += &(environment.expand_known(word)? + " ");
        }
        // The shell splits a variable that holds several arguments.
        let words: Vec<&str> = line.split_whitespace().collect();
        match (words.first()?.rsplit('/').next()?, &words[1..]) {
            ("directory", []) => Some(Tool::Directory(Default::default())),
            ("kustomize", ["build", rest @ ..]) | ("kubectl", ["kustomize", rest @ ..]) => {
                kustomize(rest)
            }
            ("helm", ["template", rest @ ..]) => helm(rest),
            _ => None,
        }
    }
}

/// The words of each command of `init` or `generate`. None if a script does more than run some in turn.
fn commands(step: &Value) -> Option<Vec<Vec<String>>> {
    let lists = [&step["command"], &step["args"]]
        .into_iter()
        .filter_map(Value::as_array);
    let words: Vec<&str> = lists.flatten().filter_map(Value::as_str).collect();
    let script = match words[..] {
        [shell, "-c" | "-ec" | "-ce", script] if shell.ends_with("sh") => {
            script.replace("\\\n", " ").replace("&&", "\n")
        }
        _ => words.join(" "),
    };
    if script.contains(['|', '&', '<', '>', '`', '(', '\\', '*']) {
        return None;
    }
    let mut commands = Vec::new();
    for line in script.split(['\n', ';']).map(str::trim) {
        if !line.is_empty() && !line.starts_with('#') && !line.starts_with("set -") {
            let words = line.split_whitespace();
            commands.push(words.map(|word| word.replace(['"', '\''], "")).collect());
        }
    }
    Some(commands)
}

fn kustomize(arguments: &[&str]) -> Option<Tool> {
    let is_plain = |word: &&str| {
        matches!(
            *word,
            "." | "./" | "--enable-helm" | "--enable-alpha-plugins" | "--enable-exec"
        ) || word.starts_with("--load-restrictor")
            || word.starts_with("LoadRestrictions")
    };
    let settings = KustomizeSettings {
        is_by_plugin: true,
        ..KustomizeSettings::default()
    };
    arguments
        .iter()
        .all(is_plain)
        .then_some(Tool::Kustomize(settings))
}

fn helm(arguments: &[&str]) -> Option<Tool> {
    let mut settings = HelmSettings {
        release_name: Some("release-name".into()),
        namespace: Some("default".into()),
        skip_crds: true,
        ..HelmSettings::default()
    };
    let mut operands = Vec::new();
    let mut rest = arguments.iter().copied();
    while let Some(argument) = rest.next() {
        let (flag, joined) = argument
            .split_once('=')
            .map_or((argument, None), |(flag, value)| (flag, Some(value)));
        let mut value = || joined.or_else(|| rest.next());
        match flag {
            "--include-crds" => settings.skip_crds = false,
            "--skip-tests" => settings.skip_tests = true,
            "--dependency-update" => {}
            "--name-template" => settings.release_name = Some(value()?.into()),
            "-n" | "--namespace" => settings.namespace = Some(value()?.into()),
            // An absolute path is one in the plugin's container.
            "-f" | "--values" => {
                let path = value().filter(|path| !path.starts_with('/'))?;
                settings.value_files.push(path.into());
            }
            "--set" | "--set-string" => {
                let (name, value) = value()
                    .filter(|pair| !pair.contains(','))?
                    .split_once('=')?;
                settings.parameters.push(HelmParameter {
                    name: name.into(),
                    value: value.into(),
                    force_string: flag != "--set",
                });
            }
            _ if flag.starts_with('-') => return None,
            _ => operands.push(argument),
        }
    }
    match operands[..] {
        ["." | "./"] => {}
        [release, "." | "./"] => settings.release_name = Some(release.into()),
        _ => return None,
    }
    Some(Tool::Helm(settings))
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
        Some(match plugin.as_tool(&environment)? {
            Tool::Helm(helm) => format!(
                "{} {} {:?} {}",
                helm.release_name?,
                helm.namespace?,
                helm.value_files,
                helm.parameters.len()
            ),
            Tool::Kustomize(_) => "kustomize".into(),
            Tool::Directory(_) => "directory".into(),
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
            ("", "kustomize build . | envsubst", None),
            ("", "kustomize build overlays/prod", None),
            ("./prepare.sh", "kustomize build", None),
            ("", "helm template . > all.yaml; kustomize build", None),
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
