//! `plan` and `graph`.

use crate::support::manifests::*;
use crate::support::{Project, browser, items};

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
    for n in 0..6 {
        let kind = if n % 2 == 0 { "ConfigMap" } else { "Service" };
        manifests.push(core(&format!("{kind}/plain-{n}"), ""));
    }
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
    let project = Project::with(&[
        ("apps/a.yaml", &apps.join("---\n")),
        ("shop/a.yaml", &core("ConfigMap/it", "")),
    ]);
    insta::assert_snapshot!(project.run("plan").screen());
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
    let graph = project.run("graph --format json").json();
    let needs = items(&graph["units"][0]["needs"]);
    let hazards = needs.iter().filter(|need| need["hazard"] == true);
    assert_eq!(hazards.count(), 1);
    let misspelt = project.run("graph --focus Role/argocd-rdis");
    assert!(misspelt.err.contains("did you mean `Role/argocd-redis`"));
}

/// Clicks whatever is drawn at an element's centre, as a pointer would, and notes what is visible then.
const CLICKS: &str = r#"<script>
const visible = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.getClientRects().length);
const click = (element) => {
  element.scrollIntoView({ block: "center" });
  const box = element.getBoundingClientRect();
  document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
    .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
};
const state = () => [".step", ".arrow.hazard", ".object.moved"].map((it) => visible(it).length).join(" ")
  + " [" + visible("aside code").map((it) => it.textContent) + "] marked " + visible(".open").length
  + ", focus on " + document.activeElement.tagName + ", at " + location.hash;
addEventListener("load", async () => {
  const states = [state()];
  for (const target of [".object.hazard", "aside .close", ".switch .mended", ".object.moved", "Escape", ".switch .written"]) {
    if (target === "Escape") document.dispatchEvent(new KeyboardEvent("keydown", { key: target }));
    else click(visible(target)[0]);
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
    assert!(!page.contains("://"));
    // The page allows only its own script.
    let page = page.replace("script-src ", "script-src 'nonce-clicks' ")
        + &CLICKS.replace("<script>", "<script nonce=\"clicks\">");
    insta::assert_snapshot!(browser::title_after_load(&project, &page, &[]));
}
