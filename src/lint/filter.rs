//! Applies the user's policy to findings, and counts what it hides.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use super::fingerprint::fingerprint;
use super::old_faults::OldFaults;
use super::outcome::Tally;
use super::policy::{Policy, Suppression};
use crate::argo::application::is_application;
use crate::argo::{Standing, Unit, UnitId, values};
use crate::checks::{Finding, Grade, Mention, Rule, Severity, When};
use crate::confidence::Confidence;
use crate::kube::{Key, Name, Resource, Spot};
use crate::opaque;
use crate::text::wildcard;
use crate::yaml::InputError;

const IGNORE_ANNOTATION: &str = "wavelint/ignore";

/// How many findings something has hidden. Units are linted in parallel, and all count here.
#[derive(Default)]
struct Uses(AtomicUsize);

impl Uses {
    fn add_one(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    fn count(&self) -> usize {
        self.0.load(Relaxed)
    }
}

/// One rule in a `wavelint/ignore` annotation.
struct AnnotatedSuppression {
    rule: Rule,
    key: Key,
    spot: Spot,
    uses: Uses,
}

/// The policy together with the manifests' own suppressions, and a count of what each has hidden.
pub struct PolicyFilter<'a> {
    policy: &'a Policy,
    units: &'a TiSlice<UnitId, Unit>,
    /// None if there is no base, or it has not been judged yet.
    pub old_faults: Option<&'a OldFaults>,
    /// For each object that no unit with full standing holds. It is for the findings between units.
    standings: HashMap<Key, Standing>,
    /// The guessed units' objects and Applications.
    guessed: HashSet<Key>,
    configured: Vec<(&'a Suppression, Uses)>,
    annotated: Vec<AnnotatedSuppression>,
    /// Positions in `annotated`.
    annotated_by_key: HashMap<Key, Vec<usize>>,
    baseline_uses: Uses,
    has_renamed_cluster: bool,
}

/// Findings after the policy, each with its fingerprint.
#[derive(Default)]
pub struct Admitted {
    pub reported: Vec<(Finding, String)>,
    pub turned_off: Vec<(Finding, String)>,
    /// The objects of those that stop a rebuild and leave no doubt for it to settle, so that no other rule repeats one.
    pub explained: Vec<Key>,
}

impl<'a> PolicyFilter<'a> {
    pub fn new(policy: &'a Policy, units: &'a TiSlice<UnitId, Unit>) -> Result<Self, InputError> {
        let mut annotated = Vec::new();
        let mut annotated_by_key: HashMap<Key, Vec<usize>> = HashMap::default();
        for resource in units.iter().flat_map(|unit| &unit.resources) {
            for rule in ignored_rules(resource)? {
                annotated_by_key
                    .entry(resource.key)
                    .or_default()
                    .push(annotated.len());
                annotated.push(AnnotatedSuppression {
                    rule,
                    key: resource.key,
                    spot: resource.spot(),
                    uses: Uses::default(),
                });
            }
        }
        let mut standings = HashMap::default();
        for unit in units
            .iter()
            .filter(|unit| unit.standing != Standing::Synced)
        {
            standings.extend(
                unit.resources
                    .iter()
                    .map(|resource| (resource.key, unit.standing)),
            );
        }
        for resource in units
            .iter()
            .filter(|unit| unit.standing == Standing::Synced)
            .flat_map(|unit| &unit.resources)
        {
            standings.remove(&resource.key);
        }
        let guessed = units.iter().filter(|unit| unit.is_guessed);
        let guessed = guessed
            .flat_map(|unit| {
                unit.resources
                    .iter()
                    .map(|resource| resource.key)
                    .chain(unit.kind.owner().map(|owner| owner.written))
            })
            .collect();
        Ok(Self {
            guessed,
            policy,
            units,
            old_faults: None,
            standings,
            configured: policy
                .suppressions
                .iter()
                .map(|suppression| (suppression, Uses::default()))
                .collect(),
            annotated,
            annotated_by_key,
            baseline_uses: Uses::default(),
            has_renamed_cluster: units
                .iter()
                .any(|unit| unit.written_cluster() != unit.cluster),
        })
    }

    /// None if the finding is hidden. Nothing is counted.
    pub fn severity(&self, finding: &Finding, unit: Option<UnitId>) -> Option<Severity> {
        let fingerprint = self.fingerprint(finding, unit, 0);
        if self.hider(finding, unit, &fingerprint).is_some() {
            return None;
        }
        self.policy.level(finding.rule, self.grade(finding, unit))
    }

    /// The finding's grade, in the light of what is synced and of what the base has.
    fn grade(&self, finding: &Finding, unit: Option<UnitId>) -> Grade {
        let standing = unit
            .map(|id| self.units[id].standing)
            .or(self.standings.get(&finding.subject.key).copied());
        let mut grade = finding.grade;
        grade.confidence = grade.confidence.min(match standing.unwrap_or_default() {
            Standing::Synced => Confidence::Certain,
            Standing::MaybeSynced => Confidence::Likely,
            Standing::Unsynced => Confidence::Possible,
        });
        grade.confidence = grade.confidence.min(self.ceiling_of_guesses(finding, unit));
        let is_alarm = self.policy.level(finding.rule, grade) > Some(Severity::Note);
        if is_alarm
            && self
                .old_faults
                .is_some_and(|old| old.has(finding, grade, unit.map(|id| &self.units[id])))
        {
            grade.when = When::AlsoAtBase;
        }
        grade
    }

    /// How sure a finding can be, given what was made up. What lies between units rests on that wherever it meets it.
    fn ceiling_of_guesses(&self, finding: &Finding, unit: Option<UnitId>) -> Confidence {
        let is_guessed = || {
            finding
                .mentions()
                .any(|mention| self.guessed.contains(&mention.key))
        };
        let lacks_made_up = finding
            .mentions()
            .any(|mention| mention.spot.is_none() && opaque::is_opaque(&mention.key.name));
        match unit.map(|id| &self.units[id]) {
            _ if lacks_made_up || opaque::has_stand_in(&finding.message) => Confidence::Possible,
            Some(unit) if unit.is_guessed => Confidence::Likely,
            Some(_) if is_guessed() => Confidence::Likely,
            None if is_guessed() || finding.message.contains(opaque::MADE_UP) => {
                Confidence::likely_if(is_about_one_application(finding))
            }
            _ => Confidence::Certain,
        }
    }

    /// Gives each finding its level and its fingerprint, and counts those that are hidden.
    pub fn admit(&self, findings: Vec<Finding>, unit: Option<UnitId>) -> Admitted {
        let mut repeats: HashMap<String, usize> = HashMap::default();
        let mut admitted = Admitted::default();
        for mut finding in findings {
            let mut fingerprint = self.fingerprint(&finding, unit, 0);
            let repeat = repeats.entry(fingerprint.clone()).or_default();
            if *repeat > 0 {
                fingerprint = self.fingerprint(&finding, unit, *repeat);
            }
            *repeat += 1;
            let hider = self.hider(&finding, unit, &fingerprint);
            if finding.grade.stops_rebuild() && (hider.is_some() || !finding.is_suspected_stall()) {
                admitted
                    .explained
                    .extend(finding.mentions().map(|mention| mention.key));
            }
            let grade = self.grade(&finding, unit);
            if grade.when == When::AlsoAtBase {
                let effect = finding
                    .effect
                    .trim_start_matches(When::NewlyOnEmptyCluster.condition());
                finding.effect = format!("{}{effect}", grade.when.condition());
            } else if self.ceiling_of_guesses(&finding, unit) < finding.grade.confidence {
                finding.effect += " wavelint had to make up a value or a cluster for this.";
            } else if grade.level() < finding.grade.level() {
                finding.effect += " No Application that was read syncs this.";
            }
            finding.grade = grade;
            match (hider, self.policy.level(finding.rule, grade)) {
                (Some(uses), Some(_)) => uses.add_one(),
                (Some(_), None) => {}
                (None, None) => admitted.turned_off.push((finding, fingerprint)),
                (None, users_level) => admitted.reported.push((
                    Finding {
                        users_level,
                        ..finding
                    },
                    fingerprint,
                )),
            }
        }
        admitted
    }

    /// `was_there` tells whether the base has the same suppression on an object.
    pub fn tally(&self, was_there: impl Fn(&Key, Rule) -> bool) -> Tally {
        let baselined = self.baseline_uses.count();
        let mut tally = Tally {
            baselined,
            newly_hidden: self.policy.edits.clone(),
            stale_baseline: self.policy.baseline.len().saturating_sub(baselined),
            ..Tally::default()
        };
        for (suppression, uses) in &self.configured {
            tally.suppressed += uses.count();
            if uses.count() == 0 {
                let resource = suppression.resource.as_deref().unwrap_or("any resource");
                tally
                    .unused
                    .push(format!("{} on {resource} in the config", suppression.rule));
            }
        }
        for AnnotatedSuppression {
            rule,
            key,
            spot,
            uses,
        } in &self.annotated
        {
            tally.suppressed += uses.count();
            if uses.count() == 0 {
                tally
                    .unused
                    .push(format!("{rule} on {key} in {}", spot.document.source.name));
            } else if !was_there(key, *rule) {
                let cause = format!(
                    "this change hides {rule} on {key} with the annotation `{IGNORE_ANNOTATION}`"
                );
                tally
                    .newly_hidden
                    .push(InputError::new(&spot.document.source.name, cause));
            }
        }
        tally
    }

    fn fingerprint(&self, finding: &Finding, unit: Option<UnitId>, repeat: usize) -> String {
        let unit_name = unit.map_or("", |unit| &self.units[unit].stable_name);
        fingerprint(finding, unit_name, repeat, |key| {
            self.written_cluster(key, unit)
        })
    }

    /// A baseline holds a cluster as its Application writes it, also where it has been matched with another spelling.
    fn written_cluster(&self, key: &Key, unit: Option<UnitId>) -> Name {
        if !self.has_renamed_cluster {
            return key.cluster;
        }
        let own = unit
            .map(|id| &self.units[id])
            .filter(|unit| unit.cluster == key.cluster);
        let holder = own
            .into_iter()
            .chain(self.units)
            .find(|unit| unit.find(key).is_some());
        holder.or(own).map_or(key.cluster, Unit::written_cluster)
    }

    /// The counter of what hides the finding: the config, an annotation, or the baseline, in that order.
    fn hider(&self, finding: &Finding, unit: Option<UnitId>, fingerprint: &str) -> Option<&Uses> {
        let mut configured = self.configured.iter();
        if let Some((_, uses)) =
            configured.find(|(suppression, _)| self.covers(suppression, finding, unit))
        {
            return Some(uses);
        }
        if let Some(annotated) = finding
            .involved()
            .find_map(|mention| self.annotation_on(mention, finding.rule))
        {
            return Some(&annotated.uses);
        }
        self.policy
            .baseline
            .contains(fingerprint)
            .then_some(&self.baseline_uses)
    }

    fn covers(&self, suppression: &Suppression, finding: &Finding, unit: Option<UnitId>) -> bool {
        let fits_resource =
            |pattern: &str| finding.involved().any(|mention| mention.key.fits(pattern));
        let fits_unit = |pattern: &str| {
            let unit = unit.map(|id| &self.units[id]);
            unit.is_some_and(|unit| {
                wildcard(pattern, &unit.stable_name) || wildcard(pattern, &unit.name)
            })
        };
        suppression.rule == finding.rule
            && suppression.resource.as_deref().is_none_or(fits_resource)
            && suppression.unit.as_deref().is_none_or(fits_unit)
    }

    /// An annotation counts only on that very copy of an object, and not on another unit's with the same key.
    fn annotation_on(&self, mention: &Mention, rule: Rule) -> Option<&AnnotatedSuppression> {
        let document = &mention.spot.as_ref()?.document;
        let positions = self.annotated_by_key.get(&mention.key)?;
        let mut on_key = positions.iter().map(|&position| &self.annotated[position]);
        on_key.find(|annotated| {
            annotated.rule == rule && Arc::ptr_eq(document, &annotated.spot.document)
        })
    }
}

/// Reads `wavelint/ignore: "rule, other-rule: the reason"`.
pub fn ignored_rules(resource: &Resource) -> Result<Vec<Rule>, InputError> {
    let node = resource.annotations().get(IGNORE_ANNOTATION);
    let Some(text) = node.text() else {
        return Ok(Vec::new());
    };
    let error = |cause: String| resource.error_at(node, format!("`{IGNORE_ANNOTATION}`: {cause}"));
    match text.split_once(':') {
        Some((ids, reason)) if !reason.trim().is_empty() => {
            values(ids).map(|id| id.parse().map_err(error)).collect()
        }
        _ => Err(error("needs a reason, as in \"rule-id: why\"".into())),
    }
}

/// Such as one about what a chart that was not read is known to install. No other unit has a part in it.
fn is_about_one_application(finding: &Finding) -> bool {
    let subject = finding.subject.key;
    let mut written = finding.mentions().filter(|mention| mention.spot.is_some());
    is_application(&subject) && written.all(|mention| mention.key == subject)
}
