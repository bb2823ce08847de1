//! An edit to a file as a unified diff that `git apply` takes.

use std::ops::Range;
use std::sync::Arc;

use similar::TextDiff;

use crate::files::Namer;
use crate::fix::FileEdit;
use crate::yaml::{self, Encoding, InputError, Schemas, SourceText};

/// The lines of context to show: the usual three, or one where three would show a Secret's value.
const CONTEXT_SIZES: [usize; 2] = [3, 1];

pub fn of(edit: &FileEdit, namer: &Namer) -> Result<String, InputError> {
    let name = namer.relative_to_working_folder(&edit.path);
    let byte_order_mark = match edit.encoding() {
        Encoding::Utf8 => "",
        Encoding::Utf8WithBom => "\u{feff}",
        Encoding::Utf16Le | Encoding::Utf16Be => {
            return Err(InputError::new(
                name,
                "is UTF-16, for which there is no diff; use --fix",
            ));
        }
    };
    let before = edit.before.as_ref();
    let old_text = before
        .map(|source| format!("{byte_order_mark}{}", source.text()))
        .unwrap_or_default();
    let new_text = format!("{byte_order_mark}{}", edit.text);
    let diff = TextDiff::from_lines(&old_text, &new_text);

    let mut secret_lines = before.map(secret_lines).unwrap_or_default();
    if edit.is_among_values {
        secret_lines.extend(lines_with_text(&old_text));
    }
    let shows_secret = |context: usize| {
        let mut shown = diff
            .grouped_ops(context)
            .into_iter()
            .flatten()
            .map(|operation| operation.old_range())
            .filter(|lines| !lines.is_empty());
        shown.any(|lines| {
            secret_lines
                .iter()
                .any(|secret| secret.start < lines.end && lines.start < secret.end)
        })
    };
    let Some(context) = CONTEXT_SIZES
        .into_iter()
        .chain(edit.is_among_values.then_some(0))
        .find(|&context| !shows_secret(context))
    else {
        return Err(InputError::new(
            name,
            "a diff would show a Secret's value; use --fix",
        ));
    };
    let old_path = if before.is_some() {
        header_path("a", &name)
    } else {
        "/dev/null".into()
    };
    let new_path = header_path("b", &name);
    Ok(diff
        .unified_diff()
        .context_radius(context)
        .header(&old_path, &new_path)
        .to_string())
}

/// The lines that hold Secret values, counted from 0.
fn secret_lines(source: &Arc<SourceText>) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    for document in yaml::parse(source, Schemas::Skip).unwrap_or_default() {
        for range in document.secret_ranges() {
            // A range runs on to the next token, which may be past a line end or a `---`.
            let length = source.text()[range.clone()].trim_end().len();
            let (first, _) = source.position(range.start);
            let (last, _) = source.position(range.start + length.saturating_sub(1));
            lines.push(first - 1..last);
        }
    }
    lines
}

/// The lines among a chart's values that hold more than a key, a switch or prose. Any of them may end up in a Secret.
fn lines_with_text(values: &str) -> Vec<Range<usize>> {
    let is_harmless = |line: &str| {
        let (setting, comment) = line.split_once('#').unwrap_or((line, ""));
        let value = setting.split_once(':').map_or(setting, |(_, value)| value);
        let is_whole = setting.is_empty() || comment.is_empty() || setting.ends_with(' ');
        let is_plain = setting.starts_with("argocd.argoproj.io/")
            || matches!(value.trim(), "" | "{}" | "[]" | "true" | "false");
        is_whole && is_plain && !comment.contains([':', '='])
    };
    let lines = values
        .lines()
        .enumerate()
        .filter(|(_, line)| !is_harmless(line.trim()));
    lines.map(|(number, _)| number..number + 1).collect()
}

/// A file's name as git writes it, in quotes if it has unusual characters.
fn header_path(side: &str, name: &str) -> String {
    if !name.contains(|c: char| c.is_control() || "\" \\".contains(c)) {
        return format!("{side}/{name}");
    }
    let mut escaped = String::new();
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || b" /.-_".contains(&byte) {
            escaped.push(char::from(byte));
        } else {
            escaped += &format!("\\{byte:03o}");
        }
    }
    format!("\"{side}/{escaped}\"")
}
