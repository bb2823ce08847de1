//! Groups the plain manifests that no Application claims into units.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::search::Search;
use crate::argo::{Standing, UnitKind};
use crate::discover::discovery::UnplacedUnit;
use crate::discover::inventory::Extent;
use crate::files::{FileContent, Tree, may_hold_applications};
use crate::kube::{Name, Object};
use crate::options::Grouping;
use crate::render::{Context, SkipReason};
use crate::yaml::{ErrorKind, InputError};

/// The files of one unit to be.
struct FileGroup {
    unit: UnplacedUnit,
    errors: Vec<InputError>,
    /// One of the broken files holds Applications, whose units are lost with it.
    hides_applications: bool,
}

pub fn add(
    search: &mut Search,
    tree: Tree,
    linted_folder: &Path,
    files: impl Iterator<Item = (PathBuf, FileContent)>,
) {
    let mut groups: IndexMap<String, FileGroup> = IndexMap::new();
    for (file, content) in files {
        if search.claims.owns(&file) {
            continue;
        }
        let (objects, error) = match content {
            FileContent::Manifests(objects) if !objects.is_empty() => (objects, None),
            FileContent::BrokenManifests(error) => (Vec::new(), Some(error)),
            FileContent::Lookalike(error)
                if error.kind == ErrorKind::Other && may_hold_applications(tree, &file) =>
            {
                (Vec::new(), Some(error))
            }
            FileContent::Lookalike(error) if error.kind != ErrorKind::NotAnObject => {
                let name = search.context.files.namer.unit_name(&file);
                search.discovery.skip(
                    name,
                    SkipReason::of_error(&error),
                    error.to_string(),
                    Extent::Files,
                );
                continue;
            }
            _ => continue,
        };
        let unit = unit_of(&file, &objects, linted_folder, search.context);
        let group = groups.entry(unit.name.clone()).or_insert(FileGroup {
            unit,
            errors: Vec::new(),
            hides_applications: false,
        });
        group.unit.objects.extend(objects);
        group.hides_applications |= error.is_some() && may_hold_applications(tree, &file);
        group.errors.extend(error);
    }
    let linted = search.context.files.namer.unit_name(linted_folder);
    for mut group in groups.into_values() {
        let name = &group.unit.name;
        let is_named = (*name == linted && search.is_named(linted_folder))
            || search
                .context
                .options
                .units
                .iter()
                .any(|named| named.name == *name);
        group.unit.standing = search.standing_of(&group.unit.objects, is_named);
        add_group(search, group);
    }
}

/// The unit, still empty, that a file belongs to.
fn unit_of(
    file: &Path,
    objects: &[Object],
    linted_folder: &Path,
    context: &Context,
) -> UnplacedUnit {
    if let Some(named) = context.options.named_unit(file) {
        let mut unit = UnplacedUnit::new(named.name.clone(), UnitKind::Unclaimed);
        unit.namespace = named.namespace.as_deref().map(Name::new);
        return unit;
    }
    let root = match context.options.grouping {
        Grouping::All => linted_folder,
        Grouping::File => file,
        Grouping::Folder => helm_output_root(file, objects)
            .or(file.parent())
            .unwrap_or(linted_folder),
    };
    UnplacedUnit {
        file_in: file.parent().filter(|_| root == file).map(PathBuf::from),
        ..UnplacedUnit::new(context.files.namer.unit_name(root), UnitKind::Unclaimed)
    }
}

/// The chart's folder, if the file was written by `helm template --output-dir` to the path that its comment names.
fn helm_output_root<'f>(file: &'f Path, objects: &[Object]) -> Option<&'f Path> {
    let template = Path::new(objects.first()?.helm_template()?);
    if !file.ends_with(template) {
        return None;
    }
    file.ancestors()
        .nth(template.components().count().checked_sub(1)?)
}

fn add_group(search: &mut Search, group: FileGroup) {
    let FileGroup {
        mut unit,
        errors,
        hides_applications,
    } = group;
    let has_objects = !unit.objects.is_empty();
    // Where Applications say what is synced, a broken file that none of them syncs is probably not meant to be.
    let is_unsynced =
        unit.standing == Standing::Unsynced || (!has_objects && search.has_applications());
    let may_be_broken = is_unsynced && !hides_applications;
    let discovery = &mut *search.discovery;
    unit.is_partial = !errors.is_empty();
    for (position, error) in errors.into_iter().enumerate() {
        let is_template = error.kind == ErrorKind::UnrenderedTemplate;
        if !is_template && !may_be_broken {
            discovery.inventory.errors.push(error);
            continue;
        }
        if !is_template {
            discovery.inventory.notices.push(format!("skipped {error}"));
        }
        let extent = if !has_objects && position == 0 {
            Extent::WholeUnit
        } else {
            Extent::PartOfUnit
        };
        discovery.skip(
            unit.name.clone(),
            SkipReason::of_error(&error),
            error.to_string(),
            extent,
        );
    }
    if has_objects {
        discovery.units.push(unit);
    }
}
