//! Sources are built, and ApplicationSets are expanded, as Argo CD does it.
#![cfg(unix)]

mod capabilities;
mod clusters;
mod jsonnet;
mod opaque;
mod plugins;
mod refusals;
mod settings;
mod sites;
mod templates;

use crate::support::manifests::{core, object, reading, workload};
use crate::support::{Project, items, string};

const URL: &str = "https://git.example.com/ops.git";
const DEADLOCK: [&str; 1] = ["error need-in-later-wave Deployment/web"];

/// A committed repository whose remote is [`URL`].
fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.commit();
    project.tool(&format!("git remote add origin {URL}"));
    project
}

/// The Application `shop`, for the folder `shop`. `source` holds further fields of its source.
fn shop(source: &str) -> String {
    let spec = format!(
        "spec:\n  project: default\n  source: {{repoURL: '{URL}', path: shop, {source}}}\n  destination: {{name: in-cluster, namespace: store}}"
    );
    object("argoproj.io/v1alpha1", "Application/shop", "", &spec)
}

/// An ApplicationSet. `spec` is flow YAML.
fn set(spec: &str) -> String {
    object(
        "argoproj.io/v1alpha1",
        "ApplicationSet/all",
        "",
        &format!("spec: {{{spec}}}"),
    )
}

/// A Deployment that needs a Secret of this wave.
fn web_with_secret_in(wave: &str) -> String {
    let secret = core("Secret/login", "1").replace("\"1\"", &format!("\"{wave}\""));
    format!(
        "{}---\n{secret}",
        workload("Deployment/web", "", &reading("login"))
    )
}

/// Writes a chart into `folder`.
fn add_chart(project: &Project, folder: &str, values: &str, template: &str) {
    project.write(
        &format!("{folder}/Chart.yaml"),
        "apiVersion: v2\nname: it\nversion: 1.0.0\n",
    );
    project.write(&format!("{folder}/values.yaml"), values);
    project.write(&format!("{folder}/templates/all.yaml"), template);
}

/// Writes the chart `shop`, which deadlocks if its value `wave` is above 0.
fn add_shop_chart(project: &Project) {
    add_chart(
        project,
        "shop",
        "wave: 0",
        &web_with_secret_in("{{ .Values.wave }}"),
    );
}

fn argocd_cm(data: &str) -> String {
    object(
        "v1",
        "ConfigMap/argocd-cm",
        "",
        &format!("data: {{{data}}}"),
    )
}

/// Each skip of a rendering lint, as "reason unit".
fn skipped(project: &Project) -> Vec<String> {
    let report = project.report("--render");
    let entries = items(&report["summary"]["skipped"]).iter();
    entries
        .map(|entry| format!("{} {}", string(&entry["reason"]), string(&entry["unit"])))
        .collect()
}
