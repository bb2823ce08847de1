//! Reads one file into objects, and names it for reports.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::kube::{Object, objects_of};
use crate::yaml::{self, Document, ErrorKind, InputError, MAX_INPUT_BYTES, Schemas, SourceText};

/// Gives paths the names that the user knows them by.
#[derive(Clone)]
pub struct Namer {
    working_folder: PathBuf,
    /// A copy of a repository, the repository, and the revision that was copied.
    copy: Option<(PathBuf, PathBuf, String)>,
}

impl Namer {
    pub fn here() -> Result<Self, InputError> {
        Ok(Self {
            working_folder: working_folder()?,
            copy: None,
        })
    }

    pub(super) fn for_copy(&self, copy: PathBuf, original: PathBuf, revision: &str) -> Self {
        Self {
            copy: Some((copy, original, revision.into())),
            ..self.clone()
        }
    }

    /// The path in the working tree that `path` is, or is a copy of.
    pub fn original(&self, path: &Path) -> PathBuf {
        let in_copy = self
            .copy
            .as_ref()
            .and_then(|(copy, original, _)| Some(original.join(path.strip_prefix(copy).ok()?)));
        in_copy.unwrap_or_else(|| path.into())
    }

    pub(super) fn copy_root(&self) -> Option<&Path> {
        self.copy.as_ref().map(|(copy, ..)| copy.as_path())
    }

    /// The same at every revision, so that units can be matched.
    pub fn unit_name(&self, path: &Path) -> String {
        let path = self.original(path);
        let is_near = self
            .working_folder
            .parent()
            .is_some_and(|parent| parent.parent().is_some() && path.starts_with(parent));
        let shown = if is_near || path.starts_with(&self.working_folder) {
            relative(&path, &self.working_folder)
        } else {
            path
        };
        let parts: Vec<_> = shown.iter().map(|part| part.to_string_lossy()).collect();
        if parts.is_empty() {
            ".".into()
        } else {
            parts.join("/").replacen("//", "/", 1)
        }
    }

    pub fn name(&self, path: &Path) -> String {
        self.copy.as_ref().map_or_else(
            || self.unit_name(path),
            |(.., revision)| format!("{revision}:{}", self.unit_name(path)),
        )
    }
}

pub fn working_folder() -> Result<PathBuf, InputError> {
    Path::new(".")
        .canonicalize()
        .map_err(|error| InputError::new(".", error))
}

/// A [`relative`] path as git and kustomize write it on every system.
pub fn relative_text(path: &Path, base: &Path) -> String {
    relative(path, base).to_string_lossy().replace('\\', "/")
}

/// The way from the folder `base` to `path`, both absolute.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path
        .components()
        .zip(base.components())
        .take_while(|(a, b)| a == b)
        .count();
    base.components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(path.components().skip(shared))
        .collect()
}

/// `path` without its `.` and `..`, resolved as text.
pub fn normalized(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part != Component::ParentDir || !clean.pop() {
            clean.push(part);
        }
    }
    clean
}

pub fn is_manifest_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| extension == *known)
    })
}

fn read_bytes(name: &str, from: impl Read, size: u64) -> Result<Vec<u8>, InputError> {
    if size > MAX_INPUT_BYTES as u64 {
        return Err(SourceText::too_large(name.into()));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    from.take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(name, &error))?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &std::io::Error) -> InputError {
    let message = error.to_string();
    InputError::new(
        name,
        format!(
            "cannot be read: {}",
            message.split(" (os error").next().unwrap_or(&message)
        ),
    )
}

fn file_bytes(path: &Path, name: &str) -> Result<Vec<u8>, InputError> {
    let file = File::open(path).map_err(|error| unreadable(name, &error))?;
    read_bytes(
        name,
        &file,
        file.metadata().map_or(0, |metadata| metadata.len()),
    )
}

pub fn read_source(path: &Path, name: String) -> Result<Arc<SourceText>, InputError> {
    let bytes = file_bytes(path, &name)?;
    SourceText::decode(name, path.is_file().then(|| path.into()), bytes).map(Arc::new)
}

/// A file that the user named, or `-`. Returns its unit's name too.
pub fn read_named(path: &Path, namer: &Namer) -> Result<(String, Vec<Object>), InputError> {
    let (unit, source) = if path == Path::new("-") {
        let name = String::from("<stdin>");
        if std::io::stdin().is_terminal() {
            return Err(InputError::new(
                name,
                "is a terminal; pipe manifests in, or name a file",
            ));
        }
        let bytes = read_bytes(&name, std::io::stdin().lock(), 0)?;
        (
            name.clone(),
            Arc::new(SourceText::decode(name, None, bytes)?),
        )
    } else {
        let full = normalized(&namer.working_folder.join(path));
        (
            namer.unit_name(&full),
            read_source(if path.is_file() { &full } else { path }, namer.name(&full))?,
        )
    };
    // A small file is parsed all the same, for a message that says what it is instead.
    if source.text().len() > 1 << 20
        && !["apiVersion", "kind", "metadata"]
            .iter()
            .all(|field| source.text().contains(field))
    {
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
    Ok((unit, objects_in(&documents)?))
}

pub fn parse_objects(source: &Arc<SourceText>) -> Result<Vec<Object>, InputError> {
    objects_in(&yaml::parse(source, Schemas::Skip)?)
}

fn objects_in(documents: &[Arc<Document>]) -> Result<Vec<Object>, InputError> {
    // Helm prints what it pulled above the manifests.
    let is_banner =
        |document: &&Arc<Document>| documents.len() > 1 && document.root().get("Pulled").exists();
    let documents = &documents[documents.iter().take_while(is_banner).count()..];
    let mut objects = Vec::with_capacity(documents.len());
    for found in crate::parallel::map(documents, objects_of) {
        objects.extend(found?);
    }
    Ok(objects)
}

/// A file in a folder, which may be anything.
#[derive(Clone)]
pub enum Content {
    Manifests(Vec<Object>),
    Other,
    /// Argo CD would fail on it. Unless it `is_manifest`, it only mentions the fields of one, as a values file may.
    Broken {
        error: InputError,
        is_manifest: bool,
    },
}

pub fn read_found(path: &Path, namer: &Namer) -> Content {
    let name = namer.name(path);
    let bytes = match file_bytes(path, &name) {
        Ok(bytes) => bytes,
        Err(error) => {
            return Content::Broken {
                error,
                is_manifest: true,
            };
        }
    };
    let is_wide = bytes.iter().take(4).any(|&byte| byte == 0);
    let narrow: Vec<u8> = if is_wide {
        bytes.iter().copied().filter(|&byte| byte != 0).collect()
    } else {
        Vec::new()
    };
    let text = if is_wide { &narrow } else { &bytes };
    let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    if !["apiVersion", "kind", "metadata"].into_iter().all(has)
        || has("+argocd:skip-file-rendering")
    {
        return Content::Other;
    }
    let is_top_level = |key: &str| {
        let mut places = memchr::memmem::find_iter(text, key.as_bytes());
        places.any(|at| at <= 3 || text[at - 1] == b'\n')
    };
    let is_json = text.trim_ascii_start().starts_with(b"{\"")
        || path
            .extension()
            .is_some_and(|extension| extension == "json");
    let is_manifest =
        is_top_level("apiVersion:") && is_top_level("kind:") && is_top_level("metadata:");
    let fails_argo = is_json || ["apiVersion:", "kind:", "metadata:"].into_iter().all(has);
    match SourceText::decode(name, Some(path.into()), bytes)
        .and_then(|source| parse_objects(&Arc::new(source)))
    {
        Ok(objects) => Content::Manifests(objects),
        Err(error) if is_json && error.kind == ErrorKind::NotAnObject => Content::Other,
        Err(error) if fails_argo => Content::Broken {
            is_manifest: is_manifest || is_json,
            error,
        },
        Err(_) => Content::Other,
    }
}
