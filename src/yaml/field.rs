//! A place in one of the user's files at which a fix can write, whether or not anything is there yet.

use std::path::PathBuf;

use super::{Document, Node, Schemas};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub file: PathBuf,
    /// The position among the file's documents.
    pub document: usize,
    /// The keys that lead to it. In a list, a key is a position.
    pub path: Vec<String>,
}

impl Field {
    pub fn top_of(file: PathBuf) -> Self {
        Self {
            file,
            document: 0,
            path: Vec::new(),
        }
    }

    /// The field of the scalar at `offset`. None if the document is in no file of the user's.
    pub fn at(document: &Document, offset: usize) -> Option<Self> {
        let file = document.source.path.clone()?;
        let documents = super::parse(&document.source, Schemas::Skip).ok()?;
        let position = documents
            .iter()
            .position(|other| other.range() == document.range())?;
        Some(Self {
            file,
            document: position,
            path: path_to(document.root(), offset)?,
        })
    }

    pub fn join<S: AsRef<str>>(&self, keys: &[S]) -> Self {
        let mut field = self.clone();
        field
            .path
            .extend(keys.iter().map(|key| key.as_ref().into()));
        field
    }

    pub fn parent(mut self) -> Self {
        self.path.pop();
        self
    }
}

fn path_to(node: Node, offset: usize) -> Option<Vec<String>> {
    if node.is_string() {
        return (node.offset() == offset).then(Vec::new);
    }
    let entries = node
        .entries()
        .map(|(key, value)| (key.str().to_string(), value));
    let items = node
        .items()
        .enumerate()
        .map(|(position, item)| (position.to_string(), item));
    entries.chain(items).find_map(|(key, inner)| {
        let mut path = path_to(inner, offset)?;
        path.insert(0, key);
        Some(path)
    })
}
