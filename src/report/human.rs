//! The report for people.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::Excerpts;
use super::{Location, Report, remedy};
use crate::checks::{Mention, Severity};
use crate::kube::Site;
use crate::lint::Reported;
use crate::text::{clipped, counted, listed, printable};

const MOST_SNIPPETS: usize = 5;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.style.is_quiet {
        return report
            .shown()
            .try_for_each(|reported| writeln!(out, "{}", one_line(report, reported)));
    }
    let theme = if report.style.has_colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_width(report.style.width)
        .with_break_words(false)
        .with_links(false);
    let handler = handler
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation);
    let render = |reported: &&Reported| {
        let mut text = String::new();
        handler
            .render_report(&mut text, &Rendered::of(report, reported))
            .map_err(io::Error::other)?;
        Ok(text
            .lines()
            .flat_map(|line| [line.trim_end(), "\n"])
            .collect::<String>())
    };
    for batch in report.shown().collect::<Vec<_>>().chunks(256) {
        let texts: io::Result<Vec<String>> =
            crate::parallel::map(batch, render).into_iter().collect();
        texts?.iter().try_for_each(|text| writeln!(out, "{text}"))?;
    }
    summary(report)
        .iter()
        .try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn one_line(report: &Report, reported: &Reported) -> String {
    let (finding, unit) = (&reported.finding, report.in_unit(reported));
    let place = finding
        .subject
        .site
        .as_ref()
        .map(Location::of)
        .map_or_else(String::new, |at| {
            format!("{}:{}:{}: ", at.file, at.line, at.column)
        });
    printable(&format!(
        "{place}{}[{}]{unit}: {}",
        finding.severity, finding.rule, finding.message
    ))
    .into()
}

fn summary(report: &Report) -> Vec<String> {
    let Report {
        inventory,
        outcome,
        style,
        ..
    } = report;
    let (units, resources) = report.checked();
    let mut by_reason: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    inventory.skipped.iter().for_each(|skipped| {
        by_reason
            .entry(skipped.reason)
            .or_default()
            .push(&skipped.name)
    });
    let mut lines = Vec::new();
    for (reason, names) in by_reason {
        let meaning = reason.meaning();
        let remedy = reason.remedy();
        lines.extend([
            format!("skipped {}, {meaning}: {}", names.len(), listed(&names, 3)),
            format!("  to include: {remedy}"),
        ]);
    }
    lines.extend(
        outcome
            .tally
            .unused
            .iter()
            .map(|unused| format!("unused suppression: {unused}")),
    );
    if outcome.tally.stale_baseline > 0 {
        lines.push(format!(
            "the baseline has {} no longer found; renew it with --write-baseline",
            counted(outcome.tally.stale_baseline, "finding")
        ));
    }
    let mendable = outcome
        .findings
        .iter()
        .filter(|reported| reported.moves.is_some())
        .count();
    if mendable > 0 && style.offers_fix {
        lines.push(format!(
            "{} can be mended: --fix edits in place, --emit-patch writes an overlay",
            counted(mendable, "finding")
        ));
    }
    let notes = report.count(Severity::Note);
    let mut counts = vec![
        counted(report.count(Severity::Error), "error"),
        counted(report.count(Severity::Warning), "warning"),
    ];
    counts.extend((notes > 0).then(|| {
        format!(
            "{}{}",
            counted(notes, "note"),
            if style.shows_notes {
                ""
            } else {
                " (--notes shows them)"
            }
        )
    }));
    let hidden = [
        (outcome.tally.suppressed, "suppressed"),
        (outcome.tally.baselined, "in the baseline"),
        (inventory.errors.len(), "unreadable"),
    ];
    counts.extend(
        hidden
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}")),
    );
    let extent = match inventory
        .skipped
        .iter()
        .filter(|skipped| skipped.is_whole_unit)
        .count()
    {
        0 => counted(units, "unit"),
        skipped => format!("{units} of {}", counted(units + skipped, "unit")),
    };
    lines.push(format!(
        "checked {extent}, {}: {}",
        counted(resources, "resource"),
        counts.join(", ")
    ));
    lines
}

struct Rendered {
    severity: Severity,
    heading: String,
    message: String,
    help: String,
    labels: Vec<LabeledSpan>,
    excerpts: Excerpts,
}

impl Rendered {
    fn of(report: &Report, reported: &Reported) -> Self {
        let (finding, mut excerpts) = (&reported.finding, Excerpts::default());
        let mut places = foldhash::HashSet::default();
        let place = |site: &Site| (Arc::as_ptr(&site.document), site.offset);
        let is_new = |mention: &&Mention| {
            mention.label.is_some()
                && places.insert((mention.key, mention.site.as_ref().map(place)))
        };
        let shown = finding.mentions().filter(is_new).take(MOST_SNIPPETS);
        let label = |mention: &Mention| {
            let span = excerpts.add(mention.site.as_ref()?);
            Some(LabeledSpan::new_with_span(
                Some(printable(&clipped(mention.label.as_deref()?, 160)).into()),
                span,
            ))
        };
        let unit = report.in_unit(reported);
        Self {
            severity: finding.severity,
            heading: printable(&format!("{}[{}]{unit}", finding.severity, finding.rule)).into(),
            message: printable(&clipped(&finding.message, 600)).into(),
            help: format!(
                "{}\n{}",
                printable(&finding.effect),
                printable(&remedy(reported))
            ),
            labels: shown.filter_map(label).collect(),
            excerpts,
        }
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.heading)
    }
}

impl std::error::Error for Rendered {}

impl Diagnostic for Rendered {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(&self.heading))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(
            [
                miette::Severity::Advice,
                miette::Severity::Warning,
                miette::Severity::Error,
            ][self.severity as usize],
        )
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(&self.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
