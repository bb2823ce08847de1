//! Takes one resolved source through the stages that obtain and render it.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::claims::Claims;
use super::files::{FileContent, read_named};
use super::inventory::{SkipReason, SourceResult, Unread};
use super::kustomization::{Closure, Kustomization};
use super::obtain;
use super::options::Options;
use super::render::{self, Renderer};
use super::resolve::{HelmSource, KustomizeSource, ResolvedSource};
use crate::argo::Storage;
use crate::kube::Object;

/// The folders of a chart whose manifests helm gives without being asked.
const RENDERED_CHART_FOLDERS: [&str; 3] = ["templates", "crds", "charts"];

#[derive(Debug)]
pub struct SourceReader<'a> {
    options: &'a Options,
    pub renderer: Renderer,
    /// The files that were read while looking for Applications, so that none is read twice.
    pub known_files: HashMap<PathBuf, FileContent>,
}

/// What came of one source.
#[derive(Debug)]
pub struct Reading {
    pub result: SourceResult,
    pub storage: Storage,
    pub claims: Claims,
}

impl<'a> SourceReader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            renderer: Renderer::new(options),
            known_files: HashMap::default(),
        }
    }

    pub fn read(&self, source: &ResolvedSource) -> Reading {
        let mut claims = Claims::default();
        if let Some(folder) = source.folder() {
            claims.own(folder);
        }
        let mut storage = Storage::Manifests;
        let result = match source {
            ResolvedSource::Directory(source) => {
                render::directory(source, self.options, &self.known_files, &mut claims)
            }
            ResolvedSource::Named(path) => read_named(path, self.options)
                .map_err(Unread::Failed)
                .into(),
            ResolvedSource::Kustomization(source) => {
                self.kustomization(source, &mut claims, &mut storage).into()
            }
            ResolvedSource::Chart(source) => {
                storage = Storage::Chart;
                self.chart(source, &mut claims).into()
            }
            ResolvedSource::Plugin(source) => {
                self.claim_for_plugin(&source.root, &source.folder, &mut claims);
                SourceResult::Skipped(SkipReason::Plugin, source.path.clone())
            }
        };
        Reading {
            result,
            storage,
            claims,
        }
    }

    fn kustomization(
        &self,
        source: &KustomizeSource,
        claims: &mut Claims,
        storage: &mut Storage,
    ) -> Result<Vec<Object>, Unread> {
        let tree = self.options.tree(&source.root);
        let mut root = match Kustomization::read(tree, &source.folder) {
            Ok(root) => root,
            Err(error) => {
                claims.cover(&source.folder);
                obtain::permission(self.options, None)?;
                return Err(error.into());
            }
        };
        root.prepare_as_root(&source.settings);
        *storage = Storage::Kustomization {
            folder: source.folder.clone(),
            affixes: root.affixes(),
        };
        let file = root.file.clone();
        let closure = Closure::of(tree, root);
        closure.claim(claims);
        let obtained = obtain::kustomization(closure, tree, self.options)?;
        self.renderer.kustomize(source, &file, &obtained)
    }

    fn chart(&self, source: &HelmSource, claims: &mut Claims) -> Result<Vec<Object>, Unread> {
        let objects = obtain::chart(source, self.options)
            .and_then(|obtained| self.renderer.helm(source, &obtained));
        for (_, found) in &source.found_files {
            claims.own(&found.path);
        }
        if let Some(folder) = source.chart.folder() {
            for rendered in RENDERED_CHART_FOLDERS {
                claims.cover(folder.join(rendered));
            }
            // Only a render shows which other files its templates bring in.
            if objects.is_err() {
                claims.cover(folder);
            }
        }
        objects
    }

    /// A plugin may read anything in its folder, and often runs kustomize there.
    fn claim_for_plugin(&self, root: &Path, folder: &Path, claims: &mut Claims) {
        claims.cover(folder);
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            claims.own(entry.path());
        }
        let tree = self.options.tree(root);
        if let Ok(kustomization) = Kustomization::read(tree, folder) {
            Closure::of(tree, kustomization).claim(claims);
        }
    }
}
