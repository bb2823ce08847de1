//! `at` is a comma-separated list of a wave, a hook type or `key=value` annotations; `fields` is flow YAML.

pub fn object(api_version: &str, id: &str, at: &str, fields: &str) -> String {
    let (kind, name) = id.split_once('/').unwrap();
    let annotation = |item: &str| match item.split_once('=') {
        Some((key, value)) if key.contains('/') => format!("{key}: \"{value}\""),
        Some((key, value)) => format!("argocd.argoproj.io/{key}: \"{}\"", value.replace('+', ",")),
        None if item.parse::<i64>().is_ok() => format!("argocd.argoproj.io/sync-wave: \"{item}\""),
        None => format!("argocd.argoproj.io/hook: {item}"),
    };
    let annotations: String = at
        .split_terminator(',')
        .map(|item| format!("    {}\n", annotation(item)))
        .collect();
    let heading = if at.is_empty() {
        ""
    } else {
        "  annotations:\n"
    };
    format!(
        "apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n{heading}{annotations}{fields}\n"
    )
}

pub fn core(id: &str, at: &str) -> String {
    object("v1", id, at, "")
}

/// A workload whose pods have the label `app: NAME`.
pub fn workload(id: &str, at: &str, pod: &str) -> String {
    let (kind, name) = id.split_once('/').unwrap();
    let template = format!(
        "spec:\n  template:\n    metadata: {{labels: {{app: {name}}}}}\n    spec: {{{pod}}}"
    );
    object(
        if kind == "Job" { "batch/v1" } else { "apps/v1" },
        id,
        at,
        &template,
    )
}

/// A pod with one plain container.
pub const IDLE: &str = "containers: [{name: main, image: app}]";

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

pub fn service(name: &str, at: &str) -> String {
    object(
        "v1",
        &format!("Service/{name}"),
        at,
        &format!("spec: {{selector: {{app: {name}}}}}"),
    )
}

/// `spec` adds to a source at `path` and a destination namespace `shop`.
pub fn application(name: &str, at: &str, path: &str, spec: &str) -> String {
    let source = format!("source: {{repoURL: https://git.example.com/ops.git, path: {path}}}");
    object(
        "argoproj.io/v1alpha1",
        &format!("Application/{name}"),
        at,
        &format!("spec: {{{source}, destination: {{namespace: shop}}, {spec}}}"),
    )
}

pub fn application_health() -> String {
    object(
        "v1",
        "ConfigMap/argocd-cm",
        "",
        "data: {resource.customizations.health.argoproj.io_Application: return obj.status.health}",
    )
}

/// `more` adds to its container.
pub fn controller(kind: &str, at: &str, version: &str, more: &str) -> String {
    let pod = format!(
        "containers: [{{image: argocd:{version}, args: [argocd-application-controller], {more}}}]"
    );
    workload(&format!("{kind}/argocd-application-controller"), at, &pod)
}

/// Adds fields to a workload's spec.
pub fn with_spec(workload: &str, fields: &str) -> String {
    workload.replacen("spec:\n", &format!("spec:\n  {fields}\n"), 1)
}
