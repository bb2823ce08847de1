//! Decides what `wavelint hook` judges, and against what.

use std::path::Path;

use crate::files::Revision;
use crate::programs::git;
use crate::yaml::InputError;

/// The change that a hook is run for.
pub enum HookChange {
    /// The index, against HEAD.
    Staged,
    /// The commits that are about to be pushed, or those that pre-commit's `--from-ref` and `--to-ref` name.
    Range { from: String, to: String },
}

impl HookChange {
    /// None if nothing is staged, as under `pre-commit run --all-files`.
    pub fn find(root: &Path) -> Option<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        match variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF")) {
            // What the other branch has gained since is no part of the change.
            Some((from, to)) => Some(Self::Range {
                from: git::merge_base(root, &from, &to).unwrap_or(from),
                to,
            }),
            None => git::has_staged_changes(root).then_some(Self::Staged),
        }
    }

    pub fn base(&self) -> &str {
        match self {
            Self::Staged => "HEAD",
            Self::Range { from, .. } => from,
        }
    }

    /// The files as they are after the change, without untracked drafts and ignored files.
    pub fn files(&self, root: &Path) -> Result<Revision, InputError> {
        match self {
            Self::Staged => {
                Revision::of_index(root).map_err(|error| InputError::new("the git index", error))
            }
            Self::Range { to, .. } => {
                let tree = git::tree_of(root, to)
                    .map_err(|cause| InputError::new("PRE_COMMIT_TO_REF", cause))?;
                Revision::of_tree(root, tree.as_deref().unwrap_or(to))
                    .map_err(|error| InputError::new(to, error))
            }
        }
    }
}
