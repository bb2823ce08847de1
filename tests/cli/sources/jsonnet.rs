//! Jsonnet is evaluated as Argo CD does it, within limits.

use super::*;

fn evaluating(program: &str) -> Project {
    repository(&[("shop.yaml", &shop("")), ("shop/main.jsonnet", program)])
}

#[test]
fn libraries_variables_and_arguments_reach_the_program() {
    let settings = "directory: {jsonnet: {libs: [vendor], extVars: [{name: app, value: $ARGOCD_APP_NAME}], tlas: [{name: wave, value: '0', code: true}]}}";
    let program = "local secret = import 'secret.libsonnet';
        function(wave) [std.parseYaml(importstr 'web.txt'), secret(std.extVar('app'), wave)]";
    let project = repository(&[
        ("shop.yaml", &shop(settings)),
        ("shop/main.jsonnet", program),
        ("shop/web.txt", &workload("Deployment/web", "", &reading("shop"))),
        ("vendor/secret.libsonnet", "function(name, wave) {apiVersion: 'v1', kind: 'Secret',
            metadata: {name: name, annotations: {'argocd.argoproj.io/sync-wave': std.toString(wave)}}}"),
    ]);
    assert_eq!(project.alarms(""), [""; 0]);
    assert_eq!(skipped(&project), [""; 0]);
    project.edit("shop.yaml", "'0'", "'0 + 1'");
    assert_eq!(project.alarms(""), DEADLOCK);
}

#[test]
fn a_fault_has_its_file_line_and_cause() {
    let table = [
        ("{\n  a: b,\n}", "unknown variable `b`"),
        ("{\n  a: {}.b,\n}", "there is no field `b`"),
        ("{\n  a: ,\n}", "a syntax error"),
        ("{\n  a: error 'hunter2',\n}", "it stops with `error`"),
    ];
    for (program, cause) in table {
        let run = evaluating(program).run("lint");
        let screen = run.screen();
        assert_eq!(run.code, 2, "{screen}");
        assert!(
            screen.contains("shop/main.jsonnet:2") && screen.contains(cause),
            "{screen}"
        );
        assert!(!screen.contains("hunter2"), "{screen}");
    }
}

#[test]
fn nothing_is_imported_from_outside_the_repository() {
    let project = evaluating("{}");
    project.write("../outside.txt", "leaked");
    project.link("shop/link.txt", "../../outside.txt");
    let absolute = project.path("../outside.txt").canonicalize().unwrap();
    for path in [
        "../../outside.txt",
        "link.txt",
        "../.git/HEAD",
        absolute.to_str().unwrap(),
    ] {
        project.write("shop/main.jsonnet", format!("{{apiVersion: 'v1', kind: 'ConfigMap', metadata: {{name: 'it'}}, data: {{it: importstr '{path}'}}}}"));
        let run = project.run("render --show-secrets");
        assert_eq!(run.code, 2, "{path}: {}", run.screen());
        assert!(
            run.err.contains("not in the repository") && !run.screen().contains("leaked"),
            "{}",
            run.screen()
        );
    }
}

#[test]
fn a_program_that_never_ends_is_stopped() {
    let table = [
        ("local f(x) = 1 + f(x); f(1)", "stack overflow"),
        (
            "local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); f(100)",
            "did not finish within 1 s",
        ),
    ];
    for (program, cause) in table {
        let run = evaluating(program).run("lint --render-timeout 1");
        assert_eq!(run.code, 2);
        assert!(run.screen().contains(cause), "{}", run.screen());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_value_is_refused() {
    let run = evaluating("std.repeat(std.repeat('x', 100000), 100000)").run("lint");
    assert_eq!(run.code, 2);
    assert!(run.screen().contains("more memory"), "{}", run.screen());
}
