//! A kind of fault. Each has a line in the registry, and a text in `rules/explain/` from which every description of it
//! is made.

use std::fmt;
use std::str::FromStr;

use super::grade::{Grade, Impact, Severity, When};
use super::registry::with_each_rule;
use crate::confidence::Confidence;
use crate::text::suggestion;

struct RuleDefinition {
    id: &'static str,
    text: &'static str,
    usual_grade: Grade,
}

/// Makes the `Rule` enum and a [`RuleDefinition`] for each of its variants.
macro_rules! define_rules {
    ($($name:ident $id:literal $impact:ident $confidence:ident $checks:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule { $($name,)* }

        const RULES: &[Rule] = &[$(Rule::$name,)*];

        const DEFINITIONS: &[RuleDefinition] = &[$(RuleDefinition {
            id: $id,
            text: include_str!(concat!("../../rules/explain/", $id, ".md")),
            usual_grade: Grade { impact: Impact::$impact, confidence: Confidence::$confidence, when: When::Always },
        },)*];
    };
}

with_each_rule!(define_rules);

impl Rule {
    pub fn all() -> impl Iterator<Item = Self> {
        RULES.iter().copied()
    }

    fn definition(self) -> &'static RuleDefinition {
        &DEFINITIONS[self as usize]
    }

    pub fn id(self) -> &'static str {
        self.definition().id
    }

    /// Markdown: a one-line summary, why it matters, the fix, and an example as a diff.
    pub fn text(self) -> &'static str {
        self.definition().text
    }

    pub fn summary(self) -> &'static str {
        self.text().lines().next().unwrap_or("")
    }

    /// Its summary and the first paragraph of its text, on one line.
    pub fn description(self) -> String {
        let paragraphs = self.text().split("\n\n").take(2);
        let words: Vec<&str> = paragraphs.flat_map(str::split_whitespace).collect();
        words.join(" ")
    }

    /// That of its usual finding. A check can give one finding another.
    pub fn usual_grade(self) -> Grade {
        self.definition().usual_grade
    }

    pub fn default_severity(self) -> Severity {
        self.usual_grade().level()
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        Self::all().find(|rule| rule.id() == id).ok_or_else(|| {
            let hint = suggestion(id, Self::all().map(Self::id));
            format!("unknown rule `{id}`{hint}")
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
