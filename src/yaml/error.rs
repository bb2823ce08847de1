//! The error for input that cannot be used.

use std::fmt;

/// Input that cannot be used. It never quotes the input, which may hold Secret values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InputError {
    pub file: String,
    /// The line and column, both counted from 1.
    pub position: Option<(usize, usize)>,
    pub cause: String,
    pub kind: ErrorKind,
}

/// The causes of an [`InputError`] that callers treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ErrorKind {
    /// The text holds `{{ }}` actions that were never rendered.
    UnrenderedTemplate,
    /// It is valid YAML or JSON, but no Kubernetes object.
    NotAnObject,
    /// It is a kustomization or a Component, which is built and not applied.
    Kustomization,
    /// Kustomize or helm failed or gave what is no manifest, and a missing value or download may be why.
    Render,
    /// Kustomize refused a file outside its kustomization's folder.
    OutsideRoot,
    /// A kustomization has one object twice.
    Duplicate,
    /// Kustomize or helm cannot be run at all.
    MissingTool,
    Other,
}

impl InputError {
    /// An error about a whole file, of the kind [`ErrorKind::Other`].
    pub fn new(file: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self {
            file: file.into(),
            position: None,
            cause: cause.to_string(),
            kind: ErrorKind::Other,
        }
    }

    /// The same error with another kind.
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}
