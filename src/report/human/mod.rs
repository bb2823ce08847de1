//! The report for people.

mod diagnostic;
mod excerpt;
mod summary;

pub use summary::unchecked_lines;

use std::io::{self, Write};

use miette::{GraphicalReportHandler, GraphicalTheme};

use super::grouping::Grouped;
use super::{Location, Report, Style};
use crate::parallel;
use crate::text::printable;
use diagnostic::{FindingDiagnostic, heading};

/// This many findings are rendered in parallel and then written, which bounds the memory used.
const BATCH_SIZE: usize = 256;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.style.is_quiet {
        for reported in report.shown_findings() {
            writeln!(out, "{}", printable(&one_line(report, reported)))?;
        }
        return Ok(());
    }
    write_with_excerpts(report, out)?;
    for line in summary::lines(report) {
        writeln!(out, "{}", printable(&line))?;
    }
    Ok(())
}

/// A finding as the quiet report shows it.
fn one_line(report: &Report, reported: &Grouped) -> String {
    let finding = &reported.finding;
    let text = format!("{}: {}", heading(report, reported), finding.message);
    match Location::of_finding(reported) {
        Some(Location {
            file, line, column, ..
        }) => format!("{file}:{line}:{column}: {text}"),
        None => text,
    }
}

fn write_with_excerpts(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let handler = miette_handler(report.style);
    let findings: Vec<&Grouped> = report.shown_findings().collect();
    for batch in findings.chunks(BATCH_SIZE) {
        let texts = parallel::map(batch, |reported| {
            render(&handler, &FindingDiagnostic::of(report, reported))
        });
        for text in texts {
            writeln!(out, "{}", text?)?;
        }
    }
    Ok(())
}

/// A handler that wraps at spaces only, so that names stay whole.
fn miette_handler(style: Style) -> GraphicalReportHandler {
    let theme = if style.has_colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    GraphicalReportHandler::new_themed(theme)
        .with_width(style.width)
        .with_break_words(false)
        .with_links(false)
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Renders one finding, with no spaces at the ends of lines.
fn render(handler: &GraphicalReportHandler, diagnostic: &FindingDiagnostic) -> io::Result<String> {
    let mut text = String::new();
    handler
        .render_report(&mut text, diagnostic)
        .map_err(io::Error::other)?;
    let mut trimmed = String::with_capacity(text.len());
    for line in text.lines() {
        trimmed += line.trim_end();
        trimmed.push('\n');
    }
    Ok(trimmed)
}
