//! Objects as they are written, and resources, which are objects placed in a cluster and namespace.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use regex_lite::{Captures, Regex};

use super::{Key, Labels, Name};
use crate::memo::Lazy;
use crate::opaque;
use crate::yaml::{self, Document, Field, InputError, Node};

mod identify;

pub use identify::objects_of;

/// Where kustomize notes the file that an object comes from. Only wavelint asks it to.
pub const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

/// One Kubernetes object as it is written in a document.
#[derive(Clone, Debug)]
pub struct Object {
    pub document: Arc<Document>,
    /// The index of its node, which is the document's root unless the document is a List.
    root: u32,
    /// Its key as written. The namespace may be missing, and the cluster always is.
    pub written: Key,
    /// Where it came from, if it was rendered or generated. Most objects are never asked.
    pub origin: Option<Lazy<Origin>>,
    /// Its chart gives it only once the cluster serves an API that the chart tests for.
    pub awaits_its_api: bool,
    /// The keys of a Secret whose values its chart generates anew in each render.
    pub changing_keys: Option<Arc<Vec<Name>>>,
}

/// Where a rendered or generated object came from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A manifest that kustomize transformed.
    Manifest(Object),
    /// The file of a chart's template or a kustomization's generator. The line is not known.
    File(String),
    /// A download, with the line of the user's that brings it in and what messages call the file.
    Remote { anchor: Spot, name: String },
    /// The ApplicationSet that generates it.
    Generator(Spot),
}

/// A place in an input.
#[derive(Clone, Debug)]
pub struct Spot {
    pub document: Arc<Document>,
    /// The byte offset in the document's source.
    pub offset: usize,
    pub origin: Option<Lazy<Origin>>,
}

/// An object with the key that it has in its destination cluster and namespace.
#[derive(Clone)]
pub struct Resource {
    pub key: Key,
    pub object: Object,
}

impl Spot {
    /// For a place in a download, the line of the user's that leads there.
    pub fn anchor(&self) -> Option<&Self> {
        match self.origin.as_deref()? {
            Origin::Remote { anchor, .. } => Some(anchor.anchor().unwrap_or(anchor)),
            _ => None,
        }
    }
}

impl Resource {
    /// Looks a key up in resources that are sorted by key.
    pub fn find<'r>(sorted: &'r [Self], key: &Key) -> Option<&'r Self> {
        let found = sorted.binary_search_by_key(key, |resource| resource.key);
        Some(&sorted[found.ok()?])
    }
}

impl Deref for Resource {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl Object {
    /// The map that holds `kind`, `metadata` and the rest.
    pub fn root(&self) -> Node<'_> {
        self.document.node(self.root)
    }

    /// The field at a path of keys joined by dots.
    pub fn at(&self, path: &str) -> Node<'_> {
        self.root().at(path)
    }

    /// Whether it comes from a tool or a pipe, and so has no file of its own.
    pub fn is_rendered(&self) -> bool {
        self.document.source.path.is_none()
    }

    /// Whether both come from the same text, as when the base and the input share what was read.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.document, &other.document) && self.root == other.root
    }

    /// Whether any value differs, however the two are written.
    pub fn differs_from(&self, other: &Self) -> bool {
        !self.is_copy_of(other) && self.root().to_json() != other.root().to_json()
    }

    /// The same object with a stand-in for each match of the pattern.
    pub fn with_opaque(&self, placeholder: &Regex) -> Self {
        let replaced = |node: Node| {
            placeholder
                .replace_all(node.str(), |found: &Captures| {
                    opaque::stand_in_for(&found[0])
                })
                .into_owned()
        };
        let values: Vec<_> = self
            .document
            .nodes()
            .filter(|node| placeholder.is_match(node.str()))
            .map(|node| (node.index(), replaced(node)))
            .collect();
        if values.is_empty() {
            return self.clone();
        }
        let objects = objects_of(&Arc::new(self.document.with_values(values))).unwrap_or_default();
        objects
            .into_iter()
            .find(|new| new.root == self.root)
            .map_or(self.clone(), |new| Self {
                document: new.document,
                written: new.written,
                ..self.clone()
            })
    }

    /// The same object with its schemas, if it is a CRD that was first read without them.
    pub fn in_full(&self) -> Self {
        let objects = yaml::in_full(&self.document)
            .ok()
            .filter(|_| self.written.is_crd())
            .and_then(|document| objects_of(&document).ok());
        match objects
            .into_iter()
            .flatten()
            .find(|whole| whole.written == self.written)
        {
            Some(whole) => Self {
                document: whole.document,
                root: whole.root,
                ..self.clone()
            },
            None => self.clone(),
        }
    }

    pub fn annotations(&self) -> Node<'_> {
        self.at("metadata.annotations")
    }

    pub fn labels(&self) -> Labels<'_> {
        Labels::of(self.at("metadata.labels"))
    }

    pub fn replicas(&self) -> i64 {
        self.at("spec.replicas").int().unwrap_or(1)
    }

    /// Whether it has only a `generateName`, from which a new name is made up at each sync.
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

    /// The source offset of its `name`, or else of its `generateName`.
    pub fn name_offset(&self) -> usize {
        if self.has_generated_name() {
            return self.at("metadata.generateName").offset();
        }
        self.at("metadata.name").offset()
    }

    /// Where the user writes it: in a manifest, or as the template of an ApplicationSet. None if a chart gives it.
    pub fn field(&self) -> Option<Field> {
        let around_name =
            |document: &Document, offset| Some(Field::at(document, offset)?.parent().parent());
        match self.origin.as_deref() {
            None => around_name(&self.document, self.name_offset()),
            Some(Origin::Manifest(written)) => written.field(),
            Some(Origin::Generator(set)) => {
                Some(around_name(&set.document, set.offset)?.join(&["spec", "template"]))
            }
            Some(Origin::File(_) | Origin::Remote { .. }) => None,
        }
    }

    /// The place that stands for the whole object.
    pub fn spot(&self) -> Spot {
        self.spot_at(self.name_offset())
    }

    /// A place in this object, traced back to the file that its author edits.
    pub fn spot_at(&self, offset: usize) -> Spot {
        match self.origin.as_deref() {
            Some(Origin::Manifest(manifest)) => {
                let same_field = self.root().counterpart(offset, manifest.root());
                manifest.spot_at(same_field.offset())
            }
            Some(Origin::Generator(spot)) => spot.clone(),
            Some(Origin::File(_) | Origin::Remote { .. }) | None => Spot {
                document: self.document.clone(),
                offset,
                origin: self.origin.clone(),
            },
        }
    }

    /// The template named in the comment that Helm writes above each object.
    pub fn helm_template(&self) -> Option<&str> {
        let lines = self.document.text().lines();
        let mut heading = lines.take_while(|line| line.starts_with('#') || line.trim().is_empty());
        heading.find_map(|line| Some(line.strip_prefix("# Source: ")?.trim()))
    }

    pub fn error_at(&self, node: Node, cause: impl fmt::Display) -> InputError {
        self.document.source.error_at(node.offset(), cause)
    }
}
