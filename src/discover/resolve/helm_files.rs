//! Finds the files that a source's Helm settings name.

use crate::argo::application::Application;
use crate::argo::{BuildEnvironment, HelmSettings, Remote};
use crate::discover::repository::{Lookup, Repository};
use crate::files::FoundPath;
use crate::globs::{Dialect, Pattern, is_glob};
use crate::kube::Object;
use crate::paths::{normalized, relative_text};
use crate::render::{Context, HelmFile, HelmFiles, SkipReason, Unread};
use crate::text::{is_templated, wildcard};

#[derive(Clone, Copy)]
pub struct HelmFileFinder<'a> {
    pub application: &'a Object,
    pub repository: &'a Repository<'a>,
    pub context: &'a Context,
    pub environment: &'a BuildEnvironment,
    /// None for a chart that has not been fetched.
    pub chart: Option<&'a FoundPath>,
}

impl HelmFileFinder<'_> {
    /// Also puts the matches of each glob in its place in the settings.
    pub fn find_all(self, settings: &mut HelmSettings) -> HelmFiles {
        let mut files = HelmFiles::new();
        for name in settings.value_files.iter().chain(
            settings
                .file_parameters
                .iter()
                .map(|parameter| &parameter.value),
        ) {
            files.insert(name.clone(), self.find(name));
        }
        let mut names = Vec::new();
        for name in std::mem::take(&mut settings.value_files) {
            let matches = self.expand(&name);
            if matches.is_empty() {
                names.push(name);
                continue;
            }
            files.remove(&name);
            // A file that is also named keeps that place, and one that two globs match keeps the first.
            for (name, found) in matches {
                if !files
                    .values()
                    .any(|file| matches!(file, HelmFile::Found(other) if other.path == found.path))
                {
                    files.insert(name.clone(), HelmFile::Found(found));
                    names.push(name);
                }
            }
        }
        names.retain(|name| files.contains_key(name));
        settings.value_files = names;
        files
    }

    /// The files that a glob matches, in order of name.
    fn expand(self, name: &str) -> Vec<(String, FoundPath)> {
        let context = self.context;
        if !is_glob(name)
            || name.contains("://")
            || !context.setup.argo_version().expands_values_globs()
        {
            return Vec::new();
        }
        let fixed = name.split(['*', '?', '[']).next().unwrap_or("");
        let (start, rest) = name.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let HelmFile::Found(folder) = self.find(start) else {
            return Vec::new();
        };
        let pattern = Pattern::new(&self.environment.expand(rest), Dialect::DoubleStar);
        let mut matches = Vec::new();
        for path in folder
            .tree(&context.files)
            .files_under(&folder.path)
            .unwrap_or_default()
        {
            let below = relative_text(&path, &folder.path);
            if pattern.matches(&below) {
                matches.push((
                    format!("{start}{below}"),
                    FoundPath {
                        path,
                        ..folder.clone()
                    },
                ));
            }
        }
        matches
    }

    /// A name starts at another source if it is `$ref/path`, at the root if it is `/path`, and otherwise at the chart.
    fn find(self, written: &str) -> HelmFile {
        let Self {
            application,
            repository,
            context,
            ..
        } = self;
        let out_of_reach = |reason| {
            HelmFile::OutOfReach(Unread::skipped(
                reason,
                format!("the values file {written}"),
            ))
        };
        let in_repository =
            |url: &str, revision: &str, path: &str| match repository.look_up(url, revision, path) {
                Lookup::Local(found) | Lookup::Downloaded(found, _) => HelmFile::Found(found),
                _ if repository.absent_submodule(url, path).is_some() => {
                    out_of_reach(SkipReason::NotCheckedOut)
                }
                Lookup::Missing(_) => HelmFile::Missing,
                Lookup::NotFetched(_) if is_templated(url) => {
                    out_of_reach(SkipReason::of_placeholder(url))
                }
                Lookup::NotFetched(_) => out_of_reach(SkipReason::OtherRepository),
            };
        // Such a scheme may be followed by the place of a key and a `?`, or by the name of a backend and a `!`.
        if let Some((scheme, rest)) = written.split_once("://")
            && context
                .setup
                .secret_tools
                .values_schemes
                .iter()
                .any(|known| wildcard(known, scheme))
            && !rest.contains("://")
        {
            return self.find(rest.rsplit(['?', '!']).next().unwrap_or(rest));
        }
        if written.replace("<no value>", "").contains('<') && !written.contains("://") {
            return out_of_reach(SkipReason::Template);
        }
        if let Some((reference, path)) = written
            .strip_prefix('$')
            .and_then(|rest| rest.split_once('/'))
            && let Some(lender) = Application::of(application)
                .sources()
                .into_iter()
                .find(|source| source.reference_name() == Some(reference))
        {
            return in_repository(
                lender.repository(),
                &lender.git_revision(),
                self.environment.expand(path).trim_start_matches('/'),
            );
        }
        let name = self.environment.expand(written);
        if name.starts_with("http://") || name.starts_with("https://") {
            let remote = Remote::File { url: name };
            return match context.download(&remote) {
                Some(download) => HelmFile::Found(FoundPath {
                    path: download.only_file(),
                    ..FoundPath::at_root(&download.root)
                }),
                None => HelmFile::OutOfReach(Unread::skipped(
                    SkipReason::Remote,
                    format!("the values file {remote}"),
                )),
            };
        }
        if name.contains("://") {
            return HelmFile::OutOfReach(Unread::skipped(
                SkipReason::Plugin,
                "a values file that a Helm plugin loads",
            ));
        }
        let Some(chart) = self.chart else {
            return out_of_reach(SkipReason::Remote);
        };
        let path = name
            .strip_prefix('/')
            .map_or(chart.path.join(&name), |from_root| {
                chart.root.join(from_root)
            });
        match repository.find_under(&chart.root, &path) {
            Some(found) if found.tree(&context.files).is_never_committed(&found.path) => {
                HelmFile::Missing
            }
            Some(found) => HelmFile::Found(found),
            None if chart
                .tree(&context.files)
                .absent_submodule(&normalized(&path))
                .is_some() =>
            {
                out_of_reach(SkipReason::NotCheckedOut)
            }
            None => HelmFile::Missing,
        }
    }
}
