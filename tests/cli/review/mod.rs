//! What a reviewer is told of a change: the data that it deletes, what its sync does, and the manifests.

mod changes;
mod comment;
mod deletion;
mod manifests;

use crate::support::manifests::*;
use crate::support::{Project, items, string};

const PRUNING: &str = "syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}";
const PASSWORD: &str = "hunter2hunter2";

fn claim(name: &str, at: &str) -> String {
    object(
        "v1",
        &format!("PersistentVolumeClaim/{name}"),
        at,
        "spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 10Gi}}}",
    )
}

fn mounting(claim: &str) -> String {
    workload(
        "Deployment/web",
        "",
        &format!(
            "volumes: [{{name: data, persistentVolumeClaim: {{claimName: {claim}}}}}], {IDLE}"
        ),
    )
}

/// The Application `root`, which syncs `apps/all.yaml`, and `shop/all.yaml`, committed.
fn repository(applications: &[&str], shop: &[&str]) -> Project {
    let project = Project::with(&[
        (
            "root.yaml",
            &application("root", "", "apps", PRUNING)
                .replace("namespace: shop", "namespace: argocd"),
        ),
        ("apps/mark.yaml", &core("ConfigMap/apps", "")),
        ("blog/mark.yaml", &core("ConfigMap/blog", "")),
    ]);
    hold(&project, "apps", applications);
    hold(&project, "shop", shop);
    project.commit();
    project
}

fn shop(documents: &[&str]) -> Project {
    repository(&[&application("shop", "", "shop", PRUNING)], documents)
}

fn hold(project: &Project, folder: &str, documents: &[&str]) {
    project.write(&format!("{folder}/all.yaml"), documents.join("---\n"));
}

/// Each change as "application action Kind/name", in the order of the report.
fn actions(project: &Project) -> Vec<String> {
    let mut lines = Vec::new();
    for application in items(&project.run("changes --format json").json()["applications"]) {
        for change in items(&application["resources"]) {
            let [action, kind, name] =
                ["action", "kind", "name"].map(|field| string(&change[field]));
            lines.push(format!(
                "{} {action} {kind}/{name}",
                string(&application["name"])
            ));
        }
    }
    lines
}
