//! Reads a folder of plain manifests as Argo CD does.

use std::path::Path;

use memchr::memmem;

use super::claims::Claims;
use super::context::Context;
use super::jsonnet;
use super::sources::DirectorySource;
use super::tools::Renderer;
use super::unread::{SkipReason, SourceResult, Unread};
use crate::argo::{SourceFault, annotation};
use crate::files::{FileContent, Gap, Reach, SKIP_MARK, Tree, read_found};
use crate::globs::{Dialect, Pattern};
use crate::kube::Object;
use crate::paths::{has_extension, is_manifest_name, relative_text};
use crate::yaml::{ErrorKind, InputError, Node};

/// Adds each manifest file of the source to `claims`, and each file that makes Argo CD fail to `faults`.
pub fn read(
    source: &DirectorySource,
    context: &Context,
    renderer: &Renderer,
    claims: &mut Claims,
    faults: &mut Vec<SourceFault>,
) -> SourceResult {
    let tree = context.tree(&source.root);
    let pattern = |text: &str| (!text.is_empty()).then(|| Pattern::new(text, Dialect::Directory));
    let include = pattern(&source.settings.include);
    let exclude = pattern(&source.settings.exclude);
    let is_chosen = |file: &Path| {
        let matches = |pattern: &Pattern| pattern.matches(&relative_text(file, &source.folder));
        include.as_ref().is_none_or(matches)
            && !exclude.as_ref().is_some_and(matches)
            && !context.options.is_excluded(file)
    };
    let reach = if source.settings.recurse {
        Reach::Subfolders
    } else {
        Reach::OwnFiles
    };
    let list = tree.list(&source.folder, reach);

    let mut objects = Vec::new();
    let mut unread = Vec::new();
    for (path, gap) in list.gaps {
        let is_read_folder =
            source.settings.recurse && tree.is_folder(&path) && gap != Gap::SymlinkLoop;
        if (is_read_folder && !context.options.is_excluded(&path))
            || path == source.folder
            || (is_manifest_name(&path) && is_chosen(&path))
        {
            unread.push(why_unread(gap, tree.name(&path)));
            claims.own(path);
        }
    }
    let (programs, files): (Vec<_>, Vec<_>) = list
        .files
        .into_iter()
        .filter(|file| is_chosen(file))
        .partition(|file| has_extension(file, "jsonnet"));
    if !programs.is_empty() {
        match jsonnet::read(source, &programs, context, renderer, claims) {
            Ok(found) => objects = found,
            Err(why) => unread.push(why),
        }
    }
    for file in files {
        if !is_manifest_name(&file) {
            continue;
        }
        match read_found(tree, &file) {
            FileContent::Manifests(found) => {
                unread.extend(second_json_value(&file, &found).map(Unread::from));
                objects.extend(found);
            }
            FileContent::BrokenManifests(error) | FileContent::Lookalike(error)
                if error.kind != ErrorKind::Kustomization =>
            {
                unread.push(error.into());
            }
            _ => faults.extend(fault_in(tree, &file)),
        }
        claims.own(file);
    }
    if unread.is_empty() {
        SourceResult::Read(objects)
    } else {
        SourceResult::PartlyRead(objects, unread)
    }
}

fn why_unread(gap: Gap, name: String) -> Unread {
    match gap {
        Gap::NotCheckedOut => Unread::skipped(SkipReason::NotCheckedOut, name),
        Gap::MaybeIgnored => Unread::skipped(SkipReason::Ignored, name),
        Gap::LeavesRepository { .. } | Gap::SymlinkLoop => {
            InputError::new(name, "a symlink that is broken or leaves the repository").into()
        }
        Gap::Unreadable(cause) => InputError::new(name, cause).into(),
    }
}

fn second_json_value(file: &Path, objects: &[Object]) -> Option<InputError> {
    let first = objects.first().filter(|_| has_extension(file, "json"))?;
    let second = objects
        .iter()
        .find(|object| object.document.range() != first.document.range())?;
    Some(second.error_at(
        second.root(),
        "Argo CD allows only one object in a JSON file; put them into a List",
    ))
}

/// Argo CD passes over a YAML file that is no manifest, but not over a kustomization or a JSON file.
fn fault_in(tree: Tree, file: &Path) -> Option<SourceFault> {
    let bytes = tree.read(file).ok()?;
    let has = |word: &str| memmem::find(&bytes, word.as_bytes()).is_some();
    let is_json = has_extension(file, "json");
    if has(SKIP_MARK) || !(is_json || has("Kustomization") || has("Component")) {
        return None;
    }
    let documents = tree.read_documents(file).unwrap_or_default();
    let mut roots = documents.iter().map(|document| document.root());
    if is_json {
        return (!roots.any(|root| root.get("kind").filled().is_some()))
            .then(|| SourceFault::JsonWithoutKind(tree.name(file)));
    }
    let is_applied_kustomization = |root: Node| {
        root.get("kind").exists()
            && root
                .get("apiVersion")
                .str()
                .starts_with("kustomize.config.k8s.io/")
            && !root
                .at("metadata.annotations")
                .get(annotation::HOOK)
                .is("Skip")
    };
    roots
        .any(is_applied_kustomization)
        .then(|| SourceFault::KustomizationAsManifest(tree.name(file)))
}
