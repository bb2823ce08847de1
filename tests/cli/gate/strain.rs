//! Full disks, interrupts, shims, and files that Argo CD cannot read.

use std::time::{Duration, Instant};

use super::*;

/// Waits until a condition holds, and says whether it did in time.
fn soon(holds: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !holds() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    holds()
}

fn is_running(project: &Project, process: &str) -> bool {
    let state = project
        .command("ps")
        .args(["-o", "stat=", "-p", process])
        .output()
        .unwrap()
        .stdout;
    state.first().is_some_and(|&state| state != b'Z')
}

/// Its kustomize starts a program of its own, and logs that and the mode of its folder.
fn with_hanging_kustomize() -> Project {
    let project = committed(&[("shop/kustomization.yaml", "resources: [mark.yaml]")]);
    project.stand_in(
        "kustomize",
        "sleep 60 &\necho \"$! $PWD $(ls -ld .)\" >> $LOG\nwait",
    );
    project
}

#[test]
fn neither_a_copy_nor_a_program_outlives_an_interrupt_or_a_time_limit() {
    for signal in [Some("INT"), Some("TERM"), None] {
        let project = with_hanging_kustomize();
        let limit = if signal.is_some() { "60" } else { "1" };
        let mut lint = project.command("wavelint");
        lint.args(["lint", "--render-timeout", limit])
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null());
        let mut running = lint.spawn().unwrap();
        assert!(soon(|| project.log().ends_with('\n')));
        if let Some(signal) = signal {
            project.tool(&format!("kill -{signal} {}", running.id()));
        }
        assert!(!running.wait().unwrap().success());
        let log = project.log();
        let [helper, folder, mode, ..] = log.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{log}")
        };
        assert!(mode.starts_with("drwx------"), "{log}");
        assert!(!std::path::Path::new(folder).exists(), "{signal:?}");
        assert!(soon(|| !is_running(&project, helper)), "{signal:?}");
    }
}

#[test]
fn a_limit_on_the_size_of_files_does_not_cut_a_render_short() {
    let project = committed(&[("shop/Chart.yaml", CHART)]);
    let large = object(
        "v1",
        "ConfigMap/large",
        "",
        &format!("data: {{text: {}}}", "x".repeat(100_000)),
    );
    project.write("../output", format!("{large}---\n{}", deadlock()));
    project.stand_in(
        "helm",
        &format!(
            "trap '' XFSZ; ulimit -f 8; cat {}; exit 0",
            project.path("../output").display()
        ),
    );
    assert_eq!(project.alarms(""), BLOCKED);
}

#[test]
fn another_version_behind_a_shim_renders_again() {
    let project = committed(&[("shop/Chart.yaml", CHART)]);
    let chosen = project.path("../chosen");
    project.write("../shim", format!("#!/bin/sh\ncat {}\n", chosen.display()));
    project.tool("install -D ../shim ../bin/helm");
    for (output, code) in [(deadlock(), 1), (core("Secret/login", ""), 0)] {
        project.write("../chosen", output);
        assert_eq!(project.run("lint").code, code);
    }
}

#[test]
fn a_file_that_argo_cd_refuses_is_refused_at_its_line() {
    let secret = core("Secret/it", "");
    let json = r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "it"}}"#;
    for (file, bad, good, place) in [
        (
            "it.yaml",
            format!("{}\n\t\ntype: Opaque\n", secret.trim()),
            format!("{secret}type:\tOpaque\n"),
            "it.yaml:5",
        ),
        (
            "it.yaml",
            format!("{secret}stringData:\n  a: |\n    \x1b[31m\n"),
            format!("{secret}stringData: {{a: \"\\e\"}}"),
            "it.yaml:8",
        ),
        (
            "it.yaml",
            format!("{secret}---{secret}"),
            format!("{secret}--- # next\n"),
            "it.yaml:6",
        ),
        (
            "it.json",
            format!("{json}\n{}", json.replace("it", "other")),
            json.into(),
            "it.json:2",
        ),
    ] {
        let project = committed(&[(&format!("shop/{file}"), &bad)]);
        let run = project.run("lint");
        assert!(
            run.code == 2 && run.err.contains(place),
            "{bad}: {}",
            run.screen()
        );
        project.write(&format!("shop/{file}"), good);
        assert_eq!(project.run("lint").code, 0, "{bad}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn an_empty_kustomization_is_refused_as_kustomize_refuses_it() {
    for (text, code) in [("", 2), ("resources:", 2), ("resources: []", 0)] {
        assert_eq!(
            committed(&[("shop/kustomization.yaml", text)])
                .run("lint")
                .code,
            code,
            "{text}"
        );
    }
}

#[test]
fn secret_values_stay_out_of_excerpts_and_out_of_git() {
    for settings in [
        "helm:\n      valuesObject:\n        adminPassword:\n          value: swordfish",
        "plugin:\n      env:\n      - name: PASSWORD\n        value: swordfish",
    ] {
        let spec = format!(
            "spec:\n  source:\n    repoURL: https://git.example.com/ops.git\n    {settings}\n    path: absent"
        );
        let project = committed(&[(
            "more.yaml",
            &object("argoproj.io/v1alpha1", "Application/more", "", &spec),
        )]);
        let screen = project.run("lint").screen();
        assert!(
            screen.contains("path: absent") && !screen.contains("swordfish"),
            "{screen}"
        );
    }
    let pod = "spec:\n  containers:\n  - env:\n    - {name: DB_PASSWORD, value: swordfish}\n    envFrom: [{secretRef: {name: login}}]";
    let manifests = format!(
        "{}---\n{}",
        object("v1", "Pod/web", "", pod),
        core("Secret/login", "1")
    );
    let screen = Project::new().pipe(&manifests, "lint -").screen();
    assert!(
        screen.contains("DB_PASSWORD") && !screen.contains("swordfish"),
        "{screen}"
    );

    let project = committed(&[]);
    project.pipe(
        &format!("{}stringData: {{word: swordfish}}", deadlock()),
        "lint - --emit-patch",
    );
    assert!(
        project
            .read("wavelint-overlay/input.yaml")
            .contains("swordfish")
    );
    project.tool("git add -A");
    let staged = project.tool("git diff --cached");
    assert!(staged.contains("sync-wave") && !staged.contains("swordfish"));
}

#[test]
fn a_sign_in_page_is_no_download_and_a_fetch_needs_a_cache() {
    let project = committed(&[]);
    let server = crate::support::server::Server::of(&project.path("../served"));
    project.write("../served/v1.0.0/all.yaml", "<!DOCTYPE html>\n<p>Sign in");
    project.write(
        "shop/kustomization.yaml",
        format!("resources: ['{}/v1.0.0/all.yaml']", server.url),
    );
    assert!(project.run("fetch").err.contains("sent a web page"));
    project.write("../served/v1.0.0/all.yaml", deadlock());
    assert!(project.run("fetch").err.contains("[1/1] fetched"));

    let mut fetch = project.command("wavelint");
    for variable in [
        "WAVELINT_CACHE_DIR",
        "XDG_CACHE_HOME",
        "LOCALAPPDATA",
        "HOME",
    ] {
        fetch.env_remove(variable);
    }
    let run = crate::support::finish(fetch.arg("fetch"), "");
    assert!(
        run.code == 2 && run.err.contains("set WAVELINT_CACHE_DIR"),
        "{}",
        run.screen()
    );
}
