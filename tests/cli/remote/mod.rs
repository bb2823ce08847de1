//! Remote sources: fetching them, reading them from the cache, and what is done without them.
#![cfg(unix)]

mod artifacts;
mod downloads;
mod gate;
mod layouts;
mod stand_ins;
mod without_remotes;

use crate::support::manifests::object;
use crate::support::server::Server;
use crate::support::{Project, SELF_MANAGED};

const OWN_REPOSITORY: &str = "https://git.example.com/ops.git";

/// An Application in the namespace `argocd`. `sources` and `spec` are flow YAML.
fn application(name: &str, at: &str, sources: &str, spec: &str) -> String {
    let spec = format!(
        "spec:\n  project: default\n  destination: {{name: in-cluster, namespace: {name}}}\n  sources: [{sources}]\n  {spec}"
    );
    object(
        "argoproj.io/v1alpha1",
        &format!("Application/{name}"),
        at,
        &spec,
    )
    .replacen("metadata:\n", "metadata:\n  namespace: argocd\n", 1)
}

/// A source in the linted repository.
fn local(path: &str) -> String {
    format!("{{repoURL: '{OWN_REPOSITORY}', path: {path}}}")
}

/// A committed repository whose remote is [`OWN_REPOSITORY`].
fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.commit();
    project.tool(&format!("git remote add origin {OWN_REPOSITORY}"));
    project
}

/// What others publish, and a server for it.
struct Upstream {
    files: Project,
    server: Server,
}

impl Upstream {
    fn new() -> Self {
        let files = Project::new();
        let server = Server::of(&files.path(""));
        Self { files, server }
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.server.url)
    }

    /// Commits files to `base.git` and tags them.
    fn publish_revision(&self, tag: &str, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.files.write(&format!("base.git/{name}"), text);
        }
        for command in [
            "init -q -b main",
            "add -A",
            "-c user.name=test -c user.email=test@example.com commit -q -m next",
            &format!("tag -f {tag}"),
        ] {
            self.files.tool(&format!("git -C base.git {command}"));
        }
    }

    /// Adds a chart with one template to the repository `charts`.
    fn publish_chart(&self, name: &str, version: &str, template: &str) {
        self.files.write(
            &format!("../{name}/Chart.yaml"),
            format!("apiVersion: v2\nname: {name}\nversion: {version}\n"),
        );
        self.files
            .write(&format!("../{name}/values.yaml"), "wave: 0");
        self.files
            .write(&format!("../{name}/values-late.yaml"), "wave: 1");
        self.files
            .write(&format!("../{name}/templates/all.yaml"), template);
        self.files
            .tool(&format!("helm package ../{name} -d charts"));
        self.files.tool("helm repo index charts");
    }

    /// Publishes Argo CD with the redis hazard as a chart, a git repository and a file.
    fn with_argo() -> Self {
        let upstream = Self::new();
        upstream.publish_chart("argo-cd", "1.0.0", SELF_MANAGED);
        upstream.publish_revision(
            "v1.0.0",
            &[
                ("install/all.yaml", SELF_MANAGED),
                ("install/kustomization.yaml", "resources: [all.yaml]"),
            ],
        );
        upstream.files.write("v1.0.0/install.yaml", SELF_MANAGED);
        upstream
    }
}
