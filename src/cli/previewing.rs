//! The commands that show what Argo CD will get and do: `render` and `changes`.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rayon::prelude::*;

use super::args::{ChangesFlags, PlanFormat, RenderFlags};
use super::console::{print_text, say, say_each};
use super::files::{NewContent, Readers, Writer};
use super::settings::{Settings, Trust};
use super::status::Status;
use crate::argo::{Standing, Unit};
use crate::discover::{Extent, Skipped};
use crate::render::GENERATED_MARK;
use crate::report::{changes, manifests};
use crate::text::{counted, printable, suggestion, wildcard};
use crate::yaml::InputError;

pub fn changes(mut flags: ChangesFlags) -> Result<Status, InputError> {
    if flags.input.from.is_none() {
        flags.input.from_git.get_or_insert("HEAD".into());
    }
    let mut settings = Settings::resolve(&flags.input, Trust::Base)?;
    let inventory = settings.load()?;
    let previews = settings.pipeline.preview(&inventory);
    if inventory.has_no_resources() && previews.is_empty() {
        return Status::of_empty(&settings.pipeline, &inventory);
    }
    print_text(&match flags.format {
        PlanFormat::Text => changes::text(&previews, flags.fields),
        PlanFormat::Json => format!("{:#}\n", changes::json(&previews, &inventory, flags.fields)),
    })?;
    let unread: Vec<&Skipped> = inventory
        .skipped
        .iter()
        .filter(|skipped| skipped.is_changed)
        .collect();
    for skipped in &unread {
        say(&format!(
            "error: {} is changed, and was not read ({}): {}",
            skipped.label(),
            skipped.reason.meaning(),
            skipped.reason.remedy()
        ));
    }
    let is_complete = inventory.errors.is_empty()
        && unread
            .iter()
            .all(|skipped| settings.skip_policy.allows(skipped));
    Ok(if is_complete {
        Status::Passed
    } else {
        Status::Incomplete
    })
}

pub fn render(mut flags: RenderFlags) -> Result<Status, InputError> {
    flags.input.shows_secrets = flags.show_secrets;
    let mut settings = Settings::resolve(&flags.input, Trust::Base)?;
    let inventory = settings.load()?;
    let is_wanted = |name: &str| {
        flags
            .application
            .as_ref()
            .is_none_or(|pattern| wildcard(pattern, name))
    };
    let is_synced = |unit: &Unit| {
        flags.application.is_some()
            || (unit.kind.is_synced() && unit.standing != Standing::Unsynced)
    };
    let units: Vec<&Unit> = inventory
        .units
        .iter()
        .filter(|unit| is_wanted(&unit.name) && is_synced(unit))
        .collect();
    let skipped: Vec<&Skipped> = inventory
        .skipped
        .iter()
        .filter(|skipped| is_wanted(&skipped.name) && skipped.extent != Extent::Files)
        .collect();
    if units.is_empty() && skipped.is_empty() {
        let Some(name) = &flags.application else {
            return Status::of_empty(&settings.pipeline, &inventory);
        };
        return Err(InputError::new(
            "--application",
            format!(
                "there is no {name}{}",
                suggestion(name, inventory.units.iter().map(|unit| unit.name.as_str()))
            ),
        ));
    }
    let texts = units
        .par_iter()
        .map(|unit| {
            manifests::of(
                unit,
                &unit.applications_below(&inventory.units),
                flags.show_secrets,
            )
        })
        .collect::<Vec<_>>();
    match &flags.output_dir {
        Some(folder) => write_files(&settings, &units, texts, folder, flags.show_secrets)?,
        None => print_text(
            &units
                .iter()
                .zip(texts)
                .map(|(unit, text)| format!("# {}\n{text}", printable(&unit.label())))
                .collect::<String>(),
        )?,
    }
    let lacking: Vec<String> = skipped
        .iter()
        .filter(|skipped| !settings.skip_policy.allows(skipped))
        .map(|skipped| {
            format!(
                "{} is missing or incomplete ({}): {}",
                skipped.label(),
                skipped.reason.meaning(),
                skipped.reason.remedy()
            )
        })
        .collect();
    say_each("error", &lacking);
    // A check that runs on the output must not pass for lack of it.
    let has_errors = !inventory.errors.is_empty()
        && (flags.application.is_none() || units.iter().any(|unit| unit.is_partial));
    Ok(if lacking.is_empty() && !has_errors {
        Status::Passed
    } else {
        Status::Incomplete
    })
}

fn write_files(
    settings: &Settings,
    units: &[&Unit],
    texts: Vec<String>,
    folder: &Path,
    holds_secrets: bool,
) -> Result<(), InputError> {
    let mut names = IndexSet::new();
    for unit in units {
        let label = format!("{} {}", unit.name, unit.environment).to_lowercase();
        let words: Vec<&str> = label
            .split(|character: char| !character.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let stem = if words.is_empty() {
            "top".into()
        } else {
            words.join("-")
        };
        let name = (1..)
            .map(|number| {
                if number == 1 {
                    stem.clone()
                } else {
                    format!("{stem}_{number}")
                }
            })
            .find(|name| !names.contains(name));
        names.extend(name);
    }
    let paths: Vec<PathBuf> = names
        .iter()
        .map(|name| folder.join(format!("{name}.yaml")))
        .collect();
    let is_foreign = |path: &&PathBuf| {
        path.exists()
            && !settings
                .read(path)
                .is_ok_and(|old| old.text().starts_with(GENERATED_MARK))
    };
    if let Some(path) = paths.iter().find(is_foreign) {
        return Err(InputError::new(
            path.display().to_string(),
            "was not written by wavelint, so nothing was written; name another folder",
        ));
    }
    let readers = if holds_secrets {
        Readers::OwnerOnly
    } else {
        Readers::AsUsual
    };
    let contents: Vec<NewContent> = paths
        .iter()
        .zip(texts)
        .map(|(path, text)| NewContent {
            path,
            bytes: format!("{GENERATED_MARK} render.\n{text}").into_bytes(),
            readers,
        })
        .collect();
    Writer::of(&settings.pipeline).write_all(&contents)?;
    say(&format!(
        "wrote {} to {}",
        counted(contents.len(), "file"),
        folder.display()
    ));
    Ok(())
}
