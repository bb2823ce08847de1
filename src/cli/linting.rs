//! The commands that report findings: `lint`, `hook` and `triage`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::args::{ConfigChoice, FailOn, InputFlags, LintFlags, ReportFlags};
use super::console::{self, say};
use super::files::{NewContent, Readers, Writer};
use super::settings::Settings;
use super::status::Status;
use super::{fixing, hook};
use crate::checks::Severity;
use crate::discover::Inventory;
use crate::lint::{Outcome, baseline};
use crate::options::Grouping;
use crate::report::{Format, Report, Style};
use crate::text::counted;
use crate::yaml::InputError;

pub fn lint(flags: LintFlags, colour: ColorChoice) -> Result<Status, InputError> {
    let mut settings = Settings::for_lint(&flags)?;
    let inventory = settings.load()?;
    lint_inventory(&settings, &inventory, &flags, colour)
}

/// The paths in `flags` are the changed files. Unlike `lint`, it passes in a repository that has no manifest.
pub fn hook(mut flags: LintFlags, colour: ColorChoice) -> Result<Status, InputError> {
    let changed = std::mem::take(&mut flags.input.paths);
    let mut settings = Settings::for_lint(&flags)?;
    // A fix is written to the work tree, and so is worked out from that.
    if !flags.fixing.fix {
        hook::use_index(&mut settings.pipeline)?;
    }
    let inventory = settings.load_quietly()?;
    let is_empty =
        inventory.has_no_resources() && inventory.skipped.is_empty() && inventory.errors.is_empty();
    if is_empty || hook::is_beside_the_point(&changed, settings.pipeline.files()) {
        let outcome = if inventory.skipped_argo.is_empty() {
            Outcome::default()
        } else {
            settings.pipeline.lint(&inventory)?
        };
        let report = Report {
            outcome: &outcome,
            inventory: &inventory,
            namer: &settings.pipeline.files().namer,
            style: console::style(&flags.output, colour),
        };
        report.argo_line().inspect(|line| say(line));
        return Ok(Status::Passed);
    }
    console::say_problems(&inventory);
    lint_inventory(&settings, &inventory, &flags, colour)
}

fn lint_inventory(
    settings: &Settings,
    inventory: &Inventory,
    flags: &LintFlags,
    colour: ColorChoice,
) -> Result<Status, InputError> {
    let pipeline = &settings.pipeline;
    let LintFlags {
        output,
        fixing: wanted,
        ..
    } = flags;
    // A program that reads the report needs one even then.
    if inventory.has_no_resources()
        && inventory.skipped.is_empty()
        && output.format == Format::Human
    {
        return Status::of_empty(pipeline, inventory);
    }
    let (outcome, routed) = fixing::lint_and_route(pipeline, inventory, wanted)?;
    let outcome = ManuallyDrop::new(outcome);
    if wanted.diff {
        fixing::print_diff(pipeline, &routed.edits)?;
    } else {
        let style = Style {
            offers_fix: !wanted.fix && !wanted.emit_patch,
            ..console::style(output, colour)
        };
        print_report(settings, inventory, &outcome, output, style)?;
    }
    if inventory.has_no_resources() {
        return Status::of_empty(pipeline, inventory);
    }
    let status = conclude(settings, inventory, &outcome, output)?;

    if wanted.emit_patch {
        fixing::write_overlays(pipeline, inventory, &outcome, &wanted.patch_dir)?;
    } else if wanted.fix && !wanted.diff {
        fixing::write_edits(pipeline, &routed.edits)?;
    }
    if wanted.fix || wanted.emit_patch || wanted.diff {
        fixing::explain_what_is_left(&outcome, wanted.unsafe_fixes);
    }
    for refusal in &routed.refusals {
        say(&format!("error: {refusal}"));
    }
    Ok(if routed.refusals.is_empty() {
        status
    } else {
        Status::Incomplete
    })
}

pub fn triage(
    paths: Vec<PathBuf>,
    config: ConfigChoice,
    output: &ReportFlags,
    colour: ColorChoice,
) -> Result<Status, InputError> {
    let mut settings = Settings::resolve(&InputFlags {
        paths,
        config,
        group: Some(Grouping::All),
        no_render: true,
        ..InputFlags::default()
    })?;
    // The config's suppressions and baseline are about the repository, not about a dump.
    settings.pipeline.policy.suppressions.clear();
    if let Some(file) = &output.baseline {
        settings.load_baseline(file)?;
    }
    let mut inventory = settings.load()?;
    if inventory.has_no_resources() {
        if output.format != Format::Human {
            print_report(
                &settings,
                &inventory,
                &Outcome::default(),
                output,
                console::style(output, colour),
            )?;
        }
        return Status::of_empty(&settings.pipeline, &inventory);
    }
    let outcome = settings.pipeline.triage(&mut inventory)?;
    print_report(
        &settings,
        &inventory,
        &outcome,
        output,
        console::style(output, colour),
    )?;
    conclude(&settings, &inventory, &outcome, output)
}

fn print_report(
    settings: &Settings,
    inventory: &Inventory,
    outcome: &Outcome,
    output: &ReportFlags,
    style: Style,
) -> Result<(), InputError> {
    let report = Report {
        outcome,
        inventory,
        namer: &settings.pipeline.files().namer,
        style,
    };
    // Only the full report for people has a summary to say it in.
    if output.format != Format::Human || output.quiet {
        report.argo_line().inspect(|line| say(line));
    }
    console::print(|out| report.write(output.format, out))
}

/// Writes the baseline if one is asked for, and decides the verdict.
fn conclude(
    settings: &Settings,
    inventory: &Inventory,
    outcome: &Outcome,
    output: &ReportFlags,
) -> Result<Status, InputError> {
    if !settings.skip_policy.accepts(inventory) || !inventory.errors.is_empty() {
        return Ok(Status::Incomplete);
    }
    if let Some(file) = &output.write_baseline {
        write_baseline(settings, outcome, file)?;
        return Ok(Status::Passed);
    }
    let failing = match output.fail_on.or(settings.fail_on).unwrap_or(FailOn::Error) {
        FailOn::Error => outcome.count_from(Severity::Error),
        FailOn::Warning => outcome.count_from(Severity::Warning),
        FailOn::Never => 0,
    };
    Ok(if failing > 0 {
        Status::Failed
    } else {
        Status::Passed
    })
}

fn write_baseline(settings: &Settings, outcome: &Outcome, file: &Path) -> Result<(), InputError> {
    if file.exists() {
        let old = settings.read(file)?;
        if baseline::read(&old).is_err() {
            return Err(InputError::new(
                &old.name,
                "is not a baseline file, so it was not overwritten",
            ));
        }
    }
    let bytes = baseline::write(&outcome.findings).into_bytes();
    Writer::of(&settings.pipeline).write_all(&[NewContent {
        path: file,
        bytes,
        readers: Readers::AsUsual,
    }])?;
    let count = counted(outcome.count_from(Severity::Warning), "finding");
    say(&format!("wrote {count} to {}", file.display()));
    Ok(())
}
