//! Containers that run database migrations or wait for them. Only their words tell, so each such need is only likely.

use super::container::ContainerView;
use crate::knowledge::Knowledge;
use crate::shell::Container;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MigrationRole {
    Runs,
    Waits,
}

/// `words` is the container's command line.
pub fn role(view: &ContainerView, words: &[String]) -> Option<MigrationRole> {
    let known = view.context.knowledge;
    let owner = view.resource().key;
    let name = view.container.get("name").str();
    let is_init = view.is_init();

    let mut lines = vec![name];
    if owner.is_job() && !is_init {
        lines.extend([owner.name.as_str(), view.container.get("image").str()]);
    }
    lines.extend(words.iter().flat_map(|word| word.lines()));
    lines.retain(|line| holds_any(line, known.migrations(|of| &of.words)));
    if lines.is_empty() {
        return None;
    }
    let mut waiting_flags = known.migrations(|of| &of.waiting_flags);
    let seems_to_wait = holds_any(name, known.migrations(|of| &of.waiting_names))
        || lines
            .iter()
            .all(|line| holds_any(line, known.migrations(|of| &of.waiting_words)))
        || waiting_flags.any(|flag| words.contains(flag));
    if is_init && seems_to_wait {
        Some(MigrationRole::Waits)
    } else {
        Some(MigrationRole::Runs)
    }
}

fn holds_any<'k>(text: &str, mut words: impl Iterator<Item = &'k String>) -> bool {
    words.any(|word| text.contains(word))
}

/// The URLs and hosts of databases in a container's arguments and variables.
pub fn database_addresses(view: &ContainerView, words: &[String]) -> Vec<String> {
    let known = view.context.knowledge;
    let urls = words.iter().filter_map(|word| database_url(word, known));
    let mut addresses: Vec<String> = urls.map(String::from).collect();
    for name in view.variable_names() {
        let Some(value) = view.variable(name) else {
            continue;
        };
        let mut host_endings = known.migrations(|of| &of.host_variables);
        if let Some(url) = database_url(&value, known) {
            addresses.push(url.into());
        } else if host_endings.any(|end| name.ends_with(end)) {
            addresses.push(value);
        }
    }
    addresses
}

fn database_url<'t>(text: &'t str, known: &Knowledge) -> Option<&'t str> {
    let mut schemes = known.migrations(|of| &of.url_schemes);
    let start = schemes.find_map(|scheme| text.find(scheme))?;
    text[start..].split([' ', ';', '"', '\'']).next()
}
