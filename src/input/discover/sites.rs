//! How a chart is installed that no Application installs: as the config says, or else once for each site's values.

use std::path::Path;

use crate::argo::HelmSettings;
use crate::input::inventory::Guess;
use crate::input::options::Options;
use crate::input::repository::FoundPath;
use crate::input::resolve::{HelmFile, HelmSource, ResolvedSource};
use crate::input::setup::DeclaredChart;
use crate::input::tree::Tree;
use crate::kube::Name;

/// The release name, unless the config gives one.
const DEFAULT_RELEASE: &str = "release";

/// The environment of a chart's own values, beside those of its sites.
pub const DEFAULTS: &str = "defaults";

/// A values file with one of these in its name is no site's.
const NO_SITES: [&str; 6] = [
    "example", "sample", "schema", "template", "default", "secret",
];

#[derive(Debug)]
pub struct Install {
    pub source: ResolvedSource,
    pub environment: Name,
    pub guess: Option<Guess>,
}

/// Never empty.
pub fn installs(tree: Tree, folder: &Path, options: &Options) -> Vec<Install> {
    let original = options.namer.original(folder);
    let declared = options
        .declared
        .charts
        .iter()
        .filter(|chart| chart.folder == original);
    let mut installs: Vec<Install> = declared
        .map(|chart| install(tree, folder, chart, None, options))
        .collect();
    if installs.is_empty() {
        for (site, file) in files_of_sites(folder) {
            let chart = DeclaredChart {
                value_files: vec![file],
                environment: site,
                ..DeclaredChart::default()
            };
            installs.push(install(tree, folder, &chart, Some(Guess::Values), options));
        }
    }
    if installs.is_empty() {
        installs.push(with_defaults(tree, folder, options));
    }
    installs
}

pub fn with_defaults(tree: Tree, folder: &Path, options: &Options) -> Install {
    install(
        tree,
        folder,
        &DeclaredChart::default(),
        Some(Guess::Values),
        options,
    )
}

/// Each `values-SITE.yaml` or `values.SITE.yaml` of a chart, by site.
pub fn files_of_sites(chart: &Path) -> Vec<(Name, String)> {
    let mut files = Vec::new();
    for entry in chart.read_dir().into_iter().flatten().flatten() {
        let file = entry.file_name().to_string_lossy().into_owned();
        let stem = file
            .strip_suffix(".yaml")
            .or(file.strip_suffix(".yml"))
            .unwrap_or("");
        if let Some(site) = stem
            .strip_prefix("values-")
            .or(stem.strip_prefix("values."))
            && !site.is_empty()
            && !NO_SITES.iter().any(|word| site.contains(word))
        {
            files.push((Name::new(site), file.clone()));
        }
    }
    files.sort_by_key(|(site, _)| site.as_str());
    files
}

fn install(
    tree: Tree,
    folder: &Path,
    chart: &DeclaredChart,
    guess: Option<Guess>,
    options: &Options,
) -> Install {
    let find = |name: &String| {
        let found = tree.find(folder, name).map(|path| FoundPath {
            path,
            ..FoundPath::at_root(tree.root)
        });
        (
            name.clone(),
            found.map_or(HelmFile::Missing, HelmFile::Found),
        )
    };
    let source = HelmSource {
        root: tree.root.into(),
        folder: folder.into(),
        release: chart.release.clone().unwrap_or(DEFAULT_RELEASE.into()),
        namespace: chart.namespace.clone().or(options.namespace.clone()),
        settings: HelmSettings {
            value_files: chart.value_files.clone(),
            ..HelmSettings::default()
        },
        files: chart.value_files.iter().map(find).collect(),
    };
    Install {
        source: ResolvedSource::Chart(Box::new(source)),
        environment: chart.environment,
        guess,
    }
}
