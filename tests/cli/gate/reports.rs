//! A report is enough to act on.

use super::*;
use crate::support::items;

#[test]
fn a_skip_is_said_in_every_format() {
    let project = committed(&[("ledger.yaml", &ledger("1.0.0", "")), ("ledger.values", "")]);
    for format in ["human", "json", "github", "sarif", "gitlab", "junit"] {
        assert!(
            project
                .run(&format!("lint --format {format}"))
                .out
                .contains("ledger"),
            "{format}"
        );
    }
    let quiet = project.run("lint -q");
    assert!(quiet.out.is_empty() && quiet.err.contains("ledger"));
}

#[test]
fn a_run_that_cannot_start_still_prints_a_report() {
    let project = committed(&[]);
    for format in ["json", "github", "sarif", "gitlab", "junit"] {
        let run = project.run(&format!("lint --from-git absent --format {format}"));
        assert!(
            run.code == 2 && run.out.contains("git does not know the revision"),
            "{}",
            run.screen()
        );
    }
}

#[test]
fn a_workflow_command_in_a_name_stays_text_on_standard_error() {
    let project = committed(&[(
        "shop/##[group]a.yaml",
        &format!("{}data: [", core("ConfigMap/it", "")),
    )]);
    let screen = project.run("lint --format github").screen();
    assert!(
        screen.contains("[group]a.yaml") && !screen.contains("##["),
        "{screen}"
    );
}

#[test]
fn one_line_that_many_applications_sync_is_one_finding_with_an_entry_for_each_in_the_baseline() {
    let project = committed(&[("shop/all.yaml", &deadlock())]);
    let in_cluster = |name| application(name, "", "shop", PRUNING).replace("in-cluster", name);
    project.write("more.yaml", ["east", "west"].map(in_cluster).join("---\n"));
    let report = project.report("");
    assert_eq!(crate::support::alarms(&report), BLOCKED);
    assert_eq!(items(&report["findings"][0]["units"]).len(), 3);
    assert!(
        project
            .run("lint -q")
            .out
            .contains("in shop, east and west:")
    );
    project.run("lint --write-baseline known.json");
    assert_eq!(project.run("lint --baseline known.json").code, 0);
}

#[test]
#[ignore = "needs helm"]
fn a_bump_that_breaks_many_objects_of_a_chart_is_one_finding_at_the_changed_value() {
    let job = workload(
        "Job/seed-{{ . }}",
        "",
        "containers: [{name: seed, image: 'seed:{{ $.Values.tag }}'}]",
    );
    let project = committed(&[
        ("shop/Chart.yaml", CHART),
        ("shop/values.yaml", "colour: red\nsize: 1\ntag: first\n"),
        (
            "shop/templates/jobs.yaml",
            &format!("{{{{ range until 30 }}}}\n---\n{job}{{{{ end }}}}"),
        ),
    ]);
    project.write("shop/values.yaml", "colour: blue\nsize: 1\ntag: second\n");
    let report = project.report("--from-git HEAD");
    assert_eq!(crate::support::alarms(&report).len(), 1);
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["location"]["file"], &finding["location"]["line"]),
        (&"shop/values.yaml".into(), &3.into())
    );
    assert_eq!(items(&finding["related"]).len(), 29);
}

#[test]
#[ignore = "needs helm"]
fn the_cause_of_a_failed_chart_is_shown_with_its_values_masked() {
    let template = r#"{{ fail (printf "a port is required for %s, not %s or %s" .Release.Name .Values.word (b64enc .Values.word)) }}"#;
    let project = committed(&[
        ("shop/Chart.yaml", CHART),
        ("shop/values.yaml", "word: swordfish"),
        ("shop/templates/it.yaml", template),
    ]);
    let errors = project.run("lint").err;
    assert!(
        errors.contains("\"a port is required for shop, not <hidden> or <hidden>\""),
        "{errors}"
    );
}

#[test]
fn a_fix_is_offered_only_if_it_will_change_something() {
    let project = Project::with(&[("all.yaml", &deadlock())]);
    assert!(
        project
            .run("lint all.yaml")
            .out
            .contains("can be fixed automatically")
    );
    let piped = project.pipe(&deadlock(), "lint -").out;
    assert!(
        !piped.contains("automatically") && piped.contains("--emit-patch writes"),
        "{piped}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn the_line_that_emit_patch_gives_makes_argo_cd_sync_the_overlay() {
    let project = committed(&[
        ("shop/all.yaml", &deadlock()),
        ("shop/kustomization.yaml", "resources: [all.yaml]\n"),
    ]);
    let advice = project.run("lint --emit-patch").err;
    let entry = "- ../wavelint-overlay/component";
    assert!(
        advice.contains(&format!(
            "add `{entry}` under `components:` in shop/kustomization.yaml"
        )),
        "{advice}"
    );
    project.write(
        "shop/kustomization.yaml",
        format!("resources: [all.yaml]\ncomponents:\n{entry}\n"),
    );
    assert_eq!(project.alarms(""), [""; 0]);

    let plain = committed(&[("shop/all.yaml", &deadlock())]);
    assert!(
        plain
            .run("lint --emit-patch")
            .err
            .contains("make `path: wavelint-overlay` the source at apps.yaml:5")
    );
}

#[test]
#[ignore = "needs kustomize"]
fn init_writes_the_address_the_plugins_and_the_skips_that_a_repository_needs() {
    let project = committed(&[
        ("shop/kustomization.yaml", "resources: [mark.yaml]"),
        ("wiki/it.yaml", &core("ConfigMap/wiki", "")),
    ]);
    project.edit(
        "apps.yaml",
        "path: shop",
        "path: shop, plugin: {name: builder}",
    );
    project.edit("apps.yaml", "path: blog", "path: blog, plugin: {name: cue}");
    project.write(
        "wiki.yaml",
        application("wiki", "", "wiki", "").replace("git.example.com", "gitea.gitea.svc"),
    );
    project.tool("git remote add origin https://git.example.com/ops.git");
    project.run("init");
    let config = project.read(".wavelint.yaml");
    for entry in [
        "\"https://gitea.gitea.svc/ops.git\": .",
        "\"builder\": kustomize",
        "- {unit: \"blog\"",
    ] {
        assert!(config.contains(&format!("\n  {entry}")), "{config}");
    }
    assert_eq!(project.run("lint --fail-on-skip").code, 0);
}
