//! The stage that gathers every file that kustomize or helm needs for a source, from the repository and from the
//! downloads in the cache, and leaves out what is in neither.

mod chart;
mod dependencies;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use chart::{ChartPlan, HelmMaterials};

use super::inventory::{SkipReason, Unread};
use super::layout::{Layout, Part, REPOSITORY_PLACE};
use super::options::{Options, Rendering};
use super::tree::Tree;

/// One file that a tool is given.
pub struct Material {
    pub bytes: Vec<u8>,
    /// What it is a copy of. None for one that wavelint made up.
    pub part: Option<Part>,
}

/// Everything that a tool is given. It runs in a temporary folder that holds these files and no others.
pub struct Materials<'a> {
    pub options: &'a Options,
    pub rendering: &'a Rendering,
    /// The repository that the source is in.
    pub tree: Tree<'a>,
    /// By their places in that folder.
    pub files: BTreeMap<PathBuf, Material>,
}

impl std::fmt::Debug for Materials<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
    }
}

impl<'a> Materials<'a> {
    pub fn read(layout: Layout, tree: Tree<'a>, options: &'a Options) -> Result<Self, Unread> {
        let rendering = permission(options)?;
        let mut files = BTreeMap::new();
        for (place, part) in layout.parts {
            let bytes = part.bytes(options)?;
            files.insert(
                place,
                Material {
                    bytes,
                    part: Some(part),
                },
            );
        }
        Ok(Self {
            options,
            rendering,
            tree,
            files,
        })
    }

    pub fn part_at(&self, place: &Path) -> Option<&Part> {
        self.files.get(place)?.part.as_ref()
    }

    /// What messages call the file or folder at a place. None for one that wavelint made up.
    pub fn name_of(&self, place: &Path) -> Option<String> {
        match self.files.get(place) {
            Some(material) => Some(material.part.as_ref()?.name(self.options)),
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
pub fn permission(options: &Options) -> Result<&Rendering, Unread> {
    options
        .rendering
        .as_ref()
        .ok_or(Unread::skipped(SkipReason::NotRendered, ""))
}
