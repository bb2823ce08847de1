//! What the flags and the config say of Argo CD, its clusters and the charts that are installed from outside.

use std::path::{Path, PathBuf};

use super::args::InputFlags;
use super::config::{ChartConfig, ClusterConfig, Config, FILE_NAMES};
use crate::argo::{Cluster, Plugin};
use crate::kube::Name;
use crate::options::{Declared, DeclaredChart, KubeVersion};
use crate::paths::relative_text;
use crate::yaml::InputError;

pub fn kube_version(flags: &InputFlags, config: &Config) -> Option<KubeVersion> {
    let configured = config
        .kubernetes
        .version
        .as_ref()
        .map(|version| version.0.clone());
    flags.kube_version.clone().or(configured)
}

pub fn of(
    flags: &InputFlags,
    config: &Config,
    config_folder: &Path,
) -> Result<Declared, InputError> {
    let kubernetes = &config.kubernetes;
    let mut charts: Vec<DeclaredChart> = Vec::new();
    for entry in &config.charts {
        let chart = chart(entry, config_folder)?;
        if charts
            .iter()
            .any(|other| other.folder == chart.folder && other.environment == chart.environment)
        {
            return Err(fault(format!(
                "{} is listed twice, so each entry needs its own `environment`",
                entry.path.display()
            )));
        }
        charts.push(chart);
    }
    Ok(Declared {
        argo_version: flags.argocd_version.or(config.argocd.version),
        kube_version: kube_version(flags, config),
        api_versions: kubernetes.api_versions.clone(),
        api_groups: config.provided.api_groups.clone(),
        clusters: config
            .clusters
            .as_ref()
            .map(|clusters| clusters.iter().map(cluster).collect()),
        plugins: config
            .plugins
            .iter()
            .map(|(name, renderer)| Plugin::mapped(name, &renderer.0))
            .collect(),
        charts,
    })
}

fn cluster(entry: &ClusterConfig) -> Cluster {
    Cluster {
        name: entry.name.clone(),
        server: entry.server.clone(),
        project: String::new(),
        labels: entry.labels.clone(),
        annotations: entry.annotations.clone(),
    }
}

fn chart(entry: &ChartConfig, config_folder: &Path) -> Result<DeclaredChart, InputError> {
    let find = |path: &PathBuf| {
        config_folder
            .join(path)
            .canonicalize()
            .map_err(|_| fault(format!("{} does not exist", path.display())))
    };
    find(&entry.path.join("Chart.yaml"))?;
    let folder = find(&entry.path)?;
    let mut value_files = Vec::new();
    for file in &entry.values {
        value_files.push(relative_text(&find(file)?, &folder));
    }
    Ok(DeclaredChart {
        folder,
        value_files,
        release: entry.release.clone(),
        namespace: entry.namespace.clone(),
        environment: entry
            .environment
            .as_deref()
            .map(Name::new)
            .unwrap_or_default(),
    })
}

fn fault(cause: String) -> InputError {
    InputError::new(FILE_NAMES[0], format!("`charts`: {cause}"))
}
