//! Short ways to write manifests.
//!
//! `at` is a comma-separated list of a wave, a hook type or `key=value` annotations. `fields` is flow YAML.

pub fn object(api_version: &str, id: &str, at: &str, fields: &str) -> String {
    let (kind, name) = id.split_once('/').unwrap();
    let mut text = format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n");
    if !at.is_empty() {
        text += "  annotations:\n";
    }
    for item in at.split_terminator(',') {
        text += &format!("    {}\n", annotation(item));
    }
    format!("{text}{fields}\n")
}

/// One item of `at` as a line of YAML. A key without a slash is Argo CD's, and `+` in its value stands for a comma.
fn annotation(item: &str) -> String {
    match item.split_once('=') {
        Some((key, value)) if key.contains('/') => format!("{key}: \"{value}\""),
        Some((key, value)) => format!("argocd.argoproj.io/{key}: \"{}\"", value.replace('+', ",")),
        None if item.parse::<i64>().is_ok() => format!("argocd.argoproj.io/sync-wave: \"{item}\""),
        None => format!("argocd.argoproj.io/hook: {item}"),
    }
}

/// An object of the core API group, with metadata only.
pub fn core(id: &str, at: &str) -> String {
    object("v1", id, at, "")
}

/// A workload whose pods have the label `app: NAME`.
pub fn workload(id: &str, at: &str, pod: &str) -> String {
    let (kind, name) = id.split_once('/').unwrap();
    let selector = if kind == "Job" {
        String::new()
    } else {
        format!("  selector: {{matchLabels: {{app: {name}}}}}\n")
    };
    let restart = if kind == "Job" && !pod.contains("restartPolicy") {
        "restartPolicy: Never, "
    } else {
        ""
    };
    let template = format!(
        "spec:\n{selector}  template:\n    metadata: {{labels: {{app: {name}}}}}\n    spec: {{{restart}{pod}}}"
    );
    let api_version = if kind == "Job" { "batch/v1" } else { "apps/v1" };
    object(api_version, id, at, &template)
}

/// A pod with one plain container.
pub const IDLE: &str = "containers: [{name: main, image: app}]";

/// A pod that requires a Secret.
pub fn reading(secret: &str) -> String {
    format!(
        "containers: [{{name: main, image: app, envFrom: [{{secretRef: {{name: {secret}}}}}]}}]"
    )
}

/// A pod whose init container runs a shell script.
pub fn running(script: &str) -> String {
    format!(
        "initContainers: [{{name: init, image: tools, command: [sh, -c, {}]}}], {IDLE}",
        serde_json::Value::from(script)
    )
}

/// A Service in front of the workload of the same name.
pub fn service(name: &str, at: &str) -> String {
    object(
        "v1",
        &format!("Service/{name}"),
        at,
        &format!("spec: {{selector: {{app: {name}}}, ports: [{{port: 80}}]}}"),
    )
}

/// An Application that deploys `path` into the namespace `shop`. `spec` holds any further fields.
pub fn application(name: &str, at: &str, path: &str, spec: &str) -> String {
    let source = format!("source: {{repoURL: https://git.example.com/ops.git, path: {path}}}");
    object(
        "argoproj.io/v1alpha1",
        &format!("Application/{name}"),
        at,
        &format!(
            "spec: {{project: default, {source}, destination: {{name: in-cluster, namespace: shop}}, {spec}}}"
        ),
    )
}

/// The setting that makes a parent wait for its child Applications.
pub fn application_health() -> String {
    object(
        "v1",
        "ConfigMap/argocd-cm",
        "",
        "data: {resource.customizations.health.argoproj.io_Application: return obj.status.health}",
    )
}

/// Argo CD's application controller. `more` holds any further fields of its container.
pub fn controller(kind: &str, at: &str, version: &str, more: &str) -> String {
    let pod = format!(
        "containers: [{{name: main, image: argocd:{version}, args: [argocd-application-controller], {more}}}]"
    );
    workload(&format!("{kind}/argocd-application-controller"), at, &pod)
}

/// Adds fields to a workload's spec.
pub fn with_spec(workload: &str, fields: &str) -> String {
    workload.replacen("spec:\n", &format!("spec:\n  {fields}\n"), 1)
}
