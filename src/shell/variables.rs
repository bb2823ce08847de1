//! Records the variables that a script assigns, and expands its words.

use foldhash::HashMap;

use super::lexer::{Quoting, Word, WordPart, is_name_character};
use super::statements::Statement;
use super::{Container, UNKNOWN};

/// A longer value counts as unknown, and so does whatever is expanded into a word that is already longer.
const MAX_WORD_BYTES: usize = 16 * 1024;
const MAX_EXPANDED_WORDS: usize = 64;
/// Only this many values of a `for` loop are followed.
const MAX_LOOP_VALUES: usize = 16;

/// What a word's value depends on, apart from the variables.
#[derive(Clone, Copy)]
pub struct ExpansionContext<'a> {
    /// `$0`, `$1` and so on.
    pub arguments: &'a [String],
    /// Which of its values a loop variable takes, counted from 0.
    pub round: usize,
}

/// The variables that scripts have assigned, over those of the container's environment.
pub struct ShellVariables<'c> {
    container: &'c dyn Container,
    /// A loop variable has one value for each round, and any other variable has one.
    assigned: HashMap<String, Vec<String>>,
}

impl<'c> ShellVariables<'c> {
    pub fn new(container: &'c dyn Container) -> Self {
        Self {
            container,
            assigned: HashMap::default(),
        }
    }

    /// Records what the expanded `words` of a statement assign, and returns the command that is left.
    pub fn take_assignments(
        &mut self,
        statement: &Statement,
        mut words: Vec<String>,
    ) -> Vec<String> {
        if statement.follows_keyword("for") {
            if let [name, _in, values @ ..] = words.as_slice() {
                let followed = values.iter().take(MAX_LOOP_VALUES).cloned().collect();
                self.assigned.insert(name.clone(), followed);
            }
            return Vec::new();
        }
        let mut command_start = match words.first().map(String::as_str) {
            Some("export" | "local" | "readonly" | "declare") => 1,
            _ => 0,
        };
        while let Some(word) = words.get(command_start)
            && let Some((name, value)) = split_assignment(word)
        {
            self.assigned.insert(name.into(), vec![value.into()]);
            command_start += 1;
        }
        words.split_off(command_start)
    }

    /// How often `statement` must be read to see every value of the loop variables in it.
    pub fn rounds(&self, statement: &Statement) -> usize {
        let mut most_values = None;
        let words = statement.words.iter().chain(&statement.redirects);
        for part in words.flatten() {
            if let WordPart::Variable { name, .. } = part
                && let Some(values) = self.assigned.get(name)
            {
                most_values = most_values.max(Some(values.len()));
            }
        }
        most_values.unwrap_or(1)
    }

    /// The words of `statement` as its program receives them.
    pub fn expand_statement(
        &self,
        statement: &Statement,
        context: ExpansionContext,
    ) -> Vec<String> {
        let mut expanded = Vec::new();
        for word in &statement.words {
            if is_all_arguments(word) {
                expanded.extend_from_slice(arguments_after_name(context.arguments));
                continue;
            }
            let (text, has_unquoted_variable) = self.join_parts(word, context);
            if has_unquoted_variable && !is_assignment(word) {
                let pieces = text.split_whitespace().take(MAX_EXPANDED_WORDS);
                expanded.extend(pieces.map(String::from));
            } else {
                expanded.push(text);
            }
        }
        expanded
    }

    /// Expands a word that is never split: a here-document, or the target of a redirect.
    pub fn expand_unsplit(&self, word: &Word, context: ExpansionContext) -> String {
        if is_all_arguments(word) {
            return arguments_after_name(context.arguments).concat();
        }
        let (text, _) = self.join_parts(word, context);
        text
    }

    /// The word with its variables filled in, and whether one of those is unquoted.
    fn join_parts(&self, word: &Word, context: ExpansionContext) -> (String, bool) {
        let mut text = String::new();
        let mut has_unquoted_variable = false;
        for part in word {
            match part {
                WordPart::Text(literal) => text += literal,
                WordPart::Substitution(_) => text += UNKNOWN,
                WordPart::Variable { .. } if text.len() > MAX_WORD_BYTES => text += UNKNOWN,
                WordPart::Variable {
                    name,
                    default,
                    quoting,
                } => {
                    match self.value_of(name, context).or_else(|| default.clone()) {
                        Some(value) if value.len() < MAX_WORD_BYTES => text += &value,
                        _ => text += UNKNOWN,
                    }
                    has_unquoted_variable |= *quoting == Quoting::Unquoted;
                }
            }
        }
        (text, has_unquoted_variable)
    }

    fn value_of(&self, name: &str, context: ExpansionContext) -> Option<String> {
        if let Ok(position) = name.parse::<usize>() {
            return context.arguments.get(position).cloned();
        }
        match self.assigned.get(name) {
            Some(values) => values.get(context.round).or(values.last()).cloned(),
            None => self.container.variable(name),
        }
    }
}

/// Whether the word is `$@` and nothing else.
fn is_all_arguments(word: &Word) -> bool {
    matches!(word.as_slice(), [WordPart::Variable { name, .. }] if name == "@")
}

/// What `$@` stands for: the arguments from `$1` on.
fn arguments_after_name(arguments: &[String]) -> &[String] {
    let after_name = arguments.get(1..).unwrap_or_default();
    &after_name[..after_name.len().min(MAX_EXPANDED_WORDS)]
}

fn is_assignment(word: &Word) -> bool {
    matches!(word.first(), Some(WordPart::Text(text)) if split_assignment(text).is_some())
}

fn split_assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.split_once('=')?;
    (!name.is_empty() && name.chars().all(is_name_character)).then_some((name, value))
}
