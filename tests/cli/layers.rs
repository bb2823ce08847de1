//! The architecture's two rules, checked on the source.

use crate::support::repository_file;

const PIPELINE: [&str; 16] = [
    "parallel",
    "text",
    "yaml",
    "shell",
    "kube",
    "argo",
    "knowledge",
    "input",
    "graph",
    "sync",
    "checks",
    "fix",
    "lint",
    "triage",
    "report",
    "cli",
];
const WITH_IO: [&str; 3] = ["input", "report", "cli"];

#[test]
fn imports_run_one_way_and_the_middle_does_no_io() {
    for (position, layer) in PIPELINE.iter().enumerate() {
        let root = Some(repository_file(&format!("src/{layer}")))
            .filter(|it| it.is_dir())
            .unwrap_or(repository_file(&format!("src/{layer}.rs")));
        for file in walkdir::WalkDir::new(root)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.path().is_file())
        {
            let (text, name) = (
                std::fs::read_to_string(file.path()).unwrap(),
                file.path().display(),
            );
            for later in &PIPELINE[position + 1..] {
                assert!(
                    !text.contains(&format!("crate::{later}::")),
                    "{name} imports {later}"
                );
            }
            for call in ["std::fs", "std::process", "std::io", "std::env", "println!"] {
                assert!(
                    WITH_IO.contains(layer) || !text.contains(call),
                    "{name} uses {call}"
                );
            }
            assert!(
                file.path().ends_with("yaml/typed.rs") || !text.contains("serde_yaml::"),
                "{name} uses serde_yaml"
            );
        }
    }
}
