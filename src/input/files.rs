//! Reads one file into objects.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use super::paths::{Namer, has_extension};
use crate::kube::{Object, objects_of};
use crate::yaml::{self, Document, ErrorKind, InputError, MAX_INPUT_BYTES, Schemas, SourceText};

pub const STANDARD_INPUT_NAME: &str = "<stdin>";

/// Every Kubernetes object has these.
const FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];
const KEYS: [&str; 3] = ["apiVersion:", "kind:", "metadata:"];

/// Argo CD leaves out a file that holds this.
const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// A named file below this size is parsed even if it cannot hold an object, for a message that says what it is.
const ALWAYS_PARSED_BYTES: usize = 1 << 20;

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read_source(path: &Path, name: String) -> Result<Arc<SourceText>, InputError> {
    let bytes = read_file(path, &name)?;
    // A pipe has a path too, but no fix can be written to it.
    let file = path.is_file().then(|| path.into());
    Ok(Arc::new(SourceText::decode(name, file, bytes)?))
}

/// The documents of a file that holds settings and not manifests.
pub fn read_documents(path: &Path, namer: &Namer) -> Result<Vec<Arc<Document>>, InputError> {
    yaml::parse(&read_source(path, namer.name(path))?, Schemas::Keep)
}

fn read_file(path: &Path, name: &str) -> Result<Vec<u8>, InputError> {
    let file = File::open(path).map_err(|error| unreadable(name, &error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    read_bytes(file, size, name)
}

fn read_bytes(from: impl Read, expected_size: u64, name: &str) -> Result<Vec<u8>, InputError> {
    if expected_size > MAX_INPUT_BYTES as u64 {
        return Err(SourceText::too_large(name.into()));
    }
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    let mut limited = from.take(MAX_INPUT_BYTES as u64 + 1);
    limited
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(name, &error))?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> InputError {
    let message = error.to_string();
    let without_code = message.split(" (os error").next().unwrap_or(&message);
    InputError::new(name, format!("cannot be read: {without_code}"))
}

/// The objects in a file that the user named, or in `-`. It is an error if there is none.
pub fn read_named(path: &Path, namer: &Namer) -> Result<Vec<Object>, InputError> {
    let source = if is_standard_input(path) {
        read_standard_input()?
    } else {
        let absolute = namer.absolute(path);
        read_source(
            if path.is_file() { &absolute } else { path },
            namer.name(&absolute),
        )?
    };
    let text = source.text();
    if text.len() > ALWAYS_PARSED_BYTES && !FIELDS.iter().all(|field| text.contains(field)) {
        return Err(InputError::new(
            &source.name,
            "nothing to check: it holds no Kubernetes object",
        ));
    }
    let documents = yaml::parse(&source, Schemas::Skip)?;
    if documents.is_empty() {
        return Err(InputError::new(
            &source.name,
            "is empty: there is no Kubernetes object to check",
        ));
    }
    objects_in(&documents)
}

fn read_standard_input() -> Result<Arc<SourceText>, InputError> {
    if io::stdin().is_terminal() {
        return Err(InputError::new(
            STANDARD_INPUT_NAME,
            "is a terminal; pipe manifests in, or name a file",
        ));
    }
    let bytes = read_bytes(io::stdin().lock(), 0, STANDARD_INPUT_NAME)?;
    Ok(Arc::new(SourceText::decode(
        STANDARD_INPUT_NAME.into(),
        None,
        bytes,
    )?))
}

pub fn parse_objects(source: SourceText) -> Result<Vec<Object>, InputError> {
    objects_in(&yaml::parse(&Arc::new(source), Schemas::Skip)?)
}

fn objects_in(documents: &[Arc<Document>]) -> Result<Vec<Object>, InputError> {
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
#[derive(Clone, Debug)]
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
pub fn read_found(path: &Path, namer: &Namer) -> FileContent {
    let name = namer.name(path);
    let bytes = match read_file(path, &name) {
        Ok(bytes) => bytes,
        Err(error) => return FileContent::BrokenManifests(error),
    };
    let Some(looks) = Looks::of(path, &bytes) else {
        return FileContent::Other;
    };
    let error = match SourceText::decode(name, Some(path.into()), bytes).and_then(parse_objects) {
        Ok(objects) => return FileContent::Manifests(objects),
        Err(error) => error,
    };
    match looks {
        Looks::Json if error.kind == ErrorKind::NotAnObject => FileContent::Other,
        Looks::Json | Looks::TopLevelKeys => FileContent::BrokenManifests(error),
        Looks::NestedKeys => FileContent::Lookalike(error),
        Looks::OnlyWords => FileContent::Other,
    }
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
    /// None for a file that is not worth parsing.
    fn of(path: &Path, bytes: &[u8]) -> Option<Self> {
        // Without its zero bytes, UTF-16 reads as ASCII.
        let narrowed: Vec<u8>;
        let text = if bytes.iter().take(4).any(|&byte| byte == 0) {
            narrowed = bytes.iter().copied().filter(|&byte| byte != 0).collect();
            &narrowed
        } else {
            bytes
        };
        let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
        // The first line may start with a byte order mark.
        let starts_a_line = |key: &str| {
            memmem::find_iter(text, key.as_bytes()).any(|at| at <= 3 || text[at - 1] == b'\n')
        };
        if !FIELDS.into_iter().all(has) || has(SKIP_MARK) {
            None
        } else if text.trim_ascii_start().starts_with(b"{\"") || has_extension(path, "json") {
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
