//! A pod template and the objects that it refers to.

use super::{Key, Labels};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Pod<'d> {
    pub template: Node<'d>,
    pub spec: Node<'d>,
}

/// A reference to a Secret or ConfigMap, or to one key of it.
pub struct DataReference<'d> {
    pub kind: &'static str,
    pub name: Node<'d>,
    pub key: Option<&'d str>,
    pub is_optional: bool,
}

impl<'d> Pod<'d> {
    /// The template at `path` in `root`; the empty path is a bare Pod.
    pub fn at(root: Node<'d>, path: &str) -> Option<Self> {
        let template = if path.is_empty() { root } else { root.at(path) };
        Some(Self {
            template,
            spec: template.get("spec"),
        })
        .filter(|pod| pod.spec.is_map())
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

    pub fn volumes(self) -> impl Iterator<Item = Node<'d>> {
        self.spec.get("volumes").items()
    }

    pub fn account_field(self) -> Node<'d> {
        let name = self.spec.get("serviceAccountName");
        if name.filled().is_some() {
            name
        } else {
            self.spec.get("serviceAccount")
        }
    }

    pub fn account(self, owner: &Key) -> Key {
        owner.sibling(
            "",
            "ServiceAccount",
            self.account_field().filled().unwrap_or("default"),
        )
    }

    /// The kubelet sets up only the volumes that some container mounts.
    pub fn mounted_volumes(self) -> impl Iterator<Item = Node<'d>> {
        let mounts = self
            .init_containers()
            .chain(self.containers())
            .flat_map(|c| c.get("volumeMounts").items());
        let mounted: foldhash::HashSet<&str> =
            mounts.map(|mount| mount.get("name").str()).collect();
        self.volumes()
            .filter(move |volume| mounted.contains(volume.get("name").str()))
    }

    pub fn claims(self) -> impl Iterator<Item = Node<'d>> {
        self.volumes()
            .map(|volume| volume.at("persistentVolumeClaim.claimName"))
            .filter(|name| name.filled().is_some())
    }
}

pub fn volume_references(volume: Node<'_>) -> Vec<DataReference<'_>> {
    let projected = volume
        .at("projected.sources")
        .items()
        .map(|source| (source, "name"));
    let mut references = Vec::new();
    for (source, secret_field) in std::iter::once((volume, "secretName")).chain(projected) {
        for (field, kind, name_field) in [
            ("secret", "Secret", secret_field),
            ("configMap", "ConfigMap", "name"),
        ] {
            let node = source.get(field);
            let keys: Vec<_> = node
                .get("items")
                .items()
                .map(|item| item.get("key").filled())
                .collect();
            let keys = if keys.is_empty() { vec![None] } else { keys };
            references.extend(
                keys.into_iter()
                    .filter_map(|key| reference(kind, node, name_field, key)),
            );
        }
    }
    references.extend(reference(
        "Secret",
        volume.at("csi.nodePublishSecretRef"),
        "name",
        None,
    ));
    references
}

pub fn env_references(container: Node<'_>) -> impl Iterator<Item = DataReference<'_>> {
    let single = container
        .get("env")
        .items()
        .map(|variable| variable.get("valueFrom"));
    single
        .chain(container.get("envFrom").items())
        .flat_map(|source| {
            let fields = [
                ("secretKeyRef", "Secret"),
                ("configMapKeyRef", "ConfigMap"),
                ("secretRef", "Secret"),
                ("configMapRef", "ConfigMap"),
            ];
            fields.into_iter().filter_map(move |(field, kind)| {
                let node = source.get(field);
                reference(kind, node, "name", node.get("key").filled())
            })
        })
}

fn reference<'d>(
    kind: &'static str,
    node: Node<'d>,
    field: &str,
    key: Option<&'d str>,
) -> Option<DataReference<'d>> {
    let name = node.get(field);
    name.filled().map(|_| DataReference {
        kind,
        name,
        key,
        is_optional: node.get("optional").is_true(),
    })
}

/// An image reference as its repository and tag.
pub fn split_image(image: &str) -> (&str, Option<&str>) {
    let image = image.split('@').next().unwrap_or(image);
    image
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .map_or((image, None), |(name, tag)| (name, Some(tag)))
}
