//! Objects that are written twice, of which Argo CD keeps only the last.

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::Directives;
use crate::kube::Resource;

/// Two objects in one document, of which the repeated keys leave only the second.
pub fn check_separators(view: ScheduledUnit) -> Vec<Finding> {
    let check = |resource: &Resource| {
        let mut kinds = resource.root().pairs().filter(|(key, _)| key.is("kind"));
        let ((_, lost), (second, _)) = kinds.next().zip(kinds.next())?;
        let message = format!("{} shares its document with a {}", resource.key, lost.str());
        let finding = Finding::new(
            rule::DUPLICATE_RESOURCE,
            Severity::Warning,
            Mention::at(resource, second.offset(), "a second `kind`"),
            message,
        );
        Some(
            finding
                .effect("The last of a repeated key wins, so the first object is silently never applied.")
                .help("Put a `---` line between them."),
        )
    };
    view.scene.unit.resources.iter().filter_map(check).collect()
}

/// Adds the duplicates that no stall has been traced to.
pub fn add(view: ScheduledUnit, findings: &mut Vec<Finding>) {
    let traced = findings
        .iter()
        .filter(|finding| finding.rule == rule::DUPLICATE_RESOURCE)
        .flat_map(Finding::mentions);
    let traced: foldhash::HashSet<_> = traced.map(|mention| mention.key).collect();
    let unit = view.scene.unit;
    for copies in unit
        .shadowed
        .chunk_by(|a, b| a.key == b.key)
        .filter(|copies| !traced.contains(&copies[0].key))
    {
        let Some(kept) = Resource::find(&unit.resources, &copies[0].key) else {
            continue;
        };
        let role =
            |directives: Directives| (directives.is_hook, directives.phases().collect::<Vec<_>>());
        let other_role = copies.iter().find(|copy| {
            role(Directives::of(copy.annotations())) != role(Directives::of(kept.annotations()))
        });
        let (severity, effect) = match other_role {
            Some(_) => (
                Severity::Warning,
                "Argo CD keeps only the last copy, hook or not, so the other one's phase never gets it.",
            ),
            None => (
                Severity::Note,
                "Argo CD keeps only the last copy, and merges nothing.",
            ),
        };
        let subject = Mention::whole(other_role.unwrap_or(&copies[0]), "dropped");
        let finding = Finding::new(
            rule::DUPLICATE_RESOURCE,
            severity,
            subject,
            format!("{} is defined {} times", kept.key, copies.len() + 1),
        );
        findings.push(
            finding
                .effect(effect)
                .help("Give each copy its own name, or remove one.")
                .with([Mention::whole(kept, "this copy counts")]),
        );
    }
}
