//! Each way in which Argo CD deletes data, and each that keeps it.

use super::*;

const FINALIZER: &str = "metadata:\n  finalizers: [resources-finalizer.argocd.argoproj.io]\n";

fn cascading(name: &str) -> String {
    application(name, "", "shop", PRUNING).replacen("metadata:\n", FINALIZER, 1)
}

fn set(name: &str, elements: &str, policy: &str) -> String {
    let template = format!(
        "{{metadata: {{name: '{{{{name}}}}'}}, spec: {{project: default, source: {{repoURL: 'https://git.example.com/ops.git', path: '{{{{name}}}}'}}, destination: {{name: in-cluster, namespace: shop}}, {PRUNING}}}}}"
    );
    let spec = format!(
        "spec: {{generators: [{{list: {{elements: [{elements}]}}}}], template: {template}, syncPolicy: {{{policy}}}}}"
    );
    object(
        "argoproj.io/v1alpha1",
        &format!("ApplicationSet/{name}"),
        "",
        &spec,
    )
}

/// The level and the message of each finding of the rule.
fn found(project: &Project, rule: &str) -> Vec<String> {
    let report = project.report("--from-git HEAD");
    let of_rule = items(&report["findings"])
        .iter()
        .filter(|finding| finding["rule"] == rule);
    of_rule
        .map(|finding| {
            format!(
                "{}: {}",
                string(&finding["severity"]),
                string(&finding["message"])
            )
        })
        .collect()
}

fn level(project: &Project) -> String {
    found(project, "data-deleted")
        .iter()
        .map(|line| line.split(':').next().unwrap())
        .collect()
}

#[test]
fn a_pruned_claim_is_graded_by_what_stays_and_by_what_protects_it() {
    let (idle, mark) = (
        workload("Deployment/web", "", IDLE),
        core("ConfigMap/mark", ""),
    );
    let class = |policy: &str| {
        object(
            "storage.k8s.io/v1",
            "StorageClass/disk",
            "storageclass.kubernetes.io/is-default-class=true",
            &format!("provisioner: disk\nreclaimPolicy: {policy}"),
        )
    };
    for (at, beside, after, expected) in [
        ("", &mark, &idle, "error"),
        ("", &mark, &claim("files", ""), "error"),
        ("", &mark, &core("ConfigMap/other", ""), "warning"),
        ("sync-options=Prune=false", &mark, &idle, ""),
        ("sync-options=Prune=confirm", &mark, &idle, "warning"),
        ("sync-options=Delete=false", &mark, &idle, "error"),
        ("helm.sh/resource-policy=keep", &mark, &idle, "error"),
        ("", &class("Retain"), &idle, "note"),
        ("", &class("Delete"), &idle, "error"),
    ] {
        let project = shop(&[&claim("data", at), &mounting("data"), beside]);
        hold(&project, "shop", &[after, beside]);
        assert_eq!(level(&project), expected, "{at} {beside} {after}");
    }
}

#[test]
fn protection_counts_only_if_the_base_has_it() {
    let keeping = application("shop", "", "shop", "syncPolicy: {automated: {}}");
    for (before, expected) in [
        (application("shop", "", "shop", PRUNING), "error"),
        (keeping.clone(), ""),
    ] {
        let project = repository(&[&before], &[&claim("data", ""), &mounting("data")]);
        hold(&project, "apps", &[&keeping]);
        hold(&project, "shop", &[&workload("Deployment/web", "", IDLE)]);
        assert_eq!(level(&project), expected);
    }
}

#[test]
fn a_renamed_application_deletes_through_its_finalizer() {
    for (application, at, expected) in [
        (cascading("shop"), "", "error"),
        (cascading("shop"), "sync-options=Delete=confirm", "warning"),
        (cascading("shop"), "sync-options=Delete=false", ""),
        (cascading("shop"), "helm.sh/resource-policy=keep", ""),
        (application("shop", "", "shop", PRUNING), "", ""),
    ] {
        let project = repository(&[&application], &[&claim("data", at)]);
        project.edit("apps/all.yaml", "name: shop", "name: store");
        assert_eq!(level(&project), expected, "{at}");
    }
}

#[test]
fn a_renamed_set_is_told_in_one_sentence_and_acknowledged_claim_by_claim() {
    let project = repository(
        &[&set("all", "{name: shop}", "")],
        &[&claim("data", ""), &claim("logs", "")],
    );
    project.edit("apps/all.yaml", "name: all", "name: every");
    let story = "error: renaming ApplicationSet/all to every deletes Application/shop, whose finalizer deletes PersistentVolumeClaim";
    assert_eq!(
        found(&project, "data-deleted"),
        [format!("{story}/data, 10Gi")]
    );
    assert!(actions(&project).contains(&"shop recreate PersistentVolumeClaim/logs".into()));

    let report = project.report("--from-git HEAD");
    let entry = string(&report["findings"][0]["help"])
        .split('`')
        .find(|part| part.starts_with("- {"))
        .unwrap();
    project.write(".wavelint.yaml", format!("ignore:\n{entry}\n"));
    assert_eq!(
        found(&project, "data-deleted"),
        [format!("{story}/logs, 10Gi")]
    );
}

#[test]
fn a_set_deletes_as_its_own_policy_and_its_controllers_allow() {
    let parameters = |data: &str| {
        object(
            "v1",
            "ConfigMap/argocd-cmd-params-cm",
            "",
            &format!("data: {{{data}}}"),
        )
    };
    let overridable = "applicationsetcontroller.policy: sync, applicationsetcontroller.enable.policy.override: 'true'";
    for (policy, controller, expected) in [
        ("", "", "error"),
        ("preserveResourcesOnDeletion: true", "", ""),
        ("applicationsSync: create-update", "", ""),
        ("applicationsSync: create-delete", "", "error"),
        (
            "applicationsSync: create-update",
            "applicationsetcontroller.policy: sync",
            "error",
        ),
        ("applicationsSync: create-update", overridable, ""),
        ("", "applicationsetcontroller.policy: create-only", ""),
    ] {
        let project = repository(
            &[
                &set("all", "{name: shop}, {name: blog}", policy),
                &parameters(controller),
            ],
            &[&claim("data", "")],
        );
        project.edit("apps/all.yaml", "{name: shop}, ", "");
        assert_eq!(level(&project), expected, "{policy} {controller}");
    }
}

#[test]
fn a_move_between_sets_surely_deletes_and_one_between_applications_may() {
    let project = repository(
        &[
            &set("one", "{name: shop}", ""),
            &set("two", "{name: blog}", ""),
        ],
        &[&claim("data", "")],
    );
    hold(
        &project,
        "apps",
        &[
            &set("one", "", ""),
            &set("two", "{name: blog}, {name: shop}", ""),
        ],
    );
    assert_eq!(
        found(&project, "data-deleted"),
        [
            "error: moving Application/shop from ApplicationSet/one to ApplicationSet/two deletes it, and its finalizer deletes PersistentVolumeClaim/data, 10Gi"
        ]
    );

    let applications = ["shop", "blog"].map(|name| application(name, "", name, PRUNING));
    let project = repository(
        &[&applications[0], &applications[1]],
        &[&claim("data", ""), &core("ConfigMap/mark", "")],
    );
    hold(&project, "shop", &[&core("ConfigMap/mark", "")]);
    hold(&project, "blog", &[&claim("data", "")]);
    assert_eq!(
        found(&project, "data-deleted"),
        ["warning: moving it from shop to blog may prune PersistentVolumeClaim/data, 10Gi"]
    );
}

#[test]
fn a_namespace_takes_even_protected_claims_and_those_of_a_stateful_set() {
    let database = with_spec(
        &workload("StatefulSet/db", "", IDLE),
        "volumeClaimTemplates: [{metadata: {name: data}}]",
    );
    for held in [
        claim("data", "sync-options=Prune=false+Delete=false"),
        database.clone(),
    ] {
        let project = shop(&[&core("Namespace/shop", ""), &held]);
        hold(&project, "shop", &[&held]);
        assert_eq!(level(&project), "error");
    }
    let project = shop(&[&database, &core("ConfigMap/mark", "")]);
    hold(&project, "shop", &[&core("ConfigMap/mark", "")]);
    assert_eq!(level(&project), "");
}

#[test]
fn an_application_that_is_pointed_elsewhere_prunes_only_in_its_own_cluster() {
    for (from, to, expected) in [
        ("namespace: shop", "namespace: store", "error"),
        ("path: shop", "path: blog", "error"),
        ("namespace: shop", "namespace: shop, name: east", ""),
    ] {
        let project = shop(&[&claim("data", "")]);
        project.edit("apps/all.yaml", from, to);
        assert_eq!(level(&project), expected, "{to}");
    }
}

#[test]
fn an_emptied_application_deletes_nothing_without_allow_empty() {
    let project = shop(&[&claim("data", "")]);
    hold(&project, "shop", &["# Retired.\n"]);
    assert_eq!(
        project.alarms("--from-git HEAD"),
        ["warning emptied-application Application/shop"]
    );
    project.edit(
        "apps/all.yaml",
        "prune: true",
        "prune: true, allowEmpty: true",
    );
    assert_eq!(level(&project), "warning");
}

#[test]
fn rule_files_say_what_holds_data() {
    let bucket = |spec: &str| {
        object(
            "s3.example.com/v1",
            "Bucket/files",
            "",
            &format!("spec: {{{spec}}}"),
        )
    };
    for (resource, expected) in [
        (bucket("forProvider: {region: eu}"), "warning"),
        (
            bucket("forProvider: {region: eu}, managementPolicies: ['*']"),
            "warning",
        ),
        (
            bucket("forProvider: {region: eu}, managementPolicies: [Observe, Delete]"),
            "warning",
        ),
        (
            bucket("forProvider: {region: eu}, managementPolicies: [Observe, Create]"),
            "",
        ),
        (
            bucket("forProvider: {region: eu}, deletionPolicy: Orphan"),
            "",
        ),
        (bucket("quota: 5Gi"), "warning"),
        (bucket(""), ""),
        (
            object(
                "postgresql.cnpg.io/v1",
                "Cluster/db",
                "",
                "spec: {storage: {size: 1Gi}}",
            ),
            "warning",
        ),
    ] {
        let project = shop(&[&resource, &core("ConfigMap/mark", "")]);
        project.write("own.yaml", "version: 1\nname: own\nkinds: [{group: s3.example.com, kinds: [Bucket], when: [spec.quota], holds-data: {size: '{spec.quota}'}}]");
        project.write(".wavelint.yaml", "rule-files: [own.yaml]");
        hold(&project, "shop", &[&core("ConfigMap/mark", "")]);
        assert_eq!(level(&project), expected, "{resource}");
    }
}

#[test]
fn an_update_can_delete_data_too() {
    let database = |spec: &str| {
        with_spec(
            &workload("StatefulSet/db", "", IDLE),
            &format!("volumeClaimTemplates: [{{metadata: {{name: data}}}}]\n  {spec}"),
        )
    };
    let scaled = |replicas: u8, policy: &str| {
        database(&format!(
            "replicas: {replicas}\n  persistentVolumeClaimRetentionPolicy: {{whenScaled: {policy}}}"
        ))
    };
    let forced = claim("data", "sync-options=Force=true");
    let recreated = "shop recreate PersistentVolumeClaim/data";
    let updated = "shop update PersistentVolumeClaim/data";
    #[rustfmt::skip]
    let table = [
        (claim("data", ""), claim("data", "sync-options=Force=true+Replace=true"), "error", recreated),
        (forced.clone(), forced.replace("Many", "Once"), "error", recreated),
        (forced.clone(), forced.replace("10Gi", "20Gi"), "", updated),
        (claim("data", ""), claim("data", "PreSync"), "error", recreated),
        (claim("data", ""), claim("data", "1"), "", updated),
        (scaled(2, "Delete"), scaled(1, "Delete"), "error", "shop delete PersistentVolumeClaim/data-db-1"),
        (scaled(2, "Retain"), scaled(1, "Retain"), "", "shop update StatefulSet/db"),
    ];
    for (before, after, expected, action) in table {
        let project = shop(&[&before]);
        hold(&project, "shop", &[&after]);
        assert_eq!(level(&project), expected, "{after}");
        assert_eq!(actions(&project)[0], action);
    }
    let project = shop(&[&scaled(1, "Retain"), &mounting("data-db-0")]);
    project.edit("shop/all.yaml", "replicas: 1", "replicas: 0");
    assert_eq!(project.alarms("--from-git HEAD"), [""; 0]);
}

#[test]
fn argo_cd_may_not_delete_itself() {
    let own = controller("StatefulSet", "", "v3.1.0", "");
    let project = shop(&[&own, &core("ConfigMap/mark", "")]);
    hold(&project, "shop", &[&core("ConfigMap/mark", "")]);
    assert_eq!(
        project.alarms("--from-git HEAD"),
        ["error controller-pruned StatefulSet/argocd-application-controller"]
    );

    for (application, expected) in [
        (cascading("shop"), 1),
        (application("shop", "", "shop", PRUNING), 0),
    ] {
        let project = repository(&[&application], &[&own]);
        project.edit("apps/all.yaml", "name: shop", "name: store");
        assert_eq!(found(&project, "controller-pruned").len(), expected);
        hold(&project, "apps", &[]);
        assert!(
            found(&project, "controller-pruned")[0]
                .starts_with("error: root prunes Application/shop")
        );
    }
}

#[test]
fn argo_cd_may_not_stop_itself() {
    let own = with_spec(&controller("StatefulSet", "", "v3.1.0", ""), "replicas: 2");
    let [settings, other] = ["ConfigMap/argocd-cm", "ConfigMap/other"].map(|id| core(id, ""));
    let scaled = |replicas| own.replace("replicas: 2", replicas);
    let table: [(&[&str], &str); 4] = [
        (
            &[&scaled("replicas: 0"), &settings],
            "error controller-pruned StatefulSet/argocd-application-controller",
        ),
        (&[&scaled("replicas: 1"), &settings], ""),
        (
            &[&own, &other],
            "error argocd-settings-hidden ConfigMap/argocd-cm",
        ),
        (&[&own, &settings], ""),
    ];
    for (after, expected) in table {
        let project = shop(&[&own, &settings, &other]);
        hold(&project, "shop", after);
        assert_eq!(project.alarms("--from-git HEAD").join(", "), expected);
    }
}

#[test]
fn a_cascade_into_what_was_not_read_is_not_silent() {
    let remote = set("all", "{name: shop}", "")
        .replace("path: '{{name}}'", "chart: shop, targetRevision: 1.0.0");
    let project = repository(&[&remote], &[]);
    project.edit("apps/all.yaml", "name: all", "name: every");
    assert_eq!(level(&project), "warning");
}

#[test]
fn removing_what_was_not_read_is_a_warning_if_it_cascades() {
    let remote = |application: String| {
        application.replace("path: shop", "chart: shop, targetRevision: 1.0.0")
    };
    let for_unknown_clusters = |policy| {
        set("all", "", policy).replace(
            "list: {elements: []}",
            "clusters: {selector: {matchLabels: {env: prod}}}",
        )
    };
    for (owner, expected) in [
        (remote(cascading("shop")), "warning"),
        (remote(application("shop", "", "shop", PRUNING)), ""),
        (for_unknown_clusters(""), "warning"),
        (
            for_unknown_clusters("preserveResourcesOnDeletion: true"),
            "",
        ),
    ] {
        let project = repository(&[&owner], &[&claim("data", "")]);
        hold(&project, "apps", &[]);
        assert_eq!(level(&project), expected, "{owner}");
    }
}

#[test]
fn an_unread_source_hides_a_prune_only_if_it_changes_too() {
    let with_chart = application("shop", "", "shop", PRUNING).replace(
        "source: {repoURL: https://git.example.com/ops.git, path: shop}",
        "sources: [{repoURL: https://git.example.com/ops.git, path: shop}, {repoURL: https://charts.example.com, chart: db, targetRevision: 1.0.0}]",
    );
    let project = repository(&[&with_chart], &[&claim("data", ""), &mounting("data")]);
    hold(&project, "shop", &[&workload("Deployment/web", "", IDLE)]);
    assert_eq!(level(&project), "error");
    assert!(actions(&project).contains(&"shop delete PersistentVolumeClaim/data".into()));

    project.edit("apps/all.yaml", "1.0.0", "2.0.0");
    assert_eq!(level(&project), "");
    assert_eq!(project.run("lint --from-git HEAD").code, 2);
}

#[test]
fn dropping_an_unread_source_is_a_warning() {
    let local = "{repoURL: https://git.example.com/ops.git, path: shop}";
    let with_chart = |name: &str, policy| {
        let chart = format!(
            "{{repoURL: https://charts.example.com, chart: {name}, targetRevision: 7.0.0}}"
        );
        let sources = format!("sources: [{local}, {chart}]");
        application("shop", "", "shop", policy).replace(&format!("source: {local}"), &sources)
    };
    let keeping = "syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}";
    let table: [(&str, &str, &[&str]); 3] = [
        ("db", PRUNING, &["warning data-deleted Application/shop"]),
        (
            "argo-cd",
            PRUNING,
            &[
                "warning controller-pruned Application/shop",
                "warning data-deleted Application/shop",
            ],
        ),
        ("db", keeping, &[]),
    ];
    for (chart, policy, expected) in table {
        let project = repository(
            &[&with_chart(chart, policy)],
            &[&core("ConfigMap/mark", "")],
        );
        assert_eq!(level(&project), "");
        hold(
            &project,
            "apps",
            &[&application("shop", "", "shop", policy)],
        );
        assert_eq!(
            project.alarms("--from-git HEAD"),
            expected,
            "{chart} {policy}"
        );
    }
}

#[test]
fn an_unread_chart_is_changed_by_a_new_namespace() {
    let remote = cascading("shop").replace("path: shop", "chart: shop, targetRevision: 1.0.0");
    let project = repository(&[&remote], &[]);
    assert_eq!(project.run("lint --from-git HEAD").code, 0);
    project.edit("apps/all.yaml", "namespace: shop", "namespace: store");
    assert_eq!(project.run("lint --from-git HEAD").code, 2);
}

#[test]
fn a_root_that_syncs_its_own_manifest_prunes_itself() {
    let root = application("root", "", "apps", PRUNING).replacen("metadata:\n", FINALIZER, 1);
    let lasting = [core("ConfigMap/mark", ""), cascading("shop")].join("---\n");
    let project = Project::with(&[
        ("apps/root.yaml", &root),
        ("apps/all.yaml", &lasting),
        ("shop/all.yaml", &claim("data", "")),
    ]);
    project.commit();
    project.edit("apps/root.yaml", "name: root", "name: platform");
    assert_eq!(level(&project), "error");

    // The old one then has no source, and so prunes nothing.
    project.edit("apps/root.yaml", "path: apps", "path: platform");
    project.tool("mv apps platform");
    assert_eq!(level(&project), "");
}

#[test]
fn a_set_comes_too_late_for_the_application_that_the_same_sync_prunes() {
    let late = cascading("shop").replace(
        "  name: shop\n",
        "  name: shop\n  annotations: {argocd.argoproj.io/sync-options: PruneLast=true}\n",
    );
    for (application, expected) in [(cascading("shop"), "error"), (late, "warning")] {
        let project = repository(&[&application], &[&claim("data", "")]);
        let set = set("all", "{name: shop}", "").replacen(
            "name: all",
            "name: all\n  namespace: argocd",
            1,
        );
        hold(&project, "apps", &[&set]);
        assert_eq!(level(&project), expected);
    }
}

#[test]
fn a_scale_down_that_argo_cd_passes_over_deletes_nothing() {
    let policy = PRUNING.replace(
        "CreateNamespace=true",
        "CreateNamespace=true, RespectIgnoreDifferences=true",
    );
    let ignoring = format!(
        "{policy}, ignoreDifferences: [{{group: apps, kind: StatefulSet, jsonPointers: [/spec/replicas]}}]"
    );
    let database = with_spec(
        &workload("StatefulSet/db", "", IDLE),
        "replicas: 3\n  volumeClaimTemplates: [{metadata: {name: data}}]\n  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}",
    );
    let project = repository(&[&application("shop", "", "shop", &ignoring)], &[&database]);
    project.edit("shop/all.yaml", "replicas: 3", "replicas: 1");
    assert_eq!(level(&project), "");
}

#[test]
fn a_volume_retains_only_the_data_of_a_claim_that_it_can_bind() {
    let volume = |more: &str| {
        let spec = format!(
            "spec: {{storageClassName: disk, accessModes: [ReadWriteMany], capacity: {{storage: 10Gi}}, {more}}}"
        );
        object("v1", "PersistentVolume/disk", "", &spec)
    };
    let of_class = |name, more: &str| {
        claim(name, "").replace(
            "spec: {",
            &format!("spec: {{storageClassName: disk, {more}"),
        )
    };
    let mark = core("ConfigMap/mark", "");
    for (volume, beside, expected) in [
        (volume(""), &mark, "note"),
        (
            volume("claimRef: {name: data, namespace: shop}"),
            &mark,
            "note",
        ),
        (
            volume("claimRef: {name: data, namespace: blog}"),
            &mark,
            "error",
        ),
        (volume("").replace("10Gi", "1Gi"), &mark, "error"),
        (volume("").replace("Many", "Once"), &mark, "error"),
        (volume(""), &of_class("logs", "volumeName: disk, "), "error"),
    ] {
        let project = shop(&[&volume, beside, &of_class("data", ""), &mounting("data")]);
        hold(
            &project,
            "shop",
            &[&volume, beside, &workload("Deployment/web", "", IDLE)],
        );
        assert_eq!(level(&project), expected, "{volume}{beside}");
    }
}

#[test]
fn a_forced_replace_of_data_is_told_before_the_sync_that_carries_it_out() {
    let forced = claim("data", "sync-options=Force=true+Replace=true");
    let project = shop(&[&core("ConfigMap/mark", "")]);
    hold(&project, "shop", &[&forced]);
    assert_eq!(level(&project), "warning");
    project.commit();
    assert_eq!(level(&project), "note");
}

#[test]
fn a_namespace_or_a_crd_that_becomes_a_hook_takes_data_along() {
    let crd = |at| {
        let spec = "spec: {group: postgresql.cnpg.io, scope: Namespaced, names: {kind: Cluster, plural: clusters}}";
        object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition/clusters.postgresql.cnpg.io",
            at,
            spec,
        )
    };
    let namespace = |at| core("Namespace/shop", at);
    let data = claim("data", "");
    let database = object("postgresql.cnpg.io/v1", "Cluster/data", "", "");
    for (before, after, holder, expected) in [
        (namespace(""), namespace("PreSync"), &data, "error"),
        (
            namespace(""),
            namespace("PreSync,hook-delete-policy=HookSucceeded"),
            &data,
            "error",
        ),
        (
            core("ConfigMap/mark", ""),
            namespace("PreSync"),
            &data,
            "error",
        ),
        (crd(""), crd("PreSync"), &database, "error"),
        (crd(""), crd("PreSync"), &data, ""),
    ] {
        let project = shop(&[&before, holder]);
        hold(&project, "shop", &[&after, holder]);
        assert_eq!(level(&project), expected, "{after}");
        assert_eq!(
            actions(&project)[0].starts_with("shop recreate"),
            !expected.is_empty()
        );
    }
}

#[test]
fn preserving_resources_is_no_sync_option() {
    let misplaced = set("all", "{name: blog}", "").replace(
        "CreateNamespace=true",
        "CreateNamespace=true, preserveResourcesOnDeletion=true",
    );
    let report = repository(&[&misplaced], &[]).report("");
    assert_eq!(report["findings"][0]["severity"], "warning");
    assert!(
        string(&report["findings"][0]["help"]).contains("ApplicationSet's own `spec.syncPolicy`")
    );
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_syncs_itself_is_judged_by_its_lasting_values() {
    let template = set("all", "{{ .Values.elements }}", "").replace("{{name}}", "{{`{{name}}`}}");
    let project = Project::with(&[
        (
            "argo/Chart.yaml",
            "apiVersion: v2\nname: argo\nversion: 1.0.0\n",
        ),
        ("argo/templates/set.yaml", &template),
        ("argo/values.yaml", "elements: '{name: argo}, {name: shop}'"),
        (
            "argo/values-seed.yaml",
            "elements: '{name: shop}, {name: argo}'",
        ),
        ("shop/all.yaml", &claim("data", "")),
    ]);
    project.commit();
    project.edit("argo/values.yaml", ", {name: shop}", "");
    assert_eq!(level(&project), "error");
}
