//! JUnit XML: a case for each finding, and a passing one for each unit without any.

use std::fmt;
use std::io::{self, Write};

use foldhash::HashSet;

use super::wording::full_text;
use super::{Location, Report};
use crate::argo::UnitId;
use crate::checks::Severity;
use crate::lint::Reported;
use crate::text::markup;

/// One `<testcase>` element.
struct TestCase<'r> {
    class: &'r str,
    name: String,
    location: Option<Location>,
    /// The XML inside the element.
    body: String,
}

impl<'r> TestCase<'r> {
    fn without_location(class: &'r str, name: &str, body: String) -> Self {
        Self {
            class,
            name: name.into(),
            location: None,
            body,
        }
    }
}

impl fmt::Display for TestCase<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = markup(self.class);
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
    let errors = report.inventory.errors.len();
    let skipped = report.inventory.skipped.len();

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
fn test_cases<'r>(report: &'r Report) -> Vec<TestCase<'r>> {
    let inventory = report.inventory;
    let mut cases = Vec::new();
    let mut units_with_findings: HashSet<UnitId> = HashSet::default();
    for reported in report.shown_findings() {
        cases.push(finding_case(report, reported));
        if let Some(unit) = reported.unit {
            units_with_findings.insert(unit);
        }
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
    for skipped in &inventory.skipped {
        let body = format!("<skipped message=\"{}\"/>", skipped.reason.meaning());
        cases.push(TestCase::without_location(
            &skipped.name,
            "sync order",
            body,
        ));
    }
    for error in &inventory.errors {
        let body = format!("<error message=\"{}\"/>", markup(&error.to_string()));
        cases.push(TestCase::without_location(&error.file, "read", body));
    }
    cases
}

/// An error or a warning fails its case. A note passes, and leaves its text as output.
fn finding_case<'r>(report: &'r Report, reported: &Reported) -> TestCase<'r> {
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
        class: report.unit_name(reported).unwrap_or("repository"),
        name: format!("{} {}", finding.rule, finding.subject.key),
        location: report.repository_location(&finding.subject),
        body,
    }
}
