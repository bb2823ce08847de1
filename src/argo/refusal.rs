//! The reasons for which Argo CD would not build an Application, or not expand an ApplicationSet.

use crate::confidence::Confidence;
use crate::go_template;
use crate::kube::Object;

#[derive(Clone, Debug)]
pub struct Refusal {
    /// The Application or ApplicationSet.
    pub owner: Object,
    /// The place in it that is at fault.
    pub offset: usize,
    pub fault: Fault,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// A path that should be in this repository and is not, with a folder that it may be a misspelling of.
    MissingPath {
        path: String,
        nearest: Option<String>,
    },
    Source(SourceFault),
    Set(SetFault),
}

impl Fault {
    pub fn is_about_missing_file(&self) -> bool {
        matches!(
            self,
            Self::Source(SourceFault::MissingHelmFile(_) | SourceFault::NothingToBuild(_))
        )
    }

    /// Whether it can be the result of a chart that was rendered without its real values.
    pub fn may_come_from_values(&self) -> bool {
        matches!(
            self,
            Self::Source(SourceFault::MissingHelmFile(_))
                | Self::Set(
                    SetFault::InvalidName(_)
                        | SetFault::DuplicateName(_)
                        | SetFault::NotAString(_)
                        | SetFault::Malformed(_)
                        | SetFault::Template(go_template::Fault::MissingKey(_))
                )
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceFault {
    /// With the names of its blocks.
    SeveralTools(Vec<&'static str>),
    /// A directory source holds this kustomization.
    KustomizationAsManifest(String),
    /// A directory source holds this JSON file.
    JsonWithoutKind(String),
    /// A file or a glob of its Helm settings, as it is written.
    MissingHelmFile(String),
    /// Its `helm` or `kustomize` block is for a folder that lacks this file.
    NothingToBuild(&'static str),
    /// Its `repoURL` starts with `oci://` and does not end in this `chart`.
    ChartAfterOci(String),
    /// With how sure it is that `argocd-cm` lacks it.
    LacksBuildOption(BuildOption, Confidence),
}

/// A flag that `kustomize.buildOptions` in `argocd-cm` must have for some kustomizations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildOption {
    EnableHelm,
    LoadOutsideRoot,
}

impl BuildOption {
    pub fn flag(self) -> &'static str {
        match self {
            Self::EnableHelm => "--enable-helm",
            Self::LoadOutsideRoot => "--load-restrictor LoadRestrictionsNone",
        }
    }

    pub fn is_among(self, options: &str) -> bool {
        match self {
            Self::EnableHelm => {
                options.contains("--enable-helm") && !options.contains("--enable-helm=false")
            }
            // Kustomize 3 calls it `--load_restrictor none`.
            Self::LoadOutsideRoot => {
                options.contains("restrictor") && options.to_lowercase().contains("none")
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetFault {
    Template(go_template::Fault),
    /// Without `goTemplate`, this tag names no parameter and stays as it is.
    LiteralTag(String),
    InvalidName(String),
    DuplicateName(String),
    /// The two generators of a matrix give this parameter different values.
    MatrixClash(String),
    /// Two results of one generator agree on all merge keys.
    DuplicateMergeKey,
    /// Without `goTemplate`, this key of a list's element has a value that is no string.
    NotAString(String),
    /// This file of a git generator is no map or list of maps.
    InvalidFile(String),
    /// With what is wrong.
    Malformed(&'static str),
    /// This pattern of a git generator can match no directory. Argo CD accepts it in silence.
    FutilePattern(String),
}
