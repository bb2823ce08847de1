//! A pod template and the objects that it refers to.

use foldhash::HashSet;

use super::{Key, Labels};
use crate::yaml::Node;

/// The fields of `env[].valueFrom` and `envFrom[]` that name an object, each with the object's kind.
const ENV_REFERENCE_FIELDS: [(&str, &str); 4] = [
    ("secretKeyRef", "Secret"),
    ("configMapKeyRef", "ConfigMap"),
    ("secretRef", "Secret"),
    ("configMapRef", "ConfigMap"),
];

/// A workload's pod template, or a bare Pod.
#[derive(Clone, Copy)]
pub struct Pod<'d> {
    /// The map that holds `metadata` and `spec`.
    pub template: Node<'d>,
    pub spec: Node<'d>,
    /// Those of a StatefulSet.
    claim_templates: Node<'d>,
}

/// A reference to a Secret or ConfigMap, or to one key of it.
pub struct DataReference<'d> {
    pub kind: &'static str,
    pub name: Node<'d>,
    pub key: Option<&'d str>,
    pub is_optional: bool,
}

impl<'d> Pod<'d> {
    /// The template at `path` in `root`, if it has a spec. The path is empty for a bare Pod.
    pub fn at(root: Node<'d>, path: &str) -> Option<Self> {
        let template = if path.is_empty() { root } else { root.at(path) };
        let spec = template.get("spec");
        spec.is_map().then(|| Self {
            template,
            spec,
            claim_templates: root.at("spec.volumeClaimTemplates"),
        })
    }

    pub fn labels(self) -> Labels<'d> {
        Labels::of(self.template.at("metadata.labels"))
    }

    pub fn init_containers(self) -> impl Iterator<Item = Node<'d>> {
        self.spec.get("initContainers").items()
    }

    pub fn containers(self) -> impl Iterator<Item = Node<'d>> {
        self.spec.get("containers").items()
    }

    pub fn all_containers(self) -> impl Iterator<Item = Node<'d>> {
        self.init_containers().chain(self.containers())
    }

    /// Without those whose place a claim template of the same name takes.
    pub fn volumes(self) -> impl Iterator<Item = Node<'d>> {
        self.spec.get("volumes").items().filter(move |volume| {
            let mut templates = self.claim_templates.items();
            !templates.any(|template| template.at("metadata.name").is(volume.get("name").str()))
        })
    }

    /// `serviceAccountName` if it is set, and otherwise the deprecated `serviceAccount`.
    pub fn account_field(self) -> Node<'d> {
        let name = self.spec.get("serviceAccountName");
        if name.filled().is_some() {
            name
        } else {
            self.spec.get("serviceAccount")
        }
    }

    /// The ServiceAccount that the pod runs as, in the namespace of `owner`.
    pub fn account(self, owner: &Key) -> Key {
        let name = self.account_field().filled().unwrap_or("default");
        owner.sibling("", "ServiceAccount", name)
    }

    /// The volumes that some container mounts. The kubelet sets up no others.
    pub fn mounted_volumes(self) -> impl Iterator<Item = Node<'d>> {
        let mut mounted = HashSet::default();
        for container in self.all_containers() {
            for mount in container.get("volumeMounts").items() {
                mounted.insert(mount.get("name").str());
            }
        }
        self.volumes()
            .filter(move |volume| mounted.contains(volume.get("name").str()))
    }

    /// The names of the PersistentVolumeClaims that its volumes use.
    pub fn claims(self) -> impl Iterator<Item = Node<'d>> {
        self.volumes()
            .map(|volume| volume.at("persistentVolumeClaim.claimName"))
            .filter(|name| name.filled().is_some())
    }
}

impl<'d> DataReference<'d> {
    /// The reference to a whole object that `source` makes, if its `name_field` is set.
    fn read(kind: &'static str, source: Node<'d>, name_field: &str) -> Option<Self> {
        let name = source.get(name_field);
        name.filled()?;
        Some(Self {
            kind,
            name,
            key: None,
            is_optional: source.get("optional").is_true(),
        })
    }
}

/// The Secrets and ConfigMaps that a volume needs, directly, by projection or for its CSI driver.
pub fn volume_references(volume: Node<'_>) -> Vec<DataReference<'_>> {
    let mut references = mounted_keys("Secret", volume.get("secret"), "secretName");
    references.extend(mounted_keys("ConfigMap", volume.get("configMap"), "name"));
    for source in volume.at("projected.sources").items() {
        references.extend(mounted_keys("Secret", source.get("secret"), "name"));
        references.extend(mounted_keys("ConfigMap", source.get("configMap"), "name"));
    }
    let driver_secret = volume.at("csi.nodePublishSecretRef");
    references.extend(DataReference::read("Secret", driver_secret, "name"));
    references
}

/// A reference for each key in the `items` of a volume source, or one to the whole object if it has none.
fn mounted_keys<'d>(kind: &'static str, source: Node<'d>, field: &str) -> Vec<DataReference<'d>> {
    let Some(whole) = DataReference::read(kind, source, field) else {
        return Vec::new();
    };
    let mut references = Vec::new();
    for item in source.get("items").items() {
        let key = item.get("key").filled();
        references.push(DataReference { key, ..whole });
    }
    if references.is_empty() {
        references.push(whole);
    }
    references
}

/// The Secrets and ConfigMaps that a container's `env` and `envFrom` need.
pub fn env_references(container: Node<'_>) -> Vec<DataReference<'_>> {
    let variables = container.get("env").items();
    let value_sources = variables.map(|variable| variable.get("valueFrom"));
    let mut references = Vec::new();
    for source in value_sources.chain(container.get("envFrom").items()) {
        for (field, kind) in ENV_REFERENCE_FIELDS {
            let selector = source.get(field);
            if let Some(whole) = DataReference::read(kind, selector, "name") {
                let key = selector.get("key").filled();
                references.push(DataReference { key, ..whole });
            }
        }
    }
    references
}

/// Splits an image reference into its repository and its tag, and drops any digest.
pub fn split_image(image: &str) -> (&str, Option<&str>) {
    let without_digest = image.split('@').next().unwrap_or(image);
    match without_digest.rsplit_once(':') {
        // A colon before a slash introduces the registry's port.
        Some((repository, tag)) if !tag.contains('/') => (repository, Some(tag)),
        _ => (without_digest, None),
    }
}
