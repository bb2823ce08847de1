//! Makes up the values without which a chart that nothing installs does not build.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::argo::HelmParameter;
use crate::opaque::MADE_UP;
use crate::render::{Context, ResolvedSource, helm_values};

/// A value that is given to `required`, before it or through a pipe.
static REQUIRED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\brequired\s+(?:"(?:[^"\\]|\\.)*"|`[^`]*`|\([^()]*\))\s+\(?\$?\.Values\.([\w.]+)|\.Values\.([\w.]+)\)?\s*\|\s*required\b"#).expect("the pattern is valid")
});

static READ: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.Values\.([\w.]+)").expect("the pattern is valid"));

/// An action that prints a value as one word.
static PRINTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{-?\s*\$?\.Values\.([\w.]+)\s*(?:\|\s*s?quote\s*)?-?\}\}")
        .expect("the pattern is valid")
});

/// The same chart with made-up values. None if it lacks none.
pub fn filled_in(source: &ResolvedSource, context: &Context) -> Option<ResolvedSource> {
    let ResolvedSource::Chart(chart) = source else {
        return None;
    };
    let tree = context.tree(&chart.root);
    let mut templates = String::new();
    for file in tree.files_under(&chart.folder.join("templates")).ok()? {
        templates += &String::from_utf8_lossy(&tree.read(&file).ok()?);
    }
    let names = names_to_set(&templates, &chart.values(context)?);
    let mut filled = chart.clone();
    filled
        .settings
        .parameters
        .extend(names.into_iter().map(|name| HelmParameter {
            name,
            value: MADE_UP.into(),
            force_string: true,
        }));
    (filled != *chart).then_some(ResolvedSource::Chart(filled))
}

/// Those that are required, and those that a template reads from a map that is not there. Only a value that is printed
/// gets a word, since that would turn on a switch. For any other, its map gets a key that nothing reads.
fn names_to_set(templates: &str, values: &Value) -> BTreeSet<String> {
    let found_by = |pattern: &Regex| -> BTreeSet<&str> {
        let matches = pattern.captures_iter(templates);
        matches
            .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
            .collect()
    };
    let is_unset = |name: &str| helm_values::at(values, name).is_null();
    let mut names: BTreeSet<String> = found_by(&REQUIRED)
        .into_iter()
        .filter(|name| is_unset(name) || helm_values::at(values, name) == "")
        .map(String::from)
        .collect();

    let (read, printed) = (found_by(&READ), found_by(&PRINTED));
    for name in &read {
        let Some((map, _)) = name.rsplit_once('.').filter(|(map, _)| is_unset(map)) else {
            continue;
        };
        // A template that reads a missing map itself probably asks whether it is there.
        let mut maps = name.match_indices('.').map(|(end, _)| &name[..end]);
        if maps.any(|map| is_unset(map) && read.contains(map)) {
            continue;
        }
        names.insert(if printed.contains(name) {
            name.to_string()
        } else {
            format!("{map}.{MADE_UP}")
        });
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_build_would_fail_on_is_made_up() {
        let values = serde_json::json!({"web": {"host": ""}});
        for (templates, expected) in [
            (r#"{{ required "say it" .Values.web.host }}"#, "web.host"),
            (
                "{{ .Values.web.host }} {{ .Values.web.port }} {{ .Values.name }}",
                "",
            ),
            ("{{ .Values.aws.region | quote }}", "aws.region"),
            ("{{ $.Values.web.tls.issuer }}", "web.tls.issuer"),
            ("{{ if .Values.backup.enabled }}", "backup.wavelint-guess"),
            (
                "{{ if .Values.backup }}{{ .Values.backup.s3.bucket }}{{ end }}",
                "",
            ),
        ] {
            let names = Vec::from_iter(names_to_set(templates, &values));
            assert_eq!(names.join(" "), expected, "{templates}");
        }
    }
}
