//! The built-in tool that a command of a plugin amounts to.

use std::path::Path;

use super::script::VALUES_FROM_VARIABLE;
use crate::argo::build_environment::BuildEnvironment;
use crate::argo::source_settings::{
    DirectorySettings, HelmParameter, HelmSettings, KustomizeSettings, Tool, WantedCapabilities,
};
use crate::paths::is_manifest_name;

/// What stands for `$KUBE_API_VERSIONS` and `$KUBE_VERSION`, with which Argo CD tells a plugin of the cluster.
const OF_CLUSTER: &str = "of-cluster";

/// The words of a command, after the shell has filled in the variables and split them. None if one is unknown.
pub fn expanded(words: &[String], environment: &BuildEnvironment) -> Option<Vec<String>> {
    let environment = environment.with([
        ("KUBE_API_VERSIONS", OF_CLUSTER),
        ("KUBE_VERSION", OF_CLUSTER),
    ]);
    let texts: Vec<String> = words
        .iter()
        .map(|word| environment.expand_known(word))
        .collect::<Option<_>>()?;
    Some(
        texts
            .iter()
            .flat_map(|text| text.split_whitespace())
            .map(String::from)
            .collect(),
    )
}

pub fn tool(words: &[&str], environment: &BuildEnvironment) -> Option<Tool> {
    match (words.first()?.rsplit('/').next()?, &words[1..]) {
        ("directory", []) => Some(Tool::Directory(Default::default())),
        ("cat", files) => directory(files),
        ("kustomize", ["build", rest @ ..]) | ("kubectl", ["kustomize", rest @ ..]) => {
            kustomize(rest)
        }
        ("helm", ["template", rest @ ..] | ["secrets", "template", rest @ ..]) => {
            helm(rest, environment)
        }
        _ => None,
    }
}

/// Files, globs or folders in the source's folder.
pub fn directory(paths: &[&str]) -> Option<Tool> {
    let pattern = |path: &&str| match path.trim_start_matches("./").trim_end_matches('/') {
        path if path.starts_with(['/', '-'])
            || path.contains("..")
            || path.contains([',', '{']) =>
        {
            None
        }
        "" | "." => Some("*".into()),
        path if is_manifest_name(Path::new(path)) => Some(path.to_string()),
        path => Some(format!("{path}/*")),
    };
    let patterns: Vec<String> = paths.iter().map(pattern).collect::<Option<_>>()?;
    let recurse = patterns
        .iter()
        .any(|pattern| pattern.contains('/') || pattern == "*");
    (!patterns.is_empty()).then(|| {
        Tool::Directory(DirectorySettings {
            recurse,
            include: format!("{{{}}}", patterns.join(",")),
            ..Default::default()
        })
    })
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
        capabilities: WantedCapabilities {
            is_untold: true,
            ..Default::default()
        },
        ..KustomizeSettings::default()
    };
    arguments
        .iter()
        .all(is_plain)
        .then_some(Tool::Kustomize(settings))
}

pub fn helm(arguments: &[&str], environment: &BuildEnvironment) -> Option<Tool> {
    let mut settings = HelmSettings {
        release_name: Some("release-name".into()),
        namespace: Some("default".into()),
        skip_crds: true,
        ..HelmSettings::default()
    };
    settings.capabilities.is_untold = true;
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
            "--dependency-update" | "--release-name" | "--create-namespace" => {}
            "--name-template" => settings.release_name = Some(value()?.into()),
            "-n" | "--namespace" => settings.namespace = Some(value()?.into()),
            "--kube-version" => {
                settings.capabilities.kube_version = Some(value()?)
                    .filter(|version| *version != OF_CLUSTER)
                    .map(String::from)
            }
            "-a" | "--api-versions" => match value()? {
                OF_CLUSTER => settings.capabilities.is_untold = false,
                apis => settings
                    .capabilities
                    .api_versions
                    .extend(apis.split(',').map(String::from)),
            },
            VALUES_FROM_VARIABLE => {
                settings.inline_values = environment.expand_known(&format!("${}", value()?))?
            }
            // An absolute path is one in the plugin's container.
            "-f" | "--values" => settings.value_files.push(
                value()
                    .filter(|path| !path.starts_with('/') && !path.contains('*'))?
                    .into(),
            ),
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
