//! Gathers a chart, its dependencies and the files that its settings name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::dependencies::{self, Dependencies};
use crate::files::Content;
use crate::opaque;
use crate::render::context::Context;
use crate::render::layout::{Home, Layout, Part};
use crate::render::materials::{Material, Materials, permission};
use crate::render::sops::{self, Decrypted};
use crate::render::sources::{HelmFile, HelmSource};
use crate::render::unread::{SkipReason, Unread};
use crate::yaml::{self, InputError, Schemas};

pub struct HelmMaterials<'a> {
    pub materials: Materials<'a>,
    /// The chart's place among the materials.
    pub chart: PathBuf,
    /// Their places among the materials. The Application's inline values come last.
    pub value_files: Vec<String>,
    /// The name of each `--set-file` parameter, and the place of its file.
    pub file_parameters: Vec<(String, String)>,
    /// Some values are encrypted, or filled in later.
    pub has_opaque_values: bool,
    /// Some of those had to be made up.
    pub is_guessed: bool,
}

/// What is known of a chart before its templates are read.
pub struct ChartPlan<'a> {
    source: &'a HelmSource,
    context: &'a Context,
    pub dependencies: Dependencies,
}

impl<'a> ChartPlan<'a> {
    pub fn of(source: &'a HelmSource, context: &'a Context) -> Result<Self, InputError> {
        Ok(Self {
            source,
            context,
            dependencies: dependencies::of(source, context)?,
        })
    }

    pub fn materials(&self) -> Result<HelmMaterials<'a>, Unread> {
        let Self {
            source, context, ..
        } = *self;
        permission(context)?;
        // Helm reads the release name as a template, in which a function could look a host up.
        if source.release.contains("{{") {
            return Err(Unread::skipped(SkipReason::Template, "its release name"));
        }
        let home = Home::of_repository(&source.root);
        let mut layout = Layout::default();
        layout.add_all(&home, &source.folder, context)?;
        self.dependencies
            .lay_out(&mut layout, &home, &source.folder, context)?;
        let mut materials = Materials::read(layout, context.tree(&source.root), context)?;

        let mut value_files = Vec::new();
        for written in &source.settings.value_files {
            value_files.extend(add_named_file(&mut materials, source, written)?);
        }
        value_files.push(add_values(
            &mut materials,
            Content::new(source.settings.inline_values.as_str()),
            None,
        ));
        let mut has_opaque_values = opaque::is_opaque(&source.settings.inline_values)
            || source
                .settings
                .parameters
                .iter()
                .any(|parameter| opaque::is_opaque(&parameter.value));
        let mut is_guessed = false;
        for place in &value_files {
            if let Some(material) = materials.files.get_mut(Path::new(place))
                && let Some(values) = decrypted(&material.bytes)
            {
                material.bytes = Content::new(values.content.to_string());
                has_opaque_values = true;
                is_guessed |= values.is_guessed;
            }
        }
        let mut file_parameters = Vec::new();
        for parameter in &source.settings.file_parameters {
            if let Some(place) = add_named_file(&mut materials, source, &parameter.value)? {
                file_parameters.push((parameter.name.clone(), place));
            }
        }
        Ok(HelmMaterials {
            materials,
            chart: home.place_of(&source.folder),
            value_files,
            file_parameters,
            has_opaque_values,
            is_guessed,
        })
    }
}

/// Adds a file that the Helm settings name, and returns its place. None if it is missing and may be.
fn add_named_file(
    materials: &mut Materials,
    source: &HelmSource,
    written: &str,
) -> Result<Option<String>, Unread> {
    match &source.files[written] {
        HelmFile::Found(found) => {
            let part = Part {
                home: Home::of_repository(&found.boundary),
                path: found.path.clone(),
                text: None,
            };
            let bytes = part.bytes(materials.context)?;
            Ok(Some(add_values(materials, bytes, Some(part))))
        }
        HelmFile::OutOfReach(unread) => Err(unread.clone()),
        HelmFile::Missing if source.settings.ignore_missing_value_files => Ok(None),
        HelmFile::Missing => {
            let cause = format!("the values file `{written}` is not in this repository");
            Err(InputError::new(materials.tree.name(&source.folder), cause).into())
        }
    }
}

/// Adds a file under a name of wavelint's own, which no flag of helm's can read as anything else.
fn add_values(materials: &mut Materials, bytes: Arc<Content>, part: Option<Part>) -> String {
    let place = format!("values/{}.yaml", materials.files.len());
    materials
        .files
        .insert(Path::new(&place).into(), Material { bytes, part });
    place
}

/// None unless SOPS has encrypted the values.
fn decrypted(bytes: &[u8]) -> Option<Decrypted> {
    memmem::find(bytes, b"ENC[")?;
    let documents = yaml::parse_text(yaml::decode(bytes).0, Schemas::Keep).ok()?;
    documents
        .first()
        .map(|document| document.root())
        .filter(|&root| sops::is_encrypted(root))
        .map(sops::decrypted)
}
