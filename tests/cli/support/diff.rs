//! Reads an example that is written as a diff: the `-` side has a fault, and the `+` side does not.
//!
//! The lines go into `app.yaml` until a line `# file: NAME` starts another file. A `dump.yaml` is triaged, and a
//! `live.yaml` is what the cluster has before the sync. A `base.yaml` is the last commit of `app.yaml`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Project;

#[derive(Clone, Copy)]
pub enum Side {
    Bad,
    Good,
}

/// The JSON report on one side of a diff.
pub fn report(diff: &str, side: Side) -> Value {
    let files = files(diff, side);
    let project = Project::new();
    for (name, text) in files.iter().filter(|(name, _)| **name != "base.yaml") {
        project.write(name, with_long_text(text));
    }
    if let Some(base) = files.get("base.yaml") {
        project.write("app.yaml", base);
        project.commit();
        project.tool("git remote add origin https://git.example.com/ops.git");
        project.write("app.yaml", &files["app.yaml"]);
    }
    let arguments = if files.contains_key("dump.yaml") {
        "triage dump.yaml"
    } else if files.contains_key("live.yaml") {
        "lint app.yaml --from live.yaml"
    } else if files.contains_key("base.yaml") {
        "lint . --from-git HEAD"
    } else if needs_helm(diff) {
        "lint . --render"
    } else {
        "lint ."
    };
    project.run(&format!("{arguments} --format json")).json()
}

pub fn needs_helm(diff: &str) -> bool {
    diff.contains("Chart.yaml")
}

/// The text of each file on one side of a diff, by name.
fn files(diff: &str, side: Side) -> BTreeMap<&str, String> {
    let marker = match side {
        Side::Bad => '-',
        Side::Good => '+',
    };
    let mut files: BTreeMap<&str, String> = BTreeMap::new();
    let mut current = "app.yaml";
    for line in diff.lines() {
        let Some(content) = line.strip_prefix([' ', marker]) else {
            continue;
        };
        if let Some(name) = content.strip_prefix("# file: ") {
            current = name;
        } else {
            let text = files.entry(current).or_default();
            text.push_str(content);
            text.push('\n');
        }
    }
    files
}

/// Fills in the placeholder for a text that is too long to write out.
pub fn with_long_text(text: &str) -> String {
    text.replace("<300 KiB of text>", &"x".repeat(300 * 1024))
}
