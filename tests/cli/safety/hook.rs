//! The hook passes no commit that changes what `lint` says.

use super::deadlock;
use crate::support::Project;
use crate::support::manifests::object;

/// A committed repository on which `lint` fails.
fn failing() -> Project {
    let spec = "spec:
  generators: [{git: {repoURL: https://git.example.com/ops.git, files: [{path: 'sites/*.json'}]}}]
  template:
    metadata: {name: '{{site}}'}
    spec: {source: {repoURL: https://git.example.com/ops.git, path: shop}}";
    let project = Project::with(&[
        (
            "set.yaml",
            &object("argoproj.io/v1alpha1", "ApplicationSet/sites", "", spec),
        ),
        ("sites/east.json", r#"{"site": "east"}"#),
        ("shop/all.yaml", &deadlock()),
        ("shop/emptied.yaml", "# moved"),
        ("rules.txt", "version: 1\nname: own"),
        (".wavelint.yaml", "rule-files: [rules.txt]"),
        (".gitignore", ""),
        ("README.md", "Shop"),
        ("notes.txt", "Notes"),
    ]);
    project.commit();
    project
}

#[test]
fn a_change_to_anything_that_is_read_is_judged() {
    let project = failing();
    for file in [
        "sites/east.json",
        "shop/emptied.yaml",
        "rules.txt",
        ".wavelint.yaml",
        ".gitignore",
        "gone.txt",
        "",
    ] {
        assert_eq!(project.run(&format!("hook {file}")).code, 1, "{file}");
    }
}

#[test]
fn an_edit_to_what_is_not_read_passes_without_a_word() {
    let project = failing();
    project.write("README.md", "The shop");
    project.tool("git add README.md");
    assert_eq!(project.run("hook README.md").screen(), "[exit 0]");
}

#[test]
fn a_staged_change_that_pre_commit_does_not_name_is_judged() {
    let submodule = format!(
        "git update-index --add --cacheinfo 160000,{},vendor",
        "1".repeat(40)
    );
    for change in [
        "git rm -q notes.txt",
        "git mv notes.txt sites/notes.txt",
        &submodule,
    ] {
        let project = failing();
        project.tool(change);
        assert_eq!(project.run("hook README.md").code, 1, "{change}");
    }
}
