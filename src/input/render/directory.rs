//! Reads a folder of plain manifests as Argo CD does.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use globset::{Glob, GlobMatcher};

use crate::input::files::{FileContent, read_found};
use crate::input::inventory::{SkipReason, SourceResult, Unread};
use crate::input::options::Options;
use crate::input::paths::{has_extension, is_manifest_name, is_really_in};
use crate::input::resolve::DirectorySource;
use crate::input::walk::walker;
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
    claims: &mut Vec<PathBuf>,
) -> SourceResult {
    let namer = &options.namer;
    let mut objects = Vec::new();
    let mut gaps = Vec::new();
    for file in chosen_files(source, options, &mut gaps) {
        if has_extension(&file, "jsonnet") {
            gaps.push(Unread::skipped(SkipReason::Plugin, namer.name(&file)));
        }
        if !is_manifest_name(&file) || file.is_dir() {
            continue;
        }
        claims.push(file.clone());
        if file.is_symlink() && !is_really_in(&file, &source.root) {
            gaps.push(
                InputError::new(
                    namer.name(&file),
                    "a symlink that is broken or leaves the repository",
                )
                .into(),
            );
            continue;
        }
        match known_files
            .get(&file)
            .cloned()
            .unwrap_or_else(|| read_found(&file, namer))
        {
            FileContent::Manifests(found) => objects.extend(found),
            FileContent::BrokenManifests(error) | FileContent::Lookalike(error)
                if error.kind != ErrorKind::Kustomization =>
            {
                gaps.push(error.into());
            }
            _ => {}
        }
    }
    if gaps.is_empty() {
        SourceResult::Read(objects)
    } else {
        SourceResult::PartlyRead(objects, gaps)
    }
}

/// The paths in the folder that the source's patterns and the config let through, in Argo CD's order.
fn chosen_files(
    source: &DirectorySource,
    options: &Options,
    gaps: &mut Vec<Unread>,
) -> Vec<PathBuf> {
    let include = FilePattern::new(&source.settings.include);
    let exclude = FilePattern::new(&source.settings.exclude);
    // Argo CD reads hidden files too, but what git ignores never reaches it.
    let mut walk = walker(&source.folder);
    walk.hidden(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != ".git");
    if !source.settings.recurse {
        walk.max_depth(Some(1));
    }
    let mut chosen = Vec::new();
    for entry in walk.build() {
        let Ok(file) = entry.map(ignore::DirEntry::into_path) else {
            let folder = options.namer.name(&source.folder);
            gaps.push(InputError::new(folder, "holds a folder that cannot be read").into());
            continue;
        };
        let name = file.strip_prefix(&source.folder).unwrap_or(&file);
        if include.matches(name) != Some(false)
            && exclude.matches(name) != Some(true)
            && !options.is_excluded(&file)
        {
            chosen.push(file);
        }
    }
    chosen
}
