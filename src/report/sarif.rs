//! SARIF 2.1.0.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use super::grouping::Grouped;
use super::location::Location;
use super::remarks::{self, Remark};
use super::wording::full_text;
use crate::checks::{Finding, Mention, Rule, Severity};

const MOST_RELATED_LOCATIONS: usize = 100;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules = shown_rules(report);
    let results: Value = report
        .shown_findings()
        .map(|reported| result(report, reported, &rules))
        .collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver(&rules)},
            "invocations": [invocation(report)],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    writeln!(out, "{log:#}")
}

/// The rules of the shown findings, sorted and each once.
fn shown_rules(report: &Report) -> Vec<Rule> {
    let mut rules: Vec<Rule> = report
        .shown_findings()
        .map(|reported| reported.finding.rule)
        .collect();
    rules.sort();
    rules.dedup();
    rules
}

/// Describes wavelint and these of its rules.
fn driver(rules: &[Rule]) -> Value {
    let descriptors: Value = rules.iter().copied().map(rule_descriptor).collect();
    json!({
        "name": "wavelint",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": descriptors,
    })
}

fn rule_descriptor(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.description()},
        "help": {"text": rule.text(), "markdown": rule.text()},
    })
}

/// Says which parts of the input were not checked.
fn invocation(report: &Report) -> Value {
    let remarks = remarks::of(report);
    let notification = |remark: &Remark| json!({"level": remark.level.to_string(), "message": message(&remark.text)});
    json!({
        "executionSuccessful": remarks.iter().all(|remark| remark.level != Severity::Error),
        "toolExecutionNotifications": remarks.iter().map(notification).collect::<Value>(),
    })
}

/// Describes one finding. It refers to its rule by the position in `rules`.
fn result(report: &Report, reported: &Grouped, rules: &[Rule]) -> Value {
    let finding = &reported.finding;
    json!({
        "ruleId": finding.rule.id(),
        "ruleIndex": rules.binary_search(&finding.rule).unwrap_or(0),
        "level": finding.severity().to_string(),
        "message": message(&full_text(reported)),
        "locations": report.repository_location(reported).map(|place| location(place, &finding.subject)).as_slice(),
        "relatedLocations": related_locations(report, finding),
        "partialFingerprints": {"wavelint/v1": reported.fingerprint},
    })
}

fn related_locations(report: &Report, finding: &Finding) -> Vec<Value> {
    let mut locations: Vec<Value> = finding
        .related
        .iter()
        .filter_map(|mention| {
            Some(location(
                report.in_repository(Location::of(mention.spot.as_ref()?)),
                mention,
            ))
        })
        .take(MOST_RELATED_LOCATIONS)
        .collect();
    for (location, id) in locations.iter_mut().zip(1..) {
        location["id"] = json!(id);
    }
    locations
}

fn location(location: Location, mention: &Mention) -> Value {
    let label = mention.label.as_deref().unwrap_or("");
    let text = format!("{} {label}", mention.key);
    json!({ "physicalLocation": {
            "artifactLocation": {"uri": percent_encoded(&location.file)},
            "region": {
                "startLine": location.line,
                "startColumn": location.column,
                "endLine": location.line,
                "endColumn": location.end_column,
            },
        },
        "message": message(text.trim_end()),
    })
}

/// A message of plain text. Unescaped, brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let escaped = text
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({"text": escaped})
}

fn percent_encoded(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
