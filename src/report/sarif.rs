//! SARIF 2.1.0.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Report, full_text};
use crate::checks::{Mention, Rule};
use crate::lint::Reported;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut rules: Vec<Rule> = report
        .shown()
        .map(|reported| reported.finding.rule)
        .collect();
    rules.sort();
    rules.dedup();
    let describe = |rule: &Rule| json!({"id": rule.id(), "shortDescription": {"text": rule.summary()}, "help": {"text": rule.text(), "markdown": rule.text()}});
    let result = |reported: &Reported| {
        let finding = &reported.finding;
        let mut related: Vec<_> = finding
            .related
            .iter()
            .filter_map(|mention| location(report, mention))
            .take(100)
            .collect();
        related
            .iter_mut()
            .zip(1..)
            .for_each(|(place, id)| place["id"] = id.into());
        json!({
            "ruleId": finding.rule.id(),
            "ruleIndex": rules.binary_search(&finding.rule).unwrap_or(0),
            "level": finding.severity.to_string(),
            "message": message(&full_text(reported)),
            "locations": Vec::from_iter(location(report, &finding.subject)),
            "relatedLocations": related,
            "partialFingerprints": {"wavelint/v1": reported.fingerprint},
        })
    };
    let failures = report
        .inventory
        .errors
        .iter()
        .map(|error| json!({"level": "error", "message": message(&error.to_string())}));
    let run = json!({
        "tool": {"driver": {"name": "wavelint", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(describe).collect::<Vec<_>>()}},
        "invocations": [{"executionSuccessful": report.inventory.errors.is_empty(), "toolExecutionNotifications": failures.collect::<Vec<_>>()}],
        "columnKind": "unicodeCodePoints",
        "results": report.shown().map(result).collect::<Vec<_>>(),
    });
    writeln!(
        out,
        "{:#}",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}

/// Brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn location(report: &Report, mention: &Mention) -> Option<Value> {
    let at = report.repository_location(mention)?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    let uri: String = at
        .file
        .bytes()
        .map(|byte| {
            if is_plain(byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect();
    Some(json!({
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": at.line, "startColumn": at.column}},
        "message": message(format!("{} {}", mention.key, mention.label.as_deref().unwrap_or("")).trim_end()),
    }))
}
