//! JUnit XML: a case for each finding, and a passing one for each unit without any.

use std::fmt;
use std::io::{self, Write};

use foldhash::HashSet;

use super::grouping::Grouped;
use super::wording::full_text;
use super::{Location, Report, remarks};
use crate::argo::UnitId;
use crate::checks::Severity;
use crate::text::markup;

/// One `<testcase>` element.
struct TestCase {
    class: String,
    name: String,
    location: Option<Location>,
    /// The XML inside the element.
    body: String,
}

impl TestCase {
    fn without_location(class: &str, name: &str, body: String) -> Self {
        Self {
            class: class.into(),
            name: name.into(),
            location: None,
            body,
        }
    }
}

impl fmt::Display for TestCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = markup(&self.class);
        let name = markup(&self.name);
        write!(f, "<testcase classname=\"{class}\" name=\"{name}\"")?;
        if let Some(Location { file, line, .. }) = &self.location {
            write!(f, " file=\"{}\" line=\"{line}\"", markup(file))?;
        }
        write!(f, ">{}</testcase>", self.body)
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let cases = test_cases(report);
    let tests = cases.len();
    let failures = report.count(Severity::Error) + report.count(Severity::Warning);
    let count = |element| {
        cases
            .iter()
            .filter(|case| case.body.starts_with(element))
            .count()
    };
    let (errors, skipped) = (count("<error"), count("<skipped"));

    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>")?;
    writeln!(out, "<testsuites>")?;
    writeln!(
        out,
        "  <testsuite name=\"wavelint\" tests=\"{tests}\" failures=\"{failures}\" \
         errors=\"{errors}\" skipped=\"{skipped}\">"
    )?;
    for case in cases {
        writeln!(out, "    {case}")?;
    }
    writeln!(out, "  </testsuite>")?;
    writeln!(out, "</testsuites>")
}

/// The findings, then the units without any, then what was skipped or unreadable.
fn test_cases(report: &Report) -> Vec<TestCase> {
    let inventory = report.inventory;
    let mut cases = Vec::new();
    let mut units_with_findings: HashSet<UnitId> = HashSet::default();
    for reported in report.shown_findings() {
        cases.push(finding_case(report, reported));
        units_with_findings.extend(reported.all().filter_map(|reported| reported.unit));
    }
    for (id, unit) in inventory.units.iter_enumerated() {
        if !units_with_findings.contains(&id) {
            cases.push(TestCase::without_location(
                &unit.name,
                "sync order",
                String::new(),
            ));
        }
    }
    for remark in remarks::of(report) {
        let text = markup(&remark.text);
        let (name, body) = match remark.level {
            Severity::Error => ("read", format!("<error message=\"{text}\"/>")),
            Severity::Warning => (remark.title, format!("<system-out>{text}</system-out>")),
            Severity::Note => ("sync order", format!("<skipped message=\"{text}\"/>")),
        };
        cases.push(TestCase::without_location(&remark.file, name, body));
    }
    // Viewers show only one of the cases that share a name.
    let mut counts = foldhash::HashMap::<_, usize>::default();
    for case in &mut cases {
        let count = counts
            .entry((case.class.clone(), case.name.clone()))
            .or_default();
        *count += 1;
        if *count > 1 {
            case.name += &format!(" ({count})");
        }
    }
    cases
}

/// An error or a warning fails its case. A note passes, and leaves its text as output.
fn finding_case(report: &Report, reported: &Grouped) -> TestCase {
    let finding = &reported.finding;
    let lines: Vec<String> = full_text(reported).lines().map(markup).collect();
    let text = lines.join("\n");
    let body = match finding.severity() {
        Severity::Note => format!("<system-out>{text}</system-out>"),
        severity => {
            let message = markup(&finding.message);
            format!("<failure type=\"{severity}\" message=\"{message}\">{text}</failure>")
        }
    };
    TestCase {
        class: report.unit_name(reported).unwrap_or("repository").into(),
        name: format!("{} {}", finding.rule, finding.subject.key),
        location: report.repository_location(reported),
        body,
    }
}
