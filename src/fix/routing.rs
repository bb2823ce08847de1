//! For `--fix` and `--diff`: decides which of the user's files each change goes into, and what they then say.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use super::change::{Change, FieldValue, UnitFix};
use super::component::component_text;
use super::edit;
use super::field_edit::with_field;
use super::targets::{PatchTargets, Use};
use super::workspace::{ExistingFile, Workspace};
use crate::argo::{Storage, Unit, UnitId};
use crate::kube::{Key, Object};
use crate::text::listed;
use crate::yaml::{Encoding, Field, InputError, SourceText};

/// The folder, inside a kustomization's, of the Component that holds its changes.
const COMPONENT_FOLDER: &str = "wavelint-waves";

/// For units that have a chart, the key among the user's values that annotates each object.
pub type ValueKeys = HashMap<UnitId, HashMap<Key, Field>>;

/// The new text of one file.
pub struct FileEdit {
    pub path: PathBuf,
    /// The file as it was read. None for a new one.
    pub before: Option<Arc<SourceText>>,
    pub text: String,
    /// It sets a value of a chart, so the lines around it may hold any other.
    pub is_among_values: bool,
}

impl FileEdit {
    /// A file keeps its encoding.
    pub fn encoding(&self) -> Encoding {
        self.before
            .as_ref()
            .map_or(Encoding::Utf8, |source| source.encoding)
    }

    pub fn old_bytes(&self) -> Option<Vec<u8>> {
        self.before
            .as_ref()
            .map(|source| source.encoding.encode(source.text()))
    }

    pub fn new_bytes(&self) -> Vec<u8> {
        self.encoding().encode(&self.text)
    }

    fn changes_anything(&self) -> bool {
        self.before
            .as_ref()
            .is_none_or(|before| before.text() != self.text)
    }
}

/// Where the changes of all units have gone.
#[derive(Default)]
pub struct RoutedFixes {
    pub edits: Vec<FileEdit>,
    /// The units all of whose changes are among the edits.
    pub complete: HashSet<UnitId>,
    /// Changes to objects that have no file to edit, because they come from a chart or a pipe.
    pub by_hand: Vec<UnitFix>,
    /// Why some units are left as they are.
    pub refusals: Vec<InputError>,
}

/// Edits that stand or fall together, and the units whose fix they are part of.
struct EditGroup {
    units: Vec<UnitId>,
    edits: Result<Vec<FileEdit>, InputError>,
}

/// The changes to one file, which several units may share.
#[derive(Default)]
struct FileChanges<'a> {
    units: Vec<UnitId>,
    changes: Vec<&'a Change>,
    fields: Vec<(Field, FieldValue)>,
}

/// `accept` can refuse an edit, and with it the fix of each unit that it is part of.
pub fn route(
    units: &TiSlice<UnitId, Unit>,
    fixes: &[&UnitFix],
    value_keys: &ValueKeys,
    workspace: &dyn Workspace,
    accept: &dyn Fn(&FileEdit) -> Result<(), InputError>,
) -> RoutedFixes {
    let mut routed = RoutedFixes::default();
    let mut groups = Vec::new();
    let mut by_kustomization: BTreeMap<&Path, Vec<UnitFix>> = BTreeMap::new();
    let mut by_file: BTreeMap<PathBuf, FileChanges> = BTreeMap::new();
    for fix in fixes {
        let mut rendered = Vec::new();
        for change in &fix.changes {
            if let Some(path) = editable_file(change) {
                let file = by_file.entry(path.into()).or_default();
                file.units.push(fix.unit);
                file.changes.push(change);
            } else {
                rendered.push(change.clone());
            }
        }
        let mut fields = option_fields(&units[fix.unit], fix);
        if let Some(values) = value_keys
            .get(&fix.unit)
            .and_then(|keys| value_fields(&rendered, keys))
        {
            fields.extend(values);
            rendered.clear();
        }
        for (field, value) in fields {
            let file = by_file.entry(field.file.clone()).or_default();
            file.units.push(fix.unit);
            file.fields.push((field, value));
        }
        if rendered.is_empty() {
            continue;
        }
        let rendered = UnitFix {
            unit: fix.unit,
            changes: rendered,
            options: Vec::new(),
        };
        // A patch finds its object by name.
        let has_real_name =
            |change: &Change| !workspace.may_be_filled_in(&change.resource.key.name);
        match &units[fix.unit].storage {
            Storage::Kustomization { folder, .. } if rendered.changes.iter().all(has_real_name) => {
                by_kustomization.entry(folder).or_default().push(rendered)
            }
            _ => routed.by_hand.push(rendered),
        }
    }
    for (folder, fixes) in by_kustomization {
        groups.push(EditGroup {
            units: fixes.iter().map(|fix| fix.unit).collect(),
            edits: add_component(units, folder, &fixes, workspace),
        });
    }
    for (path, file) in by_file {
        let edits = edit_file(&path, &file, workspace).map(|edit| vec![edit]);
        groups.push(EditGroup {
            units: file.units,
            edits,
        });
    }
    keep_whole_fixes(groups, accept, &mut routed);
    routed
}

fn option_fields(unit: &Unit, fix: &UnitFix) -> Vec<(Field, FieldValue)> {
    let Some(application) = unit
        .kind
        .owner()
        .filter(|_| !fix.options.is_empty())
        .and_then(Object::field)
    else {
        return Vec::new();
    };
    let list = application.join(&["spec", "syncPolicy", "syncOptions"]);
    fix.options
        .iter()
        .map(|option| (list.clone(), FieldValue::Option(option)))
        .collect()
}

/// None unless values can make all of the changes.
fn value_fields(
    changes: &[Change],
    keys: &HashMap<Key, Field>,
) -> Option<Vec<(Field, FieldValue)>> {
    let mut fields = Vec::new();
    for change in changes {
        let annotations = keys
            .get(&change.resource.key)
            .filter(|_| change.remove.is_empty())?;
        for (name, value) in &change.set {
            fields.push((annotations.join(&[name]), FieldValue::Text(value.clone())));
        }
    }
    Some(fields)
}

/// The file that the changed object is written in, unless the next `helm template --output-dir` would undo an edit.
fn editable_file(change: &Change) -> Option<&Path> {
    let path = change.resource.document.source.path.as_deref()?;
    let is_helm_output = change
        .resource
        .helm_template()
        .is_some_and(|template| path.ends_with(template));
    (!is_helm_output).then_some(path)
}

/// Half of a unit's fix can be worse than none, so one refusal holds back all edits for that unit.
fn keep_whole_fixes(
    groups: Vec<EditGroup>,
    accept: &dyn Fn(&FileEdit) -> Result<(), InputError>,
    routed: &mut RoutedFixes,
) {
    let mut held_back = HashSet::default();
    let mut accepted = Vec::new();
    for EditGroup { units, edits } in groups {
        let checked = edits.and_then(|mut edits| {
            edits.retain(FileEdit::changes_anything);
            edits.iter().try_for_each(accept)?;
            Ok(edits)
        });
        match checked {
            Ok(edits) => accepted.push((units, edits)),
            Err(refusal) => {
                routed.refusals.push(refusal);
                held_back.extend(units);
            }
        }
    }
    // A file that two units share ties their fixes together.
    while let Some(position) = accepted
        .iter()
        .position(|(units, _)| units.iter().any(|unit| held_back.contains(unit)))
    {
        held_back.extend(accepted.remove(position).0);
    }
    for (units, edits) in accepted {
        routed.complete.extend(units);
        routed.edits.extend(edits);
    }
    for fix in &routed.by_hand {
        routed.complete.remove(&fix.unit);
    }
}

/// None for a values file that is not there yet.
pub fn text_at(
    path: &Path,
    workspace: &dyn Workspace,
) -> Result<Option<Arc<SourceText>>, InputError> {
    match workspace.existing(path) {
        ExistingFile::Nothing => Ok(None),
        _ => workspace.read(path).map(Some),
    }
}

fn edit_file(
    path: &Path,
    file: &FileChanges,
    workspace: &dyn Workspace,
) -> Result<FileEdit, InputError> {
    let before = match file.changes.first() {
        Some(change) => Some(change.resource.document.source.clone()),
        None => text_at(path, workspace)?,
    };
    let mut text = String::new();
    if let Some(source) = &before {
        let (edited, refused) = edit::apply(source, &file.changes);
        if !refused.is_empty() {
            let objects = listed(refused.iter().map(|change| change.resource.key), 3);
            let cause = format!(
                "the annotations of {objects} cannot be edited safely, so nothing in their \
                 Application or source was changed; use --emit-patch"
            );
            return Err(InputError::new(&source.name, cause));
        }
        text = edited;
    }
    for (field, value) in &file.fields {
        let cause = || {
            format!(
                "`{}` cannot be edited safely, so nothing in its Application or source was \
                 changed",
                field.path.join(".")
            )
        };
        text = with_field(&text, field, value)
            .ok_or_else(|| InputError::new(workspace.name(path), cause()))?;
    }
    Ok(FileEdit {
        path: path.into(),
        before,
        text,
        is_among_values: file
            .fields
            .iter()
            .any(|(_, value)| matches!(value, FieldValue::Text(_))),
    })
}

/// Writes the changes of all units that are built from one kustomization as a Component, and lists that in it.
fn add_component(
    units: &TiSlice<UnitId, Unit>,
    folder: &Path,
    fixes: &[UnitFix],
    workspace: &dyn Workspace,
) -> Result<Vec<FileEdit>, InputError> {
    let Some(kustomization_path) = workspace.kustomization_in(folder) else {
        return Err(InputError::new(
            workspace.name(folder),
            "has no kustomization file",
        ));
    };
    let kustomization = workspace.read(&kustomization_path)?;
    let component_path = folder.join(COMPONENT_FOLDER).join("kustomization.yaml");
    let earlier = workspace.earlier_output(&component_path)?;
    let Some(listing) = edit::with_component(&kustomization, COMPONENT_FOLDER) else {
        return Err(InputError::new(
            &kustomization.name,
            "cannot be edited safely; use --emit-patch",
        ));
    };
    let mut text = earlier.clone();
    for fix in fixes {
        let targets = PatchTargets::of(&units[fix.unit], Use::InOwnKustomization);
        text = Some(component_text(&targets, &fix.changes, text.as_deref()));
    }
    let component = FileEdit {
        text: text.unwrap_or_default(),
        before: earlier
            .map(|text| Arc::new(SourceText::from_text(workspace.name(&component_path), text))),
        path: component_path,
        is_among_values: false,
    };
    let listing = FileEdit {
        path: kustomization_path,
        before: Some(kustomization),
        text: listing,
        is_among_values: false,
    };
    Ok(vec![component, listing])
}
