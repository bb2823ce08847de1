//! Objects as they are written, and resources: objects placed in a cluster and namespace.

use std::ops::Deref;
use std::sync::Arc;

use super::{Key, Labels, Name};
use crate::yaml::{Document, ErrorKind, InputError, Node};

#[derive(Clone)]
pub struct Object {
    pub document: Arc<Document>,
    root: u32,
    /// As written: the namespace may be missing, and the cluster always is.
    pub written: Key,
    pub origin: Option<Arc<Origin>>,
}

/// Where a rendered or generated object came from.
pub enum Origin {
    /// A manifest that kustomize transformed.
    Manifest(Object),
    /// A chart's template or a kustomization's generator, in which no line can be told.
    File(String),
    /// The ApplicationSet that generates it.
    Generator(Site),
}

/// A place in an input.
#[derive(Clone)]
pub struct Site {
    pub document: Arc<Document>,
    pub offset: usize,
    pub origin: Option<Arc<Origin>>,
}

#[derive(Clone)]
pub struct Resource {
    pub key: Key,
    pub object: Object,
}

impl Resource {
    /// Looks a key up in resources that are sorted by key.
    pub fn find<'r>(sorted: &'r [Self], key: &Key) -> Option<&'r Self> {
        sorted
            .binary_search_by_key(key, |resource| resource.key)
            .ok()
            .map(|index| &sorted[index])
    }
}

impl Deref for Resource {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl Object {
    pub fn root(&self) -> Node<'_> {
        self.document.node(self.root)
    }

    pub fn at(&self, path: &str) -> Node<'_> {
        self.root().at(path)
    }

    pub fn annotations(&self) -> Node<'_> {
        self.at("metadata.annotations")
    }

    pub fn labels(&self) -> Labels<'_> {
        Labels::of(self.at("metadata.labels"))
    }

    /// Whether the name is only the prefix of one that is made up at each sync.
    pub fn has_generated_name(&self) -> bool {
        self.at("metadata.name").filled().is_none()
    }

    /// Whether it was saved from a cluster rather than rendered.
    pub fn is_dumped(&self) -> bool {
        self.at("metadata.uid").exists() || self.at("metadata.resourceVersion").exists()
    }

    /// The maps in which a Secret or ConfigMap keeps its keys.
    pub fn data_maps(&self) -> [Node<'_>; 3] {
        ["data", "stringData", "binaryData"].map(|field| self.root().get(field))
    }

    pub fn has_data(&self) -> bool {
        self.data_maps().iter().any(|map| !map.is_empty())
    }

    pub fn has_data_key(&self, key: &str) -> bool {
        self.data_maps().iter().any(|map| map.entry(key).is_some())
    }

    pub fn name_offset(&self) -> usize {
        let metadata = self.root().get("metadata");
        metadata
            .get(if self.has_generated_name() {
                "generateName"
            } else {
                "name"
            })
            .offset()
    }

    /// The place that stands for the whole object.
    pub fn site(&self) -> Site {
        self.site_at(self.name_offset())
    }

    /// A place in this object, traced back to the file that its author edits.
    pub fn site_at(&self, offset: usize) -> Site {
        match self.origin.as_deref() {
            Some(Origin::Manifest(source)) => {
                source.site_at(self.root().counterpart(offset, source.root()).offset())
            }
            Some(Origin::Generator(site)) => site.clone(),
            _ => Site {
                document: self.document.clone(),
                offset,
                origin: self.origin.clone(),
            },
        }
    }

    /// The template named in the comment that Helm writes above each object.
    pub fn helm_template(&self) -> Option<&str> {
        let comments = self
            .document
            .text()
            .lines()
            .take_while(|line| line.starts_with('#') || line.trim().is_empty());
        comments
            .filter_map(|line| line.strip_prefix("# Source: "))
            .map(str::trim)
            .next()
    }

    pub fn error_at(&self, node: Node, cause: impl std::fmt::Display) -> InputError {
        self.document.source.error_at(node.offset(), cause)
    }
}

/// The objects of a document: itself, or its items if it is a List.
pub fn objects_of(document: &Arc<Document>) -> Result<Vec<Object>, InputError> {
    let root = document.root();
    let items = root.get("items");
    if items.is_list() {
        return items
            .items()
            .filter(|item| item.exists())
            .map(|item| object(document, item, root))
            .collect();
    }
    let is_empty_list =
        root.get("kind").str().ends_with("List") && items.is_null() && root.get("spec").is_null();
    if is_empty_list || (root.is_map() && root.is_empty()) {
        Ok(Vec::new())
    } else {
        Ok(vec![object(document, root, root)?])
    }
}

fn object(document: &Arc<Document>, node: Node, list: Node) -> Result<Object, InputError> {
    let fail = |at: Node, cause: String| document.source.error_at(at.offset(), cause);
    if !node.is_map() {
        if node.str().contains("{{") {
            return Err(fail(node, "unrendered `{{ }}` template".into())
                .of_kind(ErrorKind::UnrenderedTemplate));
        }
        let cause = format!(
            "not a Kubernetes object: the document is {}, not a map",
            node.type_name()
        );
        return Err(fail(node, cause).of_kind(ErrorKind::NotAnObject));
    }
    let text = |path: &str| match node.at(path) {
        field if field.is_null() || field.is_string() => Ok(field.filled()),
        field => Err(fail(
            field,
            format!("`{path}` must be a string, not {}", field.type_name()),
        )),
    };
    let missing = |path: &str| {
        let is_mistyped = node
            .pairs()
            .any(|(key, _)| key.str().contains(['\u{a0}', '\u{feff}', '\u{200b}']));
        let hint = if is_mistyped {
            " (a key holds a no-break space or another invisible character)"
        } else {
            ""
        };
        fail(
            node,
            format!("not a Kubernetes object: it has no `{path}`{hint}"),
        )
        .of_kind(ErrorKind::NotAnObject)
    };
    // The API leaves the type out of the items of a typed list.
    let list_kind = list
        .get("kind")
        .str()
        .strip_suffix("List")
        .filter(|kind| !kind.is_empty());
    let kind = text("kind")?.or(list_kind).ok_or_else(|| missing("kind"))?;
    if !kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(fail(
            node.get("kind"),
            "`kind` may hold only ASCII letters and digits".into(),
        ));
    }
    let api_version = text("apiVersion")?.or(list_kind.and(list.get("apiVersion").filled()));
    let group = api_version
        .ok_or_else(|| missing("apiVersion"))?
        .split_once('/')
        .map_or("", |(group, _)| group);
    if group == "kustomize.config.k8s.io" {
        return Err(fail(
            node,
            "a kustomization, not a manifest; lint its folder with --render".into(),
        )
        .of_kind(ErrorKind::Kustomization));
    }
    let name = text("metadata.name")?
        .or(text("metadata.generateName")?)
        .ok_or_else(|| missing("metadata.name"))?;
    let namespace = text("metadata.namespace")?.unwrap_or("");
    for (path, value) in [("metadata.name", name), ("metadata.namespace", namespace)] {
        if value.contains("{{") {
            return Err(fail(
                node.at(path),
                format!("unrendered `{{{{ }}}}` template in `{path}`"),
            )
            .of_kind(ErrorKind::UnrenderedTemplate));
        }
    }
    let (group, kind, name, namespace) = (group.into(), kind.into(), name.into(), namespace.into());
    let written = Key {
        cluster: Name::default(),
        group,
        kind,
        namespace,
        name,
    };
    Ok(Object {
        document: document.clone(),
        root: node.index(),
        written,
        origin: None,
    })
}
