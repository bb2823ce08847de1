//! The rules' own texts, for the terminal and as the page in `docs/`.

use crate::checks::Rule;

pub fn list() -> String {
    let width = Rule::all().map(|rule| rule.id().len()).max().unwrap_or(0);
    Rule::all()
        .map(|rule| format!("{:width$}  {}\n", rule.id(), rule.summary()))
        .collect()
}

pub fn explain(rule: Rule) -> String {
    format!("# {rule}\n\n{}", rule.text())
}

pub fn page() -> String {
    let table: String = Rule::all()
        .map(|rule| format!("| [{rule}](#{rule}) | {} |\n", rule.summary()))
        .collect();
    let texts: String = Rule::all()
        .map(|rule| format!("\n#{}", explain(rule)))
        .collect();
    format!(
        "# Rules\n\nMade by `wavelint rules --markdown` from the texts in `rules/explain/`.\n\
         Each example is a diff: with the `-` lines the rule fires, and with the `+` lines it does not.\n\
         A `# file:` comment starts another file, and `live.yaml` is what `--from` is given.\n\n\
         | Rule | Fault |\n| --- | --- |\n{table}{texts}"
    )
}
