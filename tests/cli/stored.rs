//! A config and a rule file that use every key of format version 1 still load, and the keys still take effect.
//!
//! Users store such files, so those in `testdata/stored-v1/every-key` never change. The comment at the top of each
//! manifest there says what it shows. The `render` keys need tools to call, so `rendering.rs` tests their effect.

use serde_json::Value;

use crate::support::{Project, expect, findings, items, string};

/// The first finding about the resource with this name.
fn finding_on<'r>(report: &'r Value, name: &str) -> &'r Value {
    let mut all = items(&report["findings"]).iter();
    all.find(|finding| finding["resource"]["name"] == name && finding["rule"] != "invalid-resource")
        .unwrap()
}

#[test]
fn every_key_of_the_config_takes_effect() {
    let project = Project::from_testdata("stored-v1/every-key/config");
    let run = project.run("lint manifests --format json");
    assert_eq!(run.code, 0, "{}", run.screen());
    let report = run.json();
    assert_eq!(report["summary"]["suppressed"], 1);
    assert_eq!(report["summary"]["baselined"], 1);
    assert!(findings(&report).contains(&"note unknown-sync-value ConfigMap/lowered".into()));
    expect(
        report,
        &[
            "error misplaced-annotation ConfigMap/label",
            "error need-in-later-wave Deployment/mapped",
            "error need-in-later-wave Deployment/paired",
            "warning external-need Deployment/raised",
            "warning known-defect ConfigMap/server-side",
            "warning misspelt-annotation ConfigMap/ignored-elsewhere",
            "warning misspelt-annotation ConfigMap/other-name",
            "warning need-in-later-wave Deployment/gate",
        ],
    );
}

#[test]
fn every_key_of_the_rule_file_takes_effect() {
    let project = Project::from_testdata("stored-v1/every-key/rule-file");
    let report = project.report("manifests");
    for (name, own_words) in [
        ("embargoed", "under embargo"),
        ("jam", "jams"),
        ("defect", "the fork prints every page at once"),
        ("defect", "https://example.com/defects/1"),
    ] {
        let finding = finding_on(&report, name);
        let text = ["message", "effect", "help"]
            .map(|field| string(&finding[field]))
            .join(" ");
        assert!(text.contains(own_words), "{text}");
    }
    // An Edition degrades without its Plate, so the fix puts it after the Plate in wave 1, not beside it.
    assert_eq!(finding_on(&report, "required")["waves"][0]["to"], 2);
    expect(
        report,
        &[
            "error controller-lockout StatefulSet/background",
            "error gate-never-opens Edition/embargoed",
            "error need-in-later-wave Deployment/approved",
            "error need-in-later-wave Deployment/copied",
            "error need-in-later-wave Deployment/final",
            "error need-in-later-wave Deployment/loaded",
            "error need-in-later-wave Deployment/other-key",
            "error need-in-later-wave Edition/required",
            "error need-in-later-wave Edition/unoperated",
            "error need-in-later-wave Job/await",
            "error need-in-later-wave Job/call",
            "error need-in-later-wave Job/find",
            "error need-in-later-wave Job/ink",
            "error need-in-later-wave Job/verb",
            "error need-in-later-wave Run/first",
            "warning duplicate-resource Imprint/house",
            "warning hook-deleted-in-use Proof/owner",
            "warning known-defect ConfigMap/defect",
            "warning need-in-later-wave Edition/unbound",
            "warning producer-not-permitted Job/forbidden",
            "warning restart-during-sync Job/jam",
        ],
    );
    expect(
        project.report("upgrade/new.yaml --from upgrade/live.yaml"),
        &["error immutable-field-changed Edition/resized"],
    );
}
