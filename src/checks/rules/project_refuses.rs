//! An Application, or a resource of it, that its AppProject does not permit.

use foldhash::HashSet;
use indexmap::IndexMap;

use crate::argo::UnitId;
use crate::argo::application::{Application, identity, is_application};
use crate::argo::project::Destination;
use crate::argo::url::Url;
use crate::checks::exclusions::KindFilters;
use crate::checks::projects::{KnownProject, Projects};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::kube::{Key, Object};
use crate::text::wildcard;
use crate::world::World;
use crate::yaml::Node;

const NEVER_SYNCS: &str = "Argo CD marks the Application as invalid, and does not sync it.";
const SYNC_FAILS: &str = "Argo CD checks every resource against the project before the first \
                          wave, so each sync fails with nothing applied.";

/// An Application with the copies of its project.
struct Subject<'a, 'w> {
    world: &'a World<'w>,
    application: &'w Object,
    destination: Destination<'w>,
    /// Never empty.
    projects: Vec<&'a KnownProject<'w>>,
}

pub fn check(world: &World) -> Vec<Finding> {
    let projects = Projects::of(world);
    if projects.is_empty() {
        return Vec::new();
    }
    let owners = world
        .own_units()
        .filter_map(|(id, unit)| Some((unit.kind.owner()?, Some(id))));
    // An Application whose source was not read has no unit.
    let written = world
        .all
        .entries()
        .map(|entry| (&entry.resource.object, None));
    // One in another cluster belongs to another Argo CD, with other projects.
    let elsewhere = world
        .all
        .entries()
        .filter(|entry| is_application(&entry.key()) && !entry.key().cluster.is_empty());
    let mut seen: HashSet<_> = elsewhere.map(|entry| identity(entry.resource)).collect();
    let mut findings = Vec::new();
    for (application, unit) in owners.chain(written) {
        if !is_application(&application.written) || !seen.insert(identity(application)) {
            continue;
        }
        let subject = Subject {
            world,
            application,
            destination: Destination::of(
                application.at("spec.destination"),
                &world.environment.clusters,
            ),
            projects: projects.of_application(application),
        };
        if subject.projects.is_empty() || has_placeholder(application.at("spec.destination")) {
            continue;
        }
        let first = findings.len();
        findings.extend(subject.check_own_namespace());
        findings.extend(subject.check_sources());
        match subject.check_destination() {
            Some(finding) => findings.push(finding),
            None => findings.extend(
                unit.into_iter()
                    .flat_map(|unit| subject.check_resources(unit)),
            ),
        }
        findings.extend(subject.check_created_namespace(unit));
        if is_in_fragment(world, application) {
            for finding in &mut findings[first..] {
                finding.grade.confidence = finding.grade.confidence.min(Confidence::Likely);
            }
        }
    }
    findings
}

/// Whether it is in a Component, or in another part of something unknown that may also patch its project.
fn is_in_fragment(world: &World, application: &Object) -> bool {
    let mut holders = world
        .all
        .with_key(&application.written)
        .map(|copy| &world.units[copy.id]);
    holders.any(|unit| unit.is_partial && unit.kind.owner().is_none())
}

/// Whether something other than Argo CD still has to fill in a value.
fn has_placeholder(node: Node) -> bool {
    crate::text::has_placeholder(node.str())
        || node.entries().any(|(_, value)| has_placeholder(value))
        || node.items().any(has_placeholder)
}

impl<'w> Subject<'_, 'w> {
    fn project(&self) -> &'w Object {
        self.projects[0].project.object()
    }

    /// The start of a finding that points at one of the project's lists.
    fn finding(&self, subject: Mention, refused: String, list: &str) -> Finding {
        let project = self.project();
        let written = project.at("spec").entry(list);
        let offset = written.map_or(project.name_offset(), |(key, _)| key.offset());
        let label = if written.is_some() {
            "does not permit it".into()
        } else {
            format!("has no `{list}`")
        };
        let confidences = self.projects.iter().map(|known| known.confidence);
        Finding::new(
            Rule::ProjectRefuses,
            subject,
            format!("{refused}, which {} does not permit", project.written),
        )
        .confidence(confidences.min().unwrap_or(Confidence::Certain))
        .help(format!(
            "Change `{list}` in {}, or use another project.",
            project.written
        ))
        .related([Mention::object(project, offset, label)])
    }

    /// Whether a copy permits something, or may do so through a Secret or a placeholder in `list`.
    fn may_permit(&self, list: &str, permits: impl Fn(&KnownProject) -> bool) -> bool {
        self.projects.iter().any(|known| {
            let written = known.project.object().at("spec").get(list);
            // A project whose list is empty can only work through Secrets, which are often kept out of git.
            // The project `default` is emptied on purpose, so that nothing can use it.
            let is_locked = known.project.object().written.name == "default";
            let relies_on_secrets = known.has_scoped_secret
                || (written.is_empty() && known.project.is_alone() && !is_locked);
            permits(known) || relies_on_secrets || has_placeholder(written)
        })
    }

    fn permits_namespace(&self, namespace: &str) -> bool {
        self.may_permit("destinations", |known| {
            known
                .project
                .permits_destination(self.destination, namespace)
        })
    }

    /// A project lies in Argo CD's namespace, and must list any other from which an Application may use it.
    fn check_own_namespace(&self) -> Option<Finding> {
        let namespace = self.application.written.namespace;
        let permits = |known: &KnownProject| {
            let project = known.project.object();
            let mut patterns = project.at("spec.sourceNamespaces").texts();
            project.written.namespace.is_empty()
                || project.written.namespace == namespace
                || patterns.any(|pattern| {
                    pattern.contains(['/', '[', '{', '?']) || wildcard(pattern, &namespace)
                })
        };
        // Where another Argo CD may run there, it has projects of its own.
        let is_outside = self.world.argo.may_watch(&namespace)
            && self.world.argo.runs_in(&self.application.written.home()) != Some(true);
        if namespace.is_empty() || !is_outside || self.projects.iter().any(|known| permits(known)) {
            return None;
        }
        let subject = Mention::object(
            self.application,
            self.application.at("metadata.namespace").offset(),
            "outside Argo CD's namespace",
        );
        Some(
            self.finding(
                subject,
                format!(
                    "{} lies in the namespace {namespace}",
                    self.application.written
                ),
                "sourceNamespaces",
            )
            .effect(NEVER_SYNCS),
        )
    }

    fn check_sources(&self) -> Option<Finding> {
        let sources = Application::of(self.application).sources();
        let url = sources
            .iter()
            .map(|source| source.node.get("repoURL"))
            .find(|&url| {
                url.filled().is_some()
                    && !has_placeholder(url)
                    && !self.may_permit("sourceRepos", |known| {
                        known.project.permits_source(url.str())
                    })
            })?;
        let subject = Mention::object(self.application, url.offset(), "not permitted");
        let refused = format!(
            "{} takes its manifests from {}",
            self.application.written,
            Url::parse(url.str()).shown()
        );
        Some(
            self.finding(subject, refused, "sourceRepos")
                .effect(NEVER_SYNCS),
        )
    }

    fn check_destination(&self) -> Option<Finding> {
        let written = self.application.at("spec.destination");
        let namespace = written.get("namespace").str();
        if written.is_empty() || self.permits_namespace(namespace) {
            return None;
        }
        let cluster = self.destination.name.map_or_else(
            || Url::parse(written.get("server").str()).shown(),
            String::from,
        );
        let place = match namespace {
            "" => format!("the cluster {cluster} with no namespace"),
            _ => format!("the namespace {namespace} of the cluster {cluster}"),
        };
        let subject = Mention::object(self.application, written.offset(), "not permitted");
        Some(
            self.finding(
                subject,
                format!("{} deploys to {place}", self.application.written),
                "destinations",
            )
            .effect(NEVER_SYNCS),
        )
    }

    /// The list that refuses a resource. Where its scope is not known, it must be refused either way.
    fn refusing_list(&self, entry: Entry<UnitId>) -> Option<&'static str> {
        let key = entry.key();
        let as_namespaced = || {
            let is_elsewhere = !key.namespace.is_empty() && !self.permits_namespace(&key.namespace);
            self.list_refusing_kind(&key, true)
                .or(is_elsewhere.then_some("destinations"))
        };
        let as_cluster_scoped = || self.list_refusing_kind(&key, false);
        match crate::checks::schemas::is_namespaced(self.world, entry.resource) {
            Some(true) => as_namespaced(),
            Some(false) => as_cluster_scoped(),
            None => as_cluster_scoped().and(as_namespaced()),
        }
    }

    fn list_refusing_kind(&self, key: &Key, is_namespaced: bool) -> Option<&'static str> {
        let lists = self
            .projects
            .iter()
            .map(|known| known.project.refusing_list(key, is_namespaced));
        lists.reduce(Option::and)?
    }

    /// One finding for each list that refuses some of the unit's resources.
    fn check_resources(&self, unit: UnitId) -> Vec<Finding> {
        let mut by_list: IndexMap<&str, Vec<Entry<UnitId>>> = IndexMap::new();
        for entry in self
            .world
            .unit_entries(unit)
            .filter(|entry| entry.facts.is_applied())
        {
            if let Some(list) = self.refusing_list(entry)
                && !is_excluded(self.world, entry)
            {
                by_list.entry(list).or_default().push(entry);
            }
        }
        let mut findings = Vec::new();
        for (list, refused) in by_list {
            let first = refused[0].resource;
            let (field, fault) = match list {
                "destinations" => (
                    "metadata.namespace",
                    format!("is deployed to the namespace {}", first.key.namespace),
                ),
                _ => ("kind", "has a kind".into()),
            };
            let subject = Mention::at(first, first.at(field), "not permitted");
            let application = Mention::object(
                self.application,
                self.application.at("spec.project").offset(),
                "syncs it in this project",
            );
            let finding = self
                .finding(
                    subject,
                    format!("{} of {} {fault}", first.key, self.application.written),
                    list,
                )
                .effect(SYNC_FAILS)
                .related([application])
                .related(
                    refused[1..]
                        .iter()
                        .map(|other| Mention::listed(other.resource)),
                );
            findings.push(finding);
        }
        findings
    }

    fn check_created_namespace(&self, unit: Option<UnitId>) -> Option<Finding> {
        let world = self.world;
        let written = Application::of(self.application).created_namespace()?;
        let namespace = unit
            .and_then(|unit| world.units[unit].created_namespace())
            .unwrap_or(written);
        let list = self.list_refusing_kind(&namespace, false)?;
        let is_managed = self
            .application
            .at("spec.syncPolicy.managedNamespaceMetadata")
            .exists();
        let is_there = world.all.provides(&namespace)
            || world.given.has(&namespace)
            || world.live.has(&namespace)
            || namespace.name == self.application.written.namespace;
        if is_there && !is_managed {
            return None;
        }
        let options = self.application.at("spec.syncPolicy.syncOptions");
        let subject = Mention::object(self.application, options.offset(), "creates a Namespace");
        let finding = self.finding(
            subject,
            format!(
                "{} has `CreateNamespace=true` and so creates a resource of kind Namespace",
                self.application.written
            ),
            list,
        );
        if is_managed {
            return Some(finding.effect(SYNC_FAILS));
        }
        // A namespace with another name than its Application's is often a shared one, made by whoever made the project.
        let name = self.application.written.name;
        let is_its_own = name.contains(&*namespace.name) || namespace.name.contains(&*name);
        let is_in_use = world
            .live
            .entries()
            .any(|old| old.key().home() == namespace);
        Some(
            finding
                .confidence(Confidence::likely_if(is_its_own && !is_in_use))
                .effect(
                    "Unless the namespace exists already, each sync fails with nothing applied.",
                ),
        )
    }
}

/// Argo CD drops an object of an excluded kind before the project is asked.
fn is_excluded(world: &World, entry: Entry<UnitId>) -> bool {
    KindFilters::of(world).is_some_and(|filters| filters.dropping(entry.key().kind_key()).is_some())
}
