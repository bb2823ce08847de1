//! What the user wants hidden or graded differently: rule levels, suppressions and the baseline.

use foldhash::{HashMap, HashSet};

use crate::checks::{Finding, Rule, Severity};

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
}

impl Policy {
    /// The finding's severity at the user's level for its rule. None if the rule is off.
    pub fn level(&self, finding: &Finding) -> Option<Severity> {
        let Some(&configured) = self.levels.get(&finding.rule) else {
            return Some(finding.severity());
        };
        let level = configured?;
        // A level is for the rule's usual finding. One that heals itself, where the usual one does not, stays a note.
        let is_milder_case =
            !finding.is_alarm() && finding.rule.default_severity() > Severity::Note;
        Some(if is_milder_case {
            Severity::Note
        } else {
            level
        })
    }
}
