//! What a sync deletes.

use super::*;

const LOST: [&str; 1] = ["error pruned-while-needed Deployment/web"];

/// What becomes of the data has tests of its own.
fn judge_with(project: &Project, flags: &str) -> Value {
    let mut report = project.report(&format!("--from-git HEAD {flags}"));
    report["findings"]
        .as_array_mut()
        .unwrap()
        .retain(|finding| finding["rule"] != "data-deleted");
    report
}

fn judge(project: &Project) -> Value {
    judge_with(project, "")
}

#[test]
fn a_mounted_claim_that_is_dropped_is_as_grave_as_its_pruning_is_sure() {
    let user = web(&mounting("files"));
    let table = [
        (PRUNING, "", "error pruned-while-needed Deployment/web"),
        ("", "", "warning pruned-while-needed Deployment/web"),
        (
            "syncPolicy: {automated: {}}",
            "",
            "note dangling-reference Deployment/web",
        ),
        (
            PRUNING,
            "sync-options=Prune=false",
            "note dangling-reference Deployment/web",
        ),
    ];
    for (policy, annotations, wanted) in table {
        let project = two_applications(
            &[&core("PersistentVolumeClaim/files", annotations), &user],
            &[],
            policy,
        );
        hold(&project, "one", &[&user]);
        assert_eq!(findings(&judge(&project)), [wanted], "{policy}");
    }
}

#[test]
fn a_renamed_secret_is_missed_in_another_application_and_a_moved_one_is_not() {
    let user = web(&reading("db-login"));
    let project = two_applications(&[&core("Secret/db-login", "")], &[&user], PRUNING);
    hold(&project, "one", &[&core("Secret/database", "")]);
    let report = judge(&project);
    assert!(string(&report["findings"][0]["help"]).starts_with("Did you mean `database`?"));
    expect(report, &LOST);
    hold(&project, "two", &[&user, &core("Secret/db-login", "")]);
    expect(judge(&project), &[]);
}

/// The claim of `one` is mounted in `two`, so a finding shows that it is deleted.
fn with_shared_claim(definitions: &[(&str, &str)]) -> Project {
    let project = Project::with(definitions);
    hold(&project, "one", &[&claim("")]);
    hold(&project, "two", &[&web(&mounting("files"))]);
    project.write("two.yaml", application("two", "", "two", PRUNING));
    project.commit();
    project
}

#[test]
fn a_folder_with_the_name_of_its_application_loses_nothing() {
    let definition = application("apps", "", "one", PRUNING);
    let project = with_shared_claim(&[("apps/one.yaml", &definition)]);
    assert_eq!(findings(&judge(&project)), [""; 0]);
    hold(&project, "one", &[]);
    expect(judge(&project), &LOST);
}

#[test]
fn a_dropped_set_or_generator_match_deletes_what_its_applications_held() {
    let spec = "spec:
  generators: [{list: {elements: [{name: one}]}}]
  template:
    metadata: {name: '{{name}}'}
    spec: {source: {repoURL: https://git.example.com/ops.git, path: '{{name}}'}, destination: {name: in-cluster, namespace: shop}}";
    let set = object("argoproj.io/v1alpha1", "ApplicationSet/all", "", spec);
    let preserving = format!("{set}  syncPolicy: {{preserveResourcesOnDeletion: true}}\n");
    for (before, after, is_lost) in [
        (&set, set.replace("{name: one}", ""), true),
        (&set, String::new(), true),
        (&preserving, String::new(), false),
    ] {
        let root = application("root", "", "apps", PRUNING);
        let project = with_shared_claim(&[
            ("root.yaml", &root),
            ("apps/set.yaml", before),
            ("apps/mark.yaml", &core("ConfigMap/mark", "")),
        ]);
        project.write("apps/set.yaml", &after);
        project.tool("rm -r one");
        assert_eq!(
            alarms(&judge(&project)) == LOST,
            is_lost,
            "{before} to {after}"
        );
    }
}

#[test]
fn a_deleted_file_is_a_prune_however_files_are_grouped() {
    let project = Project::with(&[
        ("shop/claim.yaml", &claim("")),
        ("shop/web.yaml", &web(&mounting("files"))),
    ]);
    project.commit();
    project.tool("rm shop/claim.yaml");
    for grouping in ["folder", "file"] {
        assert_eq!(
            alarms(&judge_with(&project, &format!("--group {grouping}"))),
            LOST,
            "{grouping}"
        );
    }
}

#[test]
fn an_owner_that_is_pruned_or_retargeted_takes_its_secret_along() {
    let user = web(&reading("db-login"));
    let owner = external_secret("name: db-login", "vault");
    expect(commit(&[&owner, &user], &[&user]), &LOST);
    expect(
        commit(
            &[&owner, &user],
            &[&external_secret("name: other", "vault"), &user],
        ),
        &LOST,
    );
    expect(
        commit(&[&owner, &user], &[&core("Secret/db-login", ""), &user]),
        &[],
    );
    let no_owner = external_secret("name: db-login, creationPolicy: Orphan", "vault");
    expect(
        commit(&[&no_owner, &user], &[&user]),
        &["warning dangling-reference Deployment/web"],
    );
}

#[test]
fn a_namespace_goes_with_what_another_application_keeps_in_it() {
    for (kept, severity) in [(web(IDLE), "warning"), (claim(""), "error")] {
        let project = two_applications(&[&core("Namespace/shop", "")], &[&kept], PRUNING);
        project.write(
            "one/all.yaml",
            object("rbac.authorization.k8s.io/v1", "ClusterRole/one", "", ""),
        );
        expect(
            judge(&project),
            &[&format!("{severity} pruned-while-needed ConfigMap/two")],
        );
        hold(&project, "two", &[&kept, &core("Namespace/shop", "")]);
        expect(judge(&project), &[]);
    }
}

fn with_finalizer(text: &str) -> String {
    text.replacen(
        "metadata:\n",
        "metadata:\n  finalizers: [example.com/drain]\n",
        1,
    )
}

#[test]
fn a_project_must_outlast_the_applications_that_have_a_finalizer() {
    let project = |wave| object("argoproj.io/v1alpha1", "AppProject/fair", wave, "");
    let child = application("stall", "", "stall", "project: fair");
    let stays = core("ConfigMap/stall", "");
    let removing =
        |project: &str, child: &str| crate::support::upgrade(&[project, child, &stays], &[&stays]);
    expect(
        removing(&project(""), &with_finalizer(&child)),
        &["warning prune-blocked Application/stall"],
    );
    expect(removing(&project(""), &child), &[]);
    expect(removing(&project("-1"), &with_finalizer(&child)), &[]);
    expect(
        removing(&with_finalizer(&project("")), &with_finalizer(&child)),
        &[],
    );
}

#[test]
fn an_operator_must_outlast_the_objects_whose_finalizer_it_clears() {
    let rbac = "rbac.authorization.k8s.io/v1";
    let role = object(
        rbac,
        "Role/operator",
        "",
        "rules: [{apiGroups: [example.com], resources: [queues], verbs: [update]}]",
    );
    let binding = object(
        rbac,
        "RoleBinding/operator",
        "",
        "roleRef: {kind: Role, name: operator}\nsubjects: [{kind: ServiceAccount, name: default, namespace: shop}]",
    );
    let queue = with_finalizer(&object("example.com/v1", "Queue/orders", "", ""));
    let operator = workload("Deployment/operator", "", IDLE);
    let crd = definition("Queue");
    let before: [&str; 5] = [&crd, &role, &binding, &operator, &queue];
    expect(
        commit(&before, &before[..1]),
        &["warning prune-blocked Queue/orders"],
    );
    expect(commit(&before, &before[..4]), &[]);
}

#[test]
fn an_application_with_a_finalizer_takes_what_it_holds_along() {
    for (finalizer, wanted) in [
        (
            "resources-finalizer.argocd.argoproj.io",
            "error pruned-while-needed",
        ),
        ("", "warning dangling-reference"),
    ] {
        let two = application("two", "", "two", PRUNING);
        let one = application("one", "", "one", PRUNING).replacen(
            "metadata:\n",
            &format!("metadata:\n  finalizers: [{finalizer}]\n"),
            1,
        );
        let project = Project::with(&[
            ("apps/all.yaml", &format!("{one}---\n{two}")),
            ("one/all.yaml", &claim("")),
            ("two/all.yaml", &web(&mounting("files"))),
        ]);
        project.commit();
        project.write("apps/all.yaml", two);
        std::fs::remove_dir_all(project.path("one")).unwrap();
        expect(judge(&project), &[&format!("{wanted} Deployment/web")]);
    }
}

#[test]
fn so_does_one_that_a_set_no_longer_generates() {
    for (policy, wanted) in [
        ("", "error pruned-while-needed"),
        (
            "preserveResourcesOnDeletion: true",
            "warning dangling-reference",
        ),
    ] {
        let url = "https://git.example.com/ops.git";
        let template = format!(
            "{{metadata: {{name: '{{{{path.basename}}}}'}}, spec: {{source: {{repoURL: '{url}', path: '{{{{path}}}}'}}, destination: {{name: in-cluster, namespace: shop}}}}}}"
        );
        let spec = format!(
            "spec: {{syncPolicy: {{{policy}}}, generators: [{{git: {{repoURL: '{url}', directories: [{{path: apps/*}}]}}}}], template: {template}}}"
        );
        let set = object("argoproj.io/v1alpha1", "ApplicationSet/all", "", &spec);
        let project = Project::with(&[
            ("set.yaml", &set),
            ("apps/one/all.yaml", &claim("")),
            ("apps/two/all.yaml", &web(&mounting("files"))),
        ]);
        project.commit();
        std::fs::remove_dir_all(project.path("apps/one")).unwrap();
        expect(judge(&project), &[&format!("{wanted} Deployment/web")]);
    }
}

#[test]
fn an_unknown_kind_that_names_the_secret_may_make_it() {
    let user = web(&reading("db-login"));
    let maker = object(
        "example.com/v1",
        "VaultCopy/db",
        "",
        "spec: {into: db-login}",
    );
    expect(
        commit(&[&core("Secret/db-login", ""), &user], &[&maker, &user]),
        &["warning missing-crd VaultCopy/db"],
    );
}
