//! `wavelint init`: a first config that fits the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::args::InputFlags;
use super::config::{Config, FILE_NAMES};
use super::console::{print_text, say_problems};
use super::files::{NewContent, Readers, Writer};
use super::settings::Settings;
use super::status::Status;
use crate::argo::application::{Application, ApplicationSource, is_application, repository_id};
use crate::argo::url::Url;
use crate::discover::Inventory;
use crate::files::{Namer, Snapshot, working_folder};
use crate::programs::git;
use crate::render::{SkipReason, kustomization};
use crate::text::{printable, shell_word};
use crate::yaml::{InputError, SourceText, handwritten};

const HEADER: &str =
    "# Settings for wavelint. `wavelint schema` describes every key.\nversion: 1\n";

/// The config that includes what was skipped for a reason, where only the user can know the values.
const EXAMPLES: [(SkipReason, &str); 2] = [
    (
        SkipReason::UnknownClusters,
        "\n# The clusters registered in Argo CD, for ApplicationSets that select clusters.\n# clusters:\n#   - {name: east, server: https://east.example.com, labels: {stage: prod}}\n",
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
    // Each setting is tried before it is kept, and can uncover what the next one needs.
    let mut text = String::from(HEADER);
    let (settings, mut inventory) = load(folder, &text)?;
    for propose in [own_addresses, plugins] {
        let addition = propose(&inventory, folder);
        if !addition.is_empty() {
            let (_, with_it) = load(folder, &format!("{text}{addition}"))?;
            if with_it.errors.len() <= inventory.errors.len() {
                text += &addition;
                inventory = with_it;
            }
        }
    }
    say_problems(&inventory);
    text += &allowed_skips(&inventory);
    text += &suggestions(&inventory);

    let file = folder.join(FILE_NAMES[0]);
    let content = NewContent {
        path: &file,
        bytes: text.into_bytes(),
        readers: Readers::AsUsual,
    };
    Writer::of(&settings.pipeline).write_all(&[content])?;
    print_text(&next_steps(folder, !inventory.wanted.is_empty()))?;
    Ok(Status::Passed)
}

fn load(folder: &Path, config_text: &str) -> Result<(Settings, Inventory), InputError> {
    let config: Config = handwritten::read(&SourceText::from_text(FILE_NAMES[0], config_text))?;
    let real_folder = crate::files::real_location(folder);
    let files = Snapshot::of_disk(Namer::new(working_folder()?, git::root_of(&real_folder)));
    let settings = Settings::with_config(
        &InputFlags::default(),
        vec![folder.into()],
        config,
        &real_folder,
        files,
    )?;
    let inventory = settings.pipeline.load()?;
    Ok((settings, inventory))
}

/// The sources of all Applications that name a folder of a git repository.
fn git_sources(inventory: &Inventory) -> impl Iterator<Item = ApplicationSource<'_>> {
    let resources = inventory.units.iter().flat_map(|unit| &unit.resources);
    let applications = resources.filter(|resource| is_application(&resource.key));
    applications
        .flat_map(|resource| Application::of(resource).sources())
        .filter(|source| source.remote_chart().is_none())
}

/// The addresses that are no remote of this repository, although most of the paths at them are here.
fn own_addresses(inventory: &Inventory, folder: &Path) -> String {
    let remotes: Vec<String> = git::remotes(folder)
        .iter()
        .map(|url| repository_id(url))
        .collect();
    let mut balances: BTreeMap<&str, i32> = BTreeMap::new();
    for source in git_sources(inventory) {
        let url = Url::parse(source.repository());
        let has_credential = url.is_http()
            && (url.authority.contains('@') || source.repository().contains(['@', '?']));
        if !matches!(source.path(), "" | "." | "./")
            && !has_credential
            && !remotes.contains(&repository_id(source.repository()))
        {
            *balances.entry(source.repository()).or_default() +=
                if folder.join(source.path()).is_dir() {
                    1
                } else {
                    -1
                };
        }
    }
    let own = balances.into_iter().filter(|&(_, balance)| balance > 0);
    section(
        "The addresses by which your cluster reaches this repository.",
        "repositories",
        own.map(|(url, _)| format!("{}: .", quoted(url))),
    )
}

/// The plugins that were not read, and whose folders all hold what one tool builds.
fn plugins(inventory: &Inventory, folder: &Path) -> String {
    let is_known = |name: &str| {
        inventory
            .skipped
            .iter()
            .all(|skipped| skipped.reason != SkipReason::Plugin || !skipped.detail.contains(name))
    };
    let mut tools: BTreeMap<&str, BTreeSet<Option<&str>>> = BTreeMap::new();
    for source in git_sources(inventory) {
        if let Some(name) = source
            .node
            .at("plugin.name")
            .filled()
            .filter(|name| !is_known(name))
        {
            let has = |file: &str| folder.join(source.path()).join(file).is_file();
            let tool = if kustomization::FILE_NAMES.into_iter().any(has) {
                Some("kustomize")
            } else {
                has("Chart.yaml").then_some("helm")
            };
            tools.entry(name).or_default().insert(tool);
        }
    }
    let entries = tools
        .into_iter()
        .filter(|(_, tools)| tools.len() == 1)
        .filter_map(|(name, tools)| Some(format!("{}: {}", quoted(name), (*tools.first()?)?)));
    section(
        "The tool that each plugin seems to run. Remove an entry if its plugin does much more.",
        "plugins",
        entries,
    )
}

/// The skips that no download cures. Without an entry, each change to one would fail.
fn allowed_skips(inventory: &Inventory) -> String {
    use SkipReason::{NotExpandable, Plugin, Template, UnknownClusters, UnknownValues};
    let lasting = inventory.skipped.iter().filter(|skipped| {
        skipped.inputs.is_some()
            && matches!(
                skipped.reason,
                Plugin | Template | NotExpandable | UnknownClusters | UnknownValues
            )
    });
    let entries: BTreeSet<String> = lasting
        .map(|skipped| {
            format!(
                "- {{unit: {}, reason: {}}}",
                quoted(&skipped.name),
                skipped.reason.meaning()
            )
        })
        .collect();
    section(
        "These cannot be read, so a change to one passes unchecked.",
        "allowed-skips",
        entries.into_iter(),
    )
}

/// Empty if there is no entry.
fn section(comment: &str, key: &str, entries: impl Iterator<Item = String>) -> String {
    let lines: String = entries.map(|entry| format!("  {entry}\n")).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("\n# {comment}\n{key}:\n{lines}")
    }
}

/// These are commented out, since they would forbid something or need the user's own values.
fn suggestions(inventory: &Inventory) -> String {
    let mut text = String::new();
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
    let mut installs = inventory
        .environments
        .iter()
        .flat_map(|environment| &environment.stand_ins.argo_installs);
    if installs.all(|install| install.version.is_none()) {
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
    text
}

/// A name from the repository as one YAML string on one line.
fn quoted(name: &str) -> String {
    serde_json::Value::from(&*printable(name)).to_string()
}

fn next_steps(folder: &Path, has_remote_sources: bool) -> String {
    let path = if folder == Path::new(".") {
        String::new()
    } else {
        format!(" {}", shell_word(&folder.to_string_lossy()))
    };
    let file = folder.join(FILE_NAMES[0]);
    let mut text = format!(
        "Wrote {}. Read it, and commit it.\n",
        printable(&file.strip_prefix(".").unwrap_or(&file).to_string_lossy())
    );
    if has_remote_sources {
        text += &format!(
            "\nDownload the remote charts and bases, and again whenever you change a version:\n\n  wavelint fetch{path}\n"
        );
    }
    text + "
To check each commit, add this under `repos:` in .pre-commit-config.yaml, and run `pre-commit install`:

  - repo: local
    hooks:
      - id: wavelint
        name: wavelint
        entry: wavelint hook
        language: system
        always_run: true
        require_serial: true
        verbose: true
"
}
