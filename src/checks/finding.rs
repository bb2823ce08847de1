//! What a check returns.

use foldhash::HashSet;

use super::grade::{Grade, Impact, Severity, When};
use super::rule::Rule;
use crate::argo::{ArgoInstall, SyncOptions, UnitId, annotation};
use crate::confidence::Confidence;
use crate::graph::{Member, MemberId};
use crate::kube::{Key, Object, Resource, Spot};
use crate::sync::ScheduledUnit;
use crate::yaml::Node;

/// Whether an object is part of what makes a finding this one.
///
/// Users store fingerprints, so a released rule must keep the role that it gives each object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MentionRole {
    /// The fault involves it. It goes into the fingerprint, and a suppression on it hides the finding.
    Involved,
    /// It is listed for information, so it can come and go without making a new finding.
    Listed,
}

/// An object's part in a finding.
pub struct Mention {
    pub key: Key,
    pub role: MentionRole,
    /// None for an object with no manifest.
    pub spot: Option<Spot>,
    /// What happens at the site. The report shows the site's lines only with a label.
    pub label: Option<Box<str>>,
}

impl Mention {
    /// An involved resource, shown at one of its fields.
    pub fn at(resource: &Resource, field: Node, label: impl Into<Box<str>>) -> Self {
        Self::at_offset(resource, field.offset(), label)
    }

    pub fn at_offset(resource: &Resource, offset: usize, label: impl Into<Box<str>>) -> Self {
        Self {
            key: resource.key,
            ..Self::object(resource, offset, label)
        }
    }

    /// An involved resource, shown at its name.
    pub fn whole(resource: &Resource, label: impl Into<Box<str>>) -> Self {
        Self::at_offset(resource, resource.name_offset(), label)
    }

    /// An involved Application, which may be in no unit.
    pub fn object(object: &Object, offset: usize, label: impl Into<Box<str>>) -> Self {
        Self {
            key: object.written,
            role: MentionRole::Involved,
            spot: Some(object.spot_at(offset)),
            label: Some(label.into()),
        }
    }

    /// An object of an install that was not read, shown at the install's version or URL.
    pub fn at_version(install: &ArgoInstall, key: Key, label: String) -> Self {
        Self {
            spot: Some(install.spot.clone()),
            label: Some(label.into()),
            ..Self::absent(key)
        }
    }

    /// An involved object that has no manifest.
    pub fn absent(key: Key) -> Self {
        Self {
            key,
            role: MentionRole::Involved,
            spot: None,
            label: None,
        }
    }

    /// A resource that is only listed.
    pub fn listed(resource: &Resource) -> Self {
        Self::whole(resource, "").only_listed()
    }

    /// The same place, only listed.
    pub fn only_listed(self) -> Self {
        Self {
            role: MentionRole::Listed,
            label: None,
            ..self
        }
    }
}

/// Two tasks, of which `first` must not be in a later wave than `then`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Order {
    pub first: MemberId,
    pub then: MemberId,
    /// The same wave is not enough either.
    pub is_strict: bool,
}

impl Order {
    /// The order between the tasks of two members, if waves can bring it about.
    pub fn between(
        unit: ScheduledUnit,
        first: MemberId,
        then: MemberId,
        is_strict: bool,
    ) -> Option<Self> {
        let first = unit.task(first);
        let then = unit.task(then);
        let has_waves = unit.members.unit.kind.is_synced() && unit.phase(first) == unit.phase(then);
        (has_waves && first != then).then_some(Self {
            first,
            then,
            is_strict,
        })
    }
}

/// A map in which a key can be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Annotations,
    Labels,
    /// With the path of the pod template.
    PodAnnotations(&'static str),
    PodLabels(&'static str),
}

impl Place {
    pub fn path(self) -> String {
        match self {
            Self::Annotations => "metadata.annotations".into(),
            Self::Labels => "metadata.labels".into(),
            Self::PodAnnotations(pod) => format!("{pod}.metadata.annotations"),
            Self::PodLabels(pod) => format!("{pod}.metadata.labels"),
        }
    }
}

/// Sets one annotation of a member.
#[derive(Clone)]
pub struct Repair {
    pub member: MemberId,
    /// The member's key, for messages.
    pub object: Key,
    pub annotation: String,
    pub value: String,
    /// A key that stood in for the annotation, and is removed.
    pub replaces: Option<(Place, String)>,
    /// None if it is safe.
    pub risk: Option<Risk>,
}

/// How a repair changes what the sync does beyond its order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Risk {
    /// A hook becomes a Sync hook.
    ChangesPhase,
    /// Each sync deletes the object and creates it anew.
    Recreates,
}

/// Gives a unit's Application a sync option.
#[derive(Clone, Copy)]
pub struct ApplicationOption {
    pub unit: UnitId,
    pub option: &'static str,
}

impl Repair {
    pub fn set(member: &Member, annotation: &str, value: &str) -> Self {
        Self {
            member: member.id,
            object: member.key(),
            annotation: annotation.into(),
            value: value.into(),
            replaces: None,
            risk: None,
        }
    }

    /// Adds sync options to those that the member has.
    pub fn options(member: &Member, options: &[&str]) -> Self {
        let written = member.resource.annotations().get(annotation::OPTIONS).str();
        let old = written
            .split(',')
            .map(str::trim)
            .filter(|option| !option.is_empty());
        Self::set(
            member,
            annotation::OPTIONS,
            &SyncOptions::merged(old, options).join(","),
        )
    }

    pub fn recreating(member: &Member) -> Self {
        Self {
            risk: Some(Risk::Recreates),
            ..Self::options(member, &["Force=true", "Replace=true"])
        }
    }

    pub fn replacing(self, place: Place, key: &str) -> Self {
        Self {
            replaces: Some((place, key.into())),
            ..self
        }
    }
}

/// One case of a rule, with the objects involved and what would fix it.
pub struct Finding {
    pub rule: Rule,
    pub grade: Grade,
    /// What the user wants in place of the level of its grade. Only reports and the choice of what to fix see it.
    pub users_level: Option<Severity>,
    /// The fault, in one line.
    pub message: String,
    pub subject: Mention,
    pub related: Vec<Mention>,
    /// What Argo CD will do.
    pub effect: String,
    /// The smallest change.
    pub help: String,
    /// What the waves must achieve to fix it.
    pub orders: Vec<Order>,
    /// The other annotations that fix it.
    pub repairs: Vec<Repair>,
    /// The object whose removal brings it about. A report shows the findings with one such cause as one.
    pub cause: Option<Key>,
    /// What fixes it in place of those, where the Application can be edited.
    pub application_option: Option<ApplicationOption>,
}

impl Finding {
    /// A finding with its rule's usual grade.
    pub fn new(rule: Rule, subject: Mention, message: String) -> Self {
        Self {
            rule,
            grade: rule.usual_grade(),
            users_level: None,
            message,
            subject,
            related: Vec::new(),
            effect: String::new(),
            help: String::new(),
            orders: Vec::new(),
            repairs: Vec::new(),
            cause: None,
            application_option: None,
        }
    }

    pub fn impact(mut self, impact: Impact) -> Self {
        self.grade.impact = impact;
        self
    }

    pub fn confidence(mut self, confidence: Confidence) -> Self {
        self.grade.confidence = confidence;
        self
    }

    /// The same finding, no surer than this.
    pub fn at_most(self, confidence: Confidence) -> Self {
        let lower = self.grade.confidence.min(confidence);
        self.confidence(lower)
    }

    pub fn when(mut self, when: When) -> Self {
        self.grade.when = when;
        self
    }

    pub fn severity(&self) -> Severity {
        self.users_level.unwrap_or(self.grade.level())
    }

    pub fn effect(mut self, effect: impl Into<String>) -> Self {
        self.effect = effect.into();
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    pub fn related(mut self, mentions: impl IntoIterator<Item = Mention>) -> Self {
        self.related.extend(mentions);
        self
    }

    pub fn orders(mut self, orders: impl IntoIterator<Item = Order>) -> Self {
        self.orders.extend(orders);
        self
    }

    pub fn repairs(mut self, repairs: impl IntoIterator<Item = Repair>) -> Self {
        self.repairs.extend(repairs);
        self
    }

    pub fn application_option(mut self, unit: UnitId, option: &'static str) -> Self {
        self.application_option = Some(ApplicationOption { unit, option });
        self
    }

    /// The subject, and then the related objects.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        std::iter::once(&self.subject).chain(&self.related)
    }

    pub fn involved(&self) -> impl Iterator<Item = &Mention> {
        self.mentions()
            .filter(|mention| mention.role == MentionRole::Involved)
    }

    /// Whether it is a stall between Applications that their parent's unit can only suspect, and the rebuild can settle.
    pub fn is_suspected_stall(&self) -> bool {
        let is_between = matches!(
            self.rule,
            Rule::DependencyCycle | Rule::NeedInLaterApplication
        );
        is_between && self.grade.stops_rebuild() && self.grade.confidence < Confidence::Certain
    }

    /// Whether it is an error or a warning.
    pub fn is_alarm(&self) -> bool {
        self.severity() > Severity::Note
    }

    /// What two findings share if they are the same fault under two schedules.
    pub fn identity(&self) -> (Rule, Key) {
        (self.rule, self.subject.key)
    }
}

/// A note adds nothing where the same rule has an error or a warning for the same object.
pub fn without_redundant_notes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let alarms = findings.iter().filter(|finding| finding.is_alarm());
    let alarms: HashSet<_> = alarms.map(Finding::identity).collect();
    findings.retain(|finding| finding.is_alarm() || !alarms.contains(&finding.identity()));
    findings
}
