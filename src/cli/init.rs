//! `wavelint init`: a first config that fits the repository.

use std::collections::BTreeSet;
use std::path::Path;

use super::args::{ConfigChoice, InputFlags};
use super::config::FILE_NAMES;
use super::console::print_text;
use super::files::{NewContent, Readers, Writer};
use super::settings::Settings;
use super::status::Status;
use crate::argo::url::Url;
use crate::discover::Inventory;
use crate::render::SkipReason;
use crate::text::{printable, shell_word};
use crate::yaml::InputError;

/// A longer list would bury the rest of the config.
const MOST_EXAMPLES: usize = 5;

/// The config that includes what was skipped for a reason.
const EXAMPLES: [(SkipReason, &str); 3] = [
    (
        SkipReason::UnknownClusters,
        "\n# The clusters registered in Argo CD, for ApplicationSets that select clusters.\n# clusters:\n#   - {name: east, server: https://east.example.com, labels: {stage: prod}}\n",
    ),
    (
        SkipReason::Plugin,
        "\n# How to build the sources of each config management plugin: directory, kustomize or helm.\n# plugins:\n#   my-plugin: kustomize\n",
    ),
    (
        SkipReason::Template,
        "\n# Values for placeholders that your own tooling fills in before Argo CD reads the files.\n# placeholders:\n#   <CLUSTER_NAME>: east\n",
    ),
];

pub fn init(folder: &Path) -> Result<Status, InputError> {
    if !folder.is_dir() {
        return Err(InputError::new(
            folder.display().to_string(),
            "is not a folder",
        ));
    }
    for file in FILE_NAMES.map(|name| folder.join(name)) {
        if file.symlink_metadata().is_ok() {
            return Err(InputError::new(
                file.display().to_string(),
                "already exists, so it was not changed",
            ));
        }
    }
    let mut settings = Settings::resolve(&InputFlags {
        paths: vec![folder.into()],
        config: ConfigChoice {
            config: None,
            no_config: true,
        },
        ..InputFlags::default()
    })?;
    let inventory = settings.load()?;
    let file = folder.join(FILE_NAMES[0]);
    let content = NewContent {
        path: &file,
        bytes: config_text(&inventory).into_bytes(),
        readers: Readers::AsUsual,
    };
    Writer::of(&settings.pipeline).write_all(&[content])?;
    print_text(&next_steps(folder, needs_rendering(&inventory)))?;
    Ok(Status::Passed)
}

fn needs_rendering(inventory: &Inventory) -> bool {
    let mut reasons = inventory.skipped.iter().map(|skipped| skipped.reason);
    reasons.any(|reason| {
        matches!(
            reason,
            SkipReason::NotRendered | SkipReason::Remote | SkipReason::OtherRepository
        )
    })
}

/// Only `render` takes effect. The rest is commented out, since it would hide or forbid something.
fn config_text(inventory: &Inventory) -> String {
    let mut text = String::from(
        "# Settings for wavelint. `wavelint schema` describes every key.\nversion: 1\n",
    );
    if needs_rendering(inventory) {
        text += "\n# Render this repository's kustomizations, charts and remote sources. This needs kustomize and helm on PATH.\n";
        text += "render:\n  enabled: true\n";
    }
    let hosts: BTreeSet<String> = inventory
        .remotes
        .iter()
        .filter_map(|remote| Url::parse(remote.url()).host())
        .collect();
    if !hosts.is_empty() {
        text += "\n# Allow `wavelint fetch` to download only from the hosts that this repository uses now.\n# Add any hosts that they redirect to.\n# allowed-hosts:\n";
        for host in hosts {
            text += &format!("#   - {}\n", quoted(&host));
        }
    }
    if inventory
        .environments
        .iter()
        .flat_map(|environment| &environment.stand_ins.argo_installs)
        .all(|install| install.version.is_none())
    {
        text += "\n# Your Argo CD version. Set it if Argo CD's own manifests are not among those that wavelint reads.\n";
        text += &format!("# argocd:\n#   version: {}\n", crate::argo::Version::NEWEST);
    }
    for (reason, example) in EXAMPLES {
        if inventory
            .skipped
            .iter()
            .any(|skipped| skipped.reason == reason)
        {
            text += example;
        }
    }
    text += "\n# Fail if anything could not be checked, unless it is listed under `allowed-skips` with a reason.\n# fail-on-skip: true\n";
    let lasting = inventory
        .skipped
        .iter()
        .filter(|skipped| matches!(skipped.reason, SkipReason::Plugin | SkipReason::Template));
    for (position, skipped) in lasting.take(MOST_EXAMPLES).enumerate() {
        if position == 0 {
            text += "# allowed-skips:\n";
        }
        text += &format!(
            "#   - {{unit: {}, reason: {}}}\n",
            quoted(&skipped.name),
            skipped.reason.meaning()
        );
    }
    text
}

/// A name from the repository as one YAML string on one line.
fn quoted(name: &str) -> String {
    serde_json::Value::from(&*printable(name)).to_string()
}

fn next_steps(folder: &Path, renders: bool) -> String {
    let path = if folder == Path::new(".") {
        String::new()
    } else {
        format!(" {}", shell_word(&folder.to_string_lossy()))
    };
    let file = folder.join(FILE_NAMES[0]);
    let mut text = format!(
        "Wrote {}. Next:\n\n",
        printable(&file.strip_prefix(".").unwrap_or(&file).to_string_lossy())
    );
    if renders {
        text += &format!(
            "  wavelint fetch{path}   # download remote charts and bases; repeat when their versions change\n"
        );
    }
    text += &format!("  wavelint lint{path}\n");
    text += "
To check each commit against the one before it, add this under `repos:` in .pre-commit-config.yaml:

  - repo: local
    hooks:
      - id: wavelint
        name: wavelint
        entry: wavelint hook --from-git HEAD
        language: system
        always_run: true
        require_serial: true
        verbose: true
";
    text
}
