//! What the user wants hidden or graded differently: rule levels, suppressions and the baseline.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};

use crate::argo::{Unit, values};
use crate::checks::{Finding, Mention, Rule, Severity};
use crate::kube::{Key, Resource, Site};
use crate::text::wildcard;
use crate::yaml::InputError;

const IGNORE: &str = "wavelint/ignore";

pub struct Suppression {
    pub rule: Rule,
    /// `Kind/name` or `Kind/namespace/name`, with wildcards.
    pub resource: Option<String>,
    pub unit: Option<String>,
}

#[derive(Default)]
pub struct Policy {
    /// None turns a rule off.
    pub levels: HashMap<Rule, Option<Severity>>,
    pub ignored: Vec<Suppression>,
    pub baseline: HashSet<String>,
    /// Each unit's name as it is seen from the repository's root, so that fingerprints are the same from any folder.
    pub unit_ids: Vec<String>,
}

#[derive(Default)]
pub struct Tally {
    pub suppressed: usize,
    pub baselined: usize,
    /// Suppressions that matched nothing.
    pub unused: Vec<String>,
    /// Baseline entries that matched nothing.
    pub stale_baseline: usize,
}

struct Annotated {
    rule: Rule,
    key: Key,
    site: Site,
}

pub struct PolicyFilter<'j> {
    policy: &'j Policy,
    units: &'j [Unit],
    annotated: Vec<Annotated>,
    by_key: HashMap<Key, Vec<usize>>,
    /// How often each suppression hid something: the config's first, then the annotations.
    uses: Vec<AtomicUsize>,
    baselined: AtomicUsize,
}

impl<'j> PolicyFilter<'j> {
    pub fn new(policy: &'j Policy, units: &'j [Unit]) -> Result<Self, InputError> {
        let mut annotated = Vec::new();
        for resource in units.iter().flat_map(|unit| &unit.resources) {
            annotated.extend(ignored_rules(resource)?.into_iter().map(|rule| Annotated {
                rule,
                key: resource.key,
                site: resource.site(),
            }));
        }
        let mut by_key: HashMap<Key, Vec<usize>> = HashMap::default();
        annotated
            .iter()
            .enumerate()
            .for_each(|(n, entry)| by_key.entry(entry.key).or_default().push(n));
        let uses = (0..policy.ignored.len() + annotated.len())
            .map(|_| AtomicUsize::new(0))
            .collect();
        Ok(Self {
            policy,
            units,
            annotated,
            by_key,
            uses,
            baselined: AtomicUsize::new(0),
        })
    }

    /// None if the finding is hidden.
    pub fn severity(&self, finding: &Finding, unit: Option<usize>) -> Option<Severity> {
        let is_hidden = self.suppression(finding, unit).is_some()
            || self
                .policy
                .baseline
                .contains(&self.fingerprint(finding, unit, 0));
        self.level(finding).filter(|_| !is_hidden)
    }

    /// The findings that stay, each at its level and with its fingerprint. The others are counted.
    pub fn admit(
        &self,
        findings: Vec<Finding>,
        unit: Option<usize>,
    ) -> (Vec<Finding>, Vec<String>) {
        let mut repeats: HashMap<String, usize> = HashMap::default();
        let admit = |finding: Finding| {
            let severity = self.level(&finding)?;
            let first = self.fingerprint(&finding, unit, 0);
            let repeat = *repeats
                .entry(first.clone())
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let fingerprint = if repeat == 0 {
                first
            } else {
                self.fingerprint(&finding, unit, repeat)
            };
            let counter = match self.suppression(&finding, unit) {
                Some(suppression) => &self.uses[suppression],
                None if self.policy.baseline.contains(&fingerprint) => &self.baselined,
                None => {
                    return Some((
                        Finding {
                            severity,
                            ..finding
                        },
                        fingerprint,
                    ));
                }
            };
            counter.fetch_add(1, Relaxed);
            None
        };
        findings.into_iter().filter_map(admit).unzip()
    }

    pub fn tally(&self) -> Tally {
        let in_config = self.policy.ignored.iter().map(|it| {
            format!(
                "{} on {} in the config",
                it.rule,
                it.resource.as_deref().unwrap_or("any resource")
            )
        });
        let in_manifests = self.annotated.iter().map(|it| {
            format!(
                "{} on {} in {}",
                it.rule, it.key, it.site.document.source.name
            )
        });
        let baselined = self.baselined.load(Relaxed);
        Tally {
            suppressed: self.uses.iter().map(|count| count.load(Relaxed)).sum(),
            baselined,
            unused: in_config
                .chain(in_manifests)
                .zip(&self.uses)
                .filter(|(_, count)| count.load(Relaxed) == 0)
                .map(|(text, _)| text)
                .collect(),
            stale_baseline: self.policy.baseline.len().saturating_sub(baselined),
        }
    }

    /// A level is for what would fail or warn. What heals itself stays a note, unless the rule gives only notes.
    fn level(&self, finding: &Finding) -> Option<Severity> {
        let level = self
            .policy
            .levels
            .get(&finding.rule)
            .copied()
            .unwrap_or(Some(finding.severity))?;
        Some(
            if finding.severity == Severity::Note && finding.rule.can_fail() {
                Severity::Note
            } else {
                level
            },
        )
    }

    fn suppression(&self, finding: &Finding, unit: Option<usize>) -> Option<usize> {
        // The objects that the report points at, not every one that is also affected.
        let shown = || {
            finding
                .mentions()
                .filter(|mention| !mention.label.is_empty() || mention.site.is_none())
        };
        let in_config = self.policy.ignored.iter().position(|ignored| {
            ignored.rule == finding.rule
                && ignored
                    .resource
                    .as_ref()
                    .is_none_or(|pattern| shown().any(|mention| mention.key.fits(pattern)))
                && ignored.unit.as_ref().is_none_or(|pattern| {
                    unit.is_some_and(|unit| {
                        wildcard(pattern, &self.policy.unit_ids[unit])
                            || wildcard(pattern, &self.units[unit].name)
                    })
                })
        });
        let on = |mention: &Mention| {
            let is_same_object = |entry: &Annotated| {
                mention
                    .site
                    .as_ref()
                    .is_some_and(|site| Arc::ptr_eq(&site.document, &entry.site.document))
            };
            self.by_key.get(&mention.key)?.iter().find(|&&n| {
                self.annotated[n].rule == finding.rule && is_same_object(&self.annotated[n])
            })
        };
        in_config.or_else(|| shown().find_map(on).map(|n| self.policy.ignored.len() + n))
    }

    /// Users store these, so what goes into one must never change.
    fn fingerprint(&self, finding: &Finding, unit: Option<usize>, repeat: usize) -> String {
        let mut hasher = blake3::Hasher::new();
        // Every object that the report points at, so that a further cause makes it a new finding.
        let shown = finding
            .related
            .iter()
            .filter(|mention| !mention.label.is_empty() || mention.site.is_none());
        let mut keys: Vec<Key> = shown.map(|mention| mention.key).collect();
        keys.sort();
        keys.dedup();
        keys.insert(0, finding.subject.key);
        let names = keys.iter().flat_map(|key| {
            [
                key.cluster.as_str(),
                key.group.as_str(),
                key.kind.as_str(),
                key.namespace.as_str(),
                key.name_without_hash(),
            ]
        });
        let unit = unit
            .and_then(|unit| self.policy.unit_ids.get(unit))
            .map_or("", String::as_str);
        let repeat = repeat.to_string();
        let mut add = |part: &str| {
            hasher.update(part.as_bytes()).update(b"\0");
        };
        [finding.rule.id(), unit, &repeat]
            .into_iter()
            .for_each(&mut add);
        names.for_each(add);
        hasher.finalize().to_hex()[..32].into()
    }
}

/// Reads `wavelint/ignore: "rule, other-rule: the reason"`.
fn ignored_rules(resource: &Resource) -> Result<Vec<Rule>, InputError> {
    let node = resource.annotations().get(IGNORE);
    let Some(text) = node.text() else {
        return Ok(Vec::new());
    };
    let fail = |cause: String| resource.error_at(node, format!("`{IGNORE}`: {cause}"));
    let (rules, _) = text
        .split_once(':')
        .filter(|(_, reason)| !reason.trim().is_empty())
        .ok_or_else(|| fail("needs a reason, as in \"rule-id: why\"".into()))?;
    values(rules).map(|id| id.parse().map_err(fail)).collect()
}
