//! What the user wants hidden or graded differently: rule levels, suppressions and the baseline.

use foldhash::{HashMap, HashSet};

use crate::checks::{Grade, Rule, Severity, When};
use crate::discover::Skipped;
use crate::text::wildcard;
use crate::yaml::InputError;

/// An entry under `ignore` in the config.
pub struct Suppression {
    pub rule: Rule,
    /// `Kind/name` or `Kind/namespace/name`, with wildcards.
    pub resource: Option<String>,
    /// A unit's name, with wildcards.
    pub unit: Option<String>,
}

/// What the config and the baseline say about findings.
#[derive(Default)]
pub struct Policy {
    /// None turns a rule off.
    pub levels: HashMap<Rule, Option<Severity>>,
    pub suppressions: Vec<Suppression>,
    /// The fingerprints of accepted findings.
    pub baseline: HashSet<String>,
    /// How the change itself edits all that, for each file. It is honoured, and said in every report.
    pub edits: Vec<InputError>,
}

impl Policy {
    /// The severity of a finding at the user's level for its rule. None if the rule is off.
    pub fn level(&self, rule: Rule, grade: Grade) -> Option<Severity> {
        let Some(&configured) = self.levels.get(&rule) else {
            return Some(grade.level());
        };
        let level = configured?;
        // A level is for the rule's usual finding. One that heals itself, where the usual one does not, stays a note.
        let is_milder_case =
            grade.level() == Severity::Note && rule.default_severity() > Severity::Note;
        Some(if is_milder_case || grade.when == When::AlsoAtBase {
            Severity::Note
        } else {
            level
        })
    }
}

/// Which skips fail a run.
#[derive(Default)]
pub struct SkipPolicy {
    /// Also those that the change does not touch.
    pub fails_on_any: bool,
    /// Patterns for the names of what may be skipped all the same.
    pub allowed: Vec<String>,
}

impl SkipPolicy {
    pub fn allows(&self, skipped: &Skipped) -> bool {
        self.allowed
            .iter()
            .any(|pattern| wildcard(pattern, &skipped.name))
    }

    pub fn refuses(&self, skipped: &Skipped) -> bool {
        (self.fails_on_any || skipped.is_changed) && !self.allows(skipped)
    }
}
