//! A change may edit the config. What that hides is honoured and said, but it cannot widen what wavelint reaches.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::Value;

use super::config::{self, Config};
use crate::discover::Base;
use crate::files::{Snapshot, real_location};
use crate::lint::baseline;
use crate::text::{counted, listed};
use crate::yaml::{InputError, handwritten, json_of};

const MOST_KEYS: usize = 8;

/// The config that applied at the base.
pub struct BaseConfig<'a> {
    base: &'a Base,
    file: Option<PathBuf>,
    config: Config,
}

impl<'a> BaseConfig<'a> {
    pub fn find(base: &'a Base, start: &Path) -> Self {
        let tree = base.files.tree(&base.root);
        let file = config::candidates(start, Some(&base.root)).find(|file| tree.is_file(file));
        let read = |file: &PathBuf| handwritten::read::<Option<Config>>(&*tree.read_source(file)?);
        let config = match file.as_ref().map(read) {
            None | Some(Ok(None)) => Config::default(),
            Some(Ok(Some(config))) => config,
            // It may have allowed only some hosts.
            Some(Err(_)) => Config::without_hosts(),
        };
        Self { base, file, config }
    }

    /// Takes from the base each setting that reaches outside the repository.
    pub fn confine(self, proposed: &mut Config, folder: &Path) {
        let Self {
            base,
            file,
            config: old,
        } = self;
        let old_folder = file.as_deref().and_then(Path::parent).unwrap_or(folder);
        let of_charts = |config: &Config| -> Vec<PathBuf> {
            config
                .charts
                .iter()
                .flat_map(|chart| chart.values.iter().chain([&chart.path]))
                .cloned()
                .collect()
        };
        let old_paths = old
            .repositories
            .values()
            .chain(&old.rule_files)
            .chain(&old.baseline)
            .cloned()
            .chain(of_charts(&old));
        let known: Vec<PathBuf> = old_paths
            .map(|path| crate::paths::normalized(&old_folder.join(path)))
            .collect();
        let may_read = |path: &PathBuf| {
            let real = real_location(&folder.join(path));
            real.starts_with(&base.root)
                || known
                    .iter()
                    .any(|old| !old.starts_with(&base.root) && real_location(old) == real)
        };
        proposed.repositories.retain(|_, path| may_read(path));
        proposed.rule_files.retain(may_read);
        proposed.baseline.take_if(|path| !may_read(path));
        proposed
            .charts
            .retain(|chart| chart.values.iter().chain([&chart.path]).all(may_read));

        proposed.render.allow_network &= old.render.allow_network;
        proposed.render.timeout = old.render.timeout;
        proposed.allowed_hosts = old.allowed_hosts;
        proposed.mirrors = old.mirrors;
        proposed.fetch = old.fetch;
    }

    /// How the change edits the config in `file`, and the rule files that it names.
    pub fn edits(
        &self,
        file: Option<&Path>,
        rule_files: &[PathBuf],
        head: &Snapshot,
    ) -> Vec<InputError> {
        let content = |files: &Snapshot, file: Option<&Path>| {
            let source = files.tree(&self.base.root).read_source(file?).ok()?;
            json_of(source.text())
        };
        let name = |file: &Path| head.namer.unit_name(file);
        let mut edits = Vec::new();
        let old = content(&self.base.files, self.file.as_deref()).unwrap_or_default();
        let new = content(head, file).unwrap_or_default();
        let all_keys = [&new, &old]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|map| map.keys());
        let keys: IndexSet<String> = all_keys
            .filter(|&key| key != "version" && old[key] != new[key])
            .map(|key| format!("`{key}`"))
            .collect();
        if let Some(file) = file.or(self.file.as_deref()).filter(|_| !keys.is_empty()) {
            edits.push(InputError::new(
                name(file),
                format!(
                    "this change edits {}, which can hide findings",
                    listed(&keys, MOST_KEYS)
                ),
            ));
        }
        for file in rule_files {
            if content(&self.base.files, Some(file)) != content(head, Some(file)) {
                edits.push(InputError::new(
                    name(file),
                    "this change edits a rule file, which can hide findings",
                ));
            }
        }
        edits
    }
}

/// How the change edits a baseline that has these fingerprints now.
pub fn baseline_edit(
    base: &Base,
    file: &Path,
    now: &foldhash::HashSet<String>,
) -> Option<InputError> {
    let file = Some(real_location(file)).filter(|file| file.starts_with(&base.root))?;
    let old = base
        .files
        .tree(&base.root)
        .read_source(&file)
        .and_then(|source| baseline::read(&source))
        .unwrap_or_default();
    let added = now.difference(&old).count();
    let cause = format!(
        "this change adds {} to the baseline",
        counted(added, "finding")
    );
    (added > 0).then(|| InputError::new(base.files.namer.unit_name(&file), cause))
}
