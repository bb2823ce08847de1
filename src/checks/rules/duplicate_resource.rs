//! Objects that are written twice, of which Argo CD keeps only the last.

use foldhash::HashSet;

use crate::argo::Directives;
use crate::argo::application::{identity, is_application_or_set};
use crate::checks::finding::without_redundant_notes;
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule, stalls};
use crate::graph::MemberId;
use crate::kube::{Key, Resource};
use crate::sync::ScheduledUnit;

/// The duplicates that cause no stall. The finding about a stall names those that do.
pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let shadowed = &unit.members.unit.shadowed;
    if shadowed.is_empty() {
        return Vec::new();
    }
    let in_stalls = keys_in_stalls(unit);
    let mut findings = Vec::new();
    for copies in shadowed.chunk_by(|a, b| a.key == b.key) {
        if let Some(kept) = unit.members.unit.find(&copies[0].key)
            && !in_stalls.contains(&kept.key)
        {
            findings.push(describe(kept, copies));
        }
    }
    findings
}

/// The objects that the reported stalls of this rule mention.
fn keys_in_stalls(unit: ScheduledUnit) -> HashSet<Key> {
    let mut keys = HashSet::default();
    for finding in without_redundant_notes(stalls::findings(unit)) {
        if finding.rule == Rule::DuplicateResource {
            keys.extend(finding.mentions().map(|mention| mention.key));
        }
    }
    keys
}

fn describe(kept: &Resource, dropped: &[Resource]) -> Finding {
    let at_other_time = dropped.iter().find(|copy| !is_applied_alike(copy, kept));
    let subject = Mention::whole(at_other_time.unwrap_or(&dropped[0]), "dropped");
    let message = format!("{} is defined {} times", kept.key, dropped.len() + 1);
    let finding = Finding::new(Rule::DuplicateResource, subject, message)
        .help("Give each copy its own name, or remove one.")
        .related([Mention::whole(kept, "Argo CD uses this copy")]);
    if at_other_time.is_some() {
        finding.effect(
            "Argo CD keeps only the last copy, whether or not it is a hook, so nothing is \
             applied in the other copy's sync phase.",
        )
    } else if is_application_or_set(&kept.key)
        && dropped.iter().any(|copy| identity(copy) != identity(kept))
    {
        finding.effect("Argo CD keeps only the last copy. If the other one is live, it is pointed at the new source, and prunes all that it had.")
    } else {
        finding
            .impact(Impact::Harmless)
            .effect("Argo CD keeps only the last copy, and does not merge them.")
    }
}

/// Whether both are hooks of the same phases, or neither is a hook.
fn is_applied_alike(first: &Resource, second: &Resource) -> bool {
    let first = Directives::of(first.annotations());
    let second = Directives::of(second.annotations());
    first.is_hook == second.is_hook && first.phases().eq(second.phases())
}

/// A dropped copy of the member that is a hook, where the copy that counts is none.
pub fn shadowed_hook(unit: ScheduledUnit<'_>, member: MemberId) -> Option<&Resource> {
    if unit.members[member].directives.is_hook {
        return None;
    }
    let key = unit.key(member);
    let shadowed = &unit.members.unit.shadowed;
    let start = shadowed.partition_point(|copy| copy.key < key);
    let mut copies = shadowed[start..].iter().take_while(|copy| copy.key == key);
    copies.find(|copy| Directives::of(copy.annotations()).is_hook)
}

/// Two objects in one document, of which the repeated keys leave only the second.
pub fn check_separators(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for resource in &unit.members.unit.resources {
        let mut kinds = resource.root().pairs().filter(|(key, _)| key.is("kind"));
        if let Some((_, lost_kind)) = kinds.next()
            && let Some((second_key, _)) = kinds.next()
        {
            let subject = Mention::at(resource, second_key, "a second `kind`");
            let message = format!(
                "{} is in the same YAML document as a {}",
                resource.key,
                lost_kind.str()
            );
            let finding = Finding::new(Rule::DuplicateResource, subject, message)
                .effect(
                    "When a key is repeated, the last one wins, so the first resource is \
                     silently never applied.",
                )
                .help("Put a `---` line between them.");
            findings.push(finding);
        }
    }
    findings
}
