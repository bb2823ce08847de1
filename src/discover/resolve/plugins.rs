//! Finds the built-in tool that a source's plugin amounts to.

use std::collections::BTreeSet;

use crate::argo::plugin::{Build, PluginMatch};
use crate::argo::{BuildEnvironment, Plugin, PluginSettings, Tool};
use crate::files::FoundPath;
use crate::globs::{Dialect, Pattern};
use crate::paths::relative_text;
use crate::render::{Context, kustomization};

/// What a source's plugin amounts to, and whether it is only a guess which plugin that is.
/// None if it does more than wavelint can. `folder` is the source's.
pub fn build_of(
    settings: &PluginSettings,
    environment: &BuildEnvironment,
    folder: Option<&FoundPath>,
    context: &Context,
) -> Option<(Build, bool)> {
    let environment = environment.for_plugin(&settings.variables);
    let as_build =
        |plugin: &Plugin| plugin.as_build(&environment, &context.setup.secret_tools.fillers);
    if let Some(mapped) = context.setup.mapped_plugin(&settings.name) {
        return Some((as_build(mapped)?, false));
    }
    let is_meant = |plugin: &&Plugin| match &plugin.discovery {
        _ if !settings.name.is_empty() => plugin.name == settings.name,
        PluginMatch::File(glob) => folder.is_none_or(|folder| holds(folder, glob, context)),
        PluginMatch::Command => true,
        PluginMatch::None => false,
    };
    let mut candidates: Vec<&Plugin> = context.setup.plugins().iter().filter(is_meant).collect();
    // A command that discovers sources cannot be run. It mostly tests for the files and the variables that its plugin reads.
    let is_guess = settings.name.is_empty()
        && candidates
            .iter()
            .any(|plugin| plugin.discovery == PluginMatch::Command);
    if is_guess {
        let given: BTreeSet<&str> = settings
            .variables
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        candidates.retain(|plugin| {
            plugin.variables() == given
                && as_build(plugin).is_none_or(|build| fits(&build, folder, context))
        });
    }
    let builds: Vec<Build> = candidates
        .into_iter()
        .map(as_build)
        .collect::<Option<_>>()?;
    let first = builds.first()?;
    builds
        .iter()
        .all(|build| build == first)
        .then(|| (first.clone(), is_guess))
}

/// Whether the build uses just what the folder holds. Without a folder, the source is a remote chart.
fn fits(build: &Build, folder: Option<&FoundPath>, context: &Context) -> bool {
    let has_chart = folder.is_none_or(|folder| {
        folder
            .tree(&context.files)
            .is_file(&folder.path.join("Chart.yaml"))
    });
    let has_kustomization = folder.is_some_and(|folder| {
        kustomization::find(folder.tree(&context.files), &folder.path).is_some()
    });
    has_chart == (matches!(build.tool, Tool::Helm(_)) || build.chart_first.is_some())
        && has_kustomization == matches!(build.tool, Tool::Kustomize(_))
}

/// Whether a declared plugin takes a source by a file in its folder. Argo CD asks the plugins before its own tools.
pub fn is_discovered(folder: &FoundPath, context: &Context) -> bool {
    let takes_it = |plugin: &Plugin| matches!(&plugin.discovery, PluginMatch::File(glob) if holds(folder, glob, context));
    context.setup.plugins().iter().any(takes_it)
}

fn holds(folder: &FoundPath, glob: &str, context: &Context) -> bool {
    let pattern = Pattern::new(glob, Dialect::DoubleStar);
    let files = folder
        .tree(&context.files)
        .files_under(&folder.path)
        .unwrap_or_default();
    files
        .iter()
        .any(|file| pattern.matches(&relative_text(file, &folder.path)))
}
