//! Small helpers for wording and for showing untrusted text.

use std::borrow::Cow;
use std::fmt::Display;

/// The candidate that `written` is most likely a misspelling of.
pub fn nearest<'c>(
    written: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let letters = |text: &str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .collect::<String>()
            .to_lowercase()
    };
    let written = letters(written);
    candidates
        .into_iter()
        .map(|candidate| {
            (
                strsim::damerau_levenshtein(
                    &written[..written.floor_char_boundary(200)],
                    &letters(candidate),
                ),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= (written.len() / 4).clamp(1, 3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// "; did you mean …?" where something is near.
pub fn suggestion<'c>(written: &str, candidates: impl IntoIterator<Item = &'c str>) -> String {
    nearest(written, candidates).map_or_else(String::new, |nearest| {
        format!("; did you mean `{nearest}`?")
    })
}

/// Escapes whatever could steer a terminal, start a line or reorder the text around it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// Text that is safe inside an HTML or XML element or attribute.
pub fn markup(text: &str) -> String {
    let escapes = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\'', "&#39;"),
    ];
    escapes
        .into_iter()
        .fold(printable(text).into_owned(), |text, (c, escaped)| {
            text.replace(c, escaped)
        })
}

pub fn clipped(text: &str, characters: usize) -> Cow<'_, str> {
    text.char_indices()
        .nth(characters)
        .map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// "1 unit", "2 units".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b and c", or with more than `most` items "a, b and 7 more".
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect();
    if let rest @ 1.. = items.count() {
        shown.push(format!("{rest} more"));
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = text
        .strip_prefix(head)
        .and_then(|rest| rest.strip_suffix(last));
    between.is_some_and(|between| {
        middle
            .split('*')
            .try_fold(between, |rest, part| {
                rest.split_once(part).map(|(_, after)| after)
            })
            .is_some()
    })
}
