//! `--fix`, `--diff` and `--emit-patch`.

use crate::support::manifests::*;
use crate::support::{Project, SELF_MANAGED, expect, utf16_le};

/// Two Deployments in wave 0 that read the Secret `db`. The fix leaves them alone, since a Secret is cheaper to move.
fn user() -> String {
    [
        workload("Deployment/web", "0", &reading("db")),
        workload("Deployment/api", "0", &reading("db")),
        core("ConfigMap/last", "2"),
    ]
    .join("---\n")
}

/// The text after `--fix`, which must be clean and stay as it is on a second run.
#[track_caller]
fn fixed(text: &str) -> String {
    let project = Project::with(&[("a.yaml", text), ("user.yaml", &user())]);
    let run = project.run("lint --fix --fail-on warning");
    assert_eq!(run.code, 1, "{}", run.screen());
    let once = project.read("a.yaml");
    let again = project.run("lint --fix --fail-on warning");
    assert_eq!(again.code, 0, "{}", again.screen());
    assert_eq!(project.read("a.yaml"), once, "{}", again.screen());
    once
}

#[test]
fn the_example_gains_ten_lines_and_loses_none() {
    let project = Project::from_testdata("self-managed");
    let diff = project.run("lint --diff");
    assert_eq!(project.read("argocd.yaml"), SELF_MANAGED);
    insta::assert_snapshot!(diff.screen());
    project.run("lint --fix");
    let added = "  annotations:\n    argocd.argoproj.io/sync-wave: \"-1\"\n";
    assert_eq!(project.read("argocd.yaml").replace(added, ""), SELF_MANAGED);
    expect(project.report(""), &[]);
}

#[test]
fn every_layout_keeps_its_style() {
    let secret = |metadata: &str| format!("apiVersion: v1\nkind: Secret\n{metadata}");
    let list = |first: &str, second: &str| {
        format!(
            "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  metadata:{first}\n- apiVersion: v1\n  kind: Secret\n  metadata:{second}\n"
        )
    };
    let layouts = [
        secret("metadata:   # kept\n    name: db\n    annotations:\n        # why\n        helm.sh/hook-weight: '1'   # kept\n"),
        secret("metadata:\n  name: db\n  annotations: {argocd.argoproj.io/sync-wave: '1' , a: b}"),
        secret("metadata: { name: db, annotations: { helm.sh/hook-weight: \"1\" } }\n"),
        secret("metadata:\n  name: db\n  annotations:\n    argocd.argoproj.io/sync-wave: 1\n"),
        list("\n    name: db\n    annotations: &late\n      argocd.argoproj.io/sync-wave: '1'", "\n    name: other\n    annotations: *late"),
        list("\n    name: other\n    annotations: &late {argocd.argoproj.io/sync-wave: '1'}", "\n    name: db\n    annotations: *late"),
        list(" &meta\n    name: other\n    annotations: {argocd.argoproj.io/sync-wave: '1'}", "\n    <<: *meta\n    name: db"),
        list(" {name: other, annotations: &late {argocd.argoproj.io/sync-wave: '1'}}", " {name: db, annotations: *late}"),
        "{\n  \"apiVersion\": \"v1\", \"kind\": \"Secret\",\n  \"metadata\": {\"name\": \"db\",\n    \"annotations\": {\n      \"helm.sh/hook-weight\": \"1\"\n    }\n  }\n}\n".into(),
        secret("metadata:\n  name: db\n  finalizers: [\"a\"\n  ]\n  annotations:\n    argocd.argoproj.io/sync-wave: \"1\"\n"),
    ];
    insta::assert_snapshot!(layouts.map(|text| fixed(&text)).join("\n=====\n"));
}

#[test]
fn annotations_are_created_where_there_are_none() {
    let moved = |metadata: &str| {
        let project = Project::with(&[
            (
                "a.yaml",
                &format!("apiVersion: v1\nkind: Secret\n{metadata}"),
            ),
            ("b.yaml", &workload("Deployment/web", "-1", &reading("db"))),
        ]);
        project.run("lint --fix");
        expect(project.report(""), &[]);
        project.read("a.yaml")
    };
    let forms = [
        "metadata: {name: db}",
        "metadata:\n  name: db\n  annotations:",
        "metadata:\n  annotations: {}\n  name: db\n",
        "metadata:\n  annotations: null\n  name: db\n",
    ];
    insta::assert_snapshot!(forms.map(moved).join("\n=====\n"));
}

#[test]
fn mechanical_faults_are_mended() {
    let faults = [
        core("ConfigMap/it", "sync-waves=1"),
        core("ConfigMap/it", "sync-wave= 1"),
        object(
            "v1",
            "ConfigMap/it",
            "",
            "  labels:\n    a: b\n    argocd.argoproj.io/sync-wave: '1'  # after the database",
        ),
        workload("Job/it", "presync,hook-delete-policy=hook-succeeded", IDLE),
        object(
            "v1",
            "ConfigMap/it",
            "",
            "  labels:\n    argocd.argoproj.io/sync-wave: '1'",
        ),
        workload("Deployment/it", "", IDLE).replace(
            "{labels:",
            "{annotations: {argocd.argoproj.io/sync-wave: '1'}, labels:",
        ),
    ];
    insta::assert_snapshot!(faults.map(|text| fixed(&text)).join("=====\n"));
}

#[test]
fn objects_of_one_name_in_a_list_are_each_edited() {
    let item = "- {apiVersion: batch/v1, kind: Job, metadata: {generateName: job-, annotations: {argocd.argoproj.io/hook: postsync}}}\n";
    let list = format!("apiVersion: v1\nkind: List\nitems:\n{item}{item}");
    assert_eq!(fixed(&list).matches("PostSync").count(), 2);
}

#[test]
fn line_ends_encoding_and_mode_stay() {
    let reference = Project::from_testdata("self-managed");
    reference.run("lint --fix");
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16_le(&format!("\u{feff}{text}")),
    ];
    for encode in encodings {
        let project = Project::new();
        project.write("a.yaml", encode(SELF_MANAGED));
        #[cfg(unix)]
        std::fs::set_permissions(
            project.path("a.yaml"),
            std::os::unix::fs::PermissionsExt::from_mode(0o640),
        )
        .unwrap();
        let mode = || project.path("a.yaml").metadata().unwrap().permissions();
        let before = mode();
        project.run("lint --fix");
        let written = std::fs::read(project.path("a.yaml")).unwrap();
        assert_eq!(written, encode(&reference.read("argocd.yaml")));
        assert_eq!(mode(), before);
    }
}

/// A named pipe holds the run up between reading the manifest and fixing it.
#[test]
#[cfg(unix)]
fn a_file_that_changed_after_it_was_read_is_left_alone() {
    let project = Project::from_testdata("self-managed");
    project.tool("mkfifo pause.yaml");
    std::thread::scope(|scope| {
        let running = scope.spawn(|| project.run("lint argocd.yaml pause.yaml --fix -q"));
        let mut pause = std::fs::File::create(project.path("pause.yaml")).unwrap();
        project.write("argocd.yaml", "# mine\n");
        std::io::Write::write_all(&mut pause, core("ConfigMap/it", "").as_bytes()).unwrap();
        drop(pause);
        let run = running.join().unwrap();
        assert!(run.err.contains("changed after it was read"));
    });
    assert_eq!(project.read("argocd.yaml"), "# mine\n");
}

#[test]
fn a_change_of_phase_is_only_made_on_request() {
    let text = [
        workload("Job/migrate", "helm.sh/hook=pre-install,5", &reading("db")),
        core("Secret/db", ""),
        workload("Deployment/web", "", IDLE),
    ]
    .join("---\n");
    let project = Project::with(&[("a.yaml", &text)]);
    let declined = project.run("lint -q --fix").screen();
    assert_eq!(project.read("a.yaml"), text);
    let accepted = project.run("lint -q --fix --unsafe-fixes").screen();
    let edited = project.read("a.yaml");
    insta::assert_snapshot!(format!("{declined}\n{accepted}\n{edited}"));
    expect(project.report(""), &[]);
}

#[test]
fn a_repair_that_would_bring_an_error_is_not_made() {
    let text = [
        workload("Job/migrate", "presync", &reading("db")),
        core("Secret/db", ""),
    ]
    .join("---\n");
    let project = Project::with(&[("a.yaml", &text)]);
    assert_eq!(project.report("--fix")["findings"][0]["fixable"], false);
    assert_eq!(project.read("a.yaml"), text);
}

#[test]
fn the_overlay_never_overwrites_what_it_did_not_write() {
    let project = Project::from_testdata("self-managed");
    project.write("mine/kustomization.yml", "resources: []");
    let component = "wavelint-overlay/component/kustomization.yaml";
    let emit = |flags: &str| {
        let line = format!("lint argocd.yaml -q --emit-patch {flags}");
        project.run(&line).err
    };
    let first = emit("");
    let second = emit("");
    let into_own_folder = emit("--patch-dir mine");
    let overlay_text = project.read("wavelint-overlay/kustomization.yaml");
    let component_text = project.read(component);
    project.edit(component, "'-1'", "'-2'");
    let after_an_edit = emit("");
    let screens = [
        first,
        second,
        into_own_folder,
        overlay_text,
        component_text,
        after_an_edit,
    ];
    insta::assert_snapshot!(screens.join("\n"));
    assert!(!project.path("mine/component").exists());
    assert!(project.read(component).contains("'-2'"));
}

#[test]
fn a_file_that_cannot_be_edited_holds_back_only_its_own_unit() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  annotations:\n    argocd.argoproj.io/sync-wave: >-\n      1\n";
    let project = Project::with(&[
        ("a/db.yaml", secret),
        ("a/user.yaml", &user()),
        ("b/all.yaml", SELF_MANAGED),
    ]);
    project.write("a/other.yaml", core("ConfigMap/it", "sync-waves=1"));
    project.edit(
        "a/db.yaml",
        "  annotations:\n",
        "  labels: &l {argocd.argoproj.io/hook: Sync}\n  x: *l\n  annotations:\n",
    );
    let run = project.run("lint --fix -q");
    let refusal = "a/db.yaml: the annotations of Secret/db cannot be edited safely";
    assert_eq!(run.code, 2, "{}", run.err);
    assert!(run.err.contains(refusal), "{}", run.err);
    assert!(project.read("a/other.yaml").contains("sync-waves"));
    expect(project.report("b"), &[]);
}

#[test]
fn a_copy_that_holds_secrets_is_pointed_out() {
    let secret = object("v1", "Secret/db", "1", "stringData: {a: b}");
    let manifests = format!("{}---\n{secret}", user());
    let run = Project::new().pipe(&manifests, "lint - --emit-patch");
    assert!(run.err.contains("holds Secret values"));
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff() {
    for text in [
        SELF_MANAGED.to_string(),
        SELF_MANAGED.replace('\n', "\r\n"),
        format!("\u{feff}{}", SELF_MANAGED.trim_end()),
    ] {
        let project = Project::with(&[("my app/é.yaml", &text)]);
        project.write("fix.diff", project.run("lint --diff").out);
        project.tool("git apply fix.diff");
        expect(project.report(""), &[]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_overlay_builds_whole_and_clean_from_any_saved_form() {
    for bytes in [
        SELF_MANAGED.into(),
        format!("Pulled: chart:1\nDigest: sha256:0\n---\n{SELF_MANAGED}").into_bytes(),
        utf16_le(&format!("\u{feff}{SELF_MANAGED}")),
    ] {
        let project = Project::new();
        project.write("a.yaml", bytes);
        project.run("lint a.yaml --emit-patch");
        let run = project.pipe(&project.tool("kustomize build wavelint-overlay"), "lint -");
        assert_eq!(
            run.out,
            "checked 1 unit, 8 resources: 0 errors, 0 warnings\n"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_component_works_under_a_namespace_a_prefix_and_a_hash() {
    let project = Project::from_testdata("repository/shop");
    let lint = |flags: &str| {
        let built = project.tool("kustomize build prod");
        project.pipe(&built, &format!("lint - {flags}")).code
    };
    project.write(
        "prod/kustomization.yaml",
        "namespace: eu\nnamePrefix: prod-eu-\nnameSuffix: -v2\nresources: [../base]\n",
    );
    assert_eq!(lint("--emit-patch"), 1);
    project.edit(
        "prod/kustomization.yaml",
        "resources:",
        "components: [../wavelint-overlay/component]\nresources:",
    );
    assert_eq!(lint(""), 0);
    project.edit("base/kustomization.yaml", "EUR", "CHF");
    assert_eq!(lint(""), 0);
}
