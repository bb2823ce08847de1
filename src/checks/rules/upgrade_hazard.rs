//! Manifests that stop working with a release of Argo CD. The hazards are data in `rules/argo-cd.yaml`.

use crate::argo::{UnitId, Version};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::knowledge::schema::{ArgoProgram, SettingCondition, UpgradeHazard};
use crate::knowledge::template::{ObjectScope, applies};
use crate::kube::{KindKey, Name};
use crate::world::{World, parsed_setting};
use crate::yaml::Node;

pub fn check(world: &World) -> Vec<Finding> {
    let hazards = world.knowledge.files().flat_map(|file| &file.upgrades);
    hazards
        .filter_map(|hazard| check_hazard(world, hazard))
        .collect()
}

fn check_hazard(world: &World, hazard: &UpgradeHazard) -> Option<Finding> {
    let entries = world
        .all
        .of_kind(KindKey::new(Name::default(), &hazard.group, &hazard.kind));
    let mut exposed = entries.filter_map(|entry| Some((entry, exposure(world, hazard, entry)?)));
    let (first, field) = exposed.next()?;

    let known = world
        .argo
        .known_version(ArgoProgram::ApplicationController, first.id);
    let version = known.unwrap_or(Version::NEWEST);
    let is_upgrade = known.is_some()
        && world
            .argo
            .earlier_version()
            .is_some_and(|old| old < hazard.since);
    if version < hazard.since
        || (hazard.only_on_upgrade && !is_upgrade)
        || is_migrated(world, hazard)
    {
        return None;
    }
    let is_read = world
        .argo
        .settings
        .as_ref()
        .is_none_or(|settings| !settings.is_assumed);
    let confidence = known.map_or(Confidence::Possible, |_| {
        Confidence::certain_if(hazard.certain && is_read)
    });
    // What is not certain to stop the sync changes what it does.
    let impact = if hazard.certain {
        Impact::StopsSync
    } else {
        Impact::Disrupts
    };
    let subject = Mention::at(
        first.resource,
        field,
        format!("stops working in {}", hazard.since),
    );
    let settings = world
        .argo
        .settings
        .as_ref()
        .and_then(|settings| settings.config_map);
    let finding = Finding::new(
        Rule::UpgradeHazard,
        subject,
        format!("{} {}", first.key(), hazard.problem),
    )
    .impact(impact)
    .confidence(confidence)
    .effect(format!(
        "{} This applies to Argo CD {} and later.",
        hazard.effect, hazard.since
    ))
    .help(&hazard.advice)
    .related(
        hazard
            .setting
            .as_ref()
            .and(settings)
            .map(|settings| Mention::whole(settings, "has the setting")),
    )
    .related(exposed.map(|(other, _)| Mention::listed(other.resource)));
    Some(finding)
}

/// The field at which the object meets the hazard's conditions.
fn exposure<'w>(
    world: &World,
    hazard: &UpgradeHazard,
    entry: Entry<'w, UnitId>,
) -> Option<Node<'w>> {
    let root = entry.resource.root();
    let scope = ObjectScope::of(root);
    let has_setting = hazard
        .setting
        .as_ref()
        .is_none_or(|setting| holds(world, setting, &scope));
    if !has_setting || !applies(&hazard.when, &hazard.unless, &scope) {
        return None;
    }
    let field = hazard.fields.iter().find(|field| field.holds(&scope))?;
    field.path.select(root).into_iter().next()
}

fn holds(world: &World, setting: &SettingCondition, scope: &ObjectScope) -> bool {
    let Some(value) = world
        .argo
        .settings
        .as_ref()
        .and_then(|settings| settings.value(&setting.key))
    else {
        return false;
    };
    let holds_all = |text: &str| {
        let mut wanted = setting.holds.iter().map(|template| template.expand(scope));
        wanted.all(|choices| choices.iter().any(|choice| text.contains(&*choice.text)))
    };
    match parsed_setting(value) {
        Some(list) if list.root().items().next().is_some() => {
            let mut items = list.root().items();
            items.any(|item| holds_all(&item.to_json().to_string()))
        }
        _ => holds_all(value),
    }
}

fn is_migrated(world: &World, hazard: &UpgradeHazard) -> bool {
    let Some(text) = &hazard.unless_text else {
        return false;
    };
    let mut others = world.all.entries().filter(|entry| !entry.key().is_crd());
    // The values of an install that was not read may hold the replacement.
    others.any(|entry| {
        entry
            .resource
            .document
            .text()
            .replace(['"', '\''], "")
            .contains(text)
    }) || world
        .stand_ins
        .unread_argo()
        .any(|install| !install.plugins.is_empty())
}
