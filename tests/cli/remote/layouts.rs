//! Each way of naming a remote source is fetched once, and then read with no server.

use serde_json::Value;

use super::{Upstream, application, local, repository};
use crate::support::manifests::{core, reading, workload};
use crate::support::server::{PASSWORD, Registry};
use crate::support::{Project, SELF_MANAGED, alarms, items, string};

const LOCKOUT: &str = "error controller-lockout StatefulSet/argocd-application-controller";

/// A chart's template that deadlocks if the value `wave` is above 0.
fn waved() -> String {
    format!(
        "{}---\n{}",
        workload("Deployment/web", "", &reading("login")),
        core("Secret/login", "sync-wave={{ .Values.wave }}")
    )
}

#[track_caller]
fn fetch(project: &Project, flags: &str) {
    let run = project.run(&format!("fetch {flags}"));
    assert_eq!(run.code, 0, "{}", run.screen());
}

/// The report of a lint that has read everything.
#[track_caller]
fn complete_report(project: &Project, flags: &str) -> Value {
    let run = project.run(&format!(
        "lint --render --fail-on-skip --format json {flags}"
    ));
    assert!(run.code < 2, "{}", run.screen());
    run.json()
}

/// The line that a report's first finding is at.
fn line_of_first(project: &Project, report: &Value) -> String {
    let location = &report["findings"][0]["location"];
    let text = project.read(string(&location["file"]));
    text.lines()
        .nth(location["line"].as_u64().unwrap() as usize - 1)
        .unwrap()
        .into()
}

#[test]
#[ignore = "needs kustomize, helm and docker-registry"]
fn the_redis_hazard_is_found_in_every_layout_once_the_servers_have_stopped() {
    let upstream = Upstream::with_argo();
    let registry = Registry::in_folder(&upstream.files.path(".."));
    let oci = format!("{}/charts", registry.address);
    upstream.files.tool(&format!(
        "helm push charts/argo-cd-1.0.0.tgz oci://{oci} --plain-http"
    ));
    let charts = upstream.url("charts");
    let git = upstream.url("base.git");
    let wrapper = |repository: &str| {
        format!(
            "apiVersion: v2\nname: wrapper\nversion: 0.1.0\ndependencies:\n- {{name: argo-cd, version: 1.0.0, repository: '{repository}'}}"
        )
    };
    let inflating = |repository: &str| {
        format!(
            "helmCharts:\n- {{name: argo-cd, version: 1.0.0, repo: '{repository}', releaseName: argocd}}"
        )
    };
    let layouts = [
        (
            format!("{{repoURL: '{charts}', chart: argo-cd, targetRevision: 1.0.0}}"),
            "",
            String::new(),
        ),
        (
            format!("{{repoURL: '{oci}', chart: argo-cd, targetRevision: 1.0.0}}"),
            "",
            String::new(),
        ),
        (
            format!("{{repoURL: '{git}', path: install, targetRevision: v1.0.0}}"),
            "",
            String::new(),
        ),
        (local("argocd"), "Chart.yaml", wrapper(&charts)),
        (
            local("argocd"),
            "Chart.yaml",
            wrapper(&format!("oci://{oci}")),
        ),
        (local("argocd"), "kustomization.yaml", inflating(&charts)),
        (
            local("argocd"),
            "kustomization.yaml",
            inflating(&format!("oci://{oci}")),
        ),
        (
            local("argocd"),
            "kustomization.yaml",
            format!("resources:\n- {git}//install?ref=v1.0.0"),
        ),
        (
            local("argocd"),
            "kustomization.yaml",
            format!("resources:\n- {}", upstream.url("v1.0.0/install.yaml")),
        ),
    ];
    let mut projects = Vec::new();
    for (source, file, text) in &layouts {
        let project = repository(&[("argocd.yaml", &application("argocd", "", source, ""))]);
        if !file.is_empty() {
            project.write(&format!("argocd/{file}"), text);
        }
        fetch(&project, "");
        projects.push(project);
    }
    drop((registry, upstream));

    for (project, layout) in projects.iter().zip(layouts) {
        let report = complete_report(project, "");
        assert_eq!(alarms(&report), [LOCKOUT], "{layout:?}");
        assert_eq!(report["summary"]["argocd_checked"], true);
        assert!(
            line_of_first(project, &report).contains("1.0.0"),
            "{layout:?}"
        );
        // A pinned version is not asked for again, so this needs no server either.
        fetch(project, "");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_finding_shows_the_line_to_change_and_the_rendered_object() {
    let upstream = Upstream::new();
    upstream.publish_chart("shop", "1.0.0", &waved());
    let source = "\n    {repoURL: 'https://charts.example.com', chart: shop,\n     targetRevision: 1.0.0, helm: {valueFiles: [values-late.yaml]}}";
    let project = Project::with(&[
        ("shop.yaml", &application("shop", "", source, "")),
        (
            ".wavelint.yaml",
            &format!(
                "mirrors: {{'https://charts.example.com': '{}'}}",
                upstream.url("charts")
            ),
        ),
    ]);
    let before = project.contents();
    insta::assert_snapshot!(format!(
        "{}\n{}",
        project.run("fetch").screen(),
        project.run("lint --render --fix").screen()
    ));
    assert_eq!(project.contents(), before);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn sources_behind_a_password_use_the_credentials_of_helm_and_git_and_none_is_kept() {
    let upstream = Upstream::with_argo();
    let charts = upstream.url("private/charts");
    let with_password = |path: &str| {
        upstream
            .url(path)
            .replace("//", &format!("//robot:{PASSWORD}@"))
    };
    let project = repository(&[
        (
            "a/app.yaml",
            &application(
                "a",
                "",
                &format!("{{repoURL: '{charts}', chart: argo-cd, targetRevision: 1.0.0}}"),
                "",
            ),
        ),
        (
            "b/kustomization.yaml",
            &format!(
                "resources: ['{}//install?ref=v1.0.0']",
                upstream.url("private/base.git")
            ),
        ),
    ]);
    let refused = project.run("fetch");
    assert_eq!(
        (
            refused.code,
            refused.err.matches("requires credentials").count()
        ),
        (2, 2),
        "{}",
        refused.screen()
    );

    project.tool(&format!(
        "helm repo add own {charts} --username robot --password {PASSWORD}"
    ));
    project.write("../credentials", with_password("") + "\n");
    project.write(
        "../gitconfig",
        format!(
            "[credential]\nhelper = store --file {}",
            project.path("../credentials").display()
        ),
    );
    project.write(
        "c/kustomization.yaml",
        format!(
            "resources: ['{}']",
            with_password("private/v1.0.0/install.yaml")
        ),
    );
    let screen = project.run("fetch").screen() + &project.run("lint --render").screen();
    assert!(
        screen.contains("fetched 3 sources") && !screen.contains(PASSWORD),
        "{screen}"
    );
    for entry in walkdir::WalkDir::new(project.path("../cache")) {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(PASSWORD));
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn fetching_goes_on_until_what_it_uncovers_needs_nothing_more() {
    let upstream = Upstream::new();
    upstream.publish_chart("shop", "1.0.0", &waved());
    let git = upstream.url("base.git");
    let sources = format!(
        "{{repoURL: '{}', chart: shop, targetRevision: 1.0.0, helm: {{valueFiles: ['{}', $values/late.yaml]}}}}, {{repoURL: '{git}', ref: values}}",
        upstream.url("charts"),
        upstream.url("values.yaml")
    );
    upstream.files.write("values.yaml", "wave: 0");
    upstream
        .files
        .write("shop.yaml", application("shop", "", &sources, ""));
    upstream.files.write(
        "patch.yaml",
        "- {op: add, path: /metadata/labels, value: {patched: 'yes'}}",
    );
    upstream.files.write("motd.txt", "Welcome");
    let inner = format!(
        "resources: ['{}']\ncomponents: ['{git}//part']\npatches: [{{path: '{}', target: {{kind: Application}}}}]",
        upstream.url("shop.yaml"),
        upstream.url("patch.yaml")
    );
    let component = format!(
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{{name: motd, files: ['{}']}}]",
        upstream.url("motd.txt")
    );
    upstream.publish_revision(
        "v1.0.0",
        &[
            ("apps/one/kustomization.yaml", &inner),
            ("part/kustomization.yaml", &component),
            ("late.yaml", "wave: 1"),
        ],
    );
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\nspec:\n  \
         generators: [{{git: {{repoURL: '{git}', revision: v1.0.0, directories: [{{path: 'apps/*'}}]}}}}]\n  \
         template:\n    metadata: {{name: '{{{{path.basename}}}}'}}\n    spec: {{source: {{repoURL: '{git}', targetRevision: 1.x, path: '{{{{path}}}}'}}}}"
    );
    let project = repository(&[("set.yaml", &set)]);
    fetch(&project, "");
    drop(upstream);

    let report = complete_report(&project, "");
    assert_eq!(alarms(&report), ["error need-in-later-wave Deployment/web"]);
    assert_eq!(report["findings"][0]["location"]["file"], "set.yaml");
    assert!(project.run("plan --render").out.contains("ConfigMap/motd-"));
}

#[test]
#[ignore = "needs helm"]
fn a_lock_file_decides_a_range_and_a_stale_archive_does_not() {
    let upstream = Upstream::new();
    upstream.publish_chart("shop", "1.0.0", &waved());
    upstream.publish_chart("shop", "1.1.0", &core("ConfigMap/newer", ""));
    let entry = |version: &str| {
        format!(
            "dependencies:\n- {{name: shop, version: '{version}', repository: '{}'",
            upstream.url("charts")
        )
    };
    let project = Project::with(&[
        (
            "Chart.yaml",
            &format!(
                "apiVersion: v2\nname: wrapper\nversion: 0.1.0\n{}, alias: store}}",
                entry("^1.0.0")
            ),
        ),
        ("values.yaml", "store: {wave: 1}"),
    ]);
    fetch(&project, "");
    assert_eq!(complete_report(&project, "")["summary"]["resources"], 1);

    project.write("Chart.lock", format!("{}}}", entry("1.0.0")));
    project.write(
        "charts/shop-1.1.0.tgz",
        std::fs::read(upstream.files.path("charts/shop-1.1.0.tgz")).unwrap(),
    );
    fetch(&project, "");
    let report = complete_report(&project, "");
    assert_eq!(alarms(&report), ["error need-in-later-wave Deployment/web"]);
    assert!(line_of_first(&project, &report).contains("^1.0.0"));
}

#[test]
#[ignore = "needs kustomize"]
fn an_upgrade_is_judged_against_the_earlier_download_and_fixed_in_the_kustomization() {
    let upstream = Upstream::new();
    upstream
        .files
        .write("v1.0.0/install.yaml", core("ConfigMap/argocd-rbac-cm", ""));
    upstream.files.write("v2.0.0/install.yaml", SELF_MANAGED);
    let project = repository(&[
        (
            "argocd.yaml",
            &application("argocd", "", &local("argocd"), ""),
        ),
        (
            "argocd/kustomization.yaml",
            &format!("resources: ['{}']\n", upstream.url("v1.0.0/install.yaml")),
        ),
    ]);
    project.edit("argocd/kustomization.yaml", "v1.0.0", "v2.0.0");
    fetch(&project, "");
    // With only the new version at hand, nothing shows that it brings anything new.
    let run = project.run("lint --render --from-git HEAD");
    assert!(
        run.code == 0 && run.err.contains("fetch --from-git"),
        "{}",
        run.screen()
    );

    fetch(&project, "--from-git HEAD");
    drop(upstream);
    assert_eq!(
        alarms(&complete_report(&project, "--from-git HEAD")),
        [LOCKOUT]
    );
    project.run("lint --render --from-git HEAD --fix");
    assert!(
        project
            .read("argocd/kustomization.yaml")
            .contains("v2.0.0/install.yaml")
    );
    assert!(alarms(&complete_report(&project, "--from-git HEAD")).is_empty());
}

#[test]
#[ignore = "needs kustomize"]
fn a_remote_base_can_be_mapped_to_a_local_folder() {
    let project = Project::with(&[
        (
            "k/kustomization.yaml",
            "resources: ['github.com/example/bases/shop?ref=v1']",
        ),
        (
            ".wavelint.yaml",
            "repositories: {'git@github.com:example/bases.git': ../bases}",
        ),
        ("../bases/shop/kustomization.yaml", "resources: [all.yaml]"),
        ("../bases/shop/all.yaml", SELF_MANAGED),
    ]);
    assert_eq!(
        items(&complete_report(&project, "")["findings"])[0]["location"]["file"],
        "../bases/shop/all.yaml"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_download_is_as_untrusted_as_the_repository() {
    let upstream = Upstream::new();
    let project = Project::with(&[("../private.yaml", SELF_MANAGED)]);
    let private = project.path("../private.yaml");
    upstream
        .files
        .link("base.git/linked/all.yaml", private.to_str().unwrap());
    upstream.publish_revision(
        "v1.0.0",
        &[
            ("linked/kustomization.yaml", "resources: [all.yaml]"),
            (
                "climbing/kustomization.yaml",
                "resources: [../../../../private.yaml]",
            ),
        ],
    );
    for folder in ["linked", "climbing", "../.."] {
        project.write(
            "kustomization.yaml",
            format!(
                "resources: ['{}//{folder}?ref=v1.0.0']",
                upstream.url("base.git")
            ),
        );
        let run = project.run("lint --allow-network");
        assert!(
            run.code == 2 && run.err.contains("leads out of the repository"),
            "{folder}: {}",
            run.screen()
        );
    }
}
