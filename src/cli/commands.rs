//! The commands that read manifests: each runs the pipeline and ends in a verdict.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::ColorChoice;

use super::args::{ConfigChoice, FailOn, Input, Lint, Output};
use super::console::{print, say, say_each, style};
use super::settings::{self, Settings};
use super::{Verdict, files, in_place, overlay};
use crate::checks::{Finding, ScheduledUnit, Severity};
use crate::fix::Fix;
use crate::graph::{World, WorldFacts};
use crate::input::{self, Grouping, Inventory};
use crate::lint::{self, Outcome, Reported, baseline};
use crate::report::picture::UnitPlan;
use crate::report::{Report, Style};
use crate::text::counted;
use crate::yaml::InputError;

/// The process ends soon after, and freeing a large input object by object would take a tenth of the run.
fn load(settings: &mut Settings) -> Result<ManuallyDrop<Inventory>, InputError> {
    let inventory = input::load(
        &settings.inputs,
        settings.previous.as_ref(),
        &settings.options,
        &settings.knowledge,
    )?;
    let id = |unit: &crate::argo::Unit| {
        if unit.owner.is_some() {
            unit.name.clone()
        } else {
            settings.paths.in_repository(&unit.name)
        }
    };
    settings.policy.unit_ids = inventory.units.iter().map(id).collect();
    say_each("note", &inventory.notices);
    say_each("error", &inventory.errors);
    Ok(ManuallyDrop::new(inventory))
}

fn is_empty(inventory: &Inventory) -> bool {
    inventory.units.iter().all(|unit| unit.resources.is_empty())
}

fn nothing_to_check(settings: &Settings, inventory: &Inventory) -> Result<Verdict, InputError> {
    let cause = match inventory
        .skipped
        .first()
        .map(|skipped| skipped.reason.texts())
    {
        _ if !inventory.errors.is_empty() => return Ok(Verdict::Incomplete),
        Some([_, meaning, remedy]) => {
            format!("nothing was checked: all was skipped ({meaning}); {remedy}")
        }
        None => "nothing to check: it holds no Kubernetes object".into(),
    };
    Err(InputError::new(
        settings.inputs[0].display().to_string(),
        cause,
    ))
}

fn analyse<T: Send>(
    settings: &Settings,
    inventory: &Inventory,
    allows_unsafe: bool,
    observe: impl Fn(ScheduledUnit, &[Finding], &Fix) -> T + Sync,
) -> Result<(Outcome, Vec<T>), InputError> {
    let profiles = ManuallyDrop::new(WorldFacts::of(
        &settings.knowledge,
        &inventory.units,
        &inventory.live,
    ));
    let world = World::new(
        &settings.knowledge,
        &inventory.units,
        &inventory.live,
        &profiles,
        &settings.assumptions,
    );
    lint::run(
        &world,
        &inventory.missing_paths,
        &settings.policy,
        allows_unsafe,
        observe,
    )
}

pub fn run_lint(
    Lint {
        input,
        output,
        fixing,
    }: Lint,
    colour: ColorChoice,
    may_be_empty: bool,
) -> Result<Verdict, InputError> {
    let mut settings = Settings::resolve(input)?;
    if output.write_baseline.is_none() {
        settings.load_baseline(output.baseline.as_deref())?;
    }
    let inventory = load(&mut settings)?;
    if is_empty(&inventory) && inventory.skipped.is_empty() {
        return if may_be_empty && inventory.errors.is_empty() {
            Ok(Verdict::Passed)
        } else {
            nothing_to_check(&settings, &inventory)
        };
    }
    let outcome =
        ManuallyDrop::new(analyse(&settings, &inventory, fixing.unsafe_fixes, |_, _, _| ())?.0);
    let mut edits = (fixing.fix || fixing.diff)
        .then(|| in_place::Edits::plan(&inventory, &outcome, fixing.diff))
        .transpose()?;
    let refusals = edits
        .as_ref()
        .map(|edits| edits.refusals.clone())
        .unwrap_or_default();
    let offers_fix = !(fixing.fix || fixing.emit_patch);
    if fixing.diff {
        let diff = edits.take().map(in_place::Edits::diff).unwrap_or_default();
        print(|out| out.write_all(diff.as_bytes()))?;
    } else {
        let style = Style {
            offers_fix,
            ..style(&output, colour)
        };
        print(|out| {
            Report {
                outcome: &outcome,
                inventory: &inventory,
                paths: &settings.paths,
                style,
            }
            .write(output.format, out)
        })?;
    }
    if is_empty(&inventory) {
        return nothing_to_check(&settings, &inventory);
    }
    let verdict = conclude(&settings, &inventory, &outcome, &output)?;
    if fixing.emit_patch {
        overlay::write(&inventory, &outcome, &fixing.patch_dir)?;
    } else if let Some(edits) = edits
        && edits.write()?
    {
        let inventory = load(&mut settings)?;
        edits.undo_ineffective(
            &inventory,
            &analyse(&settings, &inventory, fixing.unsafe_fixes, |_, _, _| ())?.0,
        )?;
    }
    if fixing.fix || fixing.emit_patch || fixing.diff {
        explain_what_is_left(&inventory, &outcome, fixing.unsafe_fixes);
    }
    refusals
        .iter()
        .for_each(|refusal| say(&format!("error: {refusal}")));
    Ok(if refusals.is_empty() {
        verdict
    } else {
        Verdict::Incomplete
    })
}

/// Says what a change of phase means, that one is on offer, or why a finding was not mended.
fn explain_what_is_left(inventory: &Inventory, outcome: &Outcome, allows_unsafe: bool) {
    for Reported {
        finding,
        unit,
        moves,
        ..
    } in outcome
        .findings
        .iter()
        .filter(|it| it.finding.severity > Severity::Note)
    {
        let hook = finding
            .repairs
            .iter()
            .find(|repair| repair.is_unsafe)
            .zip(*unit);
        match (
            hook.map(|(repair, unit)| inventory.units[unit].resources[repair.member].key),
            moves,
        ) {
            (Some(hook), Some(_)) => say(&format!(
                "note: {hook} becomes a Sync hook: waves now order it among the plain resources, where its phase kept it apart"
            )),
            (Some(hook), None) if !allows_unsafe => say(&format!(
                "note: only a change of phase mends {hook}; --unsafe-fixes makes it a Sync hook"
            )),
            (_, None) if !finding.repairs.is_empty() || !finding.orders.is_empty() => {
                say(&format!(
                    "note: {} on {} was not mended: every change tried brings another error or warning",
                    finding.rule, finding.subject.key
                ));
            }
            _ => {}
        }
    }
}

pub fn run_triage(
    paths: Vec<PathBuf>,
    config: ConfigChoice,
    output: &Output,
    colour: ColorChoice,
) -> Result<Verdict, InputError> {
    let mut settings = Settings::resolve(Input {
        paths,
        config,
        group: Some(Grouping::All),
        no_render: true,
        ..Input::default()
    })?;
    // The config's suppressions and baseline are about the repository, not about a dump.
    settings.policy.ignored.clear();
    output
        .baseline
        .as_deref()
        .map_or(Ok(()), |file| settings.load_baseline(Some(file)))?;
    let mut inventory = load(&mut settings)?;
    inventory.units.truncate(1);
    inventory
        .units
        .iter_mut()
        .for_each(|unit| unit.children.clear());
    if is_empty(&inventory) {
        return nothing_to_check(&settings, &inventory);
    }
    if inventory.units[0]
        .resources
        .iter()
        .all(|resource| resource.at("status").is_null())
    {
        return Err(InputError::new(
            &inventory.units[0].name,
            "no object has a status, so this is no cluster dump; see `wavelint triage --help`",
        ));
    }
    let profiles = WorldFacts::of(&settings.knowledge, &inventory.units, &[]);
    let world = World::new(
        &settings.knowledge,
        &inventory.units,
        &[],
        &profiles,
        &settings.assumptions,
    );
    let outcome = lint::judged(crate::triage::check(&world), &settings.policy)?;
    print(|out| {
        Report {
            outcome: &outcome,
            inventory: &inventory,
            paths: &settings.paths,
            style: style(output, colour),
        }
        .write(output.format, out)
    })?;
    conclude(&settings, &inventory, &outcome, output)
}

fn conclude(
    settings: &Settings,
    inventory: &Inventory,
    outcome: &Outcome,
    output: &Output,
) -> Result<Verdict, InputError> {
    let count = |from: Severity| {
        outcome
            .findings
            .iter()
            .filter(|reported| reported.finding.severity >= from)
            .count()
    };
    if !inventory.errors.is_empty() {
        return Ok(Verdict::Incomplete);
    }
    if let Some(file) = &output.write_baseline {
        if file.exists() {
            let (name, text) = settings::read_text(file)?;
            baseline::read(&name, &text)
                .map_err(|_| InputError::new(name, "is not a baseline, so it is left alone"))?;
        }
        files::replace(file, baseline::write(&outcome.findings).as_bytes(), false)?;
        say(&format!(
            "wrote {} to {}",
            counted(count(Severity::Warning), "finding"),
            file.display()
        ));
        return Ok(Verdict::Passed);
    }
    let failing = match output.fail_on.or(settings.fail_on).unwrap_or(FailOn::Error) {
        FailOn::Error => count(Severity::Error),
        FailOn::Warning => count(Severity::Warning),
        FailOn::Never => 0,
    };
    Ok(if failing > 0 {
        Verdict::Failed
    } else {
        Verdict::Passed
    })
}

pub fn draw(
    input: Input,
    focus: Option<String>,
    format: fn(&[UnitPlan]) -> String,
) -> Result<Verdict, InputError> {
    let mut settings = Settings::resolve(input)?;
    let inventory = load(&mut settings)?;
    if is_empty(&inventory) {
        return nothing_to_check(&settings, &inventory);
    }
    let mut pictures = analyse(&settings, &inventory, false, UnitPlan::of)?.1;
    if let Some(pattern) = focus {
        pictures.retain_mut(|picture| picture.focus(&pattern));
        pictures
            .iter_mut()
            .for_each(|picture| picture.children.clear());
        if pictures.is_empty() {
            let names: Vec<_> = inventory
                .units
                .iter()
                .flat_map(|unit| &unit.resources)
                .map(|resource| resource.key.to_string())
                .collect();
            return Err(InputError::new(
                "--focus",
                format!(
                    "there is no {pattern}{}",
                    crate::text::suggestion(&pattern, names.iter().map(String::as_str))
                ),
            ));
        }
    }
    print(|out| out.write_all(format(&pictures).as_bytes()))?;
    if !inventory.skipped.is_empty() {
        say(&format!(
            "note: {} not shown; `wavelint lint` says why",
            counted(inventory.skipped.len(), "skipped unit")
        ));
    }
    Ok(if inventory.errors.is_empty() {
        Verdict::Passed
    } else {
        Verdict::Incomplete
    })
}
