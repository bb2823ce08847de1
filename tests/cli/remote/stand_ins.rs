//! What is taken for known of a source that was not read.

use super::{application, local, repository};
use crate::support::manifests::{application_health, object};
use crate::support::{Project, alarms, all_findings, findings};

const HEALTH_KEY: &str = "resource.customizations.health.argoproj.io_Application";
const LATE_KIND: [&str; 1] = ["warning need-in-later-application Certificate/shop"];

fn chart(name: &str, version: &str, helm: &str) -> String {
    format!(
        "{{repoURL: 'https://charts.example.com', chart: {name}, targetRevision: {version}, helm: \
         {{{helm}}}}}"
    )
}

fn install_url(version: &str) -> String {
    format!("https://raw.githubusercontent.com/argoproj/argo-cd/{version}/manifests/install.yaml")
}

/// A root whose Application `shop` holds a Certificate, one wave before the Application `operator`.
fn with_late_operator(source: &str) -> Project {
    repository(&[
        ("root.yaml", &application("root", "", &local("apps"), "")),
        (
            "apps/shop.yaml",
            &application("shop", "1", &local("shop"), ""),
        ),
        (
            "apps/operator.yaml",
            &application("operator", "2", source, ""),
        ),
        (
            "shop/it.yaml",
            &object("cert-manager.io/v1", "Certificate/shop", "", ""),
        ),
        ("settings/it.yaml", &application_health()),
    ])
}

#[test]
fn a_well_known_source_is_recognised_in_every_layout_and_gives_only_a_warning() {
    let wrapper = "apiVersion: v2\nname: operator\nversion: 1.0.0\ndependencies: [{name: cert-manager, alias: certs, repository: 'https://example.com'}]";
    let layouts = [
        (
            chart(
                "cert-manager",
                "1.0.0",
                "parameters: [{name: crds.enabled, value: 'true'}]",
            ),
            "README.md",
            "",
        ),
        (local("operator"), "Chart.yaml", wrapper),
        (
            local("operator"),
            "kustomization.yaml",
            "helmCharts: [{name: cert-manager, repo: 'https://example.com', valuesInline: {installCRDs: true}}]",
        ),
        (
            local("operator"),
            "kustomization.yaml",
            "resources: ['https://github.com/cert-manager/cert-manager/releases/download/v1.0.0/cert-manager.yaml']",
        ),
    ];
    for (source, file, text) in layouts {
        let project = with_late_operator(&source);
        project.write(&format!("operator/{file}"), text);
        project.edit(
            "settings/it.yaml",
            "data: {",
            "data: {kustomize.buildOptions: --enable-helm, ",
        );
        project.write("operator/values.yaml", "certs: {crds: {enabled: true}}");
        let report = project.report("");
        assert_eq!(alarms(&report), LATE_KIND, "{source} {text}");
        assert!(
            report["findings"][0]["related"]
                .to_string()
                .contains("\"operator\"")
        );
        project.run("lint --fix");
        assert!(project.alarms("").is_empty());
    }
}

#[test]
fn a_chart_whose_crds_are_off_or_come_from_elsewhere_is_not_waited_for() {
    let project = with_late_operator(&chart("kube-prometheus-stack", "1.0.0", ""));
    project.write(
        "shop/it.yaml",
        object("monitoring.coreos.com/v1", "ServiceMonitor/shop", "", ""),
    );
    assert_eq!(project.alarms("").len(), 1);
    project.write(
        "crds.yaml",
        application(
            "crds",
            "",
            &chart("prometheus-operator-crds", "1.0.0", ""),
            "",
        ),
    );
    assert!(project.alarms("").is_empty());
    project.write("crds.yaml", "");
    for helm in [
        "skipCrds: true",
        "values: 'crds: {enabled: false}'",
        "valueFiles: ['https://example.com/values.yaml']",
    ] {
        project.write(
            "apps/operator.yaml",
            application(
                "operator",
                "2",
                &chart("kube-prometheus-stack", "1.0.0", helm),
                "",
            ),
        );
        // Values that cannot be read may leave the CRDs on.
        let alarms = project.alarms("");
        assert_eq!(
            alarms.len(),
            usize::from(!helm.starts_with("valueFiles")),
            "{helm}: {alarms:?}"
        );
        assert!(
            alarms
                .iter()
                .all(|alarm| alarm.starts_with("warning missing-crd"))
        );
    }
}

#[test]
fn what_the_earlier_revision_installed_is_live() {
    let project = with_late_operator(&chart(
        "cert-manager",
        "1.0.0",
        "values: 'installCRDs: true'",
    ));
    project.edit("apps/operator.yaml", "1.0.0", "1.1.0");
    assert_eq!(project.alarms(""), LATE_KIND);
    assert!(project.alarms("--from-git HEAD").is_empty());
}

#[test]
fn the_config_and_a_rule_file_can_say_what_a_source_installs() {
    let project = with_late_operator(&chart("own-certificates", "1.0.0", ""));
    assert!(project.alarms("").is_empty());
    project.write(
        "own.yaml",
        "version: 1\nname: own\nsources: [{charts: [own-*], controller: cert-manager}]",
    );
    for config in [
        "installs: [{application: oper*, api-groups: ['*-manager.io']}]",
        "rule-files: [own.yaml]",
    ] {
        project.write(".wavelint.yaml", config);
        assert_eq!(project.alarms(""), LATE_KIND, "{config}");
    }
    project.write(
        ".wavelint.yaml",
        "installs: [{application: operator, controller: certmanager}]",
    );
    assert!(
        project
            .run("lint")
            .err
            .contains("did you mean `cert-manager`")
    );
}

#[test]
fn argo_cd_s_settings_are_taken_from_values_and_patches() {
    let resources = format!("resources: ['{}']", install_url("v3.1.0"));
    let json_patch =
        format!("- {{op: add, path: /data/{HEALTH_KEY}, value: return obj.status.health}}");
    let ways = [
        (
            chart(
                "argo-cd",
                "8.0.0",
                &format!(
                    "valuesObject: {{configs: {{cm: {{{HEALTH_KEY}: return obj.status.health}}}}}}"
                ),
            ),
            String::new(),
        ),
        (
            local("argocd"),
            format!("{resources}\npatches: [{{path: cm.yaml}}]"),
        ),
        (
            local("argocd"),
            format!(
                "{resources}\npatches: [{{target: {{name: argocd-cm}}, patch: '{json_patch}'}}]"
            ),
        ),
        (
            local("argocd"),
            format!(
                "{resources}\nconfigMapGenerator: [{{name: argocd-cm, behavior: merge, literals: \
                 [{HEALTH_KEY}=return obj.status.health]}}]"
            ),
        ),
    ];
    for (source, kustomization) in ways {
        let project = with_late_operator(&chart(
            "cert-manager",
            "1.0.0",
            "valuesObject: {crds: {enabled: true}}",
        ));
        project.write("settings/it.yaml", "");
        project.write("argocd.yaml", application("argocd", "", &source, ""));
        project.write("argocd/kustomization.yaml", &kustomization);
        project.write("argocd/cm.yaml", application_health());
        let waves_note = "note application-waves-ignored Application/shop".to_string();
        assert_eq!(project.alarms(""), LATE_KIND, "{kustomization}");
        assert!(!findings(&project.report("")).contains(&waves_note));

        for file in ["argocd.yaml", "argocd/kustomization.yaml", "argocd/cm.yaml"] {
            project.write(
                file,
                project
                    .read(file)
                    .replace("argoproj.io_Application", "example.com_Other"),
            );
        }
        assert!(project.alarms("").is_empty(), "{kustomization}");
        assert!(findings(&project.report("")).contains(&waves_note));
    }
}

#[test]
fn argo_cd_s_settings_are_read_beside_other_charts() {
    let project = with_late_operator(&chart(
        "cert-manager",
        "1.0.0",
        "valuesObject: {crds: {enabled: true}}",
    ));
    project.write("settings/it.yaml", "");
    project.write(
        "argocd.yaml",
        application("argocd", "", &local("argocd"), ""),
    );
    let dependencies = ["argo-cd", "redis"]
        .map(|name| format!("{{name: {name}, version: 8.0.0, repository: 'https://example.com'}}"));
    project.write(
        "argocd/Chart.yaml",
        format!(
            "{{apiVersion: v2, name: argocd, version: 1.0.0, dependencies: [{}]}}",
            dependencies.join(", ")
        ),
    );
    let waves_note = "note application-waves-ignored Application/shop".to_string();
    assert!(findings(&project.report("--no-render")).contains(&waves_note));
    project.write(
        "argocd/values.yaml",
        format!("argo-cd: {{configs: {{cm: {{{HEALTH_KEY}: return obj.status.health}}}}}}"),
    );
    assert_eq!(project.alarms("--no-render"), LATE_KIND);
}

#[test]
fn annotations_in_the_values_of_an_unread_chart_are_judged() {
    let server_side = "syncPolicy: {syncOptions: [ServerSideApply=true]}";
    for (job, spec, rule) in [
        (
            "annotations: {ARGO/sync-options: Force=true}",
            server_side,
            "invalid-application",
        ),
        ("annotations: {ARGO/sync-options: Force=true}", "", ""),
        (
            "annotations: {ARGO/sync-options: 'Force=true,Replace=true'}",
            server_side,
            "",
        ),
        (
            "annotations: {ARGO/sync-options: Force=true}, enabled: false",
            server_side,
            "",
        ),
        (
            "annotations: {ARGO/sync-waves: '1'}",
            "",
            "misspelt-annotation",
        ),
        ("annotations: {ARGO/sync-wave: '1'}", "", ""),
        (
            "annotations: {ARGO/hook: Presync}",
            "",
            "unknown-sync-value",
        ),
        ("annotations: {ARGO/hook: '{{ .Values.phase }}'}", "", ""),
    ] {
        let job = job.replace("ARGO", "argocd.argoproj.io");
        let source = chart(
            "shop",
            "1.0.0",
            &format!("valuesObject: {{seed: {{{job}}}, migrate: {{{job}}}}}"),
        );
        let project = repository(&[("shop.yaml", &application("shop", "", &source, spec))]);
        let expected = [format!("warning {rule} Application/shop")];
        assert_eq!(
            all_findings(&project.report("")),
            expected[..usize::from(!rule.is_empty())],
            "{job}"
        );
    }
}

#[test]
fn the_chart_gives_the_version_and_the_parameters() {
    let spec = "spec:\n  generators: []\n  strategy: {type: RollingSync, rollingSync: {steps: \
                [{matchExpressions: []}]}}";
    let enabled = "valuesObject: {configs: {params: \
                   {applicationsetcontroller.enable.progressive.syncs: true}}";
    let table = [
        ("8.0.0", String::new(), Some("rolling-sync-disabled")),
        ("8.0.0", format!("{enabled}}}"), None),
        ("7.4.7", format!("{enabled}}}"), Some("known-defect")),
        (
            "7.4.7",
            format!("{enabled}, global: {{image: {{tag: v3.0.0}}}}}}"),
            None,
        ),
        (
            "8.0.0",
            "valuesObject: {applicationSet: {extraArgs: [--enable-progressive-syncs]}}".into(),
            None,
        ),
    ];
    for (version, helm, rule) in table {
        let project = Project::with(&[
            (
                "argocd.yaml",
                &application("argocd", "", &chart("argo-cd", version, &helm), ""),
            ),
            (
                "set.yaml",
                &object("argoproj.io/v1alpha1", "ApplicationSet/all", "", spec),
            ),
        ]);
        let wanted = Vec::from_iter(rule.map(|rule| format!("warning {rule} ApplicationSet/all")));
        assert_eq!(project.alarms(""), wanted, "{version} {helm}");
    }
}

/// The errors and warnings for a commit that changes upstream's install from one version to another.
fn bump(reference: fn(&str) -> String, old: &str, new: &str, more: &str) -> Project {
    let project = repository(&[
        (
            "argocd.yaml",
            &application("argocd", "", &local("argocd"), ""),
        ),
        (
            "argocd/kustomization.yaml",
            &format!("resources:\n- {}\n{more}", reference(old)),
        ),
    ]);
    project.edit("argocd/kustomization.yaml", old, new);
    project
}

#[test]
fn a_bump_across_the_redis_secret_is_warned_of() {
    let as_base: fn(&str) -> String = |version| {
        format!("github.com/argoproj/argo-cd//manifests/ha/cluster-install?ref={version}")
    };
    let ordered = "patches: [{target: {name: argocd-redis.*}, patch: '- {op: add, path: \
                   /metadata/annotations/argocd.argoproj.io~1sync-wave, value: \"-1\"}'}]";
    let table = [
        ("v2.10.9", "v2.10.10", "", true),
        ("v2.11.0", "v3.0.0", "", true),
        ("v2.8.18", "v2.9.14", "", false),
        ("v2.9.15", "v2.12.0", "", false),
        ("v2.10.9", "stable", "", false),
        ("v2.10.9", "v2.12.3", ordered, false),
    ];
    for (old, new, more, is_warned) in table {
        for reference in [install_url, as_base] {
            let wanted = Vec::from_iter(
                is_warned.then_some("warning controller-lockout Application/argocd"),
            );
            assert_eq!(
                bump(reference, old, new, more).alarms("--from-git HEAD"),
                wanted,
                "{old} {new} {more}"
            );
        }
    }
    let project = bump(install_url, "v2.10.8", "v2.12.3", "");
    insta::assert_snapshot!(project.run("lint --from-git HEAD").screen());
    for config in [
        "argocd: {self-managed: false}",
        "provided: {objects: [Secret/argocd-redis]}",
    ] {
        project.write(".wavelint.yaml", config);
        assert!(project.alarms("--from-git HEAD").is_empty(), "{config}");
    }
}

#[test]
fn a_bump_to_a_crd_that_needs_server_side_apply_is_warned_of() {
    let warning = ["warning crd-too-large Application/argocd"];
    let project = bump(install_url, "v3.2.12", "v3.3.0", "");
    assert_eq!(project.alarms("--from-git HEAD"), warning);
    project.write(
        "argocd.yaml",
        application(
            "argocd",
            "",
            &local("argocd"),
            "syncPolicy: {syncOptions: [ServerSideApply=true]}",
        ),
    );
    assert_eq!(
        project.alarms("--from-git HEAD"),
        ["warning known-defect Application/argocd"]
    );
    assert!(
        bump(install_url, "v3.3.0", "v3.3.1", "")
            .alarms("--from-git HEAD")
            .is_empty()
    );

    for (version, helm, is_warned) in [
        ("9.4.0", "", true),
        ("9.3.5", "", false),
        ("9.4.12", "", false),
        ("9.4.0", "values: 'crds: {install: false}'", false),
    ] {
        project.write(
            "argocd.yaml",
            application("argocd", "", &chart("argo-cd", version, helm), ""),
        );
        assert_eq!(project.alarms("") == warning, is_warned, "{version} {helm}");
    }
}
