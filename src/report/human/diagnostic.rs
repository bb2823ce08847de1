//! A finding in the form that miette renders.

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;
use miette::{Diagnostic, LabeledSpan, SourceCode};

use super::excerpt::Excerpts;
use crate::checks::{Finding, Mention, Severity};
use crate::kube::Spot;
use crate::report::Report;
use crate::report::grouping::Grouped;
use crate::report::wording::remedy;
use crate::text::{clipped, printable};

const MOST_EXCERPTS: usize = 5;
const LONGEST_LABEL: usize = 160;
const LONGEST_MESSAGE: usize = 600;

/// A finding with its excerpts. All of its text is safe to print.
#[derive(Debug)]
pub struct FindingDiagnostic {
    severity: Severity,
    heading: String,
    message: String,
    help: String,
    labels: Vec<LabeledSpan>,
    excerpts: Excerpts,
}

impl FindingDiagnostic {
    pub fn of(report: &Report, reported: &Grouped) -> Self {
        let finding = &reported.finding;
        let mut excerpts = Excerpts::default();
        let mut labels = Vec::new();
        let mut anchors = HashSet::default();
        for mention in labelled_mentions(finding).take(MOST_EXCERPTS) {
            if let Some(anchor) = mention.spot.as_ref().and_then(Spot::anchor)
                && anchors.insert((Arc::as_ptr(&anchor.document), anchor.offset))
            {
                let text = printable(&format!("{} comes from here", mention.key)).into_owned();
                labels.push(LabeledSpan::new_with_span(Some(text), excerpts.add(anchor)));
            }
            if let Some(spot) = &mention.spot
                && let Some(label) = &mention.label
            {
                let text = printable(&clipped(label, LONGEST_LABEL)).into_owned();
                let span = excerpts.add(spot);
                labels.push(LabeledSpan::new_with_span(Some(text), span));
            }
        }
        let remedy = remedy(reported);
        Self {
            severity: finding.severity(),
            heading: printable(&heading(report, reported)).into(),
            message: printable(&clipped(&finding.message, LONGEST_MESSAGE)).into(),
            help: format!("{}\n{}", printable(&finding.effect), printable(&remedy)),
            labels,
            excerpts,
        }
    }
}

/// The mentions that have a label, with each place in each object only once.
fn labelled_mentions(finding: &Finding) -> impl Iterator<Item = &Mention> {
    let mut seen = HashSet::default();
    finding.mentions().filter(move |mention| {
        let spot = mention.spot.as_ref();
        let place = spot.map(|spot| (Arc::as_ptr(&spot.document), spot.offset));
        mention.label.is_some() && seen.insert((mention.key, place))
    })
}

impl fmt::Display for FindingDiagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for FindingDiagnostic {}

impl Diagnostic for FindingDiagnostic {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(&self.heading))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Note => miette::Severity::Advice,
            Severity::Warning => miette::Severity::Warning,
            Severity::Error => miette::Severity::Error,
        })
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

/// Returns a text such as `error[rule] in unit`.
pub fn heading(report: &Report, reported: &Grouped) -> String {
    let finding = &reported.finding;
    let in_unit = report.in_unit(reported);
    format!("{}[{}]{in_unit}", finding.severity(), finding.rule)
}
