//! The rules' own texts, for the terminal and as the page in `docs/`.

use crate::checks::Rule;

const PAGE_INTRODUCTION: &str = "# Rules\n\n\
    Made by `wavelint rules --markdown` from the texts in `rules/explain/`.\n\
    Each example is a diff: with the `-` lines the rule fires, \
    and with the `+` lines it does not.\n\
    A `# file:` comment starts another file, `live.yaml` is what `--from` is given, and `base.yaml` is\n\
    `app.yaml` at the revision of `--from-git`.\n\n";

/// One line for each rule, with its id and its summary.
pub fn list() -> String {
    let width = Rule::all().map(|rule| rule.id().len()).max().unwrap_or(0);
    Rule::all()
        .map(|rule| format!("{:width$}  {}\n", rule.id(), rule.summary()))
        .collect()
}

/// The whole text of one rule, as Markdown.
pub fn explain(rule: Rule) -> String {
    format!("# {rule}\n\n{}", rule.text())
}

/// A Markdown page with a table of the rules and the text of each.
pub fn page() -> String {
    let mut page = String::from(PAGE_INTRODUCTION);
    page += "| Rule | Fault |\n| --- | --- |\n";
    for rule in Rule::all() {
        page += &format!("| [{rule}](#{rule}) | {} |\n", rule.summary());
    }
    for rule in Rule::all() {
        // The extra `#` puts the rule's heading one level below the page's.
        page += &format!("\n#{}", explain(rule));
    }
    page
}
