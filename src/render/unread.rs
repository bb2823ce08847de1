//! Why a source, or a part of one, gave no objects, and what can be told of it all the same.

use crate::argo::Patch;
use crate::argo::plugin::Plugin;
use crate::argo::remote::{Remote, RemoteUse};
use crate::kube::Object;
use crate::yaml::{ErrorKind, InputError};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SkipReason {
    NotRendered,
    Remote,
    OtherRepository,
    NotExpandable,
    UnknownClusters,
    UnknownValues,
    Guessed,
    Plugin,
    Template,
    MissingPath,
    Refused,
    Broken,
    NotCheckedOut,
    OutsideRepository,
    Ignored,
    NotFollowed,
    Unlisted,
    Hidden,
}

/// What had to be made up to read a source, so that its findings are only guesses too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MadeUp {
    Cluster,
    Placeholders,
    RequiredValue,
    EncryptedSwitch,
    Plugin,
    PluginOutput,
}

impl MadeUp {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Cluster => "its cluster",
            Self::Placeholders => "the values of placeholders",
            Self::RequiredValue => "a value that its chart requires",
            Self::EncryptedSwitch => "an encrypted number or switch",
            Self::Plugin => "which plugin discovers it",
            Self::PluginOutput => "what a kustomize plugin changes",
        }
    }
}

impl SkipReason {
    pub fn of_error(error: &InputError) -> Self {
        if error.kind == ErrorKind::UnrenderedTemplate {
            Self::Template
        } else {
            Self::Broken
        }
    }

    /// For a name with a placeholder, which may be a label or an annotation that a cluster lacks.
    pub fn of_placeholder(name: &str) -> Self {
        if name.contains("{{") && name.contains("metadata.") {
            Self::UnknownClusters
        } else {
            Self::Template
        }
    }

    /// What the JSON report calls it.
    pub fn id(self) -> &'static str {
        match self {
            Self::NotRendered => "not-rendered",
            Self::Remote => "remote",
            Self::OtherRepository => "other-repository",
            Self::NotExpandable | Self::UnknownClusters => "not-expandable",
            Self::UnknownValues => "unknown-values",
            Self::Guessed => "guessed",
            Self::Refused => "refused",
            Self::Plugin => "plugin",
            Self::Template => "template",
            Self::MissingPath => "missing-path",
            Self::Broken => "broken",
            Self::NotCheckedOut => "not-checked-out",
            Self::OutsideRepository => "outside-repository",
            Self::Ignored => "ignored",
            Self::NotFollowed => "not-followed",
            Self::Unlisted => "unlisted",
            Self::Hidden => "hidden",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::NotRendered => "kustomize or Helm source",
            Self::Remote => "remote base or chart",
            Self::OtherRepository => "source in another repository or revision",
            Self::NotExpandable => "ApplicationSet that cannot be expanded offline",
            Self::UnknownClusters => "depends on clusters that wavelint does not know",
            Self::UnknownValues => "does not build with the Helm values that were found",
            Self::Guessed => "checked only with a made-up cluster or value",
            Self::Refused => "refused by Argo CD",
            Self::Plugin => "needs a plugin",
            Self::Template => "unrendered template",
            Self::MissingPath => "path that does not exist",
            Self::Broken => "cannot be read or built",
            Self::NotCheckedOut => "submodule or file that is not checked out",
            Self::OutsideRepository => "symlink that leads out of the repository",
            Self::Ignored => "manifests that .gitignore matches",
            Self::NotFollowed => "Application whose own manifests were not read",
            Self::Unlisted => "manifests that no kustomization, chart or Application uses",
            Self::Hidden => "manifests in a hidden folder or file",
        }
    }

    /// How to get such a unit checked.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::NotRendered => {
                "leave out --no-render, or `render.enabled: false` in .wavelint.yaml"
            }
            Self::Remote => "run `wavelint fetch`",
            Self::OtherRepository => {
                "run `wavelint fetch`, or map it under `repositories` in .wavelint.yaml"
            }
            Self::NotExpandable => "lint the Applications that it generates",
            Self::UnknownClusters => {
                "list them with their labels and annotations under `clusters` in .wavelint.yaml"
            }
            Self::UnknownValues => {
                "give the root chart its values under `charts` in .wavelint.yaml"
            }
            Self::Guessed => {
                "give the real ones under `clusters`, `charts`, `plugins` or `placeholders` in .wavelint.yaml"
            }
            Self::Refused => "fix the problem that is reported for it",
            Self::Plugin => {
                "say how the plugin builds under `plugins` in .wavelint.yaml, or name a folder with its output under `rendered`"
            }
            Self::Template => {
                "give values under `placeholders` in .wavelint.yaml, or pipe the rendered \
                 manifests to wavelint"
            }
            Self::MissingPath => "correct the path",
            Self::Broken => "fix the error that is printed on standard error",
            Self::NotCheckedOut => {
                "run `git submodule update --init`, or `git sparse-checkout disable`"
            }
            Self::OutsideRepository => "lint the symlink's target separately",
            Self::Ignored => "lint a git checkout, in which git can tell what is tracked",
            Self::NotFollowed => "lint the folder of the repository",
            Self::Unlisted | Self::Hidden => {
                "name them on the command line; to hide this message, list them under \
                 `exclude` in .wavelint.yaml"
            }
        }
    }
}

/// Why a source, or a part of one, gave no objects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Unread {
    /// With a detail, such as the name of a chart.
    Skipped(SkipReason, String),
    Failed(InputError),
}

impl Unread {
    pub fn skipped(reason: SkipReason, detail: impl Into<String>) -> Self {
        Self::Skipped(reason, detail.into())
    }
}

impl From<InputError> for Unread {
    fn from(error: InputError) -> Self {
        Self::Failed(error)
    }
}

/// How the reading of one source ends.
#[derive(Clone)]
pub enum SourceResult {
    Read(Vec<Object>),
    /// With the reason for each part that was left out.
    PartlyRead(Vec<Object>, Vec<Unread>),
    Skipped(SkipReason, String),
    Failed(InputError),
}

impl SourceResult {
    /// Whether all or a part of it was read.
    pub fn is_read(&self) -> bool {
        matches!(self, Self::Read(_) | Self::PartlyRead(..))
    }

    pub fn objects_mut(&mut self) -> &mut [Object] {
        match self {
            Self::Read(objects) | Self::PartlyRead(objects, _) => objects,
            Self::Skipped(..) | Self::Failed(_) => &mut [],
        }
    }

    pub fn objects(&self) -> &[Object] {
        match self {
            Self::Read(objects) | Self::PartlyRead(objects, _) => objects,
            Self::Skipped(..) | Self::Failed(_) => &[],
        }
    }
}

impl From<Unread> for SourceResult {
    fn from(unread: Unread) -> Self {
        match unread {
            Unread::Skipped(reason, detail) => Self::Skipped(reason, detail),
            Unread::Failed(error) => Self::Failed(error),
        }
    }
}

/// What can be told of a unit's sources without reading them.
#[derive(Clone, Default)]
pub struct Outline {
    pub remotes: Vec<RemoteUse>,
    /// The patches that are applied to those.
    pub patches: Vec<Patch>,
    /// Its own files hold Argo CD, and were not read.
    pub hides_argo: bool,
    /// The plugins that its own files define, if those were not read.
    pub plugins: Vec<Plugin>,
}

impl Outline {
    pub fn unread_remotes(&self) -> Vec<Remote> {
        let unread = self.remotes.iter().filter(|used| !used.is_read);
        unread.map(|used| used.remote.clone()).collect()
    }
    pub fn add(&mut self, other: Self) {
        self.remotes.extend(other.remotes);
        self.patches.extend(other.patches);
        self.hides_argo |= other.hides_argo;
        self.plugins.extend(other.plugins);
    }
}
