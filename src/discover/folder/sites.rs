//! How a chart is installed that no Application installs: as the config says, or else once for each site's values.

use std::path::Path;

use crate::argo::HelmSettings;
use crate::discover::discovery::Guess;
use crate::files::{FoundPath, Tree};
use crate::kube::Name;
use crate::options::DeclaredChart;
use crate::paths::normalized;
use crate::render::{Context, HelmFile, HelmSource, ResolvedSource};

/// The release name, unless the config gives one.
const DEFAULT_RELEASE: &str = "release";

/// The environment of a chart's own values, beside those of its sites.
pub const DEFAULTS: &str = "defaults";

/// A values file with one of these in its name is no site's.
const NO_SITES: [&str; 6] = [
    "example", "sample", "schema", "template", "default", "secret",
];

pub struct Install {
    pub source: ResolvedSource,
    pub environment: Name,
    pub guess: Option<Guess>,
}

/// Never empty.
pub fn installs(tree: Tree, folder: &Path, context: &Context) -> Vec<Install> {
    let declared = context
        .options
        .declared
        .charts
        .iter()
        .filter(|chart| chart.folder == folder);
    let mut installs: Vec<Install> = declared
        .map(|chart| install(tree, folder, chart, None, context))
        .collect();
    if installs.is_empty() {
        for (site, file) in files_of_sites(tree, folder) {
            let chart = DeclaredChart {
                value_files: vec![file],
                environment: site,
                ..DeclaredChart::default()
            };
            installs.push(install(tree, folder, &chart, Some(Guess::Values), context));
        }
    }
    if installs.is_empty() {
        installs.push(with_defaults(tree, folder, context));
    }
    installs
}

pub fn with_defaults(tree: Tree, folder: &Path, context: &Context) -> Install {
    install(
        tree,
        folder,
        &DeclaredChart::default(),
        Some(Guess::Values),
        context,
    )
}

/// The values file of each site: `values-SITE.yaml`, also with `_` or `.`, `SITE.values.yaml`, or one in `values/`.
pub fn files_of_sites(tree: Tree, chart: &Path) -> Vec<(Name, String)> {
    let mut files = Vec::new();
    for folder in ["", "values/"] {
        for name in tree.entries(&normalized(&chart.join(folder))).keys() {
            let file = name.to_string_lossy();
            let stem = file
                .strip_suffix(".yaml")
                .or(file.strip_suffix(".yml"))
                .unwrap_or("");
            let after = stem
                .strip_prefix("values")
                .and_then(|rest| rest.strip_prefix(['-', '_', '.']));
            let before = stem
                .strip_suffix("values")
                .and_then(|rest| rest.strip_suffix(['-', '_', '.']));
            if let Some(site) = after.or(before).or((!folder.is_empty()).then_some(stem))
                && !site.is_empty()
                && !NO_SITES.iter().any(|word| site.contains(word))
            {
                files.push((Name::new(site), format!("{folder}{file}")));
            }
        }
    }
    files.sort_by_key(|(site, _)| site.as_str());
    files.dedup_by_key(|(site, _)| *site);
    files
}

fn install(
    tree: Tree,
    folder: &Path,
    chart: &DeclaredChart,
    guess: Option<Guess>,
    context: &Context,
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
        namespace: chart
            .namespace
            .clone()
            .or(context.options.namespace.clone()),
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
