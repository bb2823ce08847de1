//! The built-in rule files, as `build.rs` embeds them. Each part is parsed when it is first asked for.

use std::sync::{Arc, LazyLock, OnceLock};

use serde::de::DeserializeOwned;

use super::schema::{KindEntry, KnowledgeFile, KnownSource};

/// The files without their `sources` and `kinds`.
pub static FILES: LazyLock<Vec<Arc<KnowledgeFile>>> =
    LazyLock::new(|| parse(include_str!(concat!(env!("OUT_DIR"), "/rules.json"))));

/// The `sources` of all files.
pub static SOURCES: LazyLock<Vec<KnownSource>> =
    LazyLock::new(|| parse(include_str!(concat!(env!("OUT_DIR"), "/sources.json"))));

// Defines `KINDS`, the entries under `kinds` of all files.
include!(concat!(env!("OUT_DIR"), "/kinds.rs"));

/// An entry under `kinds`, whose group is known without parsing it.
#[derive(Debug)]
struct EmbeddedEntry {
    /// The position of its file in [`FILES`].
    file: usize,
    group: &'static str,
    json: &'static str,
    parsed: OnceLock<Arc<KindEntry>>,
}

impl EmbeddedEntry {
    const fn new(file: usize, group: &'static str, json: &'static str) -> Self {
        Self {
            file,
            group,
            json,
            parsed: OnceLock::new(),
        }
    }
}

/// The entries under `kinds` whose `group` is wanted, each with its file, in the order of the files.
pub fn kind_entries<'k>(
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&'k Arc<KindEntry>, &'k KnowledgeFile)> {
    let wanted = KINDS.iter().filter(move |entry| is_wanted(entry.group));
    wanted.map(|entry| {
        let parsed = entry.parsed.get_or_init(|| parse(entry.json));
        (parsed, &*FILES[entry.file])
    })
}

fn parse<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json)
        .expect("the test `built_in_rule_files_are_valid` names the file and line")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_is_embedded_under_its_own_group() {
        let parsed: Vec<_> = kind_entries(|_| true)
            .map(|(entry, _)| entry.group.as_str())
            .collect();
        let embedded: Vec<_> = KINDS.iter().map(|entry| entry.group).collect();
        assert_eq!(parsed, embedded);
    }

    #[test]
    fn an_entry_comes_with_the_file_that_it_was_written_in() {
        let (_, file) = kind_entries(|group| group == "keda.sh").next().unwrap();
        assert_eq!(file.name, "KEDA");
    }
}
