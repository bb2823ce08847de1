//! What the flags and the config say of the setup.

use std::path::PathBuf;
use std::str::FromStr;

use crate::argo::{Cluster, Plugin, Version};
use crate::kube::Name;

#[derive(Clone, Default)]
pub struct Declared {
    pub argo_version: Option<Version>,
    pub kube_version: Option<KubeVersion>,
    /// As helm's `--api-versions` takes them.
    pub api_versions: Vec<String>,
    /// With `*` as a wildcard.
    pub api_groups: Vec<String>,
    /// None if the config lists none.
    pub clusters: Option<Vec<Cluster>>,
    /// The name of each may have `*` as a wildcard.
    pub plugins: Vec<Plugin>,
    pub charts: Vec<DeclaredChart>,
}

/// How a chart is installed that no Application in the input installs.
#[derive(Clone, Default)]
pub struct DeclaredChart {
    pub folder: PathBuf,
    /// Relative to that folder.
    pub value_files: Vec<String>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub environment: Name,
}

/// A release of Kubernetes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KubeVersion {
    pub text: String,
    pub minor: u16,
}

impl FromStr for KubeVersion {
    type Err = String;

    /// As Argo CD does, it drops a suffix such as `-eks-1`.
    fn from_str(text: &str) -> Result<Self, String> {
        let number = text
            .trim_start_matches('v')
            .split(['-', '+'])
            .next()
            .unwrap_or("");
        let parts: Result<Vec<u16>, _> = number.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[1, minor]) => Ok(Self {
                text: format!("1.{minor}.0"),
                minor,
            }),
            Ok(&[1, minor, _]) => Ok(Self {
                text: number.into(),
                minor,
            }),
            _ => Err(format!(
                "`{text}` is not a Kubernetes version such as v1.33.2"
            )),
        }
    }
}
