//! An Application whose spec Argo CD refuses before it downloads anything, and options that cannot go together.

use foldhash::HashMap;

use super::invalid_source::NEVER_SYNCS;
use crate::argo::application::{
    Application, ApplicationSource, is_application, is_default_branch, repository_id,
};
use crate::argo::{Directives, SyncOptions, Version, annotation};
use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::When;
use crate::checks::rule::Rule;
use crate::checks::schemas;
use crate::checks::unread_values::{self, Fault};
use crate::checks::updates::updates;
use crate::confidence::Confidence;
use crate::graph::Member;
use crate::kube::{Object, Resource};
use crate::sync::ScheduledUnit;
use crate::text::{clipped, has_placeholder, suggestion};
use crate::world::World;
use crate::yaml::Node;

const INVALID_SPEC: &str =
    "Argo CD marks the Application with an InvalidSpecError, and does not sync it.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.own() {
        // One without a project is only a part of an Application, or the API server refuses it first.
        if is_application(&member.key()) && member.resource.at("spec.project").exists() {
            let subject = Subject(member.resource);
            let confidence = if unit.members.unit.has_assumed_values {
                Confidence::Possible
            } else {
                Confidence::Certain
            };
            let of_empty_fields = subject
                .check_destination()
                .into_iter()
                .chain(subject.check_sources());
            findings.extend(of_empty_fields.map(|finding| finding.at_most(confidence)));
            findings.extend(subject.check_references());
            findings.extend(
                check_managed_fields(member.resource)
                    .map(|(finding, _)| finding.confidence(Confidence::Likely)),
            );
        }
        findings.extend(check_force(unit, member));
    }
    findings.extend(check_namespaces(unit));
    findings.extend(check_updates(unit));
    findings
}

#[derive(Clone, Copy)]
struct Subject<'w>(&'w Resource);

impl Subject<'_> {
    fn finding(self, node: Node, problem: &str, help: &str) -> Finding {
        let message = format!("{} {problem}", self.0.key);
        Finding::new(
            Rule::InvalidApplication,
            Mention::at(self.0, node, "here"),
            message,
        )
        .effect(INVALID_SPEC)
        .help(help)
    }

    fn check_destination(self) -> Option<Finding> {
        let destination = self.0.at("spec.destination");
        let problem = match (
            destination.get("name").filled(),
            destination.get("server").filled(),
        ) {
            (Some(_), Some(_)) => "names its destination both by `name` and by `server`",
            (None, None) if destination.is_map() => {
                "names its destination neither by `name` nor by `server`"
            }
            _ => return None,
        };
        Some(self.finding(
            destination,
            problem,
            "Give exactly one of the two. Argo CD's own cluster has the name `in-cluster`.",
        ))
    }

    fn check_sources(self) -> Option<Finding> {
        let hydrator = self.0.at("spec.sourceHydrator");
        if hydrator.exists() {
            let mut paths = ["drySource.repoURL", "syncSource.targetBranch"]
                .into_iter()
                .chain(
                    hydrator
                        .get("hydrateTo")
                        .exists()
                        .then_some("hydrateTo.targetBranch"),
                );
            let path = paths.find(|path| hydrator.at(path).is(""))?;
            return Some(self.finding(
                hydrator.at(path),
                &format!("has an empty `sourceHydrator.{path}`"),
                "Fill it in.",
            ));
        }
        let sources = Application::of(self.0).sources();
        if sources.is_empty() {
            return Some(self.finding(
                self.0.at("spec"),
                "has no source",
                "Add `source` or `sources`.",
            ));
        }
        sources
            .into_iter()
            .filter(|source| source.node.is_map())
            .find_map(|source| self.check_source(source))
    }

    fn check_source(self, source: ApplicationSource) -> Option<Finding> {
        let [url, path, chart] = ["repoURL", "path", "chart"].map(|field| source.node.get(field));
        let lends = self.has_several_sources() && source.node.get("ref").filled().is_some();
        Some(if url.is("") {
            self.finding(url, "has a source with an empty `repoURL`", "Fill it in.")
        } else if path.is_empty() && chart.is_empty() && !lends {
            self.finding(
                source.node,
                "has a source with neither `path` nor `chart`",
                "For the top of a repository or an OCI artifact, write `path: .`.",
            )
        } else if !chart.is_empty() && source.revision().is_empty() {
            self.finding(
                chart,
                "has a chart without a `targetRevision`",
                "Give the chart's version, or `\"*\"` for the newest.",
            )
        } else if chart.str().contains('/')
            && url.str().starts_with("http")
            && !has_placeholder(chart.str())
        {
            self.finding(
                chart,
                "has a `/` in the name of a chart from an HTTP repository",
                "Leave out the repository's alias, which only the helm command knows.",
            )
            .effect(NEVER_SYNCS)
        } else if chart.is_empty() && path.str().starts_with('/') {
            self.finding(
                path,
                "has a source whose `path` is absolute",
                "Leave out the first `/`.",
            )
            .effect(NEVER_SYNCS)
        } else {
            return None;
        })
    }

    fn has_several_sources(self) -> bool {
        !self.0.at("spec.sources").is_empty()
    }

    fn check_references(self) -> Option<Finding> {
        let sources =
            Some(Application::of(self.0).sources()).filter(|_| self.has_several_sources())?;
        let mut lenders = HashMap::default();
        for source in &sources {
            let node = source.node.get("ref");
            let Some(name) = node.filled() else { continue };
            if has_placeholder(name) {
                return None;
            } else if !name
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || "_-".contains(character))
            {
                return Some(
                    self.finding(
                        node,
                        "has a `ref` with other characters than letters, digits, `_` and `-`",
                        "Rename it.",
                    )
                    .effect(NEVER_SYNCS),
                );
            } else if lenders.insert(name, *source).is_some() {
                return Some(
                    self.finding(node, "has two sources with the same `ref`", "Rename one.")
                        .effect(NEVER_SYNCS),
                );
            }
        }
        sources
            .iter()
            .find_map(|source| self.check_borrowed_files(*source, &lenders))
            .map(|finding| finding.effect(NEVER_SYNCS))
    }

    fn check_borrowed_files(
        self,
        source: ApplicationSource,
        lenders: &HashMap<&str, ApplicationSource>,
    ) -> Option<Finding> {
        let parameters = source
            .node
            .at("helm.fileParameters")
            .items()
            .map(|parameter| parameter.get("path"));
        let revision = |source: ApplicationSource<'_>| {
            Some(source.revision().to_string()).filter(|revision| !is_default_branch(revision))
        };
        let mut revisions = HashMap::default();
        for file in source.node.at("helm.valueFiles").items().chain(parameters) {
            let Some(name) = file
                .str()
                .strip_prefix('$')
                .and_then(|rest| rest.split('/').next())
                .filter(|name| !name.contains('{') && !file.is_opaque())
            else {
                continue;
            };
            let Some(&lender) = lenders.get(name) else {
                let help = format!(
                    "Give that `ref` to the source that has the file.{}",
                    suggestion(name, lenders.keys().copied())
                );
                return Some(self.finding(
                    file,
                    &format!(
                        "takes a file from `${}`, but no source has that `ref`",
                        clipped(name, 60)
                    ),
                    &help,
                ));
            };
            if lender.chart().is_some() {
                return Some(self.finding(
                    file,
                    "takes a file from a source that is a chart",
                    "Only a git repository can lend files.",
                ));
            }
            // Argo CD checks a repository out once. Two revisions work only while they are the same commit.
            let own = (repository_id(lender.repository()) == repository_id(source.repository())
                && source.chart().is_none())
            .then(|| revision(source));
            let earlier = revisions.insert(repository_id(lender.repository()), revision(lender));
            if own
                .into_iter()
                .chain(earlier)
                .any(|other| other != revision(lender))
            {
                let help = "Use one `targetRevision` for both, or move the values into another repository.";
                return Some(
                    self.finding(
                        file,
                        "needs two revisions of one repository for one chart",
                        help,
                    )
                    .confidence(Confidence::Likely),
                );
            }
        }
        None
    }
}

fn check_force(unit: ScheduledUnit, member: &Member) -> Option<Finding> {
    let fault = forced_on_server(unit.members.options(member.id), unit.members.version)?;
    let subject = Mention::at(
        member.resource,
        member.resource.annotations().get(annotation::OPTIONS),
        "Force=true",
    );
    let finding = Finding::new(
        Rule::InvalidApplication,
        subject,
        format!("{} has {}", member.key(), fault.what),
    );
    Some(
        finding
            .confidence(Confidence::Likely)
            .effect(fault.effect)
            .help(fault.help),
    )
}

pub fn check_values(world: &World) -> Vec<Finding> {
    let version = world.argo.common_version();
    unread_values::findings(world, Rule::InvalidApplication, |map| {
        let own = Directives::read(|key| map.entries.get(key).map(String::as_str)).options;
        forced_on_server(
            own.in_force(
                SyncOptions::default(),
                Application::of(&map.owner).options(),
                version,
            ),
            version,
        )
    })
}

fn forced_on_server(options: SyncOptions, version: Version) -> Option<Fault> {
    (options.force && options.is_server_side() && version.validates_apply_options()).then(|| Fault {
        what: "`Force=true` under server-side apply".into(),
        effect: "The sync fails with `--force cannot be used with --server-side`.",
        help: "Add `Replace=true` to have it deleted and created anew in each sync, or remove `Force=true`.".into(),
    })
}

/// The finding for an entry of `ignoreDifferences` that names `managedFields`, with that entry.
fn check_managed_fields(owner: &Object) -> Option<(Finding, Node<'_>)> {
    let application = Application::of(owner);
    if !application.options().is_server_side()
        || !application.has_option("RespectIgnoreDifferences=true")
    {
        return None;
    }
    let (rule, expression) = owner
        .at("spec.ignoreDifferences")
        .items()
        .find_map(|rule| {
            let mut expressions = rule
                .get("jsonPointers")
                .items()
                .chain(rule.get("jqPathExpressions").items());
            Some((
                rule,
                expressions.find(|node| {
                    matches!(
                        node.str(),
                        ".metadata.managedFields" | "/metadata/managedFields"
                    )
                })?,
            ))
        })?;
    let message = format!(
        "{} ignores `metadata.managedFields` with `RespectIgnoreDifferences=true` and server-side apply",
        owner.written
    );
    let finding = Finding::new(Rule::InvalidApplication, Mention::object(owner, expression.offset(), "here"), message)
        .when(When::OnUpdate)
        .effect("Argo CD copies the live `managedFields` into the manifest, and the API server refuses every update with them.")
        .help("Remove that entry. Argo CD never compares those fields.");
    Some((finding, rule))
}

/// The entry does no harm until a resource that it covers changes.
fn check_updates(unit: ScheduledUnit) -> Option<Finding> {
    let owner = unit
        .members
        .unit
        .kind
        .owner()
        .filter(|owner| is_application(&owner.written))?;
    let (finding, rule) = check_managed_fields(owner)?;
    let update = updates(unit.members).into_iter().find(|update| {
        Application::of(owner)
            .ignore_rules(&update.old.key)
            .any(|other| other.is_same_as(rule))
            && update.old.differs_from(update.member.resource)
    })?;
    Some(finding.related([Mention::whole(update.member.resource, "is updated")]))
}

fn check_namespaces(unit: ScheduledUnit) -> Option<Finding> {
    let owner = unit.members.unit.kind.owner().filter(|owner| {
        is_application(&owner.written) && Application::of(owner).namespace().is_none()
    })?;
    let mut homeless = unit.members.own().filter(|member| {
        member.resource.written.namespace.is_empty()
            && schemas::is_namespaced(unit.world, member.resource) == Some(true)
    });
    let first = homeless
        .next()
        .filter(|_| !unit.members.unit.has_assumed_values)?;
    let message = format!(
        "{} has no namespace, and neither has the destination of {}",
        first.key(),
        owner.written
    );
    Some(Finding::new(Rule::InvalidApplication, Mention::whole(first.resource, "needs a namespace"), message)
        .effect(INVALID_SPEC)
        .help("Set `spec.destination.namespace` in the Application, or `metadata.namespace` in each resource.")
        .related(homeless.map(|other| Mention::listed(other.resource))))
}
