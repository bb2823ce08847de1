//! Takes one resolved source through the stages that obtain and render it.

use std::path::PathBuf;

use foldhash::HashMap;

use super::files::{FileContent, read_named};
use super::inventory::{SkipReason, SourceResult, Unread};
use super::obtain;
use super::options::Options;
use super::render::{self, Renderer};
use super::resolve::ResolvedSource;

#[derive(Debug)]
pub struct SourceReader<'a> {
    options: &'a Options,
    pub renderer: Renderer<'a>,
    /// The files that were read while looking for Applications, so that none is read twice.
    pub known_files: HashMap<PathBuf, FileContent>,
}

impl<'a> SourceReader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            renderer: Renderer::new(options),
            known_files: HashMap::default(),
        }
    }

    /// Adds the files and folders that belong to the source to `claims`, whether or not they could be read.
    pub fn read(&self, source: &ResolvedSource, claims: &mut Vec<PathBuf>) -> SourceResult {
        claims.extend(source.folder().map(PathBuf::from));
        let objects = match source {
            ResolvedSource::Directory(source) => {
                return render::directory(source, self.options, &self.known_files, claims);
            }
            ResolvedSource::Named(path) => {
                read_named(path, &self.options.namer).map_err(Unread::Failed)
            }
            ResolvedSource::Kustomization(source) => obtain::kustomization(source, self.options)
                .and_then(|obtained| self.renderer.kustomize(source, &obtained)),
            ResolvedSource::Chart(source) => obtain::chart(source, self.options)
                .and_then(|obtained| self.renderer.helm(source, &obtained)),
            ResolvedSource::Plugin(folder, path) => {
                let entries = folder.read_dir().into_iter().flatten().flatten();
                claims.extend(entries.map(|entry| entry.path()));
                Err(Unread::skipped(SkipReason::Plugin, path))
            }
        };
        objects.map_or_else(SourceResult::from, SourceResult::Read)
    }
}
