//! A resource of a kind that `argocd-cm` tells Argo CD to ignore.

use indexmap::IndexMap;

use crate::argo::UnitId;
use crate::checks::exclusions::{EXCLUSIONS, KindFilters, is_listed};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::{Entry, wanted};
use crate::kube::KindKey;
use crate::world::{World, parsed_setting};

pub fn check(world: &World) -> Vec<Finding> {
    let Some(filters) = KindFilters::of(world) else {
        return Vec::new();
    };
    let mut by_kind: IndexMap<KindKey, Vec<Entry<UnitId>>> = IndexMap::new();
    for entry in world
        .all
        .entries()
        .filter(|entry| world.units[entry.id].kind.is_synced())
    {
        by_kind
            .entry(entry.key().kind_key())
            .or_default()
            .push(entry);
    }
    let mut findings = Vec::new();
    for (kind, entries) in by_kind {
        if let Some(setting) = filters.dropping(kind) {
            findings.push(describe(world, &entries, setting));
        }
    }
    findings
}

fn describe(world: &World, entries: &[Entry<UnitId>], key: &str) -> Finding {
    let user_of = |entry: &Entry<UnitId>| {
        let mut references = world.all.references_to(&entry.key()).into_iter();
        let (user, need) = references.find(|(user, _)| {
            world.meet(user.id, entry.id) && user.key().kind != entry.key().kind
        })?;
        Some(Mention::at_offset(
            user.resource,
            need.offset(),
            wanted(need),
        ))
    };
    let needed = entries
        .iter()
        .find_map(|entry| Some((*entry, user_of(entry)?)));
    let first = needed.as_ref().map_or(entries[0], |(entry, _)| *entry);

    // Nobody chose a stock exclusion, so whoever wrote the object expects it to be applied.
    let stock = world
        .knowledge
        .stock_settings()
        .and_then(|stock| parsed_setting(stock.data.get(key)?));
    let is_stock = stock.is_some_and(|filters| is_listed(filters.root(), first.key().kind_key()));
    let is_synced = world.units[first.id].kind.owner().is_some() || world.own_units().count() == 1;
    let is_harmful = is_synced && (is_stock || needed.is_some());

    let subject = Mention::at(first.resource, first.resource.at("kind"), "never applied");
    let verb = if key == EXCLUSIONS {
        "lists"
    } else {
        "leaves out"
    };
    let message = format!(
        "{} is of a kind that `{key}` in argocd-cm {verb}",
        first.key()
    );
    let settings = world
        .argo
        .settings
        .as_ref()
        .and_then(|settings| settings.config_map);
    let others = entries.iter().filter(|other| other.key() != first.key());
    Finding::new(Rule::ExcludedKind, subject, message)
        .impact(if is_harmful {
            Impact::Ignored
        } else {
            Impact::Harmless
        })
        .effect(
            "Argo CD does not apply it, and the sync goes on without it. On a new cluster it is \
             missing.",
        )
        .help(format!(
            "Change `{key}` so that Argo CD manages {}, or remove the resource from the \
             repository.",
            first.key().kind
        ))
        .related(needed.map(|(_, user)| user))
        .related(settings.map(|settings| {
            Mention::at(
                settings,
                settings
                    .at("data")
                    .entry(key)
                    .map_or(settings.root(), |(key, _)| key),
                "the setting",
            )
        }))
        .related(others.map(|other| Mention::listed(other.resource)))
}
