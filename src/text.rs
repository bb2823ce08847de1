//! Small helpers for wording and for showing untrusted text.

use std::borrow::Cow;
use std::fmt::Display;

/// Only this much of a word is compared with candidates, which bounds the cost of a very long one.
const MAX_COMPARED_BYTES: usize = 200;

/// The candidate that `written` is most likely a misspelling of. The first one wins a tie.
pub fn nearest<'c>(
    written: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let written = lowercase_alphanumerics(written);
    let compared = &written[..written.floor_char_boundary(MAX_COMPARED_BYTES)];
    let allowed_distance = (written.len() / 4).clamp(1, 3);

    let mut best = None;
    let mut best_distance = usize::MAX;
    for candidate in candidates {
        let letters = lowercase_alphanumerics(candidate);
        if letters.chars().count().abs_diff(compared.chars().count()) > allowed_distance {
            continue;
        }
        let distance = strsim::damerau_levenshtein(compared, &letters);
        if distance <= allowed_distance && distance < best_distance {
            best = Some(candidate);
            best_distance = distance;
        }
    }
    best
}

fn lowercase_alphanumerics(text: &str) -> String {
    let kept: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
    kept.to_lowercase()
}

/// The ending "; did you mean …?" for a message, or the empty string if no candidate is near.
pub fn suggestion<'c>(written: &str, candidates: impl IntoIterator<Item = &'c str>) -> String {
    match nearest(written, candidates) {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None => String::new(),
    }
}

/// Escapes every character that could control a terminal, start a line or reorder the text around it.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe_to_print) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unsafe_to_print(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

fn is_unsafe_to_print(c: char) -> bool {
    let is_line_separator = matches!(c, '\u{2028}' | '\u{2029}');
    let changes_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_forbidden_in_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
    c.is_control() || is_line_separator || changes_direction || is_forbidden_in_xml
}

/// Escapes text so that it is safe inside an HTML or XML element or attribute.
pub fn markup(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// Cuts `text` to at most `characters` characters, and adds `…` if anything was cut.
pub fn clipped(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// A count with its noun, as in "1 unit" or "2 units".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// A rough length of time, as in "40 s" or "5 minutes".
pub fn spoken_duration(seconds: u64) -> String {
    if seconds < 120 {
        format!("{seconds} s")
    } else {
        format!("{} minutes", (seconds + 30) / 60)
    }
}

/// Joins items as "a, b and c", or as "a, b and 7 more" if there are more than `most`.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter().fuse();
    let first = items.by_ref().take(most);
    let mut shown: Vec<String> = first.map(|item| item.to_string()).collect();
    let left_out = items.count();
    if left_out > 0 {
        shown.push(format!("{left_out} more"));
    }
    match shown.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// A printable line, wrapped at spaces with a hanging indent and ended with a line break.
pub fn wrapped(line: &str, indent: usize, width: usize) -> String {
    let first_indent = " ".repeat(indent);
    let hanging_indent = " ".repeat(indent + 2);
    let options = textwrap::Options::new(width)
        .initial_indent(&first_indent)
        .subsequent_indent(&hanging_indent)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(line), options) + "\n"
}

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((prefix, after_first_star)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, suffix) = after_first_star
        .rsplit_once('*')
        .unwrap_or(("", after_first_star));
    let after_prefix = text.strip_prefix(prefix);
    let Some(mut rest) = after_prefix.and_then(|rest| rest.strip_suffix(suffix)) else {
        return false;
    };
    for piece in middle.split('*') {
        match rest.split_once(piece) {
            Some((_, after_piece)) => rest = after_piece,
            None => return false,
        }
    }
    true
}

/// A regular expression that matches the text.
pub fn regex_escaped(name: &str) -> String {
    let mut pattern = String::new();
    for character in name.chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

/// The text as one word of a shell command that cannot be taken for a flag.
pub fn shell_word(text: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "_-./:@+".contains(character);
    let word = if text.starts_with('-') {
        format!("./{text}")
    } else {
        text.into()
    };
    if !word.is_empty() && word.chars().all(is_plain) {
        return word;
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Whether the text holds a placeholder that something else fills in.
pub fn is_templated(text: &str) -> bool {
    has_placeholder(text) || crate::opaque::is_opaque(text)
}

/// Whether something other than Argo CD still has to fill in a part of it.
pub fn has_placeholder(text: &str) -> bool {
    text.contains(['<', '$']) || text.contains("{{")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_allows_more_mistakes_in_longer_words() {
        let candidates = ["Sync", "Sink", "PreSync", "BeforeHookCreation"];
        for (input, expected) in [
            ("pre-sync", Some("PreSync")),
            ("Snyc", Some("Sync")),
            ("Sinc", Some("Sync")),
            ("Sing", Some("Sink")),
            ("Sand", None),
            ("BeforHokCreaton", Some("BeforeHookCreation")),
            ("BforHokCreaton", None),
            ("", None),
        ] {
            assert_eq!(nearest(input, candidates), expected, "{input}");
        }
    }

    #[test]
    fn suggestion_is_empty_when_nothing_is_near() {
        for (input, expected) in [("wvae", "; did you mean `wave`?"), ("phase", "")] {
            assert_eq!(suggestion(input, ["wave"]), expected, "{input}");
        }
    }

    #[test]
    fn printable_escapes_control_and_direction_characters() {
        for (input, expected) in [
            ("café \"日本\"", "café \"日本\""),
            ("a\nb\t", r"a\nb\t"),
            ("\u{1b}[31m", r"\u{1b}[31m"),
            ("\u{2028}\u{202e}\u{2066}", r"\u{2028}\u{202e}\u{2066}"),
            ("\u{ffff}", r"\u{ffff}"),
        ] {
            assert_eq!(printable(input), expected, "{input:?}");
        }
    }

    #[test]
    fn markup_escapes_tags_quotes_and_control_characters() {
        for (input, expected) in [
            ("<a b=\"c\">", "&lt;a b=&quot;c&quot;&gt;"),
            ("it's &amp;", "it&#39;s &amp;amp;"),
            ("a\nb", r"a\nb"),
        ] {
            assert_eq!(markup(input), expected, "{input:?}");
        }
    }

    #[test]
    fn clipped_counts_characters() {
        for (input, expected) in [("", ""), ("abc", "abc"), ("abcd", "abc…"), ("äöüß", "äöü…")]
        {
            assert_eq!(clipped(input, 3), expected);
        }
    }

    #[test]
    fn counted_is_singular_only_for_one() {
        for (input, expected) in [(0, "0 units"), (1, "1 unit"), (2, "2 units")] {
            assert_eq!(counted(input, "unit"), expected);
        }
    }

    #[test]
    fn listed_counts_what_it_leaves_out() {
        for (input, expected) in [
            ("", ""),
            ("a", "a"),
            ("ab", "a and b"),
            ("abc", "a, b and c"),
            ("abcde", "a, b, c and 2 more"),
        ] {
            assert_eq!(listed(input.chars(), 3), expected);
        }
    }

    #[test]
    fn a_star_stands_for_any_run_of_characters() {
        for ((pattern, text), expected) in [
            (("web", "web"), true),
            (("web", "web-1"), false),
            (("*", ""), true),
            (("web-*", "web-1"), true),
            (("*-db", "web-1"), false),
            (("a*a", "a"), false),
            (("a*b*c*d", "a-b-c-d"), true),
            (("a*b*c*d", "a-c-b-d"), false),
        ] {
            assert_eq!(wildcard(pattern, text), expected, "{pattern} {text}");
        }
    }
}
