//! Follows a kustomization to every file that its build can load, and refuses what would lead kustomize elsewhere.
//!
//! Kustomize then runs on a copy that holds only those files. Each kustomization in the copy is written from what was
//! checked here, so kustomize cannot read it differently.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{Kustomization, find};
use super::references::{ChartEntry, Purpose, Reference, References};
use crate::input::checkout::absent_submodule;
use crate::input::claims::Claims;
use crate::input::inventory::{SkipReason, Unread};
use crate::input::paths::normalized;
use crate::input::tree::{LEAVES_REPOSITORY, Tree};
use crate::input::url;
use crate::yaml::{self, InputError, Schemas, SourceText};

/// With one of these tags, kustomize could decode a string into a path that is not the text.
const DECODING_TAGS: [&str; 3] = ["!!binary", "!<", "%TAG"];

#[derive(Debug, Default)]
pub struct Closure {
    /// Each kustomization file, with the text that its copy gets.
    pub kustomizations: BTreeMap<PathBuf, String>,
    /// All other files.
    pub files: BTreeSet<PathBuf>,
    /// The folders of the kustomizations and charts.
    pub folders: BTreeSet<PathBuf>,
    pub uses_helm: bool,
    /// What messages call the first thing that kustomize would download.
    pub remote: Option<String>,
    /// The first reason why it must not be built, or cannot be.
    pub obstacle: Option<Unread>,
    /// The first path that does not exist. Some fields only look like paths, so it may be no fault.
    pub missing: Option<InputError>,
}

/// The file that makes a reference, and the kustomization folder that the reference starts at.
#[derive(Clone, Copy)]
struct Referrer<'a> {
    source: &'a SourceText,
    folder: &'a Path,
}

impl Referrer<'_> {
    /// An error at the place where `text` is written.
    fn error(self, text: &str, cause: String) -> InputError {
        match self.source.text().find(text) {
            Some(offset) => self.source.error_at(offset, cause),
            None => InputError::new(&self.source.name, cause),
        }
    }
}

struct Follower<'a> {
    tree: Tree<'a>,
    closure: Closure,
    /// Each plugin configuration that has been followed, with the folder that its paths start at.
    seen_plugins: BTreeSet<(PathBuf, PathBuf)>,
    pending: Vec<Kustomization>,
}

impl Closure {
    pub fn of(tree: Tree, root: Kustomization) -> Self {
        let mut follower = Follower {
            tree,
            closure: Self::default(),
            seen_plugins: BTreeSet::new(),
            pending: Vec::new(),
        };
        follower.closure.folders.insert(root.folder.clone());
        follower.pending.push(root);
        while let Some(next) = follower.pending.pop() {
            let referrer = Referrer {
                source: &next.source,
                folder: &next.folder,
            };
            follower.follow_all(References::of_kustomization(&next.content), referrer);
            follower
                .closure
                .kustomizations
                .insert(next.file, next.content.to_string());
        }
        follower.closure
    }

    pub fn claim(&self, claims: &mut Claims) {
        for path in self
            .kustomizations
            .keys()
            .chain(&self.files)
            .chain(&self.folders)
        {
            claims.own(path);
        }
    }
}

impl Follower<'_> {
    /// Following goes on after an obstacle, so that all files are known to belong to this source.
    fn follow_all(&mut self, references: References, referrer: Referrer) {
        if references.is_ambiguous {
            self.note(
                InputError::new(
                    &referrer.source.name,
                    "has two keys that differ only in their case",
                )
                .into(),
            );
        }
        if references.has_external_plugin {
            self.note(Unread::skipped(SkipReason::Plugin, "a kustomize plugin"));
        }
        for reference in &references.paths {
            if let Err(obstacle) = self.follow(reference, referrer) {
                self.note(obstacle);
            }
        }
        for chart in &references.charts {
            if let Err(obstacle) = self.follow_chart(chart, referrer) {
                self.note(obstacle);
            }
        }
    }

    fn note(&mut self, obstacle: Unread) {
        self.closure.obstacle.get_or_insert(obstacle);
    }

    fn follow(&mut self, reference: &Reference, referrer: Referrer) -> Result<(), Unread> {
        let is_plugin = reference.purpose == Purpose::PluginConfiguration;
        if is_plugin && is_inline(&reference.text) {
            let source = SourceText::from_text(&*referrer.source.name, &*reference.text);
            return self.follow_plugin_text(&Arc::new(source), referrer.folder);
        }
        let Some(path) = self.locate(&reference.text, referrer)? else {
            return Ok(());
        };
        if is_plugin {
            return self.follow_plugin(&path, referrer.folder);
        }
        if reference.purpose == Purpose::Resources && find(self.tree, &path).is_some() {
            if self.closure.folders.insert(path.clone()) {
                self.pending.push(Kustomization::read(self.tree, &path)?);
            }
        } else if self.tree.is_file(&path) {
            self.closure.files.insert(path);
        } else if reference.purpose == Purpose::Resources {
            let error = referrer.error(
                &reference.text,
                format!("`{}` has no kustomization file", reference.text),
            );
            self.closure.missing.get_or_insert(error);
        }
        Ok(())
    }

    /// The local path that a reference stands for. None for one that is remote, missing, or no path at all.
    fn locate(&mut self, text: &str, referrer: Referrer) -> Result<Option<PathBuf>, Unread> {
        let refuse = |cause: &str| {
            Err(referrer
                .error(text, format!("`{}` {cause}", url::shown(text)))
                .into())
        };
        let path = normalized(&referrer.folder.join(text));
        // Kustomize takes a URL for one even if a folder has that name.
        if !is_inline(text)
            && (text.contains("://") || (url::is_remote(text) && !self.tree.exists(&path)))
        {
            if url::is_local_file(text) {
                return refuse(LEAVES_REPOSITORY);
            }
            if url::has_flag_in_query(text) {
                return refuse("has a query value that git would take for a flag");
            }
            self.closure.remote.get_or_insert(url::shown(text));
            return Ok(None);
        }
        if self.tree.relative_to(referrer.folder, text).is_none() {
            return if is_inline(text) {
                Err(leaving_inline_text(referrer))
            } else {
                refuse(LEAVES_REPOSITORY)
            };
        }
        if let Some(submodule) = absent_submodule(self.tree, &path) {
            return Err(Unread::skipped(
                SkipReason::NotCheckedOut,
                self.tree.namer.name(&submodule),
            ));
        }
        if self.tree.exists(&path) {
            return Ok(Some(path));
        }
        if !is_inline(text) {
            self.closure
                .missing
                .get_or_insert(referrer.error(text, format!("`{text}` does not exist")));
        }
        Ok(None)
    }

    fn follow_chart(&mut self, chart: &ChartEntry, referrer: Referrer) -> Result<(), Unread> {
        self.closure.uses_helm = true;
        let relative = chart.folder();
        // Kustomize also writes a file that is named after the chart, before helm is called.
        if chart.name.contains("../")
            || chart.name.contains("..\\")
            || self.tree.relative_to(referrer.folder, &relative).is_none()
        {
            let cause = format!(
                "the folder of the chart `{}` {LEAVES_REPOSITORY}",
                chart.name
            );
            return Err(referrer.error(&chart.name, cause).into());
        }
        let folder = normalized(&referrer.folder.join(relative));
        if folder.is_dir() {
            self.closure.files.extend(self.tree.files_under(&folder)?);
            self.closure.folders.insert(folder);
        } else if !chart.repository.is_empty() {
            self.closure
                .remote
                .get_or_insert(format!("the chart {}", chart.name));
        }
        Ok(())
    }

    /// `path` is a file of configurations, or a kustomization that gathers such files. Their paths start at `folder`.
    fn follow_plugin(&mut self, path: &Path, folder: &Path) -> Result<(), Unread> {
        if !self.seen_plugins.insert((path.into(), folder.into())) {
            return Ok(());
        }
        if self.tree.is_file(path) {
            self.closure.files.insert(path.into());
            return self.follow_plugin_text(&self.tree.read_source(path)?, folder);
        }
        let gatherer = Kustomization::read(self.tree, path)?;
        let referrer = Referrer {
            source: &gatherer.source,
            folder: path,
        };
        if !gatherer.only_gathers() {
            // What its patches make the configurations load cannot be known before they run.
            self.note(Unread::skipped(
                SkipReason::Plugin,
                "a kustomization that patches the configuration of plugins",
            ));
        }
        for reference in References::of_kustomization(&gatherer.content).paths {
            if reference.purpose == Purpose::Resources
                && let Some(part) = self.locate(&reference.text, referrer)?
            {
                self.follow_plugin(&part, folder)?;
            }
        }
        if self.closure.folders.insert(path.into()) {
            self.pending.push(gatherer);
        }
        Ok(())
    }

    fn follow_plugin_text(
        &mut self,
        source: &Arc<SourceText>,
        folder: &Path,
    ) -> Result<(), Unread> {
        let referrer = Referrer { source, folder };
        if let Some(tag) = DECODING_TAGS
            .into_iter()
            .find(|tag| source.text().contains(tag))
        {
            return Err(referrer
                .error(
                    tag,
                    "a YAML tag in the configuration of a plugin is not supported".into(),
                )
                .into());
        }
        for document in yaml::parse(source, Schemas::Keep)? {
            self.follow_all(
                References::of_plugin_configuration(&document.root().to_json()),
                referrer,
            );
        }
        Ok(())
    }
}

/// Whether the text is YAML itself, and not the path of a file. It may then hold a Secret, so no message quotes it.
fn is_inline(text: &str) -> bool {
    text.contains('\n') || text.contains(": ") || text.starts_with('{')
}

fn leaving_inline_text(referrer: Referrer) -> Unread {
    InputError::new(
        &referrer.source.name,
        format!("a path in it {LEAVES_REPOSITORY}"),
    )
    .into()
}
