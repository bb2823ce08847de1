//! What one resource needs and makes, worked out from the rule files and its pod template.

use super::fact::{Aspect, Certainty, Disruption, Milestone, Need, Product, Via};
use super::pods;
use crate::argo::{Directives, Version};
use crate::knowledge::schema::{
    ArgoProgram, Health, KindEntry, KnowledgeFile, ObjectTemplate, State,
};
use crate::knowledge::template::{ObjectScope, Scope, applies};
use crate::knowledge::{KindFacts, Knowledge};
use crate::kube::pod::Pod;
use crate::kube::{Key, Name, Resource};
use crate::shell::UNKNOWN;

pub struct ResourceFacts {
    pub kind: &'static KindFacts,
    pub directives: Directives,
    pub health: Option<&'static Health>,
    pub stages: Vec<Milestone>,
    /// The stage at which its pods are created. None if applying it starts no pod.
    pub pod_stage: Option<u32>,
    /// The part of Argo CD that it runs, with the container's node.
    pub component: Option<(ArgoProgram, u32)>,
    /// The name of the rule file whose controller it is.
    pub operates: Option<Name>,
    pub disruptions: Vec<Disruption>,
}

/// What a profile is read against.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    pub knowledge: &'c Knowledge,
    pub resource: &'c Resource,
    /// The unit's resources, sorted by key, for the ConfigMaps that hold scripts and settings.
    pub neighbours: &'c [Resource],
}

impl ResourceFacts {
    pub fn of(context: Context) -> Self {
        let Context {
            knowledge,
            resource,
            ..
        } = context;
        let (kind, scope) = (
            knowledge.kind(&resource.key),
            ObjectScope::of(resource.root()),
        );
        let rules = || {
            kind.rules
                .iter()
                .filter(|(_, rule)| applies(&rule.when, &rule.unless, &scope))
        };
        let mut profile = Self {
            kind,
            directives: Directives::of(resource.annotations()),
            health: rules().find_map(|(_, rule)| rule.health.as_ref()),
            stages: Vec::new(),
            pod_stage: None,
            component: None,
            operates: None,
            disruptions: Vec::new(),
        };
        if let Some(pod) = profile.pod(resource) {
            pods::add_stages(&mut profile, context, pod);
        }
        let mut last_holding = None;
        for (file, rule) in rules() {
            if let Some(mut stage) = context.stage_of(file, rule) {
                stage.holds_health = rule.health.is_some() || profile.health.is_none();
                if rule.health.is_some() {
                    stage.after = last_holding.replace(profile.stages.len() as u32);
                }
                profile.stages.push(stage);
            }
        }
        profile.stages.shrink_to_fit();
        for stage in &mut profile.stages {
            stage.needs.shrink_to_fit();
            stage.makes.shrink_to_fit();
        }
        profile
    }

    pub fn pod<'r>(&self, resource: &'r Resource) -> Option<Pod<'r>> {
        Pod::at(resource.root(), self.kind.pod_path?)
    }

    pub fn has_health_check(&self, version: Version) -> bool {
        self.health
            .is_some_and(|health| health.since.is_none_or(|since| since <= version))
    }

    pub fn needs(&self) -> impl Iterator<Item = &Need> {
        self.stages.iter().flat_map(|stage| &stage.needs)
    }

    pub fn runs(&self, component: ArgoProgram) -> bool {
        self.component.is_some_and(|(own, _)| own == component)
    }

    /// Whether it keeps pods running, rather than running them to completion.
    pub fn is_service(&self, resource: &Resource) -> bool {
        self.pod_stage.is_some() && !pods::runs_to_completion(resource)
    }
}

impl Context<'_> {
    fn stage_of(self, file: &KnowledgeFile, rule: &KindEntry) -> Option<Milestone> {
        let root = self.resource.root();
        let scopes = |link: &ObjectTemplate| match &link.each {
            Some(path) => path
                .select(root)
                .into_iter()
                .map(|item| ObjectScope { root, item })
                .collect(),
            None => vec![ObjectScope::of(root)],
        };
        let mut stage = Milestone::default();
        for link in &rule.needs {
            scopes(link)
                .iter()
                .for_each(|scope| self.add_needs(&mut stage, link, scope, Via::Field, None));
        }
        for link in &rule.makes {
            scopes(link)
                .iter()
                .for_each(|scope| self.add_products(&mut stage, link, scope, None));
        }
        let is_reconciled =
            rule.health.is_some() || !rule.when.is_empty() || !stage.makes.is_empty();
        if file.controller.is_some() && is_reconciled {
            let controller = self.resource.key.global("", "controller", &file.name);
            stage.needs.push(Need::new(
                Aspect::Operated.of(controller),
                Via::Field,
                root.get("kind").offset(),
            ));
        }
        Some(stage).filter(|stage| !stage.needs.is_empty() || !stage.makes.is_empty())
    }

    pub(super) fn add_needs(
        self,
        stage: &mut Milestone,
        link: &ObjectTemplate,
        scope: &dyn Scope,
        via: Via,
        at: Option<usize>,
    ) {
        let certainty = if link.likely {
            Certainty::Likely
        } else {
            Certainty::Certain
        };
        for (key, offset) in self.targets(link, scope, at) {
            let keys = keys(link, scope).unwrap_or_default();
            let aspects = keys
                .iter()
                .map(|&key| Aspect::HasKey(key))
                .chain(keys.is_empty().then(|| link.state.into()));
            stage.needs.extend(
                aspects.map(|aspect| Need::new(aspect.of(key), via, offset).at_most(certainty)),
            );
        }
    }

    pub(super) fn add_products(
        self,
        stage: &mut Milestone,
        link: &ObjectTemplate,
        scope: &dyn Scope,
        at: Option<usize>,
    ) {
        for (key, offset) in self.targets(link, scope, at) {
            let lists = link
                .namespaces
                .as_ref()
                .map(|template| template.expand(scope));
            let namespaces = lists.map(|lists| {
                lists
                    .iter()
                    .flat_map(|list| list.text.split(','))
                    .filter_map(pattern)
                    .collect()
            });
            let key = key.in_namespace(namespaces.as_ref().map(|_| "*"));
            stage.makes.push(Product {
                keys: keys(link, scope),
                namespaces,
                ..Product::new(Aspect::from(link.state).of(key), offset)
            });
        }
    }

    fn targets(
        self,
        link: &ObjectTemplate,
        scope: &dyn Scope,
        at: Option<usize>,
    ) -> Vec<(Key, usize)> {
        let names = link.name.as_ref().unwrap_or(&link.kind).expand(scope);
        let kind = (!names.is_empty() && applies(&link.when, &link.unless, scope))
            .then(|| link.kind.first(scope));
        let Some(Some(kind)) = kind else {
            return Vec::new();
        };
        let group = link
            .group
            .as_ref()
            .and_then(|group| group.first(scope))
            .unwrap_or_default();
        let namespace = link
            .namespace
            .as_ref()
            .and_then(|namespace| namespace.first(scope));
        let known = names
            .into_iter()
            .filter(|name| !name.text.contains(UNKNOWN));
        known
            .map(|name| {
                let key = self.resource.key.sibling(
                    &group,
                    &kind,
                    if link.name.is_some() { &name.text } else { "" },
                );
                let key = if link.state == State::Served {
                    Key {
                        name: key.name,
                        ..key.of_kind()
                    }
                } else {
                    self.place(key, namespace.as_deref())
                };
                (
                    key,
                    at.or(name.offset)
                        .unwrap_or_else(|| self.resource.name_offset()),
                )
            })
            .collect()
    }

    /// Puts a key in `namespace`, or in the resource's own where that is not known, unless its kind has none.
    pub(super) fn place(self, key: Key, namespace: Option<&str>) -> Key {
        let namespace = namespace.filter(|name| !name.is_empty() && !name.contains(UNKNOWN));
        key.in_namespace(if self.knowledge.kind(&key).is_cluster_scoped {
            Some("")
        } else {
            namespace
        })
    }
}

fn keys(link: &ObjectTemplate, scope: &dyn Scope) -> Option<Box<[Name]>> {
    Some(
        link.keys
            .as_ref()?
            .iter()
            .flat_map(|key| key.expand(scope))
            .map(|key| Name::new(&key.text))
            .collect(),
    )
}

/// A pattern that is no regular expression, such as a template's variable, may stand for any namespace.
fn pattern(text: &str) -> Option<regex_lite::Regex> {
    let text = if text.contains("{{") {
        ".*"
    } else {
        text.trim()
    };
    regex_lite::Regex::new(&format!("^(?:{text})$")).ok()
}
