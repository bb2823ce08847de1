//! GitHub Actions workflow commands, which show as annotations.

use std::io::{self, Write};

use super::Report;
use super::location::error_line;
use super::wording::full_text;
use crate::checks::Severity;
use crate::lint::Reported;
use crate::text::printable;
use crate::yaml::InputError;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for reported in report.shown_findings() {
        writeln!(out, "{}", finding_command(report, reported))?;
    }
    for error in &report.inventory.errors {
        writeln!(out, "{}", unreadable_command(report, error))?;
    }
    Ok(())
}

fn finding_command(report: &Report, reported: &Reported) -> String {
    let finding = &reported.finding;
    let level = match finding.severity() {
        Severity::Note => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let place = match report.repository_location(&finding.subject) {
        Some(location) => {
            let file = escape_property(&location.file);
            format!(
                "file={file},line={},col={},",
                location.line, location.column
            )
        }
        None => String::new(),
    };
    let title = escape_property(&format!("{}{}", finding.rule, report.in_unit(reported)));
    let text = escape_data(&full_text(reported));
    format!("::{level} {place}title={title}::{text}")
}

fn unreadable_command(report: &Report, error: &InputError) -> String {
    let file = escape_property(&report.namer.in_repository(&error.file));
    let line = error_line(error);
    let text = escape_data(&printable(&error.cause));
    format!("::error file={file},line={line},title=unreadable::{text}")
}

/// Escapes a command's text. The runner also takes the older `##[command]` form anywhere in a line.
fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace("##[", "## [")
}

fn escape_property(text: &str) -> String {
    escape_data(&printable(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
