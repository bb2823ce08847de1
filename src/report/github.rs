//! GitHub Actions workflow commands, which show as annotations.

use std::io::{self, Write};

use super::{Report, full_text};
use crate::text::printable;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for reported in report.shown() {
        let level = ["notice", "warning", "error"][reported.finding.severity as usize];
        let place = report.repository_location(&reported.finding.subject);
        let place = place.map_or_else(String::new, |at| {
            format!(
                "file={},line={},col={},",
                property(&at.file),
                at.line,
                at.column
            )
        });
        let title = property(&format!(
            "{}{}",
            reported.finding.rule,
            report.in_unit(reported)
        ));
        writeln!(
            out,
            "::{level} {place}title={title}::{}",
            data(&full_text(reported))
        )?;
    }
    for error in &report.inventory.errors {
        let (file, line) = (
            property(&report.namer.in_repository(&error.file)),
            error.position.map_or(1, |(line, _)| line),
        );
        writeln!(
            out,
            "::error file={file},line={line},title=unreadable::{}",
            data(&printable(&error.cause))
        )?;
    }
    Ok(())
}

/// The runner also takes the older `##[command]` form anywhere in a line.
fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(&printable(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
