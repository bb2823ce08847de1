//! Reads a folder of plain manifests as Argo CD does.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use globset::{Glob, GlobMatcher};

use crate::input::checkout::{self, Gap, Reach};
use crate::input::claims::Claims;
use crate::input::files::{FileContent, read_found};
use crate::input::inventory::{SkipReason, SourceResult, Unread};
use crate::input::options::Options;
use crate::input::paths::{has_extension, is_manifest_name};
use crate::input::resolve::DirectorySource;
use crate::yaml::{ErrorKind, InputError};

/// The `include` or `exclude` of a source.
enum FilePattern {
    Unset,
    Invalid,
    Glob(GlobMatcher),
}

impl FilePattern {
    fn new(text: &str) -> Self {
        if text.is_empty() {
            return Self::Unset;
        }
        Glob::new(text).map_or(Self::Invalid, |glob| Self::Glob(glob.compile_matcher()))
    }

    /// None if it is unset. An invalid one matches nothing.
    fn matches(&self, name: &Path) -> Option<bool> {
        match self {
            Self::Unset => None,
            Self::Invalid => Some(false),
            Self::Glob(glob) => Some(glob.is_match(name)),
        }
    }
}

/// Adds each manifest file of the source to `claims`.
pub fn directory(
    source: &DirectorySource,
    options: &Options,
    known_files: &HashMap<PathBuf, FileContent>,
    claims: &mut Claims,
) -> SourceResult {
    let tree = options.tree(&source.root);
    let include = FilePattern::new(&source.settings.include);
    let exclude = FilePattern::new(&source.settings.exclude);
    let is_chosen = |file: &Path| {
        let name = file.strip_prefix(&source.folder).unwrap_or(file);
        include.matches(name) != Some(false)
            && exclude.matches(name) != Some(true)
            && !options.is_excluded(file)
    };
    let reach = if source.settings.recurse {
        Reach::Subfolders
    } else {
        Reach::OwnFiles
    };
    let list = checkout::list(tree, &source.folder, reach);

    let mut objects = Vec::new();
    let mut unread = Vec::new();
    for (path, gap) in list.gaps {
        let is_read_folder = source.settings.recurse && path.is_dir() && !path.is_symlink();
        if (is_read_folder && !options.is_excluded(&path))
            || path == source.folder
            || (is_manifest_name(&path) && is_chosen(&path))
        {
            unread.push(why_unread(gap, tree.name(&path)));
            claims.own(path);
        }
    }
    for file in list.files.into_iter().filter(|file| is_chosen(file)) {
        if has_extension(&file, "jsonnet") {
            unread.push(Unread::skipped(SkipReason::Plugin, tree.name(&file)));
        }
        if !is_manifest_name(&file) {
            continue;
        }
        match known_files
            .get(&file)
            .cloned()
            .unwrap_or_else(|| read_found(tree, &file))
        {
            FileContent::Manifests(found) => objects.extend(found),
            FileContent::BrokenManifests(error) | FileContent::Lookalike(error)
                if error.kind != ErrorKind::Kustomization =>
            {
                unread.push(error.into());
            }
            _ => {}
        }
        claims.own(file);
    }
    if unread.is_empty() {
        SourceResult::Read(objects)
    } else {
        SourceResult::PartlyRead(objects, unread)
    }
}

fn why_unread(gap: Gap, name: String) -> Unread {
    match gap {
        Gap::NotCheckedOut => Unread::skipped(SkipReason::NotCheckedOut, name),
        Gap::MaybeIgnored => Unread::skipped(SkipReason::Ignored, name),
        Gap::LeavesRepository | Gap::SymlinkLoop => {
            InputError::new(name, "a symlink that is broken or leaves the repository").into()
        }
        Gap::Unreadable(cause) => InputError::new(name, format!("cannot be read: {cause}")).into(),
    }
}
