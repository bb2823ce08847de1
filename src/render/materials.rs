//! The files that kustomize or helm is given for one source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::Context;
use super::layout::{Layout, Part, REPOSITORY_PLACE};
use super::unread::{SkipReason, Unread};
use crate::files::{Content, Tree};
use crate::options::Rendering;
use crate::programs::chart_archive;

/// One file that a tool is given.
pub struct Material {
    pub bytes: Arc<Content>,
    /// What it is a copy of. None for one that wavelint made up.
    pub part: Option<Part>,
}

/// Everything that a tool is given. It runs in a temporary folder that holds these files and no others.
pub struct Materials<'a> {
    pub context: &'a Context,
    pub rendering: &'a Rendering,
    /// The repository that the source is in.
    pub tree: Tree<'a>,
    /// By their places in that folder.
    pub files: BTreeMap<PathBuf, Material>,
}

impl<'a> Materials<'a> {
    pub fn read(layout: Layout, tree: Tree<'a>, context: &'a Context) -> Result<Self, Unread> {
        let rendering = permission(context)?;
        context
            .files
            .read_ahead(layout.parts.values().map(|part| part.path.as_path()));
        let mut files = BTreeMap::new();
        for (place, part) in layout.parts {
            let bytes = part.bytes(context)?;
            files.insert(
                place,
                Material {
                    bytes,
                    part: Some(part),
                },
            );
        }
        Ok(Self {
            context,
            rendering,
            tree,
            files,
        })
    }

    pub fn part_at(&self, place: &Path) -> Option<&Part> {
        self.files.get(place)?.part.as_ref()
    }

    /// Each file by its place, with the files of each archive in place of that.
    pub fn unpacked(&self) -> Vec<(PathBuf, Arc<Content>)> {
        let mut files = Vec::new();
        for (place, material) in &self.files {
            if chart_archive::is_archive(place) {
                let inner =
                    chart_archive::with_dependencies(place, &material.bytes).unwrap_or_default();
                files.extend(
                    inner
                        .into_iter()
                        .map(|(place, bytes)| (place, Content::new(bytes))),
                );
            } else {
                files.push((place.clone(), material.bytes.clone()));
            }
        }
        files
    }

    /// What messages call the file or folder at a place. None for one that wavelint made up.
    pub fn name_of(&self, place: &Path) -> Option<String> {
        match self.files.get(place) {
            Some(material) => Some(material.part.as_ref()?.name(self.context)),
            None => Some(
                self.tree.name(
                    &self
                        .tree
                        .root
                        .join(place.strip_prefix(REPOSITORY_PLACE).ok()?),
                ),
            ),
        }
    }
}

/// The settings to render with, if anything is to be rendered.
pub fn permission(context: &Context) -> Result<&Rendering, Unread> {
    context
        .options
        .rendering
        .as_ref()
        .ok_or(Unread::skipped(SkipReason::NotRendered, ""))
}
