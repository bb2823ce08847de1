//! Finds the built-in tool that a source's plugin amounts to.

use crate::argo::plugin::PluginMatch;
use crate::argo::{BuildEnvironment, Plugin, PluginSettings, Tool};
use crate::files::FoundPath;
use crate::globs::{Dialect, Pattern};
use crate::paths::relative_text;
use crate::render::Context;

/// None if it does more than such a tool, or if it is not sure which plugin is meant. `folder` is the source's.
pub fn tool_of(
    settings: &PluginSettings,
    environment: &BuildEnvironment,
    folder: Option<&FoundPath>,
    context: &Context,
) -> Option<Tool> {
    let environment = environment.for_plugin(&settings.variables);
    if let Some(mapped) = context.setup.mapped_plugin(&settings.name) {
        return mapped.as_tool(&environment);
    }
    let is_meant = |plugin: &&Plugin| match &plugin.discovery {
        _ if !settings.name.is_empty() => plugin.name == settings.name,
        PluginMatch::File(glob) => folder.is_none_or(|folder| holds(folder, glob, context)),
        PluginMatch::Command => true,
        PluginMatch::None => false,
    };
    let candidates: Vec<&Plugin> = context.setup.plugins().iter().filter(is_meant).collect();
    match candidates[..] {
        [only] if !settings.name.is_empty() || only.discovery != PluginMatch::Command => {
            only.as_tool(&environment)
        }
        _ => None,
    }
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
