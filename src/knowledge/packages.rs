//! What a package's name says about the kinds that it installs.

use super::schema::{KnowledgeFile, Packages};
use crate::text::wildcard;

/// A shorter name is the start of too many kinds.
const SHORTEST_KIND_PREFIX: usize = 4;

/// The name of an OLM or Crossplane package, or the path of a URL.
pub struct PackageName<'a> {
    /// Without its tag or digest.
    name: &'a str,
    files: &'a [KnowledgeFile],
}

impl<'a> PackageName<'a> {
    pub fn new(package: &'a str, files: &'a [KnowledgeFile]) -> Self {
        let name = package.split([':', '@']).next().unwrap_or(package);
        Self { name, files }
    }

    fn facts(&self) -> impl Iterator<Item = &'a Packages> {
        self.files.iter().map(|file| &file.packages)
    }

    pub fn is_known_for(&self, group: &str) -> bool {
        let lists = self.facts().filter_map(|facts| facts.groups.get(self.name));
        lists.flatten().any(|pattern| wildcard(pattern, group))
    }

    /// As `cert-manager-operator` does `cert-manager.io`.
    pub fn suggests_group(&self, group: &str) -> bool {
        let without_domain = group.rsplit_once('.').map_or(group, |(rest, _)| rest);
        let is_in_group = |word: &&str| without_domain.split(['-', '.']).any(|part| part == *word);
        let words = self.words();
        if self.is_strict() {
            !words.is_empty() && words.iter().all(is_in_group)
        } else {
            words.iter().any(is_in_group)
        }
    }

    /// As `group-sync-operator` does `GroupSync`.
    pub fn suggests_kind(&self, kind: &str) -> bool {
        let joined = self.words().concat();
        !self.is_strict()
            && joined.len() >= SHORTEST_KIND_PREFIX
            && kind.to_lowercase().starts_with(&joined)
    }

    fn is_strict(&self) -> bool {
        let mut prefixes = self.facts().flat_map(|facts| &facts.strict_prefixes);
        prefixes.any(|prefix| self.name.starts_with(prefix))
    }

    fn words(&self) -> Vec<&'a str> {
        let fillers = || self.facts().flat_map(|facts| &facts.filler_words);
        let is_filler = |word: &str| fillers().any(|filler| filler == word);
        let words = self.name.split(['-', '.', '/', '_']);
        words
            .filter(|word| !word.is_empty() && !is_filler(word))
            .collect()
    }
}
