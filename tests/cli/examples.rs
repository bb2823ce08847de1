//! Every rule's own example fires it, and the mended example is clean.

use std::fs;

use crate::support::{Project, alarms, findings, repository_file};

/// The example with only the lines of one side of its diff.
fn run_side(text: &str, side: char) -> serde_json::Value {
    let diff = text
        .split("```diff\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let mut files = vec![("app.yaml", String::new())];
    for line in diff
        .lines()
        .filter(|line| line.starts_with([' ', side]))
        .map(|line| &line[1..])
    {
        match line.strip_prefix("# file: ") {
            Some(name) => files.push((name, String::new())),
            None => {
                files.last_mut().unwrap().1 += &format!(
                    "{}\n",
                    line.replace("<300 KiB of text>", &"x".repeat(300 * 1024))
                )
            }
        }
    }
    let project = Project::new();
    files
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .for_each(|(name, text)| project.write(name, text));
    let has = |name: &str| project.path(name).exists();
    let arguments = if has("dump.yaml") {
        "triage dump.yaml"
    } else if has("live.yaml") {
        "lint app.yaml --from live.yaml"
    } else {
        "lint ."
    };
    project.run(&format!("{arguments} --format json")).json()
}

#[test]
fn each_example_fires_its_rule_and_no_other() {
    let (project, mut faults) = (Project::new(), Vec::new());
    let listing = project.run("rules").out;
    assert_eq!(
        listing.lines().count(),
        fs::read_dir(repository_file("rules/explain"))
            .unwrap()
            .count()
    );
    for id in listing.lines().map(|line| line.split(' ').next().unwrap()) {
        let text = project.run(&format!("explain {id}")).out;
        let is_it = |finding: &String| finding.split(' ').nth(1) == Some(id);
        let (bad, good) = (run_side(&text, '-'), run_side(&text, '+'));
        if !findings(&bad).iter().any(is_it) || !alarms(&bad).iter().all(is_it) {
            faults.push(format!("{id}: the bad example gives {:?}", findings(&bad)));
        }
        if findings(&good).iter().any(is_it) || !alarms(&good).is_empty() {
            faults.push(format!(
                "{id}: the good example gives {:?}",
                findings(&good)
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Read as a user's rule files, so that a fault is reported with its file and line.
#[test]
fn built_in_rule_files_are_valid() {
    let paths = fs::read_dir(repository_file("rules"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    let project = Project::from_testdata("self-managed");
    project.write(
        ".wavelint.yaml",
        serde_json::json!({"rule-files": paths.collect::<Vec<_>>()}).to_string(),
    );
    let run = project.run("lint -q");
    assert_eq!((run.code, &*run.err), (1, ""));
}

#[test]
fn generated_docs_are_current() {
    for (file, command) in [
        ("docs/rules.md", "rules --markdown"),
        ("docs/config.schema.json", "schema"),
    ] {
        let is_current =
            fs::read_to_string(repository_file(file)).unwrap() == Project::new().run(command).out;
        assert!(is_current, "run `cargo run -- {command} > {file}`");
    }
}

#[test]
fn the_readme_shows_the_real_output() {
    let mut command = Project::new().command("wavelint");
    let run = crate::support::finish(
        command
            .current_dir(repository_file(""))
            .args(["lint", "testdata/self-managed"]),
        "",
    );
    assert_eq!(run.code, 1);
    assert!(
        fs::read_to_string(repository_file("README.md"))
            .unwrap()
            .contains(&run.out),
        "{}",
        run.out
    );
}

#[test]
fn rule_ids_are_stable() {
    insta::assert_snapshot!(Project::new().run("rules").out);
}
