//! Every rule file `rules/NAME.yaml` has examples in `rules/examples/NAME.diff` that rest on its facts.
//!
//! Empty lines separate the examples in a file. Each has two lines of header and then a diff:
//!
//! ```text
//! # One sentence that says what goes wrong.
//! # expect: SEVERITY RULE Kind/name
//! ```
//!
//! The `-` side must give that finding and no other error or warning. The `+` side is a near miss that gives none.

use std::collections::BTreeSet;
use std::fs;

use crate::support::diff::{self, Side};
use crate::support::{alarms, repository_file};

struct Example<'t> {
    summary: &'t str,
    expected: &'t str,
    diff: &'t str,
}

impl<'t> Example<'t> {
    /// None if the header is not two lines of the right form.
    fn parse(text: &'t str) -> Option<Self> {
        let (first_line, rest) = text.split_once('\n')?;
        let (second_line, diff) = rest.split_once('\n')?;
        Some(Self {
            summary: first_line.strip_prefix("# ")?,
            expected: second_line.strip_prefix("# expect: ")?,
            diff,
        })
    }
}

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

/// Runs the examples in one file, and describes each side that gives the wrong findings.
fn faults_in(file: &str) -> Vec<String> {
    let content = fs::read_to_string(repository_file(file)).unwrap();
    let mut faults = Vec::new();
    for text in content.split("\n\n") {
        let Some(example) = Example::parse(text) else {
            panic!("{file}: an example must start with a sentence and `# expect:`\n{text}");
        };
        let Example {
            summary,
            expected,
            diff,
        } = example;
        let bad = alarms(&diff::report(diff, Side::Bad));
        if bad != [expected] {
            faults.push(format!(
                "{file}: {summary}\n  expected {expected}, found {bad:?}"
            ));
        }
        let good = alarms(&diff::report(diff, Side::Good));
        if !good.is_empty() {
            faults.push(format!("{file}: {summary}\n  the near miss gives {good:?}"));
        }
    }
    faults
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
