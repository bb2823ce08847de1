//! An annotation whose key is nearly one that Argo CD reads.

use crate::argo::annotation::{
    self, DELETE_POLICY, HELM_DELETE_POLICY, HELM_HOOK, HELM_WEIGHT, HOOK, OPTIONS, WAVE,
};
use crate::checks::grade::Impact;
use crate::checks::unread_values::{self, Fault};
use crate::checks::{Finding, Mention, Place, Repair, Rule};
use crate::graph::Member;
use crate::sync::ScheduledUnit;
use crate::text::{clipped, nearest};
use crate::world::World;
use crate::yaml::Node;

/// A key with none of these is no attempt at one of Argo CD's, which spares most keys the comparisons.
const TELLING_WORDS: [&str; 5] = ["wave", "hook", "sync", "argo", "helm"];

const IGNORED: &str = "The annotation is silently ignored.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.annotated() {
        for (key, value) in member.resource.annotations().entries() {
            if let Some(meant) = meant_key(key.str()) {
                findings.push(describe(member, key, value, meant));
            }
        }
    }
    findings
}

pub fn check_values(world: &World) -> Vec<Finding> {
    unread_values::findings(world, Rule::MisspeltAnnotation, |map| {
        let (key, meant) = map
            .entries
            .keys()
            .find_map(|key| Some((key, meant_key(key)?)))?;
        (!map.entries.contains_key(meant)).then(|| Fault {
            what: format!(
                "`{}`, which looks like a misspelling of `{meant}`",
                clipped(key, 80)
            ),
            effect: IGNORED,
            help: format!("Rename it to `{meant}`."),
        })
    })
}

fn describe(member: &Member, key: Node, value: Node, meant: &str) -> Finding {
    let subject = Mention::at(member.resource, key, "not an annotation that Argo CD reads");
    let message = format!(
        "{} has `{}`, which looks like a misspelling of `{meant}`",
        member.key(),
        key.str()
    );
    let finding = Finding::new(Rule::MisspeltAnnotation, subject, message).effect(IGNORED);
    if member.resource.annotations().get(meant).exists() {
        return finding
            .impact(Impact::Harmless)
            .help("Remove it; the right key is there too.");
    }
    let repair = Repair::set(member, meant, value.str()).replacing(Place::Annotations, key.str());
    finding
        .help(format!("Rename it to `{meant}`."))
        .repairs([repair])
}

/// The annotation that `written` is a misspelling of.
fn meant_key(written: &str) -> Option<&'static str> {
    if annotation::ALL.contains(&written) {
        return None;
    }
    let lower = written.to_lowercase();
    if !TELLING_WORDS.iter().any(|word| lower.contains(word)) {
        return None;
    }
    let (prefix, name) = written.rsplit_once('/').unwrap_or(("", written));
    if matches!(prefix, "argocd.io" | "argoproj.io" | "argocd")
        || nearest(prefix, ["argocd.argoproj.io"]).is_some()
    {
        match name {
            "wave" | "hook-weight" | "sync-weight" | "sync-order" => Some(WAVE),
            "sync-hook" | "sync-phase" => Some(HOOK),
            _ => nearest_by_name(name, &[WAVE, HOOK, DELETE_POLICY, OPTIONS]),
        }
    } else if prefix == "helm.io" || nearest(prefix, ["helm.sh"]).is_some() {
        nearest_by_name(name, &[HELM_HOOK, HELM_WEIGHT, HELM_DELETE_POLICY])
    } else if prefix.is_empty() {
        nearest_by_name(name, &[WAVE]).or(nearest(written, annotation::ALL))
    } else {
        None
    }
}

/// The key whose part after the slash is nearest to `name`.
fn nearest_by_name(name: &str, keys: &[&'static str]) -> Option<&'static str> {
    let name_of = |key: &'static str| key.rsplit('/').next().unwrap_or(key);
    let found = nearest(name, keys.iter().copied().map(name_of))?;
    keys.iter().copied().find(|&key| name_of(key) == found)
}
