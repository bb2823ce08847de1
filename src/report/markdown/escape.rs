//! Keeps text from being markup, a link or a mention. GitHub finds the last two after escapes are resolved, so only
//! code is safe.

use crate::text::{clipped, markup, printable};

const LONGEST_TEXT: usize = 700;

/// Plain words stay as they are. Any other word, and what stands between backticks, becomes code.
pub fn prose(text: &str) -> String {
    let text = printable(&clipped(text, LONGEST_TEXT)).into_owned();
    let mut written = String::new();
    for (position, part) in text.split('`').enumerate() {
        let piece = if position % 2 == 1 {
            code(part)
        } else {
            part.split(' ').map(word).collect::<Vec<_>>().join(" ")
        };
        // Two spans that touch would be read as one with a longer fence.
        if written.ends_with('`') && piece.starts_with('`') {
            written.push(' ');
        }
        written += &piece;
    }
    written
}

fn word(text: &str) -> String {
    let inner = text.trim_start_matches('(');
    let core = inner.trim_end_matches([',', '.', ':', ';', ')', '?']);
    let is_number = core.len() < 7 && core.chars().all(|character| character.is_ascii_digit());
    if is_number || core == "→" || core.trim_end_matches("'s").chars().all(char::is_alphabetic) {
        return text.into();
    }
    format!(
        "{}{}{}",
        &text[..text.len() - inner.len()],
        code(core),
        &inner[core.len()..]
    )
}

pub fn code(text: &str) -> String {
    if text.trim().is_empty() {
        String::new()
    } else {
        format!(
            "`{}`",
            printable(&clipped(text, LONGEST_TEXT)).replace('`', "'")
        )
    }
}

/// The same as [`prose`] for a `<summary>`, in which Markdown is not read.
pub fn html(text: &str) -> String {
    let written = prose(text);
    let parts = written.split('`').enumerate();
    parts
        .map(|(position, part)| {
            if position % 2 == 1 {
                format!("<code>{}</code>", markup(part))
            } else {
                part.into()
            }
        })
        .collect()
}

/// A fenced block that no line can end.
pub fn block(language: &str, lines: &[String]) -> String {
    let text: String = lines
        .iter()
        .map(|line| format!("{}\n", printable(line).replace("```", "'''")))
        .collect();
    format!("```{language}\n{text}```\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_are_outside_code() {
        for (text, expected) in [
            (
                "Job/a needs key `b c` of it (twice).",
                "`Job/a` needs key `b c` of it (twice).",
            ),
            (
                "@all see #12, www.example.com :tada:",
                "`@all` see `#12`, `www.example.com` `:tada`:",
            ),
            ("<b>`x`[y](z) `", "`<b>` `x` `[y](z`) "),
            ("a``b 1234567", "ab `1234567`"),
        ] {
            assert_eq!(prose(text), expected);
        }
    }
}
