//! JUnit XML: a case for each finding, and a passing one for each unit without any.

use std::io::{self, Write};

use super::{Report, full_text};
use crate::checks::Severity;
use crate::text::markup;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let case = |class: &str, name: &str, rest: &str| {
        format!(
            "    <testcase classname=\"{}\" name=\"{}\"{rest}</testcase>\n",
            markup(class),
            markup(name)
        )
    };
    let (mut cases, mut failing) = (Vec::new(), foldhash::HashSet::default());
    for reported in report.shown() {
        let (finding, at) = (
            &reported.finding,
            report.repository_location(&reported.finding.subject),
        );
        let place = at.map_or_else(String::new, |at| {
            format!(" file=\"{}\" line=\"{}\"", markup(&at.file), at.line)
        });
        let text = full_text(reported)
            .lines()
            .map(markup)
            .collect::<Vec<_>>()
            .join("\n");
        let body = match finding.severity {
            Severity::Note => format!("<system-out>{text}</system-out>"),
            severity => {
                format!(
                    "<failure type=\"{severity}\" message=\"{}\">{text}</failure>",
                    markup(&finding.message)
                )
            }
        };
        failing.extend(reported.unit);
        cases.push(case(
            report.unit_name(reported).unwrap_or("repository"),
            &format!("{} {}", finding.rule, finding.subject.key),
            &format!("{place}>{body}"),
        ));
    }
    let Report { inventory, .. } = report;
    cases.extend(
        inventory
            .units
            .iter_enumerated()
            .filter(|(n, _)| !failing.contains(n))
            .map(|(_, unit)| case(&unit.name, "sync order", ">")),
    );
    cases.extend(inventory.skipped.iter().map(|it| {
        case(
            &it.name,
            "sync order",
            &format!("><skipped message=\"{}\"/>", it.reason.meaning()),
        )
    }));
    cases.extend(inventory.errors.iter().map(|it| {
        case(
            &it.file,
            "read",
            &format!("><error message=\"{}\"/>", markup(&it.to_string())),
        )
    }));
    let failures = report.count(Severity::Error) + report.count(Severity::Warning);
    let totals = format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"{}\" skipped=\"{}\"",
        cases.len(),
        inventory.errors.len(),
        inventory.skipped.len()
    );
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"wavelint\" {totals}>\n{}  </testsuite>\n</testsuites>",
        cases.concat()
    )
}
