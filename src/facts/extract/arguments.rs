//! A command line, taken apart into operands and flags.

use super::container::ContainerView;
use crate::knowledge::template::{FieldPath, Found, Scope};

/// The operands and flags of one call of a program.
///
/// As a scope, it answers to `--flag`, `1`, `@`, `$VARIABLE` and, for a list with commas, `$VARIABLE[]`.
#[derive(Clone)]
pub struct Arguments<'a> {
    pub operands: Vec<&'a str>,
    /// Each flag with its value.
    flags: Vec<(&'a str, &'a str)>,
    container: &'a ContainerView<'a>,
}

impl<'a> Arguments<'a> {
    /// `value_flags` are the options that take the next word as their value.
    pub fn parse(
        words: &'a [String],
        value_flags: &[String],
        container: &'a ContainerView<'a>,
    ) -> Self {
        let takes_value = |flag: &str| value_flags.iter().any(|known| known == flag);
        let mut operands = Vec::new();
        let mut flags = Vec::new();
        let mut words = words
            .iter()
            .map(String::as_str)
            .take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            let has_joined_letters = !word.starts_with("--") && word.len() > 2 && word.is_ascii();
            if !word.starts_with('-') || word == "-" {
                operands.push(word);
            } else if takes_value(word) {
                flags.push((word, words.next().unwrap_or("")));
            } else if let Some(flag_and_value) = word.split_once('=') {
                flags.push(flag_and_value);
            } else if has_joined_letters && takes_value(&word[..2]) {
                // As in `-nshop`.
                flags.push(word.split_at(2));
            } else if has_joined_letters && takes_value(&format!("-{}", &word[word.len() - 1..])) {
                // As in `-zw 3`, where the last letter takes the value.
                words.next();
            } else {
                flags.push((word, "true"));
            }
        }
        Self {
            operands,
            flags,
            container,
        }
    }

    /// The last value given for any of these flags.
    pub fn flag(&self, names: &[&str]) -> Option<&'a str> {
        let (_, value) = self.flags.iter().rfind(|(name, _)| names.contains(name))?;
        Some(value)
    }

    pub fn namespace(&self) -> Option<&'a str> {
        self.flag(&["-n", "--namespace"])
    }

    fn values(&self, path: &str) -> Vec<&'a str> {
        if let Ok(position) = path.parse::<usize>() {
            let operand = self.operands.get(position.wrapping_sub(1));
            Vec::from_iter(operand.copied())
        } else if path == "@" {
            self.operands.clone()
        } else if let Some(variable) = path
            .strip_prefix('$')
            .and_then(|rest| rest.strip_suffix("[]"))
        {
            self.container
                .value(variable)
                .into_iter()
                .flat_map(crate::argo::values)
                .collect()
        } else if let Some(variable) = path.strip_prefix('$') {
            Vec::from_iter(self.container.value(variable))
        } else {
            let given = self.flags.iter().filter(|(name, _)| *name == path);
            given.map(|(_, value)| *value).collect()
        }
    }
}

impl Scope for Arguments<'_> {
    fn find(&self, path: &FieldPath) -> Vec<Found<'_>> {
        let values = self.values(&path.text).into_iter();
        values.map(Found::unplaced).collect()
    }
}
