//! With a base, wavelint blocks what the change breaks and nothing else.

mod hook;
mod proposal;
mod reports;
mod standing;
#[cfg(unix)]
mod strain;
mod unread;

use crate::support::Project;
use crate::support::manifests::*;

const PRUNING: &str = "syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}";
const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";
const BLOCKED: [&str; 1] = ["error need-in-later-wave Deployment/web"];

fn web(secret: &str) -> String {
    workload("Deployment/web", "", &reading(secret))
}

fn deadlock() -> String {
    format!("{}---\n{}", web("login"), core("Secret/login", "1"))
}

/// The Applications `shop` and `blog`, with these files besides, committed.
fn committed(files: &[(&str, &str)]) -> Project {
    let applications = ["shop", "blog"].map(|name| application(name, "", name, PRUNING));
    let project = Project::with(&[
        ("apps.yaml", &applications.join("---\n")),
        ("shop/mark.yaml", &core("ConfigMap/shop", "")),
        ("blog/mark.yaml", &core("ConfigMap/blog", "")),
    ]);
    for (name, text) in files {
        project.write(name, text);
    }
    project.commit();
    project
}

fn stage(project: &Project, name: &str, text: &str) {
    project.write(name, text);
    project.tool(&format!("git add {name}"));
}

fn stage_unrelated(project: &Project) {
    stage(project, "blog/more.yaml", &core("ConfigMap/more", ""));
}

/// An Application whose chart is in no cache.
fn ledger(version: &str, values: &str) -> String {
    let source = format!(
        "repoURL: 'https://charts.example.com', chart: ledger, targetRevision: {version}, helm: {{valueFiles: [$own/ledger.values], valuesObject: {{{values}}}}}"
    );
    let own = "repoURL: 'https://git.example.com/ops.git', ref: own";
    object(
        "argoproj.io/v1alpha1",
        "Application/ledger",
        "",
        &format!(
            "spec: {{project: default, destination: {{name: in-cluster}}, sources: [{{{source}}}, {{{own}}}]}}"
        ),
    )
}
