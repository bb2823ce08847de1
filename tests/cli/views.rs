//! `plan` and `graph`.

use crate::support::manifests::*;
use crate::support::{Project, finish};

#[test]
fn the_plan_marks_hooks_hoisting_gates_and_the_stop() {
    let mut manifests = vec![
        core("Namespace/shop", "3"),
        workload("Job/check", "PreSync", IDLE),
        workload("Deployment/web", "", &reading("db")),
        core("Secret/db", "1"),
        workload("Job/page", "SyncFail", IDLE),
        workload("Job/smoke", "helm.sh/hook=test", IDLE),
    ];
    manifests.extend((0..6).map(|n| {
        core(
            &format!("{}/plain-{n}", ["ConfigMap", "Service"][n % 2]),
            "",
        )
    }));
    let run = Project::new().pipe(&manifests.join("---\n"), "plan - -n shop");
    assert!(run.out.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(run.screen());
}

#[test]
fn the_plan_of_a_repository_starts_with_its_tree() {
    let apps = [
        application("root", "", "apps", ""),
        application("shop", "1", "shop", ""),
        application("far", "2", "far, targetRevision: v1", ""),
    ];
    insta::assert_snapshot!(
        Project::with(&[
            ("apps/a.yaml", &apps.join("---\n")),
            ("shop/a.yaml", &core("ConfigMap/it", ""))
        ])
        .run("plan")
        .screen()
    );
}

#[test]
fn diagrams() {
    let project = Project::from_testdata("self-managed");
    insta::assert_snapshot!("dot", project.run("graph").out);
    insta::assert_snapshot!(
        "mermaid_with_focus",
        project
            .run("graph --format mermaid --focus Role/argocd-redis")
            .out
    );
    let needs = project.run("graph --format json").json()["units"][0]["needs"].clone();
    assert_eq!(
        needs
            .as_array()
            .unwrap()
            .iter()
            .filter(|need| need["hazard"] == true)
            .count(),
        1
    );
    assert!(
        project
            .run("graph --focus Role/argocd-rdis")
            .err
            .contains("did you mean `Role/argocd-redis`")
    );
}

/// Clicks whatever is drawn at an element's centre, as a pointer would, and notes what is visible then.
const CLICKS: &str = r#"<script>
const visible = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.getClientRects().length);
const click = (element) => {
  const box = element.getBoundingClientRect();
  document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
    .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
};
const state = () => [".step", ".arrow.hazard", ".object.moved"].map((it) => visible(it).length).join(" ")
  + " [" + visible("aside code").map((it) => it.textContent) + "]";
addEventListener("load", async () => {
  const states = [state()];
  for (const target of [".object.hazard", "aside .close", "label:has(#after)", ".object.moved", "label:has(#before)"]) {
    click(visible(target)[0]);
    await new Promise((done) => setTimeout(done, 50));
    states.push(state());
  }
  document.title = states.join(" | ");
});
</script>"#;

#[test]
#[ignore = "needs chromium"]
fn clicking_through_the_page() {
    let project = Project::from_testdata("self-managed");
    let page = project.run("graph argocd.yaml --format html").out;
    assert!(!page.contains("<script") && !page.contains("://"));
    // The page forbids scripts, so the copy that is clicked must allow this one.
    project.write(
        "page.html",
        page.replace("default-src 'none';", "") + CLICKS,
    );
    let mut chromium = project.command("chromium");
    chromium.args([
        "--headless",
        "--window-size=1400,900",
        "--virtual-time-budget=5000",
        "--dump-dom",
    ]);
    // Chromium does not start as root with its sandbox on.
    chromium.args((project.tool("id -u").trim() == "0").then_some("--no-sandbox"));
    let dom = finish(
        chromium
            .arg(format!(
                "--user-data-dir={}",
                project.path("profile").display()
            ))
            .arg(project.path("page.html")),
        "",
    )
    .out;
    insta::assert_snapshot!(
        dom.split("<title>")
            .nth(1)
            .unwrap()
            .split("</title>")
            .next()
            .unwrap()
            .replace(" | ", "\n")
    );
}
