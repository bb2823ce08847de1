//! What a check returns.

use std::fmt;

use super::Rule;
use crate::kube::{Key, Object, Resource, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["note", "warning", "error"][*self as usize])
    }
}

/// An object's part in a finding.
pub struct Mention {
    pub key: Key,
    /// None for an object with no manifest.
    pub site: Option<Site>,
    /// What happens at the site. Without one, the site is not shown.
    pub label: Box<str>,
}

impl Mention {
    pub fn at(resource: &Resource, offset: usize, label: impl Into<Box<str>>) -> Self {
        Self {
            key: resource.key,
            site: Some(resource.site_at(offset)),
            label: label.into(),
        }
    }

    pub fn whole(resource: &Resource, label: impl Into<Box<str>>) -> Self {
        Self::at(resource, resource.name_offset(), label)
    }

    /// For an Application that may be in no unit.
    pub fn object(object: &Object, offset: usize, label: impl Into<Box<str>>) -> Self {
        Self {
            key: object.written,
            site: Some(object.site_at(offset)),
            label: label.into(),
        }
    }

    pub fn bare(key: Key) -> Self {
        Self {
            key,
            site: None,
            label: "".into(),
        }
    }
}

/// `first` must not be in a later wave than `then`; if strict, it must be in an earlier one. Both are tasks.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Order {
    pub first: usize,
    pub then: usize,
    pub is_strict: bool,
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

/// Sets one annotation of a member, and removes the key that stood in for it.
#[derive(Clone)]
pub struct Repair {
    pub member: usize,
    pub key: String,
    pub value: String,
    pub replaces: Option<(Place, String)>,
    /// It changes what the sync does beyond its order.
    pub is_unsafe: bool,
}

pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// The fault, in one line.
    pub message: String,
    pub subject: Mention,
    pub related: Vec<Mention>,
    /// What Argo CD will do.
    pub effect: String,
    /// The smallest change.
    pub help: String,
    pub orders: Vec<Order>,
    pub repairs: Vec<Repair>,
}

impl Finding {
    pub fn new(rule: Rule, severity: Severity, subject: Mention, message: String) -> Self {
        let (related, effect, help, orders, repairs) = Default::default();
        Self {
            rule,
            severity,
            message,
            subject,
            related,
            effect,
            help,
            orders,
            repairs,
        }
    }

    pub fn effect(self, effect: impl Into<String>) -> Self {
        Self {
            effect: effect.into(),
            ..self
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    pub fn with(mut self, mentions: impl IntoIterator<Item = Mention>) -> Self {
        self.related.extend(mentions);
        self
    }

    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        std::iter::once(&self.subject).chain(&self.related)
    }
}
