//! Finds the AppProject of each Application.

use foldhash::HashMap;

use crate::argo::UnitId;
use crate::argo::application::GROUP;
use crate::argo::cluster::SECRET_TYPE_LABEL;
use crate::argo::project::Project;
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::kube::{KindKey, Name, Object, Resource, Selector};
use crate::world::{World, parsed_setting};

/// One copy of an AppProject.
pub struct KnownProject<'w> {
    pub project: Project<'w>,
    /// Of a refusal by it. A global project that was not read may permit more.
    pub confidence: Confidence,
    /// A Secret may add a repository or a cluster to it.
    pub has_scoped_secret: bool,
    entry: Entry<'w, UnitId>,
}

/// The AppProjects of a world by name. Overlays and clusters can each have a copy of one.
pub struct Projects<'w>(HashMap<Name, Vec<KnownProject<'w>>>);

impl<'w> Projects<'w> {
    pub fn of(world: &World<'w>) -> Self {
        let kind = KindKey::new(Name::default(), GROUP, "AppProject");
        let entries: Vec<_> = world.all.of_kind(kind).collect();
        let mut by_name: HashMap<Name, Vec<KnownProject>> = HashMap::default();
        if entries.is_empty() {
            return Self(by_name);
        }
        let scoping = scopes(world);
        for &entry in &entries {
            let names = global_names(world, entry.resource);
            let global: Vec<&Object> = entries
                .iter()
                .filter(|other| names.iter().any(|name| other.key().name == name.as_str()))
                .map(|other| &other.resource.object)
                .collect();
            let may_inherit =
                world.argo.settings.is_none() && !entry.resource.labels().0.is_empty();
            let name = entry.key().name;
            by_name.entry(name).or_default().push(KnownProject {
                confidence: Confidence::certain_if(!may_inherit && global.len() >= names.len()),
                project: Project::new(entry.resource, global),
                has_scoped_secret: scoping
                    .iter()
                    .any(|scope| scope.is_none_or(|scope| name == scope)),
                entry,
            });
        }
        Self(by_name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The copies that may be the Application's. Only what all of them refuse is refused.
    pub fn of_application(&self, application: &Object) -> Vec<&KnownProject<'w>> {
        let name = Name::new(application.at("spec.project").str());
        let mut copies: Vec<_> = self.0.get(&name).into_iter().flatten().collect();
        // A copy in another namespace belongs to another Argo CD, if there is one beside the Application.
        let is_beside =
            |copy: &&KnownProject| copy.entry.key().namespace == application.written.namespace;
        if copies.iter().any(is_beside) && !application.written.namespace.is_empty() {
            copies.retain(|copy| is_beside(copy) || copy.entry.key().namespace.is_empty());
        }
        copies
    }
}

/// The names of the global projects whose selectors in argocd-cm match the project.
fn global_names(world: &World, project: &Resource) -> Vec<String> {
    let values = world
        .argo
        .settings
        .iter()
        .flat_map(|settings| settings.values("globalProjects"));
    let mut names = Vec::new();
    for document in values.filter_map(parsed_setting) {
        for item in document.root().items() {
            let name = item.get("projectName").str();
            if project.key.name != name
                && Selector::of(item.get("labelSelector")).matches(&project.labels())
            {
                names.push(name.into());
            }
        }
    }
    names
}

/// The `project` of each Secret for a repository or a cluster that has one. None where it is encoded or fetched.
fn scopes<'w>(world: &World<'w>) -> Vec<Option<&'w str>> {
    let clusters = world.environment.clusters.known.iter();
    let mut scopes: Vec<_> = clusters
        .map(|cluster| Some(cluster.project.as_str()))
        .collect();
    for entry in world
        .all
        .entries()
        .filter(|entry| entry.key().kind.ends_with("Secret"))
    {
        let text = entry.resource.document.text();
        if text.contains(SECRET_TYPE_LABEL) && text.contains("project") {
            scopes.push(entry.resource.at("stringData.project").text());
        }
    }
    scopes
}
