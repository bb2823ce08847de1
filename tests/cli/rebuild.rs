//! `plan --bootstrap`.

use serde_json::Value;

use crate::support::manifests::*;
use crate::support::{Project, items, string};

pub const AUTOMATED: &str = "syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}";

fn with_retry(limit: i32) -> String {
    format!(
        "syncPolicy: {{automated: {{}}, syncOptions: [CreateNamespace=true], retry: {{limit: {limit}}}}}"
    )
}

fn widget_crd(at: &str) -> String {
    let spec = "spec: {group: example.com, names: {kind: Widget, plural: widgets}, scope: Namespaced, versions: [{name: v1, served: true, storage: true}]}";
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition/widgets.example.com",
        at,
        spec,
    )
}

fn widget() -> String {
    object("example.com/v1", "Widget/one", "", "")
}

/// A repository in which `root` syncs `apps`, and each other Application syncs the folder of its name.
pub fn repository(apps: &[String], folders: &[(&str, Vec<String>)]) -> Project {
    let project = Project::with(&[
        ("root.yaml", &application("root", "", "apps", AUTOMATED)),
        ("apps/all.yaml", &apps.join("---\n")),
    ]);
    for (folder, manifests) in folders {
        project.write(&format!("{folder}/all.yaml"), manifests.join("---\n"));
    }
    project
}

pub fn automated(name: &str, wave: &str) -> String {
    application(name, wave, name, AUTOMATED)
}

fn bootstrap(project: &Project) -> Value {
    project.run("plan --bootstrap --format json").json()["bootstrap"].clone()
}

fn seeds(bootstrap: &Value) -> Vec<String> {
    let describe = |seed: &Value| {
        let [kind, namespace, name] =
            ["kind", "namespace", "name"].map(|field| string(&seed[field]));
        format!("{kind} {namespace}/{name}")
    };
    items(&bootstrap["seed"]).iter().map(describe).collect()
}

/// A store whose token nothing provides, and `count` Applications that take a Secret from it.
pub fn shops_behind_one_token(count: usize) -> Project {
    let store = object(
        "external-secrets.io/v1",
        "ClusterSecretStore/vault",
        "",
        "spec: {provider: {vault: {auth: {tokenSecretRef: {name: token, namespace: shop, key: token}}}}}",
    );
    let mut apps = vec![application_health(), automated("store", "-1")];
    let names: Vec<String> = (0..count).map(|n| format!("shop-{n}")).collect();
    let mut folders = vec![("store", vec![store])];
    for name in &names {
        let external = object(
            "external-secrets.io/v1",
            &format!("ExternalSecret/{name}"),
            "",
            "spec: {secretStoreRef: {kind: ClusterSecretStore, name: vault}}",
        );
        apps.push(automated(name, "1"));
        folders.push((
            name,
            vec![
                external,
                workload(&format!("Deployment/{name}"), "", &reading(name)),
            ],
        ));
    }
    repository(&apps, &folders)
}

#[test]
fn a_hundred_applications_fit_one_screen_and_one_token_is_one_line() {
    let project = shops_behind_one_token(100);
    insta::assert_snapshot!(project.run("plan --bootstrap").screen());
    let bootstrap = bootstrap(&project);
    assert_eq!(bootstrap["verdict"], "converges");
    assert_eq!(seeds(&bootstrap), ["Secret shop/token"]);
    let kinds = items(&bootstrap["missing_kinds"]).iter();
    let kinds: Vec<&str> = kinds.map(|kind| string(&kind["kind"])).collect();
    assert_eq!(kinds, ["ClusterSecretStore", "ExternalSecret"]);
}

#[test]
fn a_hundred_waves_fit_one_screen() {
    let names: Vec<String> = (0..100).map(|n| format!("app-{n}")).collect();
    let mut apps = vec![application_health()];
    let mut folders = Vec::new();
    for (wave, name) in names.iter().enumerate() {
        apps.push(automated(name, &wave.to_string()));
        folders.push((name.as_str(), vec![core(&format!("ConfigMap/{name}"), "")]));
    }
    insta::assert_snapshot!(repository(&apps, &folders).run("plan --bootstrap").screen());
}

/// `shop` needs a CRD that `operator` applies only after so many waves of slow Deployments.
pub fn late_crd(shop_policy: &str, slow_waves: usize) -> Project {
    let mut operator = vec![widget_crd(&slow_waves.to_string())];
    for wave in 0..slow_waves {
        operator.push(workload(
            &format!("Deployment/step-{wave}"),
            &wave.to_string(),
            IDLE,
        ));
    }
    repository(
        &[
            automated("operator", ""),
            application("shop", "", "shop", shop_policy),
        ],
        &[("operator", operator), ("shop", vec![widget()])],
    )
}

#[test]
fn an_application_converges_only_if_its_retries_outlast_its_crd() {
    for (policy, slow_waves, verdict) in [
        (AUTOMATED.into(), 1, "converges"),
        (with_retry(0), 1, "stalls"),
        (with_retry(1), 1, "stalls"),
        // Whether five retries are enough depends on how fast the pods start.
        (AUTOMATED.into(), 8, "unknown"),
        (AUTOMATED.into(), 20, "stalls"),
        (with_retry(30), 20, "converges"),
        (with_retry(-1), 20, "converges"),
        // A person tries again.
        ("syncPolicy: {}".into(), 20, "converges"),
    ] {
        let found = bootstrap(&late_crd(&policy, slow_waves));
        assert_eq!(
            found["verdict"], verdict,
            "{policy} after {slow_waves} waves"
        );
    }
    insta::assert_snapshot!(
        "gives_up",
        late_crd(AUTOMATED, 20).run("plan --bootstrap").screen()
    );
    insta::assert_snapshot!(
        "retries",
        late_crd(AUTOMATED, 1).run("plan --bootstrap").screen()
    );
}

#[test]
fn a_wave_that_waits_for_a_later_one_stalls_only_with_a_health_check() {
    let folders = [
        (
            "shop",
            vec![workload("Deployment/web", "", &reading("login"))],
        ),
        ("secrets", vec![core("Secret/login", "")]),
    ];
    let children = [automated("shop", "1"), automated("secrets", "2")];
    let with_settings =
        |settings: String| repository(&[&children[..], &[settings]].concat(), &folders);
    let waiting = with_settings(application_health());
    insta::assert_snapshot!(waiting.run("plan --bootstrap").screen());
    assert_eq!(
        bootstrap(&with_settings(core("ConfigMap/argocd-cm", "")))["verdict"],
        "converges"
    );
    assert_eq!(
        bootstrap(&repository(&children, &folders))["verdict"],
        "unknown"
    );
}

#[test]
fn two_applications_that_wait_for_each_other_stall() {
    let half = |own: &str, other: &str| {
        vec![
            workload(&format!("Deployment/{own}"), "", &reading(other)),
            core(&format!("Secret/{own}"), "1"),
        ]
    };
    let project = repository(
        &[automated("left", ""), automated("right", "")],
        &[
            ("left", half("left", "right")),
            ("right", half("right", "left")),
        ],
    );
    insta::assert_snapshot!(project.run("plan --bootstrap").screen());
}

#[test]
fn what_was_not_read_leaves_the_verdict_open() {
    let set = object(
        "argoproj.io/v1alpha1",
        "ApplicationSet/previews",
        "",
        "spec: {generators: [{pullRequest: {}}], template: {metadata: {name: x}, spec: {project: default, destination: {}}}}",
    );
    let far = application("far", "", "far, targetRevision: v1", AUTOMATED);
    let project = repository(
        &[automated("shop", ""), far, set],
        &[("shop", vec![widget()])],
    );
    insta::assert_snapshot!(project.run("plan --bootstrap").screen());
}

#[test]
fn each_cluster_has_its_own_seeds_and_verdict() {
    let edge = application("edge", "", "edge", "syncPolicy: {automated: {}}").replace(
        "destination: {name: in-cluster, ",
        "destination: {server: 'https://user:hunter2@edge.example.com', ",
    );
    let claim = object(
        "v1",
        "PersistentVolumeClaim/data",
        "",
        "spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
    );
    let project = repository(
        &[automated("secrets", ""), edge],
        &[
            ("secrets", vec![core("Secret/login", "")]),
            (
                "edge",
                vec![workload("Deployment/web", "", &reading("login")), claim],
            ),
        ],
    );
    insta::assert_snapshot!(project.run("plan --bootstrap").screen());
    for command in [
        "plan --bootstrap --format json",
        "graph --format html",
        "graph --map",
    ] {
        assert!(!project.run(command).out.contains("hunter2"), "{command}");
    }
}

#[test]
fn what_the_config_provides_is_no_seed() {
    let project = shops_behind_one_token(1);
    project.write(
        ".wavelint.yaml",
        "provided: {objects: [Secret/shop/token], api-groups: [external-secrets.io]}",
    );
    let bootstrap = bootstrap(&project);
    assert_eq!(seeds(&bootstrap), [""; 0]);
    assert_eq!(bootstrap["missing_kinds"], serde_json::json!([]));
}

#[test]
fn a_cluster_issuer_looks_in_the_namespace_of_an_unfetched_release() {
    let issuer = object(
        "cert-manager.io/v1",
        "ClusterIssuer/ca",
        "",
        "spec: {ca: {secretName: root}}",
    );
    let project = repository(
        &[automated("certs", ""), automated("issuers", "")],
        &[("issuers", vec![issuer])],
    );
    project.write(
        "certs/kustomization.yaml",
        "helmCharts: [{name: cert-manager, repo: 'https://charts.jetstack.io', version: v1.16.0, namespace: pki}]",
    );
    assert_eq!(seeds(&bootstrap(&project)), ["Secret pki/root"]);
}

#[test]
fn a_rebuild_has_no_earlier_state() {
    let run = shops_behind_one_token(1).run("plan --bootstrap --from-git HEAD");
    assert!(run.err.contains("cannot be used with"), "{}", run.err);
}

#[test]
fn an_unread_application_counts_although_a_read_one_has_its_name() {
    let far = application("shop", "", "far, targetRevision: v1", AUTOMATED);
    let project = repository(
        &[automated("shop", ""), automated("more", "")],
        &[
            ("shop", vec![core("Secret/login", "")]),
            ("more", vec![far]),
        ],
    );
    let found = bootstrap(&project);
    assert_eq!(found["verdict"], "unknown");
    assert_eq!(found["clusters"][0]["unread"][0]["name"], "shop");
}

#[test]
fn two_roots_of_one_name_are_not_one_cluster() {
    let project = repository(
        &[automated("shop", "")],
        &[("shop", vec![core("Secret/login", "")])],
    );
    project.write(
        "staging/root.yaml",
        application("root", "", "other", AUTOMATED),
    );
    project.write("other/all.yaml", core("ConfigMap/it", ""));
    let screen = project.run("plan --bootstrap").out;
    assert!(
        screen.contains("unknown, because two Applications have the same name"),
        "{screen}"
    );
}

#[test]
fn a_broken_file_and_piped_applications_are_each_one_unread_source() {
    let unread = |bootstrap: &Value| bootstrap["clusters"][0]["unread"].to_string();
    let project = repository(
        &[automated("shop", "")],
        &[("shop", vec![core("Secret/login", "")])],
    );
    let piped = project.pipe(&automated("shop", ""), "plan - --bootstrap --format json");
    assert_eq!(
        unread(&piped.json()["bootstrap"]),
        r#"[{"name":"shop","reason":"not-followed"}]"#
    );
    project.write(
        "shop/broken.yaml",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: 'x",
    );
    assert_eq!(
        unread(&bootstrap(&project)),
        r#"[{"name":"shop","reason":"broken"}]"#
    );
}

#[test]
fn a_project_that_only_its_own_application_brings_must_be_there_first() {
    let team = object("argoproj.io/v1alpha1", "AppProject/team", "", "");
    let shop = application("shop", "", "shop", &format!("project: team, {AUTOMATED}"));
    let inside = repository(std::slice::from_ref(&shop), &[("shop", vec![team.clone()])]);
    assert_eq!(seeds(&bootstrap(&inside)), ["AppProject shop/team"]);
    let beside = repository(&[shop, team], &[("shop", vec![core("Secret/login", "")])]);
    assert_eq!(seeds(&bootstrap(&beside)), [""; 0]);
}

#[test]
fn an_application_waits_for_the_registration_of_its_cluster() {
    let to_edge = |manifest: String| {
        manifest.replace(
            "destination: {name: in-cluster, ",
            "destination: {name: edge, ",
        )
    };
    for (wave, verdict) in [("-1", "converges"), ("1", "stalls")] {
        let registration = object(
            "v1",
            "Secret/edge",
            wave,
            "stringData: {name: edge, server: 'https://edge.example.com'}",
        )
        .replace(
            "metadata:\n",
            "metadata:\n  labels: {argocd.argoproj.io/secret-type: cluster}\n",
        );
        let apps = [
            application_health(),
            registration,
            to_edge(automated("shop", "")),
        ];
        let found = bootstrap(&repository(
            &apps,
            &[("shop", vec![workload("Deployment/web", "", IDLE)])],
        ));
        assert_eq!(found["verdict"], verdict, "wave {wave}");
        assert_eq!(found["clusters"][1]["registered"], true);
    }
}

#[test]
fn a_race_of_seconds_is_no_certain_stall() {
    assert_eq!(
        bootstrap(&late_crd(&with_retry(0), 0))["verdict"],
        "unknown"
    );
}

/// A RollingSync in which `first` needs a Secret of `second`, and no step selects `third`.
fn rolling_sync(progressive_syncs: bool) -> Project {
    let step =
        |name| format!("{{matchExpressions: [{{key: app, operator: In, values: [{name}]}}]}}");
    let spec = format!(
        "spec:
  generators: [{{list: {{elements: [{{app: first}}, {{app: second}}, {{app: third}}]}}}}]
  strategy: {{type: RollingSync, rollingSync: {{steps: [{}, {}]}}}}
  template:
    metadata: {{name: '{{{{app}}}}', labels: {{app: '{{{{app}}}}'}}}}
    spec:
      project: default
      source: {{repoURL: https://git.example.com/ops.git, path: '{{{{app}}}}'}}
      destination: {{name: in-cluster, namespace: shop}}
      {AUTOMATED}",
        step("first"),
        step("second")
    );
    let pod = format!(
        "containers: [{{name: main, image: argocd:v3.0.0, args: [argocd-applicationset-controller, \
         --enable-progressive-syncs={progressive_syncs}]}}]"
    );
    repository(
        &[
            object("argoproj.io/v1alpha1", "ApplicationSet/all", "", &spec),
            workload("Deployment/argocd-applicationset-controller", "", &pod),
        ],
        &[
            (
                "first",
                vec![workload("Deployment/web", "", &reading("login"))],
            ),
            ("second", vec![core("Secret/login", "")]),
            ("third", vec![core("ConfigMap/it", "")]),
        ],
    )
}

#[test]
fn the_steps_of_a_rolling_sync_count_only_if_progressive_syncs_are_on() {
    insta::assert_snapshot!(rolling_sync(true).run("plan --bootstrap").screen());
    let ignored = rolling_sync(false);
    assert_eq!(bootstrap(&ignored)["verdict"], "converges");
    assert_eq!(ignored.report(".")["summary"]["errors"], 0);
}

#[test]
fn nothing_waits_for_the_project_that_the_root_itself_needs() {
    let in_project =
        |application: String| application.replace("project: default", "project: platform");
    let spec = "spec: {sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}";
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition/widgets.example.com",
        "",
        "spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}}",
    );
    let settings = vec![
        object("argoproj.io/v1alpha1", "AppProject/platform", "", spec),
        object("example.com/v1", "Widget/one", "", ""),
    ];
    let project = repository(
        &[automated("settings", ""), in_project(automated("crds", ""))],
        &[("settings", settings), ("crds", vec![crd])],
    );
    let has_stall = || {
        project
            .alarms("")
            .iter()
            .any(|alarm| alarm.starts_with("error"))
    };
    assert!(has_stall());
    project.write("root.yaml", in_project(project.read("root.yaml")));
    assert!(!has_stall(), "{:?}", project.alarms(""));
    assert!(
        seeds(&bootstrap(&project))
            .iter()
            .any(|seed| seed.ends_with("/platform"))
    );
}
