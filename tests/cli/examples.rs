//! Every rule's own example fires it, and the fixed example is clean.

use std::fs;

use crate::support::diff::{self, Side};
use crate::support::{Project, all_findings, finish, repository_file, rule_of};

/// The diff in a rule's explanation.
fn example_in(explanation: &str) -> &str {
    let (_, rest) = explanation.split_once("```diff\n").unwrap();
    let (example, _) = rest.split_once("```").unwrap();
    example
}

#[test]
fn each_example_fires_its_rule_and_no_other() {
    check_examples(|example| !diff::needs_helm(example));
}

#[test]
#[ignore = "needs helm"]
fn each_example_with_a_chart_fires_its_rule_and_no_other() {
    check_examples(diff::needs_helm);
}

fn check_examples(is_chosen: fn(&str) -> bool) {
    let project = Project::new();
    let listing = project.run("rules").out;
    let explanations = fs::read_dir(repository_file("rules/explain")).unwrap();
    assert_eq!(listing.lines().count(), explanations.count());

    let mut faults = Vec::new();
    for line in listing.lines() {
        let (id, _) = line.split_once(' ').unwrap();
        let explanation = project.run(&format!("explain {id}")).out;
        let example = example_in(&explanation);
        if !is_chosen(example) {
            continue;
        }
        let is_of_this_rule = |finding: &String| rule_of(finding) == id;

        // Users copy these examples, so they must be valid manifests too.
        let is_fault = |finding: &&String| {
            !finding.starts_with("note") || rule_of(finding) == "invalid-resource"
        };
        let bad = all_findings(&diff::report(example, Side::Bad));
        if !bad.iter().any(is_of_this_rule) || !bad.iter().filter(is_fault).all(is_of_this_rule) {
            faults.push(format!("{id}: the bad example gives {bad:?}"));
        }
        let good = all_findings(&diff::report(example, Side::Good));
        if good
            .iter()
            .any(|finding| is_of_this_rule(finding) || is_fault(&finding))
        {
            faults.push(format!("{id}: the good example gives {good:?}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The files are read as a user's rule files, so that a fault is reported with its file and line.
#[test]
fn built_in_rule_files_are_valid() {
    let paths: Vec<_> = fs::read_dir(repository_file("rules"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect();
    let project = Project::from_testdata("self-managed");
    project.write(
        ".wavelint.yaml",
        serde_json::json!({"rule-files": paths}).to_string(),
    );
    let run = project.run("lint -q");
    assert_eq!(run.err, "");
    assert_eq!(run.code, 1);
}

#[test]
fn generated_docs_are_current() {
    for (file, command) in [
        ("docs/rules.md", "rules --markdown"),
        ("docs/config.schema.json", "schema"),
        ("docs/rule-file.schema.json", "schema rule-file"),
    ] {
        let stored = fs::read_to_string(repository_file(file)).unwrap();
        let is_current = stored == Project::new().run(command).out;
        assert!(is_current, "run `cargo run -- {command} > {file}`");
    }
}

#[test]
fn the_readme_shows_the_real_output() {
    let mut command = Project::new().command("wavelint");
    command.current_dir(repository_file(""));
    command.args(["lint", "testdata/self-managed"]);
    let run = finish(&mut command, "");
    assert_eq!(run.code, 1);
    let readme = fs::read_to_string(repository_file("README.md")).unwrap();
    assert!(readme.contains(&run.out), "{}", run.out);
}

#[test]
fn rule_ids_are_stable() {
    insta::assert_snapshot!(Project::new().run("rules").out);
}
