//! What the API server requires before it accepts an object: its namespace, its kind, and every fail-closed webhook.

use foldhash::HashMap;
use petgraph::graph::NodeIndex;

use super::catalog::Entry;
use super::fact::{Aspect, Certainty, Need, Via};
use super::link::{Linker, already, always};
use super::scene::Node;
use super::world::World;
use crate::argo::Version;
use crate::argo::application::{is_application, is_set};
use crate::knowledge::plural;
use crate::kube::webhook::{self, Request, Webhook};
use crate::kube::{Key, Labels};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

impl<'w> Linker<'_, 'w> {
    pub(super) fn link_admission(&mut self) {
        let scene = self.scene;
        // Within one unit Argo CD hoists Namespaces, so they matter only between Applications.
        if !scene.unit.children.is_empty() {
            self.link_namespaces();
        }
        let mut guards = Vec::new();
        for entry in scene
            .catalog
            .entries()
            .iter()
            .filter(|entry| webhook::is_configuration(&entry.resource.key))
        {
            for hook in webhook::fail_closed(entry.resource) {
                let trust = (!hook.has_ca_bundle())
                    .then(|| self.resolve(Aspect::Trusted.of(entry.resource.key)));
                let inputs: Vec<_> = self
                    .resolve(Aspect::Serving.of(hook.service))
                    .into_iter()
                    .chain(trust.flatten())
                    .collect();
                guards.extend(
                    Some(self.all(inputs))
                        .filter(|&node| node != always())
                        .map(|backend| (*entry, hook, backend)),
                );
            }
        }
        for &entry in scene.catalog.entries() {
            self.link_kind(entry);
            if !guards.is_empty() {
                self.link_webhooks(entry, &guards);
            }
        }
    }

    fn link_namespaces(&mut self) {
        let (scene, world) = (self.scene, self.scene.world);
        let mut created: HashMap<Key, Vec<NodeIndex>> = HashMap::default();
        let mut seen = foldhash::HashSet::default();
        for member in scene
            .members
            .iter()
            .filter(|member| seen.insert(member.unit))
        {
            if let Some(namespace) = World::created_namespace(&world.units[member.unit]) {
                created.entry(namespace).or_default().push(
                    member
                        .parent
                        .map_or(always(), |parent| self.applied[parent]),
                );
            }
        }
        // Argo CD reads Applications from namespaces that exist before it syncs anything.
        let applications = scene
            .members
            .iter()
            .map(|member| member.resource.key)
            .filter(|key| is_application(key) || is_set(key));
        let mut providers: HashMap<Key, Option<NodeIndex>> =
            applications.map(|key| (key.home(), None)).collect();
        for &Entry { id, resource, .. } in scene
            .catalog
            .entries()
            .iter()
            .filter(|entry| !entry.resource.key.namespace.is_empty())
        {
            let namespace = resource.key.home();
            let unit = &world.units[scene.members[id].unit];
            let is_hoisted = scene
                .catalog
                .with_key(&namespace)
                .any(|entry| scene.members[entry.id].unit == scene.members[id].unit);
            if is_hoisted || World::created_namespace(unit) == Some(namespace) {
                continue;
            }
            let provider = *providers.entry(namespace).or_insert_with(|| {
                let declared = self.resolve(Aspect::Exists.of(namespace));
                let live = world
                    .live
                    .entries()
                    .iter()
                    .any(|entry| entry.resource.key.namespace == namespace.name)
                    .then_some(already());
                self.any(
                    created
                        .get(&namespace)
                        .into_iter()
                        .flatten()
                        .copied()
                        .chain(declared)
                        .chain(live)
                        .collect(),
                )
            });
            if let Some(provider) = provider {
                let need = Need::new(
                    Aspect::Exists.of(namespace),
                    Via::Apply,
                    resource.at("metadata.namespace").offset(),
                );
                self.depend_anew(
                    self.applied[id],
                    provider,
                    need.at_most(
                        self.weight_of_refusal(id, |other| other.namespace == namespace.name),
                    ),
                );
            }
        }
    }

    fn link_kind(&mut self, Entry { id, resource, .. }: Entry) {
        let (scene, key) = (self.scene, resource.key);
        if !key.group.contains('.') || (scene.is_own(id) && !scene.skips_dry_run(id)) {
            // Without the option, validation fails before any step, which is not a matter of order.
            return;
        }
        let is_hoisted = scene
            .catalog
            .definitions(&key)
            .any(|crd| scene.members[crd.id].unit == scene.members[id].unit);
        let fact = Aspect::Served.of(key.of_kind());
        if let Some(provider) = self
            .resolve(fact)
            .filter(|&provider| !is_hoisted && provider != always())
        {
            let elsewhere = scene.world.all().definitions(&key).count()
                > scene.catalog.definitions(&key).count();
            let live = scene.world.live.of_kind(&key).next().map(|_| already());
            let provider = self.any(
                [provider]
                    .into_iter()
                    .chain(live)
                    .chain(elsewhere.then_some(always()))
                    .collect(),
            );
            let options = scene.world.units[scene.members[id].unit].options();
            let fails_validation =
                !scene.members[id].directives.options.skip_dry_run && !options.skip_dry_run;
            let certainty = self.weight_of_refusal(id, |other| {
                fails_validation || other.of_kind() == key.of_kind()
            });
            let need = Need::new(fact, Via::Apply, resource.at("kind").offset()).at_most(certainty);
            self.depend_anew(self.applied[id], provider.unwrap_or(always()), need);
        }
    }

    /// How surely the sync stops when a member is refused. A child Application can read Healthy without it.
    fn weight_of_refusal(&self, id: usize, is_refused_too: impl Fn(&Key) -> bool) -> Certainty {
        let scene = self.scene;
        let mut siblings = scene.world.unit_entries(scene.members[id].unit);
        let counts_as_missing = |entry: &Entry| {
            entry.profile.health.is_some_and(|it| it.since.is_none())
                && scene.world.is_given_kind(&entry.resource.key)
        };
        let is_missing = match scene.version >= Version(3, 4, 0) {
            true => siblings.all(|entry| is_refused_too(&entry.resource.key)),
            false => siblings
                .any(|entry| is_refused_too(&entry.resource.key) && counts_as_missing(&entry)),
        };
        match scene.members[id].profile.pod_stage {
            _ if is_missing || scene.is_own(id) => Certainty::Certain,
            Some(_) => Certainty::Likely,
            None => Certainty::Passing,
        }
    }

    fn link_webhooks(&mut self, entry: Entry, guards: &[(Entry, Webhook, NodeIndex)]) {
        let (
            scene,
            Entry {
                id,
                resource,
                profile,
            },
        ) = (self.scene, entry);
        let key = resource.key;
        let namespace = if key.is_namespace() { key } else { key.home() };
        let declared = [&scene.catalog, &scene.world.live]
            .into_iter()
            .find_map(|catalog| catalog.get(&namespace));
        let mut namespace_labels = declared
            .map(|entry| entry.resource.labels())
            .unwrap_or_default();
        namespace_labels
            .0
            .push((NAME_LABEL, namespace.name.as_str()));

        let crd = scene.catalog.definitions(&key).next();
        let plural = crd.map_or_else(
            || plural(&key.kind),
            |crd| crd.resource.at("spec.names.plural").str().into(),
        );
        let is_namespaced = !profile.kind.is_cluster_scoped
            && crd.is_none_or(|crd| !crd.resource.at("spec.scope").is("Cluster"));
        let (labels, pod_labels) = (
            resource.labels(),
            profile
                .pod(resource)
                .map(|pod| pod.labels())
                .unwrap_or_else(Labels::default),
        );
        let object = Request {
            operation: if scene.world.live_object(&key).is_some() && !profile.directives.is_hook {
                "UPDATE"
            } else {
                "CREATE"
            },
            group: &key.group,
            version: resource
                .at("apiVersion")
                .str()
                .rsplit('/')
                .next()
                .unwrap_or(""),
            plural: &plural,
            labels: &labels,
            namespace_labels: (is_namespaced || key.is_namespace()).then_some(&namespace_labels),
            is_namespaced,
        };
        let pods = Request {
            operation: "CREATE",
            group: "",
            version: "v1",
            plural: "pods",
            labels: &pod_labels,
            ..object
        };
        let pod_node = profile
            .pod_stage
            .filter(|_| !key.is("", "Pod"))
            .map(|stage| (&pods, self.stage(id, stage), true));
        for (request, node, pods) in
            std::iter::once((&object, self.applied[id], false)).chain(pod_node)
        {
            let mut linked = Vec::new();
            for (configuration, hook, backend) in guards
                .iter()
                .filter(|(it, ..)| it.resource.key.cluster == key.cluster)
            {
                let is_beside = scene.members[configuration.id].task == scene.members[id].task;
                if is_beside
                    || !hook.matches(request)
                    || linked.contains(&(configuration.id, hook.service))
                {
                    continue;
                }
                linked.push((configuration.id, hook.service));
                let ahead = self.graph.add_node(Node::Precedes {
                    member: id as u32,
                    other: configuration.id as u32,
                    pods,
                });
                let admitted = self.any(vec![ahead, *backend]).unwrap_or(always());
                let is_sure = !hook.has_conditions()
                    && (declared.is_some() || hook.selects_namespaces_only_by(NAME_LABEL));
                let need = Need::new(
                    Aspect::Serving.of(configuration.resource.key),
                    Via::Webhook,
                    resource.name_offset(),
                );
                self.depend_anew(
                    node,
                    admitted,
                    need.at_most(if is_sure {
                        Certainty::Certain
                    } else {
                        Certainty::Likely
                    }),
                );
            }
        }
    }
}
