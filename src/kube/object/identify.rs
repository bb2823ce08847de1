//! Finds the objects in a document, and reads the fields that identify each one.

use std::sync::Arc;

use super::Object;
use crate::kube::{Key, Name};
use crate::yaml::{Document, ErrorKind, InputError, Node};

/// The no-break space, the byte order mark and the zero-width space.
const INVISIBLE_CHARACTERS: [char; 3] = ['\u{a0}', '\u{feff}', '\u{200b}'];

/// The objects of a document: itself, or its items if it is a List.
pub fn objects_of(document: &Arc<Document>) -> Result<Vec<Object>, InputError> {
    let root = document.root();
    let object_at = |node| ObjectCandidate { document, node }.into_object();
    let items = root.get("items");
    if items.is_list() {
        let written = items.items().filter(|item| item.exists());
        return written.map(object_at).collect();
    }
    let is_empty_list =
        root.get("kind").str().ends_with("List") && items.is_null() && root.get("spec").is_null();
    let is_empty_map = root.is_map() && root.is_empty();
    if is_empty_list || is_empty_map {
        return Ok(Vec::new());
    }
    Ok(vec![object_at(root)?])
}

/// A node that should be an object: the root of a document, or an item of a List.
struct ObjectCandidate<'d> {
    document: &'d Arc<Document>,
    node: Node<'d>,
}

impl<'d> ObjectCandidate<'d> {
    fn into_object(self) -> Result<Object, InputError> {
        self.check_is_map()?;
        let kind = self.kind()?;
        let group = self.group()?;
        if group == "kustomize.config.k8s.io" {
            let cause = "a kustomization, not a manifest; lint its folder";
            let error = self.error_at(self.node, cause);
            return Err(error.of_kind(ErrorKind::Kustomization));
        }
        let name = self.name()?;
        let namespace = self.string_at("metadata.namespace")?.unwrap_or("");
        self.check_is_rendered("metadata.name", name)?;
        self.check_is_rendered("metadata.namespace", namespace)?;
        Ok(Object {
            document: self.document.clone(),
            root: self.node.index(),
            awaits_its_api: false,
            changing_keys: None,
            written: Key {
                cluster: Name::default(),
                group: group.into(),
                kind: kind.into(),
                namespace: namespace.into(),
                name: name.into(),
            },
            origin: None,
        })
    }

    fn check_is_map(&self) -> Result<(), InputError> {
        if self.node.is_map() {
            return Ok(());
        }
        if self.node.str().contains("{{") {
            let error = self.error_at(self.node, "unrendered `{{ }}` template");
            return Err(error.of_kind(ErrorKind::UnrenderedTemplate));
        }
        let found = self.node.type_name();
        Err(self.not_an_object(&format!("the document is {found}, not a map")))
    }

    fn kind(&self) -> Result<&'d str, InputError> {
        let written = self.string_at("kind")?;
        let kind = written.or_else(|| self.kind_from_list());
        let kind = kind.ok_or_else(|| self.missing("kind"))?;
        if !kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            let cause = "`kind` may hold only ASCII letters and digits";
            return Err(self.error_at(self.node.get("kind"), cause));
        }
        Ok(kind)
    }

    /// The API group, which is empty for the core group.
    fn group(&self) -> Result<&'d str, InputError> {
        let written = self.string_at("apiVersion")?;
        // The items of a typed list also take their `apiVersion` from it.
        let of_list = || {
            self.kind_from_list()
                .and(self.document.root().get("apiVersion").filled())
        };
        let api_version = written
            .or_else(of_list)
            .ok_or_else(|| self.missing("apiVersion"))?;
        Ok(api_version.split_once('/').map_or("", |(group, _)| group))
    }

    /// The API leaves the kind out of the items of a typed list, such as a `PodList`.
    fn kind_from_list(&self) -> Option<&'d str> {
        let list_kind = self.document.root().get("kind").str();
        let item_kind = list_kind.strip_suffix("List");
        item_kind.filter(|kind| !kind.is_empty())
    }

    /// The `name`, or else the `generateName`.
    fn name(&self) -> Result<&'d str, InputError> {
        let name = self.string_at("metadata.name")?;
        let name_prefix = self.string_at("metadata.generateName")?;
        name.or(name_prefix)
            .ok_or_else(|| self.missing("metadata.name"))
    }

    /// The string at `path`, or `None` if it is unset or empty. Any other type is an error.
    fn string_at(&self, path: &str) -> Result<Option<&'d str>, InputError> {
        let field = self.node.at(path);
        if field.is_null() || field.is_string() {
            return Ok(field.filled());
        }
        let cause = format!("`{path}` must be a string, not {}", field.type_name());
        Err(self.error_at(field, cause))
    }

    fn check_is_rendered(&self, path: &str, value: &str) -> Result<(), InputError> {
        if !value.contains("{{") {
            return Ok(());
        }
        let cause = format!("unrendered `{{{{ }}}}` template in `{path}`");
        let error = self.error_at(self.node.at(path), &cause);
        Err(error.of_kind(ErrorKind::UnrenderedTemplate))
    }

    /// The error for a field that every object must have.
    fn missing(&self, path: &str) -> InputError {
        let mut keys = self.node.pairs().map(|(key, _)| key.str());
        let hint = if keys.any(|key| key.contains(INVISIBLE_CHARACTERS)) {
            " (a key holds a no-break space or another invisible character)"
        } else {
            ""
        };
        self.not_an_object(&format!("it has no `{path}`{hint}"))
    }

    fn not_an_object(&self, reason: &str) -> InputError {
        let cause = format!("not a Kubernetes object: {reason}");
        self.error_at(self.node, &cause)
            .of_kind(ErrorKind::NotAnObject)
    }

    fn error_at(&self, node: Node, cause: impl std::fmt::Display) -> InputError {
        self.document.source.error_at(node.offset(), cause)
    }
}
