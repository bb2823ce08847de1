//! Loads a page in Chromium.

use super::{Project, finish};

/// The title that the page's scripts have given it, with a line for each part between ` | `.
pub fn title_after_load(project: &Project, page: &str, flags: &[&str]) -> String {
    project.write("page.html", page);
    let mut chromium = project.command("chromium");
    chromium.args([
        "--headless",
        "--window-size=1400,900",
        "--virtual-time-budget=5000",
        "--dump-dom",
    ]);
    chromium.args(flags);
    // Chromium does not start as root with its sandbox on.
    if project.tool("id -u").trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    let profile = project.path("profile");
    chromium.arg(format!("--user-data-dir={}", profile.display()));
    chromium.arg(project.path("page.html"));
    let dom = finish(&mut chromium, "").out;
    let (_, rest) = dom.split_once("<title>").unwrap();
    let (title, _) = rest.split_once("</title>").unwrap();
    title.replace(" | ", "\n")
}
