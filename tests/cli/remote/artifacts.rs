//! OCI artifacts, ranges of tags, and old downloads.

use super::*;
use crate::support::manifests::core;
use crate::support::server::Registry;

fn using(source: &str) -> Project {
    repository(&[("app.yaml", &application("shop", "", source, ""))])
}

#[test]
#[ignore = "needs helm and docker-registry"]
fn an_oci_url_names_the_artifact_by_tag_range_or_digest() {
    let upstream = Upstream::new();
    let registry = Registry::in_folder(&upstream.files.path(".."));
    let address = format!("oci://{}/charts", registry.address);
    let mut pushed = String::new();
    for version in ["2.0.0", "1.9.0", "1.10.0"] {
        upstream.publish_chart("shop", version, &core(&format!("ConfigMap/v{version}"), ""));
        let mut push = upstream.files.command("helm");
        push.args([
            "push",
            &format!("charts/shop-{version}.tgz"),
            &address,
            "--plain-http",
        ]);
        pushed = crate::support::finish(&mut push, "").screen();
    }
    let digest = pushed
        .split_whitespace()
        .find(|word| word.starts_with("sha256:"))
        .unwrap();
    for (revision, name) in [("1.9.0", "v1.9.0"), ("1.*", "v1.10.0"), (digest, "v1.10.0")] {
        let project = using(&format!(
            "{{repoURL: '{address}/shop', path: ., targetRevision: '{revision}'}}"
        ));
        let run = project.run("render --allow-network");
        assert!(run.out.contains(name), "{revision}: {}", run.screen());
    }
}

#[test]
fn a_range_selects_the_newest_tag_and_pruning_keeps_what_is_in_use() {
    let upstream = Upstream::new();
    for tag in ["v1.10.0", "v1.9.0", "v1.11.0-rc.1", "v2.0.0"] {
        upstream.publish_revision(
            tag,
            &[("shop/it.yaml", &core(&format!("ConfigMap/{tag}"), ""))],
        );
    }
    let project = using(&format!(
        "{{repoURL: '{}', path: shop, targetRevision: '>=1.0 <2'}}",
        upstream.url("base.git")
    ));
    assert!(
        project
            .run("render --allow-network")
            .out
            .contains("name: v1.10.0")
    );
    project.edit("app.yaml", ">=1.0 <2", "v2.0.0");
    for (flag, removed) in [("--prune", "removed 0"), ("--prune=0", "removed 1")] {
        let run = project.run(&format!("fetch {flag}"));
        assert!(run.screen().contains(removed), "{}", run.screen());
    }
    assert!(project.run("render").out.contains("name: v2.0.0"));
}
