//! An Application whose path is not in this repository.

use crate::argo::MissingPath;
use crate::checks::{Finding, Mention, Rule};
use crate::graph::World;

pub fn check(world: &World) -> Vec<Finding> {
    world.missing_paths.iter().map(describe).collect()
}

fn describe(missing: &MissingPath) -> Finding {
    let subject = Mention::object(&missing.application, missing.offset, "no such folder");
    let message = format!(
        "{} names the path `{}`, which is not in this repository",
        missing.application.written, missing.path
    );
    let help = match &missing.nearest {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => "Correct the path, or commit the folder.".into(),
    };
    Finding::new(Rule::MissingSourcePath, subject, message)
        .effect("The Application gets a ComparisonError and never syncs; a parent that waits for its health waits for good.")
        .help(help)
}
