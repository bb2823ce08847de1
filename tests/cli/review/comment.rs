//! `--format markdown`.

use super::*;

const COMMENT: &str = "lint --from-git HEAD --format markdown";

#[test]
fn it_has_the_verdict_the_findings_the_changes_and_what_was_not_read() {
    let remote = application("ledger", "", "x", PRUNING)
        .replace("path: x", "chart: ledger, targetRevision: 1.0.0");
    let project = repository(
        &[&application("shop", "", "shop", PRUNING), &remote],
        &[&claim("data", ""), &mounting("data")],
    );
    hold(
        &project,
        "shop",
        &[&workload(
            "Deployment/web",
            "",
            &IDLE.replace("app", "app:2"),
        )],
    );
    insta::assert_snapshot!(project.run(COMMENT).screen());
}

#[test]
fn text_from_manifests_is_only_ever_code() {
    let hostile = "` </summary> <img src=x> @all [a](b) ``` #1";
    let project = shop(&[&object("v1", "ConfigMap/text", "", "data: {a: b}")]);
    hold(
        &project,
        "shop",
        &[
            &object(
                "v1",
                "ConfigMap/text",
                "",
                &format!("data: {{a: \"```\\n{hostile}\", '{hostile}': b}}"),
            ),
            &core(
                &format!("Secret/'{hostile}'"),
                &format!("sync-wave={hostile}"),
            ),
        ],
    );
    let text = project.run(COMMENT).out;
    assert!(text.contains("@all"), "{text}");
    let outside_blocks: String = text.split("```").step_by(2).collect();
    for line in outside_blocks.lines() {
        let line = line.replace("<code>", "`").replace("</code>", "`");
        let outside_code: String = line.split('`').step_by(2).collect();
        assert!(
            !outside_code.contains(['@', '['])
                && !outside_code.contains("<img")
                && outside_code.matches("</summary>").count() < 2,
            "{line}"
        );
    }
}

#[test]
fn a_long_one_drops_details_before_anything_else() {
    let many = |value: &str| {
        let data: Vec<String> = (0..30)
            .map(|key| format!("setting-{key}: {value}-{key}"))
            .collect();
        (0..150)
            .map(|number| {
                object(
                    "v1",
                    &format!("ConfigMap/map-{number}"),
                    "",
                    &format!("data: {{{}}}", data.join(", ")),
                )
            })
            .collect::<Vec<_>>()
            .join("---\n")
    };
    let project = shop(&[&many("old"), &claim("data", "")]);
    hold(&project, "shop", &[&many("new")]);
    let text = project.run(COMMENT).out;
    assert!(
        text.len() < 65_000
            && text.contains("**delete** `PersistentVolumeClaim/data`")
            && text.contains("150 updated"),
        "{text}"
    );
}
