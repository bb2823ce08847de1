//! What one commit breaks, and where its fix goes.

mod options;
mod prunes;
mod references;
mod revision;
mod upgrades;
mod values;

use serde_json::Value;

use crate::support::manifests::*;
use crate::support::{Project, alarms, expect, findings, items, string};

const PRUNING: &str = "syncPolicy: {automated: {prune: true}}";

/// The Applications `one` and `two` with these documents, committed. Both go into the namespace `shop`.
fn two_applications(one: &[&str], two: &[&str], policy: &str) -> Project {
    let applications = ["one", "two"].map(|name| application(name, "", name, policy));
    let project = Project::with(&[("apps.yaml", &applications.join("---\n"))]);
    hold(&project, "one", one);
    hold(&project, "two", two);
    project.commit();
    project
}

/// Replaces what an Application holds.
fn hold(project: &Project, name: &str, documents: &[&str]) {
    let mark = core(&format!("ConfigMap/{name}"), "");
    project.write(
        &format!("{name}/all.yaml"),
        [documents, &[&mark]].concat().join("---\n"),
    );
}

fn judge(project: &Project) -> Value {
    project.report("--from-git HEAD")
}

/// The report on a commit that changes what one Application holds.
fn commit(before: &[&str], after: &[&str]) -> Value {
    let project = two_applications(before, &[], PRUNING);
    hold(&project, "one", after);
    judge(&project)
}

fn web(pod: &str) -> String {
    workload("Deployment/web", "", pod)
}

fn mounting(claim: &str) -> String {
    format!("volumes: [{{name: data, persistentVolumeClaim: {{claimName: {claim}}}}}], {IDLE}")
}

fn claim(spec: &str) -> String {
    object(
        "v1",
        "PersistentVolumeClaim/files",
        "",
        &format!("spec: {{{spec}}}"),
    )
}

fn external_secret(target: &str, store: &str) -> String {
    let spec = format!(
        "spec: {{secretStoreRef: {{name: {store}}}, target: {{{target}}}, data: [{{secretKey: password}}]}}"
    );
    object("external-secrets.io/v1", "ExternalSecret/db", "", &spec)
}

fn definition(kind: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    let spec = format!(
        "spec: {{group: example.com, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}}}}"
    );
    object(
        "apiextensions.k8s.io/v1",
        &format!("CustomResourceDefinition/{plural}.example.com"),
        "",
        &spec,
    )
}
