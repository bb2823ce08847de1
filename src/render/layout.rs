//! Where each file that a tool needs goes in the temporary folder that the tool runs in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::Context;
use crate::files::{Content, Tree};
use crate::kube::Spot;
use crate::paths::relative;
use crate::yaml::InputError;

/// The place of the repository that a source is in.
pub const REPOSITORY_PLACE: &str = "repository";

/// How the name of each thing that is brought in starts.
pub const MADE_UP_NAME: &str = "wavelint-part-";

/// A folder or file on disk, and the place that its copy gets.
pub struct Home {
    /// The repository or download that it is in.
    pub root: PathBuf,
    pub path: PathBuf,
    pub place: PathBuf,
    /// For a download, the line of the user's that brings it in.
    pub anchor: Option<Spot>,
}

impl Home {
    pub fn of_repository(root: &Path) -> Arc<Self> {
        Arc::new(Self {
            root: root.into(),
            path: root.into(),
            place: REPOSITORY_PLACE.into(),
            anchor: None,
        })
    }

    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.place
            .components()
            .chain(relative(path, &self.path).components())
            .collect()
    }

    pub fn tree<'a>(&'a self, context: &'a Context) -> Tree<'a> {
        context.tree(&self.root)
    }
}

/// One file to be copied.
#[derive(Clone)]
pub struct Part {
    pub home: Arc<Home>,
    pub path: PathBuf,
    /// What the copy holds, if that is not what the file does.
    pub text: Option<String>,
}

impl Part {
    pub fn bytes(&self, context: &Context) -> Result<Arc<Content>, InputError> {
        match &self.text {
            Some(text) => Ok(Content::new(text.as_str())),
            None => self.home.tree(context).read(&self.path),
        }
    }

    /// What messages call it.
    pub fn name(&self, context: &Context) -> String {
        self.home.tree(context).name(&self.path)
    }
}

#[derive(Default)]
pub struct Layout {
    /// By place.
    pub parts: BTreeMap<PathBuf, Part>,
    /// How many names have been made up.
    made_up: usize,
}

impl Layout {
    pub fn add(&mut self, home: &Arc<Home>, path: PathBuf) {
        let part = Part {
            home: home.clone(),
            path,
            text: None,
        };
        self.parts.entry(home.place_of(&part.path)).or_insert(part);
    }

    pub fn add_rewritten(&mut self, home: &Arc<Home>, path: PathBuf, text: String) {
        self.parts.insert(
            home.place_of(&path),
            Part {
                home: home.clone(),
                path,
                text: Some(text),
            },
        );
    }

    /// Adds a file, or all files below a folder.
    pub fn add_all(
        &mut self,
        home: &Arc<Home>,
        path: &Path,
        context: &Context,
    ) -> Result<(), InputError> {
        for file in home.tree(context).files_under(path)? {
            self.add(home, file);
        }
        Ok(())
    }

    /// A name for something that is brought in. It is the same on every run, so that the render cache holds.
    pub fn new_name(&mut self) -> String {
        self.made_up += 1;
        format!("{MADE_UP_NAME}{}", self.made_up)
    }
}
