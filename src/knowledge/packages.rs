//! What a package's name says about the kinds that it installs.

use super::schema::KnowledgeFile;
use crate::text::wildcard;

/// A shorter name is the start of too many kinds.
const SHORTEST_KIND_PREFIX: usize = 4;

/// `package` is the name of an OLM or Crossplane package, or the path of a URL. Without a `kind`, only the group counts.
pub fn fits(files: &[KnowledgeFile], package: &str, group: &str, kind: Option<&str>) -> bool {
    let name = package.split([':', '@']).next().unwrap_or(package);
    let facts = || files.iter().map(|file| &file.packages);
    let mut known_groups = facts().filter_map(|facts| facts.groups.get(name)).flatten();
    if known_groups.any(|pattern| wildcard(pattern, group)) {
        return true;
    }

    let mut words: Vec<&str> = name.split(['-', '.', '/', '_']).collect();
    let fillers = || facts().flat_map(|facts| &facts.filler_words);
    words.retain(|word| !word.is_empty() && fillers().all(|filler| filler != word));
    // As `cert-manager-operator` suggests `cert-manager.io`.
    let without_domain = group.rsplit_once('.').map_or(group, |(rest, _)| rest);
    let is_in_group = |word: &&str| without_domain.split(['-', '.']).any(|part| part == *word);
    let mut strict_prefixes = facts().flat_map(|facts| &facts.strict_prefixes);
    if strict_prefixes.any(|prefix| name.starts_with(prefix)) {
        return !words.is_empty() && words.iter().all(is_in_group);
    }
    // As `group-sync-operator` suggests `GroupSync`.
    let joined = words.concat();
    let starts_kind = kind.is_some_and(|kind| kind.to_lowercase().starts_with(&joined));
    words.iter().any(is_in_group) || (starts_kind && joined.len() >= SHORTEST_KIND_PREFIX)
}
