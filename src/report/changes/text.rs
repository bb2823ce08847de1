//! The changes for a terminal.

use super::outline;
use crate::preview::AppPreview;
use crate::report::github::without_commands;
use crate::text::printable;

pub fn text(previews: &[AppPreview], shows_fields: bool) -> String {
    let mut lines = Vec::new();
    for section in outline::sections(previews) {
        let traits = section.traits();
        lines.push(if traits.is_empty() {
            section.name()
        } else {
            format!("{} ({})", section.name(), traits.join(", "))
        });
        for line in section.lines() {
            lines.push(format!("  {:<8} {}", line.action.word(), line.text));
            let fields = line.fields.into_iter().filter(|_| shows_fields);
            lines.extend(
                fields
                    .flat_map(outline::diff)
                    .map(|text| format!("{:13}{text}", "")),
            );
        }
        lines.push(String::new());
    }
    lines.push(outline::headline(previews));
    lines
        .iter()
        .map(|line| format!("{}\n", without_commands(&printable(&line.replace('`', "")))))
        .collect()
}
