//! GitHub Actions workflow commands, which show as annotations.

use std::io::{self, Write};

use super::Report;
use super::grouping::Grouped;
use super::remarks::{self, Remark};
use super::wording::full_text;
use crate::checks::Severity;
use crate::text::printable;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for reported in report.shown_findings() {
        writeln!(out, "{}", finding_command(report, reported))?;
    }
    for remark in remarks::of(report) {
        writeln!(out, "{}", remark_command(&remark))?;
    }
    Ok(())
}

fn command_for(severity: Severity) -> &'static str {
    match severity {
        Severity::Note => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

fn finding_command(report: &Report, reported: &Grouped) -> String {
    let finding = &reported.finding;
    let level = command_for(finding.severity());
    let place = match report.repository_location(reported) {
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

fn remark_command(remark: &Remark) -> String {
    let Remark { line, title, .. } = remark;
    let level = command_for(remark.level);
    let file = escape_property(&remark.file);
    let text = escape_data(&printable(&remark.text));
    format!("::{level} file={file},line={line},title={title}::{text}")
}

/// The runner also takes the older `##[command]` form anywhere in a line, on standard error too.
pub fn without_commands(text: &str) -> String {
    text.replace("##[", "## [")
}

fn escape_data(text: &str) -> String {
    without_commands(text)
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(&printable(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
