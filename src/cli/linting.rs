//! The commands that report findings: `lint`, `hook` and `triage`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::args::{ConfigChoice, FailOn, InputFlags, LintFlags, ReportFlags};
use super::config::FILE_NAMES;
use super::console::{self, say};
use super::files::{NewContent, Readers, Writer};
use super::fixing;
use super::hook::HookChange;
use super::settings::{Settings, Trust};
use super::status::Status;
use crate::checks::Severity;
use crate::discover::Inventory;
use crate::files::Namer;
use crate::lint::{Outcome, SkipPolicy, baseline};
use crate::options::Grouping;
use crate::programs::git;
use crate::report::{Format, Report, Style};
use crate::text::counted;
use crate::yaml::InputError;

pub fn lint(flags: LintFlags, colour: ColorChoice) -> Result<Status, InputError> {
    let loaded = Settings::for_lint(&flags, Trust::Base)
        .and_then(|mut settings| Ok((settings.load()?, settings)));
    let (inventory, settings) = loaded.map_err(|error| reported(error, &flags.output, colour))?;
    let settings = ManuallyDrop::new(settings);
    lint_inventory(
        &settings,
        &inventory,
        &flags,
        console::style(&flags.output, colour),
    )
}

/// Order belongs to a whole Application, so the whole repository is read, whichever files pre-commit names.
pub fn hook(mut flags: LintFlags, colour: ColorChoice) -> Result<Status, InputError> {
    flags.input.paths.clear();
    let working_folder = crate::files::working_folder()?;
    let root = git::root_of(&working_folder);
    // A folder with a config of its own is linted by itself. From any other, all that is staged counts.
    if !FILE_NAMES
        .iter()
        .any(|name| working_folder.join(name).is_file())
    {
        flags
            .input
            .paths
            .extend(root.clone().filter(|root| *root != working_folder));
    }
    let change = root.as_deref().and_then(HookChange::find);
    if flags.input.from.is_none() && flags.input.from_git.is_none() {
        flags.input.from_git = change.as_ref().map(|change| change.base().into());
    }
    // A fix is written to the work tree, and so is worked out from that.
    let staged = change.as_ref().zip(root).filter(|_| !flags.fixing.fix);
    let (settings, staged) = rayon::join(
        || Settings::for_lint(&flags, Trust::WorkTree),
        || staged.map(|(change, root)| change.files(&root)),
    );
    let loaded = settings.and_then(|mut settings| {
        if let Some(staged) = staged {
            let loader = &mut settings.pipeline.loader;
            *loader = loader.with_files(loader.context.files.with_revision(staged?));
        }
        Ok((settings.load_quietly()?, settings))
    });
    let (inventory, settings) = loaded.map_err(|error| reported(error, &flags.output, colour))?;

    let settings = ManuallyDrop::new(settings);
    let is_brief = change.is_some() && inventory.base.is_some();
    if is_brief {
        console::say_each("error", &inventory.errors);
    } else {
        console::say_problems(&inventory);
    }
    let style = Style {
        is_brief,
        ..console::style(&flags.output, colour)
    };
    // Unlike `lint`, it passes where there is nothing to check, unless the commit changes what was not read.
    if inventory.has_no_resources() && (is_brief || inventory.skipped.is_empty()) {
        let outcome = settings.pipeline.lint(&inventory)?;
        print_report(
            &settings,
            &inventory,
            &outcome,
            &flags.output,
            Style {
                is_brief: true,
                ..style
            },
        )?;
        return conclude(&settings, &inventory, &outcome, &flags.output);
    }
    lint_inventory(&settings, &inventory, &flags, style)
}

/// A program that reads the report needs one even if wavelint could not start its work.
fn reported(error: InputError, output: &ReportFlags, colour: ColorChoice) -> InputError {
    if output.format != Format::Human {
        let inventory = Inventory {
            errors: vec![error.clone()],
            ..Inventory::default()
        };
        let (outcome, skip_policy, namer) = (
            Outcome::default(),
            SkipPolicy::default(),
            Namer::new(PathBuf::new(), None),
        );
        let report = Report::new(
            &outcome,
            &inventory,
            &skip_policy,
            &namer,
            console::style(output, colour),
        );
        console::print(|out| report.write(output.format, out)).ok();
    }
    error
}

fn lint_inventory(
    settings: &Settings,
    inventory: &Inventory,
    flags: &LintFlags,
    style: Style,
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
    let mut outcome = ManuallyDrop::new(outcome);
    if wanted.diff {
        fixing::print_diff(pipeline, &routed.edits)?;
        let report = Report::new(
            &outcome,
            inventory,
            &settings.skip_policy,
            &pipeline.files().namer,
            Style {
                is_quiet: true,
                ..style
            },
        );
        report
            .asides(Format::Human)
            .iter()
            .for_each(|line| say(line));
    } else {
        let offers_fix =
            !wanted.fix && !wanted.emit_patch && output.format == Format::Human && !output.quiet;
        pipeline.annotate(&mut outcome, inventory, offers_fix)?;
        print_report(
            settings,
            inventory,
            &outcome,
            output,
            Style {
                offers_fix,
                ..style
            },
        )?;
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
    let mut settings = Settings::resolve(
        &InputFlags {
            paths,
            config,
            group: Some(Grouping::All),
            no_render: true,
            ..InputFlags::default()
        },
        Trust::WorkTree,
    )?;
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
    let has_changes = output.format == Format::Markdown && settings.pipeline.previous.is_some();
    let previews = has_changes.then(|| settings.pipeline.preview(inventory));
    let mut report = Report::new(
        outcome,
        inventory,
        &settings.skip_policy,
        &settings.pipeline.files().namer,
        style,
    );
    report.previews = previews.as_deref();
    report
        .asides(output.format)
        .iter()
        .for_each(|line| say(line));
    console::print(|out| report.write(output.format, out))
}

/// Writes the baseline if one is asked for, and decides the verdict.
fn conclude(
    settings: &Settings,
    inventory: &Inventory,
    outcome: &Outcome,
    output: &ReportFlags,
) -> Result<Status, InputError> {
    if inventory
        .skipped
        .iter()
        .any(|skipped| settings.skip_policy.refuses(skipped))
        || !inventory.errors.is_empty()
    {
        return Ok(Status::Incomplete);
    }
    if let Some(file) = &output.write_baseline {
        write_baseline(settings, inventory, outcome, file)?;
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

fn write_baseline(
    settings: &Settings,
    inventory: &Inventory,
    outcome: &Outcome,
    file: &Path,
) -> Result<(), InputError> {
    let old = file.exists().then(|| settings.read(file)).transpose()?;
    let (text, count) =
        baseline::write(&outcome.findings, inventory, old.as_deref()).map_err(|error| {
            InputError::new(
                error.file,
                "is not a baseline file, so it was not overwritten",
            )
        })?;
    let count = counted(count, "finding");
    let bytes = text.into_bytes();
    Writer::of(&settings.pipeline).write_all(&[NewContent {
        path: file,
        bytes,
        readers: Readers::AsUsual,
    }])?;
    say(&format!("wrote {count} to {}", file.display()));
    Ok(())
}
