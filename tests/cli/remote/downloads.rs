//! Failures, limits and the cache.

use std::fs;
use std::process::Stdio;

use super::{Upstream, application, repository};
use crate::support::manifests::core;
use crate::support::{Project, SELF_MANAGED};

/// A repository with one Application for the folder `install` of a git repository.
fn syncing(url: &str, revision: &str) -> Project {
    let source = format!("{{repoURL: '{url}', path: install, targetRevision: '{revision}'}}");
    repository(&[("argocd.yaml", &application("argocd", "", &source, ""))])
}

fn with_hazard() -> Upstream {
    let upstream = Upstream::new();
    upstream.publish_revision("v1.0.0", &[("install/all.yaml", SELF_MANAGED)]);
    upstream
}

#[test]
fn lint_alone_never_asks_a_server() {
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "v1.0.0");
    for line in [
        "lint",
        "lint --render",
        "plan --render",
        "hook --render",
        "init",
    ] {
        assert_eq!(project.run(line).code, 0, "{line}");
    }
    assert!(upstream.server.take_requests().is_empty());
    assert_eq!(project.run("lint --allow-network").code, 1);
    assert!(!upstream.server.take_requests().is_empty());
    assert_eq!(project.run("lint --allow-network").code, 1);
    assert!(upstream.server.take_requests().is_empty());
}

#[test]
fn downloads_without_a_cache_folder_are_removed_at_the_end() {
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "v1.0.0");
    let temporary = tempfile::tempdir().unwrap();
    let mut command = project.command("wavelint");
    for variable in [
        "WAVELINT_CACHE_DIR",
        "XDG_CACHE_HOME",
        "LOCALAPPDATA",
        "HOME",
    ] {
        command.env_remove(variable);
    }
    command
        .env("TMPDIR", temporary.path())
        .args(["lint", "--allow-network"]);
    assert_eq!(crate::support::finish(&mut command, "").code, 1);
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_moving_revision_is_renewed_by_fetch_and_its_age_is_told() {
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "main");
    project.run("fetch");
    upstream.publish_revision("v2.0.0", &[("install/all.yaml", &core("ConfigMap/it", ""))]);
    let stale = project.run("lint --allow-network");
    assert!(
        stale.code == 1 && stale.err.contains("at main is less than a day old"),
        "{}",
        stale.screen()
    );
    project.run("fetch");
    assert_eq!(project.run("lint --render").code, 0);
}

#[test]
fn a_commit_is_fetched_by_its_id_whole_or_shortened() {
    let upstream = with_hazard();
    let id = upstream.files.tool("git -C base.git rev-parse HEAD");
    upstream.publish_revision("v2.0.0", &[("install/all.yaml", &core("ConfigMap/it", ""))]);
    for revision in [id.trim(), &id[..8]] {
        assert_eq!(
            syncing(&upstream.url("base.git"), revision)
                .run("lint --allow-network")
                .code,
            1,
            "{revision}"
        );
    }
}

#[test]
fn a_pinned_revision_of_the_own_repository_is_read_once_it_is_fetched() {
    let upstream = with_hazard();
    let url = upstream.url("base.git");
    let project = syncing(&url, "v1.0.0");
    project.tool(&format!("git remote set-url origin {url}"));
    project.write("install/all.yaml", core("ConfigMap/it", ""));
    let before = project.run("lint --render");
    assert!(
        before.code == 0 && before.err.contains("your working tree is used in place of"),
        "{}",
        before.screen()
    );
    assert_eq!(project.run("lint --allow-network").code, 1);
}

#[test]
fn a_fix_never_edits_the_cache() {
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "v1.0.0");
    let run = project.run("lint --allow-network --fix");
    assert!(
        run.err.contains("list it in a kustomization of your own"),
        "{}",
        run.err
    );
    assert_eq!(project.run("lint --render").code, 1);
}

#[test]
fn a_damaged_download_is_never_read_and_is_fetched_again() {
    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes.truncate(50), |bytes| bytes[20] ^= 1];
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "v1.0.0");
    for (damage, ending) in damages
        .into_iter()
        .flat_map(|damage| [(damage, "all.yaml"), (damage, ".record")])
    {
        assert_eq!(project.run("lint --allow-network").code, 1);
        let mut files = walkdir::WalkDir::new(project.path("../cache"))
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let file = files
            .find(|file| file.to_str().unwrap().ends_with(ending))
            .unwrap();
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes);
        fs::write(file, bytes).unwrap();
        let run = project.run("lint --render --fail-on-skip");
        assert!(
            run.code == 2 && run.err.contains("wavelint fetch"),
            "{}",
            run.screen()
        );
    }
}

#[test]
fn processes_and_repositories_share_the_cache() {
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "main");
    let start = |_| {
        project
            .command("wavelint")
            .arg("fetch")
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut process in [(); 4].map(start) {
        assert!(process.wait().unwrap().success());
    }
    let other = syncing(&upstream.url("base.git/"), "main");
    other.link("../cache", project.path("../cache").to_str().unwrap());
    assert_eq!(other.run("lint --render").code, 1);
    assert_eq!(
        project
            .path("../cache/downloads")
            .read_dir()
            .unwrap()
            .count(),
        2
    );
}

#[test]
fn only_allowed_hosts_are_asked_and_the_flag_wins() {
    let upstream = with_hazard();
    let project = syncing(&upstream.url("base.git"), "v1.0.0");
    project.write(".wavelint.yaml", "allowed-hosts: ['127.*']");
    let refused = project.run("fetch --allowed-hosts git.example.com,*.example.org");
    assert!(
        refused.code == 2 && refused.err.contains("is not among the allowed hosts"),
        "{}",
        refused.screen()
    );
    assert!(upstream.server.take_requests().is_empty());
    assert_eq!(project.run("fetch").code, 0);
}

#[test]
fn a_mirror_fills_the_cache_only_for_those_who_use_it() {
    let upstream = with_hazard();
    let project = syncing("https://git.example.com/base.git", "v1.0.0");
    project.write(
        ".wavelint.yaml",
        format!(
            "mirrors: {{'https://git.example.com/': 'file://{}'}}",
            upstream.files.path("").display()
        ),
    );
    assert_eq!(project.run("lint --allow-network").code, 1);
    assert_eq!(
        project.run("lint --render --no-config --fail-on-skip").code,
        2
    );
}

#[test]
fn an_address_or_a_revision_cannot_be_a_flag_a_program_or_a_local_path() {
    let upstream = with_hazard();
    let served = upstream.url("base.git");
    let on_disk = upstream.files.path("base.git").display().to_string();
    let sources = [
        (served.as_str(), "--upload-pack=true"),
        (&served, "main:refs/heads/other"),
        ("--upload-pack=a@b:c", "main"),
        ("ext::true", "main"),
        (&on_disk, "main"),
        (&format!("file://{on_disk}"), "main"),
    ];
    for (url, revision) in sources {
        let run = syncing(url, revision).run("fetch");
        assert!(
            run.code == 2 && run.err.contains("cannot fetch this form"),
            "{url} {revision}: {}",
            run.screen()
        );
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn each_failure_is_told_and_stops_no_other_download() {
    let upstream = Upstream::with_argo();
    upstream.files.write("large.yaml", "#".repeat(2 << 20));
    let project = repository(&[(
        ".wavelint.yaml",
        "fetch: {timeout: 4, max-size: 1}\nallowed-hosts: [127.0.0.1]",
    )]);
    let mut resources = vec![
        upstream.url("large.yaml"),
        upstream.url("moved/v1.0.0/install.yaml"),
    ];
    for (fault, version) in [("absent", "1.0.1"), ("cut", "1.0.2"), ("hang", "1.0.3")] {
        resources.push(upstream.url(&format!("{fault}/v1.0.0/install.yaml")));
        resources.push(upstream.url(&format!("{fault}/base.git//install?ref=v1.0.0")));
        let source = format!(
            "{{repoURL: '{}', chart: argo-cd, targetRevision: {version}}}",
            upstream.url(&format!("{fault}/charts"))
        );
        project.write(
            &format!("{fault}.yaml"),
            application(fault, "", &source, ""),
        );
    }
    project.write(
        "failing/kustomization.yaml",
        format!("resources: {resources:?}"),
    );
    project.write(
        "working/kustomization.yaml",
        format!(
            "resources: ['{}']",
            upstream.url("flaky/v1.0.0/install.yaml")
        ),
    );

    let run = project.run("fetch");
    let address = upstream.server.url.trim_start_matches("http://");
    let port = address.rsplit(':').next().unwrap();
    let lines = run
        .screen()
        .replace(address, "server")
        .replace(port, "PORT");
    insta::assert_snapshot!(
        lines
            .lines()
            .filter(|line| !line.contains("/12] "))
            .collect::<Vec<_>>()
            .join("\n")
    );
    assert_eq!(project.run("lint --fail-on warning").code, 1);
}

#[test]
#[ignore = "needs helm"]
fn an_index_cannot_lead_to_a_host_that_is_not_allowed_but_a_mirror_can_redirect_it() {
    let upstream = Upstream::with_argo();
    let elsewhere = upstream.url("charts").replace("127.0.0.1", "localhost");
    upstream
        .files
        .tool(&format!("helm repo index charts --url {elsewhere}"));
    let source = format!(
        "{{repoURL: '{}', chart: argo-cd, targetRevision: 1.x}}",
        upstream.url("charts")
    );
    let project = Project::with(&[("argocd.yaml", &application("argocd", "", &source, ""))]);
    assert_eq!(project.run("fetch --allowed-hosts 127.0.0.1").code, 2);
    assert_eq!(upstream.server.take_requests(), ["/charts/index.yaml"]);
    project.write(
        ".wavelint.yaml",
        format!("mirrors: {{'{elsewhere}': '{}'}}", upstream.url("charts")),
    );
    assert_eq!(
        project
            .run("lint --allow-network --allowed-hosts 127.0.0.1")
            .code,
        1
    );
}
