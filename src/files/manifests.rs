//! Reads one file into objects.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use super::content::Content;
use super::snapshot::{Parsing, Snapshot, Target};
use super::tree::Tree;
use crate::kube::{Object, objects_of};
use crate::paths::{has_extension, is_standard_input};
use crate::yaml::{self, Document, ErrorKind, InputError, Schemas, SourceText};

pub const STANDARD_INPUT_NAME: &str = "<stdin>";

/// Every Kubernetes object has these.
const FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];
const KEYS: [&str; 3] = ["apiVersion:", "kind:", "metadata:"];

/// Argo CD leaves out a file that holds this.
pub const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// A named file below this size is parsed even if it cannot hold an object, for a message that says what it is.
const ALWAYS_PARSED_BYTES: usize = 1 << 20;

/// The objects in a file that the user named, or in `-`. It is an error if there is none.
pub fn read_named(path: &Path, files: &Snapshot) -> Result<Vec<Object>, InputError> {
    let mut source = if is_standard_input(path) {
        read_standard_input(files)?
    } else {
        let absolute = files.namer.absolute(path);
        let is_file = matches!(files.named(path), Target::File(_));
        files.read_named(
            if is_file { &absolute } else { path },
            files.namer.name(&absolute),
        )?
    };
    if files.placeholders.are_in(source.text().as_bytes()) {
        let content = files.placeholders.fill(Content::new(source.text()));
        // Without a path, no fix writes the values back.
        source = Arc::new(SourceText::decode(source.name.clone(), None, &content)?);
    }
    let text = source.text();
    if text.len() > ALWAYS_PARSED_BYTES && !FIELDS.iter().all(|field| text.contains(field)) {
        return Err(InputError::new(
            &source.name,
            "nothing to check: it contains no Kubernetes object",
        ));
    }
    let documents = yaml::parse_manifests(&source)?;
    if documents.is_empty() {
        return Err(InputError::new(
            &source.name,
            "is empty: there is no Kubernetes object to check",
        ));
    }
    objects_in(&documents)
}

fn read_standard_input(files: &Snapshot) -> Result<Arc<SourceText>, InputError> {
    if io::stdin().is_terminal() {
        return Err(InputError::new(
            STANDARD_INPUT_NAME,
            "is a terminal; pipe manifests in, or name a file",
        ));
    }
    files.read_named(Path::new("-"), STANDARD_INPUT_NAME.into())
}

pub fn parse_objects(source: SourceText) -> Result<Vec<Object>, InputError> {
    objects_in(&yaml::parse(&Arc::new(source), Schemas::Skip)?)
}

/// The objects in a file that kustomize has read, and so has found valid.
pub fn objects_of_build(tree: Tree, path: &Path) -> Vec<Object> {
    tree.parse(path, Parsing::WithoutSchemas)
        .and_then(|documents| objects_in(&documents))
        .unwrap_or_default()
}

pub fn objects_in(documents: &[Arc<Document>]) -> Result<Vec<Object>, InputError> {
    // Helm prints what it pulled above the manifests.
    let is_banner =
        |document: &&Arc<Document>| documents.len() > 1 && document.root().get("Pulled").exists();
    let manifests = &documents[documents.iter().take_while(is_banner).count()..];
    let mut objects = Vec::with_capacity(manifests.len());
    for of_document in crate::parallel::map(manifests, objects_of) {
        objects.extend(of_document?);
    }
    Ok(objects)
}

/// What a YAML or JSON file in a folder turns out to be.
#[derive(Clone)]
pub enum FileContent {
    Manifests(Vec<Object>),
    /// It is meant as manifests, and cannot be read as such.
    BrokenManifests(InputError),
    /// It only mentions the fields of a manifest, as a values file may. In a source's folder, Argo CD fails on it.
    Lookalike(InputError),
    Other,
}

impl FileContent {
    pub fn objects(&self) -> &[Object] {
        match self {
            Self::Manifests(objects) => objects,
            _ => &[],
        }
    }
}

/// Reads a file that was found in a folder, and may be anything.
pub fn read_found(tree: Tree, path: &Path) -> FileContent {
    let bytes = match tree.read(path) {
        Ok(bytes) => bytes,
        Err(error) => return FileContent::BrokenManifests(error),
    };
    let Some(looks) = Looks::of(path, &bytes) else {
        return FileContent::Other;
    };
    let documents = match tree.parse(path, Parsing::AsArgoCd) {
        Ok(documents) => documents,
        Err(error) => return looks.content(error),
    };
    let holds_object = |document| objects_of(document).is_ok_and(|objects| !objects.is_empty());
    match objects_in(&documents) {
        Ok(objects) => FileContent::Manifests(objects),
        Err(error) if documents.iter().any(holds_object) => {
            FileContent::BrokenManifests(error.of_kind(ErrorKind::Other))
        }
        Err(error) => looks.content(error),
    }
}

/// Whether a file has the words of an Application or an ApplicationSet, even if it cannot be parsed.
pub fn may_hold_applications(tree: Tree, path: &Path) -> bool {
    let bytes = tree.read(path).unwrap_or_default();
    let is_gap = |byte: &u8| b" \t\"':".contains(byte);
    let follows_kind = |at: usize| {
        let gap = bytes[..at]
            .iter()
            .rev()
            .take_while(|byte| is_gap(byte))
            .count();
        bytes[..at - gap].ends_with(b"kind")
    };
    memmem::find(&bytes, b"argoproj.io/v1alpha1").is_some()
        && memmem::find_iter(&bytes, b"Application").any(follows_kind)
}

/// How much a file looks like manifests, which decides what it means if it cannot be parsed.
enum Looks {
    Json,
    /// The keys of an object each start a line.
    TopLevelKeys,
    NestedKeys,
    OnlyWords,
}

impl Looks {
    /// What a file with these looks is, if reading it gives this error.
    fn content(self, error: InputError) -> FileContent {
        match self {
            Self::Json if error.kind == ErrorKind::NotAnObject => FileContent::Other,
            Self::Json | Self::TopLevelKeys => FileContent::BrokenManifests(error),
            Self::NestedKeys => FileContent::Lookalike(error),
            Self::OnlyWords => FileContent::Other,
        }
    }

    /// None for a file that is not worth parsing.
    fn of(path: &Path, bytes: &[u8]) -> Option<Self> {
        // UTF-16 without a byte order mark is meant as manifests too, and must be refused.
        let (mut text, _) = yaml::decode(bytes);
        if text.contains('\0') {
            text = text.replace('\0', "").into();
        }
        let has = |word: &str| text.contains(word);
        let starts_a_line = |key: &str| text.lines().any(|line| line.starts_with(key));
        if !FIELDS.into_iter().all(has) || has(SKIP_MARK) {
            None
        } else if text.trim_start().starts_with("{\"") || has_extension(path, "json") {
            Some(Self::Json)
        } else if KEYS.into_iter().all(starts_a_line) {
            Some(Self::TopLevelKeys)
        } else if KEYS.into_iter().all(has) {
            Some(Self::NestedKeys)
        } else {
            Some(Self::OnlyWords)
        }
    }
}
