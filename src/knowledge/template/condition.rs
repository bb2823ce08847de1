//! The conditions in a rule's `when` and `unless`.

use std::str::FromStr;

use super::{FieldPath, Scope};
use crate::text::wildcard;

/// A test of a path. `path` holds if it is set to anything but false, and `path=a|b` if it has one of the values.
pub struct Condition {
    pub path: FieldPath,
    /// The accepted values, in which `*` stands for any run of characters.
    pub values: Vec<String>,
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, values) = text.split_once('=').unwrap_or((text, ""));
        Ok(Self {
            path: path.parse()?,
            values: values.split_terminator('|').map(String::from).collect(),
        })
    }
}

impl Condition {
    /// Whether any value at the path is accepted.
    pub fn holds(&self, scope: &dyn Scope) -> bool {
        let found = scope.find(&self.path);
        found.iter().any(|value| self.accepts(&value.text))
    }

    fn accepts(&self, text: &str) -> bool {
        if self.values.is_empty() {
            return text != "false";
        }
        self.values.iter().any(|pattern| wildcard(pattern, text))
    }
}

/// Whether all of the `when` conditions hold, and none of the `unless` conditions.
pub fn applies(when: &[Condition], unless: &[Condition], scope: &dyn Scope) -> bool {
    when.iter().all(|condition| condition.holds(scope))
        && !unless.iter().any(|condition| condition.holds(scope))
}
