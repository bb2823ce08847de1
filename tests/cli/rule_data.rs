//! Every rule file `rules/NAME.yaml` has examples in `rules/examples/NAME.diff` that rest on its facts.

use std::collections::BTreeSet;
use std::fs;

use crate::support::examples::faults_in;
use crate::support::repository_file;

/// The names, without the extension, of the files in a folder that have this extension.
fn names_in(folder: &str, extension: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(repository_file(folder)).unwrap() {
        let file_name = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file_name.strip_suffix(extension) {
            names.insert(name.to_string());
        }
    }
    names
}

#[test]
fn each_rule_file_has_examples_that_fire_and_near_misses_that_do_not() {
    let rule_files = names_in("rules", ".yaml");
    let example_files = names_in("rules/examples", ".diff");
    let mut faults = Vec::new();
    for name in rule_files.difference(&example_files) {
        faults.push(format!(
            "rules/{name}.yaml has no rules/examples/{name}.diff"
        ));
    }
    for name in example_files.difference(&rule_files) {
        faults.push(format!(
            "rules/examples/{name}.diff has no rules/{name}.yaml"
        ));
    }
    for name in &example_files {
        faults.extend(faults_in(&format!("rules/examples/{name}.diff")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
