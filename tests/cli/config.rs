//! `.wavelint.yaml`, suppressions and the baseline.

use crate::support::manifests::*;
use crate::support::{Project, SELF_MANAGED, expect, findings};

const LOCKOUT: &str = "controller-lockout StatefulSet/argocd-application-controller";

fn configured(config: &str) -> Project {
    Project::with(&[
        ("deploy/argocd/all.yaml", SELF_MANAGED),
        (".wavelint.yaml", config),
    ])
}

#[test]
fn it_is_found_upward_and_flags_win() {
    let project =
        configured("rules: {controller-lockout: warning}\nfail-on: warning\nnamespace: a");
    expect(
        project.report("deploy/argocd"),
        &[&format!("warning {LOCKOUT}")],
    );
    let line = "lint deploy/argocd/all.yaml";
    assert_eq!(project.run(line).code, 1);
    assert_eq!(project.run(&format!("{line} --fail-on error")).code, 0);
    assert_eq!(
        project.report("-n b")["findings"][0]["resource"]["namespace"],
        "b"
    );
    expect(
        project.report("--no-config"),
        &[&format!("error {LOCKOUT}")],
    );
    expect(
        configured("rules: {controller-lockout: off}").report(""),
        &[],
    );
    expect(
        configured("# Nothing yet.\n").report(""),
        &[&format!("error {LOCKOUT}")],
    );
}

#[test]
fn a_note_that_is_raised_is_also_fixed() {
    let manifests = [
        workload("Deployment/web", "", &reading("db")),
        object("bitnami.com/v1alpha1", "SealedSecret/db", "", ""),
    ]
    .join("---\n");
    let project = Project::with(&[("a.yaml", &manifests)]);
    assert_eq!(project.run("lint --fix").code, 0);
    assert_eq!(project.read("a.yaml"), manifests);
    project.write(".wavelint.yaml", "rules: {missing-sync-wave: error}");
    assert_eq!(project.run("lint --fix").code, 1);
    assert_eq!(project.run("lint").code, 0);
}

#[test]
fn what_is_provided_is_not_needed() {
    let report = configured("provided: {objects: [Secret/argocd-*]}").report("");
    assert!(findings(&report).is_empty(), "{report:#}");
}

#[test]
fn a_provided_pattern_covers_controllers_and_migrations() {
    use crate::support::manifests::{IDLE, object, workload};
    let waiting = format!("initContainers: [{{name: wait-for-migrations}}], {IDLE}");
    let documents = [
        object(
            "cert-manager.io/v1",
            "Issuer/own",
            "",
            "spec: {selfSigned: {}}",
        ),
        workload(
            "Deployment/certs",
            "1",
            "containers: [{image: jetstack/cert-manager-controller}]",
        ),
        workload("Deployment/web", "", &waiting),
        workload("Job/migrate", "1", IDLE),
    ];
    let project = Project::with(&[("a.yaml", &documents.join("---\n"))]);
    assert_eq!(project.alarms("").len(), 2);
    project.write(
        ".wavelint.yaml",
        "provided: {objects: ['*/cert-manager*', '*/migrations']}",
    );
    assert!(project.alarms("").is_empty());
}

#[test]
fn faults_have_a_line_and_the_nearest_spelling() {
    let faults = [
        "version: 1\nexlude: [a]",
        "rules:\n  job-ttl-race: off\n  controler-lockout: off",
        "rules:\n  job-ttl-race: warnig",
        "ignore:\n  - rule: job-ttl-race",
        "argocd:\n  version: three",
        "provided:\n  objects: [argocd-redis]",
        "version: 2",
    ];
    let screens = faults.map(|config| configured(config).run("lint").screen());
    insta::assert_snapshot!(screens.join("\n"));
}

/// Each config must be refused at this line, with a message that has `cause`.
fn assert_refused(cause: &str, configs: &[(&str, usize)]) {
    for (config, line) in configs {
        let run = configured(config).run("lint");
        let start = format!("error: .wavelint.yaml:{line}:");
        assert!(
            run.code == 2 && run.err.starts_with(&start) && run.err.contains(cause),
            "{config:?}: {}",
            run.screen()
        );
    }
}

#[test]
fn a_tab_in_the_indentation_is_named() {
    assert_refused(
        "a tab is used for indentation, which YAML does not allow; indent with spaces",
        &[
            ("rules:\n\tjob-ttl-race: off\n\tstatus-in-git: off\n", 2),
            ("rules:\r\n  job-ttl-race: off\r\n\tstatus-in-git: off", 3),
            ("ignore:\n  - rule: job-ttl-race\n\treason: x\n", 3),
            ("exclude:\n  -\ta\n", 2),
            ("exclude:\n- a\n \t- b\n", 3),
            ("# a\u{a0}b\nnamespace: \"a\n\tb\"\nexclude:\n\t- a\n", 5),
        ],
    );
}

#[test]
fn a_no_break_space_is_named_whether_it_breaks_the_file_or_changes_its_meaning() {
    let configs = [
        ("version:~1\nfail-on:~error\n", 1),
        ("version: 1\nfail-on:~error\n", 2),
        ("version: 1\nfail-on~: error\n", 2),
        ("version: 1\nfail-on: error~\n", 2),
        ("rules:\n~~job-ttl-race: off\n", 2),
        ("version: 1\n~~# a comment\nfail-on: error\n", 2),
        ("exclude:\n  -~a\n  -~b\n", 2),
        ("ignore:\n  - {rule: job-ttl-race, reason:~x}\n", 2),
        // These parse, but not as they look.
        ("# é\nnamespace: ~shop\n", 2),
        ("exclude: [é,~b]\n", 1),
        ("exclude:\n- a\n ~- b\n", 3),
        ("placeholders:\n  ~<A>: b\n", 2),
        ("mirrors:\n  a~: b\n", 2),
    ];
    for (space, code) in [
        ("\u{a0}", "00A0"),
        ("\u{202f}", "202F"),
        ("\u{2007}", "2007"),
    ] {
        for (config, line) in configs {
            assert_refused(
                &format!("a no-break space (U+{code})"),
                &[(&config.replace('~', space), line)],
            );
        }
    }
}

#[test]
fn a_pasted_code_fence_is_named() {
    assert_refused(
        "a Markdown code fence (```) is not YAML; remove this line",
        &[
            ("```yaml\nversion: 1\n```\n", 1),
            ("version: 1\n```\n", 2),
            ("rules:\n  ```\n  job-ttl-race: off\n  ```\n", 2),
        ],
    );
}

#[test]
fn tabs_no_break_spaces_and_fences_that_do_no_harm_are_accepted_and_never_blamed() {
    let config = "\
# a\tcomment:\u{a0}with ```
namespace: shop\t# here\u{a0}too
placeholders: {\"<A\u{a0}B>\": '\u{a0}a\tb'}
ignore:
  - rule: controller-lockout
    reason: live\u{a0}since May - see:\u{a0}the wiki
  - rule: job-ttl-race
    reason: |
      ```
      \t- key:\u{a0}value
      \u{a0}```
";
    let run = configured(config).run("lint");
    assert_eq!(run.code, 0, "{}", run.screen());
    assert_refused(
        "unknown field `exlude`",
        &[(&format!("{config}exlude: [a]\n"), 12)],
    );
}

#[test]
fn a_rule_file_gets_the_same_help() {
    let project = configured("rule-files: [own.yaml]");
    let files = [
        "version: 1\nname: own\nkinds:\n\t- {group: a, kinds: [A]}\n",
        "version: 1\nname: own\nkinds:\n  - {group: \u{a0}a, kinds: [A]}\n",
        "```yaml\nversion: 1\nname: own\n```\n",
    ];
    let screens = files.map(|file| {
        project.write("own.yaml", file);
        project.run("lint").screen()
    });
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn suppressions_are_counted_and_unused_ones_reported() {
    let project = configured(
        "ignore:\n  - {rule: controller-lockout, resource: Deployment/argocd-redis, reason: live since May}\n  - {rule: job-ttl-race, reason: x}",
    );
    project.write(
        "other/a.yaml",
        core(
            "ConfigMap/it",
            "sync-waves=1,wavelint/ignore=misspelt-annotation: read by our own script",
        ),
    );
    project.write(
        "other/b.yaml",
        core("ConfigMap/b", "wavelint/ignore=misspelt-annotation: stale"),
    );
    let hidden = project.run("lint --fail-on warning --fix").screen();
    project.edit("other/b.yaml", ": stale", "");
    insta::assert_snapshot!(format!("{hidden}\n{}", project.run("lint").screen()));
}

#[test]
fn a_baseline_survives_moved_lines_and_hides_nothing_new() {
    let project = configured("baseline: accepted.json");
    assert_eq!(project.run("lint --write-baseline accepted.json").code, 0);
    project.write(
        "deploy/argocd/all.yaml",
        format!("# Moved down.\n{SELF_MANAGED}"),
    );
    assert_eq!(project.report("")["summary"]["baselined"], 1);
    project.write(
        "deploy/argocd/new.yaml",
        core("ConfigMap/it", "sync-waves=1"),
    );
    expect(
        project.report(""),
        &["warning misspelt-annotation ConfigMap/it"],
    );
    let over_a_manifest = project.run("lint --write-baseline deploy/argocd/new.yaml");
    assert_eq!(over_a_manifest.code, 2);
}

#[test]
fn a_further_cause_is_not_hidden_by_the_baseline() {
    let pod = "containers: [{name: main, image: app, envFrom: [{secretRef: {name: a}}, {secretRef: {name: b}}]}]";
    let web = workload("Deployment/web", "", pod);
    let project = Project::with(&[
        ("web.yaml", &web),
        ("a.yaml", &core("Secret/a", "1")),
        ("b.yaml", &core("Secret/b", "")),
    ]);
    project.run("lint --write-baseline accepted.json");
    assert_eq!(project.run("lint --baseline accepted.json").code, 0);
    project.write("b.yaml", core("Secret/b", "2"));
    assert_eq!(project.run("lint --baseline accepted.json").code, 1);
}

/// These files are in version 1 of each format. They must keep opening, so they are never regenerated.
#[test]
fn stored_files_of_version_1_still_open() {
    let project = Project::from_testdata("stored-v1");
    project.write("argocd.yaml", SELF_MANAGED);
    let report = project.report("argocd.yaml");
    assert!(findings(&report).is_empty(), "{report:#}");
    assert_eq!(report["summary"]["baselined"], 1);
    let run = project.run("lint argocd.yaml --no-config --emit-patch");
    assert!(run.err.starts_with("wrote wavelint-overlay"), "{}", run.err);
}

#[test]
fn a_rule_file_with_a_mistake_gets_a_warning_and_still_applies() {
    let project = configured("rule-files: [own.yaml]");
    project.write(
        "own.yaml",
        "\
version: 1
name: own
built-in: {objects: [Secret/argocd-redis]}
kinds:
  - group: cert-manager.io
    kinds: [certificate]
    makes: [{kind: secret, name: a}, {kind: Secret, name: b}, {kind: '{kind}', name: c}]
  - {group: acid.zalan.do, kinds: [postgresql]}
  - {group: example.com, kinds: [widget], needs: [{group: apps, kind: Deploymnet, name: d}]}
tools:
  - {programs: [bounce], commands: [{disrupts: restart}, {disrupts: deletes}]}
",
    );
    insta::assert_snapshot!(project.run("lint").screen());
}
