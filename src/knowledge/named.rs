//! Kinds and controllers by the names that they are known by.

use std::sync::Arc;

use foldhash::HashMap;

use super::schema::{Controller, KindEntry, KnowledgeFile};
use crate::kube::Name;

/// An entry under `kinds`, with what its file says about it.
pub struct FiledEntry {
    pub entry: Arc<KindEntry>,
    /// The name of the controller that does its work.
    pub controller: Option<Name>,
}

/// The group and kind that a word on a command line can stand for.
#[derive(Clone, Copy)]
pub struct NamedKind {
    pub group: Name,
    pub kind: Name,
    /// The entry says no more than that it has a health check.
    pub is_bare: bool,
}

pub struct NamedController {
    pub name: Name,
    pub facts: Arc<Controller>,
}

pub fn controller_name(controller: &Controller, file: &KnowledgeFile) -> Name {
    Name::new(controller.name.as_ref().unwrap_or(&file.name))
}

/// The kinds by each word that kubectl takes for them: the singular, the plural and the short names.
pub fn kinds_by_word(files: &[KnowledgeFile]) -> HashMap<String, Vec<NamedKind>> {
    let mut by_word: HashMap<String, Vec<NamedKind>> = HashMap::default();
    let entries = files.iter().flat_map(|file| &file.kinds);
    for entry in entries.filter(|entry| !entry.group.contains('*')) {
        for kind in &entry.kinds {
            let named = NamedKind {
                group: Name::new(&entry.group),
                kind: Name::new(kind),
                is_bare: entry.needs.is_empty()
                    && entry.makes.is_empty()
                    && entry.pod.is_none()
                    && entry.short_names.is_empty(),
            };
            let mut words = vec![kind.to_ascii_lowercase(), plural(kind)];
            for (short_name, its_kind) in &entry.short_names {
                if its_kind == kind {
                    words.push(short_name.clone());
                }
            }
            for word in words {
                by_word.entry(word).or_default().push(named);
            }
        }
    }
    by_word
}

/// A kind's resource name by the usual rule.
pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    if let Some(stem) = kind.strip_suffix('y')
        && !stem.ends_with(['a', 'e', 'o'])
    {
        format!("{stem}ies")
    } else if kind == "endpoints" {
        kind
    } else if kind.ends_with(['s', 'x']) || kind.ends_with("ch") {
        kind + "es"
    } else {
        kind + "s"
    }
}
