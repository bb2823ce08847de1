//! The rule files, arranged so that no lookup has to read them all.

use std::sync::Arc;

use foldhash::HashMap;

use super::plural;
use super::schema::{Controller, KindEntry, KnowledgeFile, Migrations, Packages, Tool};
use crate::kube::Name;

/// An entry under `kinds`, with what its file says about it.
#[derive(Clone, Debug)]
pub struct FiledEntry {
    pub entry: Arc<KindEntry>,
    /// The name of the controller that does its work.
    pub controller: Option<Name>,
}

impl FiledEntry {
    pub(super) fn new(entry: &Arc<KindEntry>, file: &KnowledgeFile) -> Self {
        let controller = file.controller.as_ref();
        Self {
            entry: entry.clone(),
            controller: controller.map(|facts| NamedController::new(facts, file).name),
        }
    }
}

/// The group and kind that a word on a command line can stand for.
#[derive(Clone, Copy, Debug)]
pub struct NamedKind {
    pub group: Name,
    pub kind: Name,
    /// The entry says no more than that it has a health check.
    pub is_bare: bool,
}

/// A controller with the name that it is known by.
#[derive(Clone, Debug)]
pub struct NamedController {
    pub name: Name,
    pub facts: Arc<Controller>,
}

impl NamedController {
    fn new(facts: &Arc<Controller>, file: &KnowledgeFile) -> Self {
        Self {
            name: Name::new(facts.name.as_ref().unwrap_or(&file.name)),
            facts: facts.clone(),
        }
    }
}

/// The programs and lists of all rule files, by what they are looked up with.
///
/// Every list keeps the order of the files.
#[derive(Debug, Default)]
pub struct KnowledgeIndex {
    pub files: Vec<Arc<KnowledgeFile>>,
    pub kinds_by_word: HashMap<String, Vec<NamedKind>>,
    pub tools_by_program: HashMap<String, Vec<Arc<Tool>>>,
    /// By [`image_name`].
    pub tools_by_image: HashMap<String, Vec<Arc<Tool>>>,
    /// By [`image_name`].
    pub controllers_by_image: HashMap<String, Vec<Arc<NamedController>>>,
    /// Those under `controllers`.
    pub controllers_of_kinds: Vec<Arc<NamedController>>,
    pub files_with_volume_needs: Vec<Arc<KnowledgeFile>>,
    pub built_in_groups: Vec<String>,
    /// The name patterns of the built-in objects of each kind.
    pub built_in_objects: HashMap<String, Vec<String>>,
    /// Those of all files together.
    pub migrations: Migrations,
    /// Those of all files together.
    pub packages: Packages,
}

impl KnowledgeIndex {
    pub fn new(files: Vec<Arc<KnowledgeFile>>) -> Self {
        let mut index = Self::default();
        for file in &files {
            index.add_programs(file);
            index.add_lists(file);
        }
        let entries = files.iter().flat_map(|file| &file.kinds).map(Arc::as_ref);
        index.kinds_by_word = kinds_by_word(entries.filter(|entry| !entry.group.contains('*')));
        Self { files, ..index }
    }

    fn add_programs(&mut self, file: &Arc<KnowledgeFile>) {
        for tool in &file.tools {
            for program in &tool.programs {
                let tools = self.tools_by_program.entry(program.clone()).or_default();
                tools.push(tool.clone());
            }
            add_by_image(&mut self.tools_by_image, &tool.images, tool);
        }
        for facts in file.controller.iter().chain(&file.controllers) {
            let controller = Arc::new(NamedController::new(facts, file));
            add_by_image(&mut self.controllers_by_image, &facts.images, &controller);
            if !facts.groups.is_empty() {
                self.controllers_of_kinds.push(controller);
            }
        }
    }

    fn add_lists(&mut self, file: &Arc<KnowledgeFile>) {
        if !file.volume_needs.is_empty() {
            self.files_with_volume_needs.push(file.clone());
        }
        self.built_in_groups
            .extend_from_slice(&file.built_in.groups);
        for object in &file.built_in.objects {
            if let Some((kind, name)) = object.split_once('/') {
                let names = self.built_in_objects.entry(kind.into()).or_default();
                names.push(name.into());
            }
        }

        let all = &mut self.migrations;
        let own = &file.migrations;
        all.words.extend_from_slice(&own.words);
        all.waiting_names.extend_from_slice(&own.waiting_names);
        all.waiting_words.extend_from_slice(&own.waiting_words);
        all.waiting_flags.extend_from_slice(&own.waiting_flags);
        all.url_schemes.extend_from_slice(&own.url_schemes);
        all.host_variables.extend_from_slice(&own.host_variables);

        let all = &mut self.packages;
        let own = &file.packages;
        all.filler_words.extend_from_slice(&own.filler_words);
        all.strict_prefixes.extend_from_slice(&own.strict_prefixes);
        for (name, groups) in &own.groups {
            all.groups
                .entry(name.clone())
                .or_default()
                .extend_from_slice(groups);
        }
    }
}

/// The kinds by each word that kubectl takes for them: the singular, the plural and the short names.
fn kinds_by_word<'k>(
    entries: impl Iterator<Item = &'k KindEntry>,
) -> HashMap<String, Vec<NamedKind>> {
    let mut by_word: HashMap<String, Vec<NamedKind>> = HashMap::default();
    for entry in entries {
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

/// The last part of an image's repository, which mirrors keep.
pub fn image_name(repository: &str) -> &str {
    repository.rsplit('/').next().unwrap_or(repository)
}

fn add_by_image<T>(index: &mut HashMap<String, Vec<Arc<T>>>, images: &[String], item: &Arc<T>) {
    for image in images {
        let items = index.entry(image_name(image).into()).or_default();
        if !items.last().is_some_and(|last| Arc::ptr_eq(last, item)) {
            items.push(item.clone());
        }
    }
}
