//! Takes the values out of a message of kustomize or helm.
//!
//! Any value that a tool was given may be secret, and a template may have encoded it. So a word is shown only if it is
//! known to be no value, or is an everyday word that no value has.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex_lite::Regex;

use crate::render::materials::Materials;
use crate::yaml::{self, Node, Schemas};

const HIDDEN: &str = "<hidden>";
/// Go's YAML library quotes only so many characters of a long value.
const QUOTED_START: usize = 7;

/// Words of the tools' own messages, which are shown even if some value has them.
const TOOL_WORDS: &str = "a an and are as at be but can for got has have in is it must no not of on or the this to with \
    allowed cannot context error expected found invalid key line missing path type value values wrong \
    bool float64 int int64 interface json map nil string yaml";

/// The words of one render, in lower case.
#[derive(Default)]
pub struct Vocabulary {
    /// Those of paths, keys, and the messages that templates stop with.
    public: HashSet<String>,
    of_values: HashSet<String>,
}

impl Vocabulary {
    /// `parameters` are the values that are on the tool's command line.
    pub fn of(materials: &Materials, parameters: &[&str]) -> Self {
        let mut known = Self {
            public: words(TOOL_WORDS).collect(),
            ..Self::default()
        };
        for parameter in parameters {
            known.add_value(parameter);
        }
        for (place, bytes) in materials.unpacked() {
            known.public.extend(words(&place.to_string_lossy()));
            let text = String::from_utf8_lossy(&bytes);
            if place.iter().any(|part| part == "templates") {
                known.add_template(&text);
            } else if !place.ends_with("Chart.yaml") {
                known.add_file(&text);
            }
        }
        known
    }

    fn add_template(&mut self, text: &str) {
        static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\b(?:fail|required)\s+\(?\s*(?:printf\s+)?"((?:[^"\\]|\\.)*)""#)
                .expect("the pattern is valid")
        });
        for message in MESSAGE.captures_iter(text) {
            self.public.extend(words(&message[1]));
        }
    }

    fn add_file(&mut self, text: &str) {
        match yaml::parse_text(text, Schemas::Skip) {
            Ok(documents) => documents
                .iter()
                .for_each(|document| self.add_node(document.root())),
            Err(_) => self.add_value(text),
        }
    }

    fn add_node(&mut self, node: Node) {
        self.add_value(node.str());
        for (key, value) in node.pairs() {
            // A slip in a flow map makes a key of a value.
            if value.is_null() {
                self.add_value(key.str());
            } else {
                self.public.extend(words(key.str()));
                self.add_node(value);
            }
        }
        node.items().for_each(|item| self.add_node(item));
    }

    fn add_value(&mut self, value: &str) {
        for word in words(value) {
            self.of_values
                .insert(word.chars().take(QUOTED_START).collect());
        }
    }

    /// The message on one line, with each run of characters hidden that has a word which may be part of a value.
    pub fn masked(&self, message: &str) -> String {
        // A parser quotes the one character of a value at which it stops.
        let is_character = |run: &str| matches!(run.as_bytes(), [b'\'', _, b'\'', ..]);
        let is_safe = |run: &str| {
            !is_character(run) && run.split(is_no_letter).all(|word| self.is_safe(word))
        };
        let mut runs: Vec<&str> = message
            .split_whitespace()
            .map(|run| if is_safe(run) { run } else { HIDDEN })
            .collect();
        runs.dedup_by(|later, earlier| *later == HIDDEN && *earlier == HIDDEN);
        runs.join(" ")
    }

    fn is_safe(&self, word: &str) -> bool {
        let lower = word.to_lowercase();
        let is_everyday = word
            .chars()
            .skip(1)
            .all(|letter| letter.is_ascii_lowercase())
            && !word.starts_with(char::is_numeric);
        let start: String = lower.chars().take(QUOTED_START).collect();
        self.public.contains(&lower) || (is_everyday && !self.of_values.contains(&start))
    }
}

fn is_no_letter(character: char) -> bool {
    !character.is_alphanumeric()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(is_no_letter)
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_hidden_in_any_form_and_the_rest_is_shown() {
        let mut known = Vocabulary::default();
        known.add_file("db: {password: correct horse, pin: 4711, url: 'postgres://u:swordfishes@h'}\nflow: {hunter}");
        known.add_file("TOKEN=opensesame\n\tno: [yaml");
        known.add_template(r#"{{ fail (printf "the correct port is required for %s (2 at most)" .name) }} {{ "Literal9" }}"#);
        for (message, expected) in [
            (
                "the correct port is required for Service (2 at most)",
                "the correct port is required for Service (2 at most)",
            ),
            (
                "db.password is `correct horse`.",
                "db.password is `correct <hidden>",
            ),
            (
                "got Horse, HORSE, aG9yc2U= and 4711",
                "got <hidden> and <hidden>",
            ),
            (
                "cannot read `swordfi...` as int",
                "cannot read <hidden> as int",
            ),
            (
                "unknown key hunter\n  in opensesame",
                "unknown key <hidden> in <hidden>",
            ),
            ("wrong type Literal9", "wrong type <hidden>"),
            (
                "invalid character 'c' at the start",
                "invalid character <hidden> at the start",
            ),
        ] {
            assert_eq!(known.masked(message), expected);
        }
    }
}
