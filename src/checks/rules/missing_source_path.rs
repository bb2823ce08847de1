//! An Application whose path is not in this repository.

use super::invalid_source::NEVER_SYNCS;
use crate::argo::{Fault, Refusal};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::world::World;

pub fn check(world: &World) -> Vec<Finding> {
    // Without a base, the Application may be one that has been given up.
    let confidence = Confidence::certain_if(world.changes.commit.is_some());
    let findings = world.environment.refusals.iter().filter_map(describe);
    findings
        .map(|finding| finding.confidence(confidence))
        .collect()
}

fn describe(refusal: &Refusal) -> Option<Finding> {
    let Fault::MissingPath { path, nearest } = &refusal.fault else {
        return None;
    };
    let subject = Mention::object(&refusal.owner, refusal.offset, "no such folder");
    let message = format!(
        "{} names the path `{path}`, which is not in this repository",
        refusal.owner.written
    );
    let help = match nearest {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => "Correct the path, or commit the folder.".into(),
    };
    Some(
        Finding::new(Rule::MissingSourcePath, subject, message)
            .effect(NEVER_SYNCS)
            .help(help),
    )
}
