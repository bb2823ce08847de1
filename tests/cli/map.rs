//! The map of Applications: as a page, as a diagram, and around one of them.

use crate::rebuild::{AUTOMATED, automated, late_crd, repository, shops_behind_one_token};
use crate::support::manifests::*;
use crate::support::{Project, browser, items, string};

/// `shop` needs a Secret of the later `secrets`, `blog` one of the earlier `base`, and `far` cannot be read.
fn example() -> Project {
    let apps = [
        application_health(),
        automated("base", "-1"),
        automated("blog", "1"),
        automated("shop", "1"),
        automated("secrets", "2"),
        application("far", "2", "far, targetRevision: v1", ""),
    ];
    let blog = [("blog", "theme"), ("mailer", "smtp")]
        .map(|(name, secret)| workload(&format!("Deployment/{name}"), "", &reading(secret)));
    repository(
        &apps,
        &[
            ("base", vec![core("Secret/theme", "")]),
            ("blog", blog.into()),
            (
                "shop",
                vec![workload("Deployment/web", "", &reading("login"))],
            ),
            ("secrets", vec![core("Secret/login", "")]),
        ],
    )
}

#[test]
fn the_map_as_diagrams() {
    let project = example();
    insta::assert_snapshot!(
        "mermaid",
        project.run("graph --map --format mermaid").screen()
    );
    insta::assert_snapshot!("dot", project.run("graph --map").screen());
}

#[test]
fn the_focus_on_an_application_shows_its_neighbours() {
    let project = example();
    let names = |application: &str| -> Vec<String> {
        let graph = project
            .run(&format!(
                "graph --format json --focus Application/{application}"
            ))
            .json();
        let applications = items(&graph["maps"][0]["applications"]).iter();
        applications
            .map(|app| string(&app["name"]).into())
            .collect()
    };
    assert_eq!(names("blog"), ["root", "base", "blog"]);
    assert_eq!(names("secrets"), ["root", "shop", "secrets"]);
    insta::assert_snapshot!(
        project
            .run("graph --format mermaid --focus Application/shop")
            .screen()
    );
}

#[test]
fn an_application_that_never_starts_waits_for_nothing() {
    let project = example();
    project.write(
        "secrets/web.yaml",
        workload("Deployment/vault", "", &reading("theme")),
    );
    let graph = project.run("graph --map --format json").json();
    let arrows = items(&graph["maps"][0]["arrows"]).iter();
    let kinds: Vec<&str> = arrows.map(|arrow| string(&arrow["kind"])).collect();
    assert_eq!(kinds, ["need", "need", "hazard"]);
}

#[test]
fn a_large_map_is_folded_to_fit_a_comment() {
    let diagram = shops_behind_one_token(600).run("graph --map --format mermaid");
    insta::assert_snapshot!(diagram.screen());
}

#[test]
fn a_map_is_folded_once_its_arrows_would_be_a_tangle() {
    for (shops, is_folded) in [(20, false), (100, true)] {
        let diagram = shops_behind_one_token(shops).run("graph --map").out;
        assert_eq!(
            diagram.matches(" -> ").count() < shops,
            is_folded,
            "{diagram}"
        );
    }
}

#[test]
fn a_red_arrow_names_its_secret() {
    let subject = |name: &str| format!(">needs Secret/{name}</text>");
    assert!(
        example()
            .run("graph --format html")
            .out
            .contains(&subject("login"))
    );
    let one_sync = Project::from_testdata("self-managed").run("graph --format html");
    assert!(one_sync.out.contains(&subject("argocd-redis")));
}

#[test]
fn names_stay_text_on_the_map() {
    let name = "'x\"]><img src=x></script>'";
    let project = repository(
        &[application(name, "", "shop", ""), automated("blog", "")],
        &[
            ("shop", vec![core(&format!("Secret/{name}"), "")]),
            ("blog", vec![workload("Deployment/web", "", &reading(name))]),
        ],
    );
    let page = project.run("graph --format html").out;
    assert!(page.contains("&lt;img"));
    assert!(!page.contains("<img"));
    assert_eq!(page.matches("</script>").count(), 1);
    assert!(
        !project
            .run("graph --map --format mermaid")
            .out
            .contains("<img")
    );
    assert!(!project.run("graph --map").out.contains("x\"]"));
}

/// Uses the map as a reader would, and notes what is visible after each step.
const TOUR: &str = r#"<script nonce="tour">
const visible = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.getClientRects().length);
const names = (selector) => visible(selector).map((it) => it.querySelector("title").textContent).join(",");
const box = (name) => visible(".map .object").find((it) => it.querySelector("title").textContent === name);
const click = (element) => {
  element.scrollIntoView({ block: "center", inline: "center" });
  const place = element.getBoundingClientRect();
  document.elementFromPoint(place.x + place.width / 2, place.y + place.height / 2)
    .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
};
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const type = (text) => {
  document.activeElement.value = text;
  document.activeElement.dispatchEvent(new Event("input"));
};
const view = () => visible("main").length ? "map of " + names(".map .object:not(.faded)")
  : visible(".app h2")[0].textContent + " [" + visible("aside code").map((it) => it.textContent) + "]";
const steps = {
  "red": () => names(".map .object.hazard"),
  "grey": () => names(".map .object.unread"),
  "page colour": () => getComputedStyle(document.body).backgroundColor,
  "tab stops": () => visible(".map .object").filter((it) => it.tabIndex === 0).length,
  "lit by blog": () => (box("blog").dispatchEvent(new Event("focus")), names(".object.lit")),
  "click on shop": () => click(box("shop")),
  "its finding": () => visible(".finding")[0].innerText.replaceAll("\n", " "),
  "to the fix": () => click(visible(".finding a")[0]),
  "the fix": () => location.hash + " " + visible(".fixed li")[0].textContent,
  "another Application": () => void (location.hash = "app/shop"),
  "findings in view": () => visible(".finding").length,
  "click on a resource": () => click(visible(".object")[0]),
  "Escape": () => press("Escape"),
  "Escape again": () => press("Escape"),
  "filter": () => click(document.getElementById("findings")),
  "filter off": () => click(document.getElementById("findings")),
  "search": () => (press("/"), type("FA")),
  "Enter": () => press("Enter"),
};
addEventListener("load", async () => {
  const notes = ["start: " + view()];
  for (const [name, step] of Object.entries(steps)) {
    const answer = step();
    await new Promise((done) => setTimeout(done, 50));
    notes.push(name + ": " + (["string", "number"].includes(typeof answer) ? answer : view()));
  }
  document.title = notes.join(" | ");
});
</script>"#;

#[test]
#[ignore = "needs chromium"]
fn touring_the_map() {
    let project = example();
    let page = project.run("graph --format html").out;
    assert!(!page.contains("://"));
    // The page's own script must still get past its policy by its hash.
    let page = page.replace("script-src ", "script-src 'nonce-tour' ") + TOUR;
    insta::assert_snapshot!(browser::title_after_load(&project, &page, &[]));
    let dark = browser::title_after_load(
        &project,
        &page,
        &["--blink-settings=preferredColorScheme=0"],
    );
    assert!(dark.contains("page colour: rgb(17, 21, 27)"), "{dark}");
}

const SEARCH: &str = r#"<script nonce="tour">
addEventListener("load", () => {
  const search = document.getElementById("search");
  const isOnScreen = (it) => ((place) => place.left >= 0 && place.right <= innerWidth && place.top >= 0 && place.bottom <= innerHeight)(it.getBoundingClientRect());
  const notes = [];
  for (const name of ["app-59", "app-5"]) {
    search.value = name;
    search.dispatchEvent(new Event("input"));
    notes.push(isOnScreen(document.querySelector(`.map [href='#app/${name}']`)), isOnScreen(search));
  }
  search.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  document.title = notes.join(" ") + " " + location.hash;
});
</script>"#;

#[test]
#[ignore = "needs chromium"]
fn touring_a_wide_map_by_search() {
    let names: Vec<String> = (0..60).rev().map(|n| format!("app-{n}")).collect();
    let apps: Vec<_> = names
        .iter()
        .enumerate()
        .map(|(wave, name)| automated(name, &wave.to_string()))
        .collect();
    let folders: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), vec![core(&format!("ConfigMap/{name}"), "")]))
        .collect();
    let project = repository(&apps, &folders);
    let page = project
        .run("graph --format html")
        .out
        .replace("script-src ", "script-src 'nonce-tour' ")
        + SEARCH;
    assert_eq!(
        browser::title_after_load(&project, &page, &[]),
        "true true true true #app/app-5"
    );
}

#[test]
fn the_page_lists_all_who_need_a_seed_and_marks_what_a_change_touches() {
    let page = shops_behind_one_token(60).run("graph --format html").out;
    let (_, all) = page.split_once("All of them</summary>").unwrap();
    assert!(all.split("</details>").next().unwrap().contains("shop-59"));
    assert!(!page.split("<script").next().unwrap().contains('`'));

    let project = example();
    project.commit();
    project.write("base/more.yaml", core("ConfigMap/more", ""));
    let page = project.run("graph --format html --from-git HEAD").out;
    assert_eq!(
        page.matches("class=\"object changed\"").count(),
        2,
        "the Application and its resource"
    );
}

#[test]
fn both_applications_that_share_a_resource_are_red() {
    let folders = ["a", "b"].map(|name| (name, vec![core("ConfigMap/it", "")]));
    let diagram = repository(&[automated("a", ""), automated("b", "")], &folders)
        .run("graph --map --format mermaid")
        .out;
    assert_eq!(diagram.matches(":::hazard").count(), 2, "{diagram}");
}

#[test]
fn a_stall_that_only_a_rebuild_shows_is_red() {
    let project = late_crd(AUTOMATED, 20);
    assert_eq!(project.alarms("."), ["warning retries-run-out Widget/one"]);
    let diagram = project.run("graph --map --format mermaid").out;
    assert!(diagram.contains("[\"shop\"]:::hazard"), "{diagram}");
    assert!(diagram.contains("==>|\"the CRD of Widget\"|"), "{diagram}");
    assert!(
        project
            .run("graph --format html")
            .out
            .contains("but shop gives up after 5 retries")
    );
}
