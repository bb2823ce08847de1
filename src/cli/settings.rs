//! Flags and config, resolved once into what the pipeline takes.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::GlobSet;

use super::args::{ConfigChoice, FailOn, Input};
use super::config::{self, Config, Level, Pattern};
use crate::checks::Severity;
use crate::graph::Assumptions;
use crate::input::{self, NamedUnit, Namer, Options, Previous, Rendering, read_source};
use crate::knowledge::Knowledge;
use crate::lint::{Policy, Suppression, baseline};
use crate::report::Paths;
use crate::yaml::{InputError, typed};

pub struct Settings {
    pub inputs: Vec<PathBuf>,
    pub previous: Option<Previous>,
    pub options: Options,
    pub knowledge: Knowledge,
    pub assumptions: Assumptions,
    pub policy: Policy,
    pub fail_on: Option<FailOn>,
    pub baseline: Option<PathBuf>,
    pub paths: Paths,
}

impl Settings {
    pub fn resolve(flags: Input) -> Result<Self, InputError> {
        let inputs = if flags.paths.is_empty() {
            vec![".".into()]
        } else {
            flags.paths
        };
        if inputs
            .iter()
            .chain(&flags.from)
            .filter(|path| *path == Path::new("-"))
            .count()
            > 1
        {
            return Err(InputError::new("-", "standard input can be read only once"));
        }
        let working_folder = input::working_folder()?;
        let start = inputs[0]
            .canonicalize()
            .ok()
            .filter(|path| path.is_file() || path.is_dir())
            .unwrap_or(working_folder.clone());
        let repository = input::git::root_of(&start);
        let (base, config) = find_config(&flags.config, &start, repository.as_deref())?;
        let base = base.unwrap_or(working_folder.clone());

        let rendering =
            (flags.render || (config.render.enabled && !flags.no_render)).then(|| Rendering {
                may_use_network: flags.allow_network || config.render.allow_network,
                timeout: Duration::from_secs(
                    flags
                        .render_timeout
                        .or(config.render.timeout)
                        .unwrap_or(60)
                        .min(86_400),
                ),
                cache: cache_folder()
                    .filter(|_| !flags.no_cache && config.render.cache != Some(false)),
                may_load_outside_root: config.render.load_outside_root,
                shows_progress: std::io::stderr().is_terminal(),
            });
        let named = |unit: config::UnitConfig| NamedUnit {
            name: unit.name,
            paths: glob_set(unit.paths),
            namespace: unit.namespace,
        };
        let mapped = |(url, folder): (String, PathBuf)| {
            let found = base.join(&folder).canonicalize();
            Ok((
                url,
                found.map_err(|_| {
                    InputError::new(
                        config::FILE_NAME,
                        format!("`repositories`: there is no folder {}", folder.display()),
                    )
                })?,
            ))
        };
        let rule_files: Result<Vec<_>, _> = config
            .rule_files
            .iter()
            .map(|file| read_text(&base.join(file)))
            .collect();
        let severity = |level| {
            [
                None,
                Some(Severity::Note),
                Some(Severity::Warning),
                Some(Severity::Error),
            ][level as usize]
        };
        let ignored = |it: config::Ignore| Suppression {
            rule: it.rule.0,
            resource: it.resource.map(|pattern| pattern.0),
            unit: it.unit,
        };
        Ok(Self {
            previous: flags
                .from
                .map(Previous::Path)
                .or(flags.from_git.map(Previous::Revision)),
            knowledge: Knowledge::load(&rule_files?)?,
            assumptions: Assumptions {
                version: flags.argocd_version.or(config.argocd.version),
                self_managed: config.argocd.self_managed,
                provided_objects: config
                    .provided
                    .objects
                    .into_iter()
                    .map(|pattern| pattern.0)
                    .collect(),
                provided_groups: config.provided.api_groups,
            },
            policy: Policy {
                levels: config
                    .rules
                    .into_iter()
                    .map(|(rule, level): (_, Level)| (rule.0, severity(level)))
                    .collect(),
                ignored: config.ignore.into_iter().map(ignored).collect(),
                ..Policy::default()
            },
            fail_on: config.fail_on,
            baseline: config.baseline.map(|file| base.join(file)),
            options: Options {
                namespace: flags.namespace.or(config.namespace),
                grouping: flags.group.or(config.group).unwrap_or_default(),
                rendering,
                exclude: glob_set(config.exclude),
                units: config.units.into_iter().map(named).collect(),
                repositories: config
                    .repositories
                    .into_iter()
                    .map(mapped)
                    .collect::<Result<_, InputError>>()?,
                base,
            },
            paths: Paths {
                working_folder,
                repository,
            },
            inputs,
        })
    }

    /// Loads the baseline that `flag` names, or else the config's.
    pub fn load_baseline(&mut self, flag: Option<&Path>) -> Result<(), InputError> {
        if let Some(file) = flag.or(self.baseline.as_deref()) {
            let (name, text) = read_text(file)?;
            self.policy.baseline = baseline::read(&name, &text)?;
        }
        Ok(())
    }
}

/// The config and its folder. The search ends at the repository's root.
fn find_config(
    choice: &ConfigChoice,
    start: &Path,
    repository: Option<&Path>,
) -> Result<(Option<PathBuf>, Config), InputError> {
    let folders = start
        .ancestors()
        .take_while(|folder| repository.is_none_or(|root| folder.starts_with(root)));
    let nearest = || {
        folders
            .flat_map(|folder| [folder.join(config::FILE_NAME), folder.join(".wavelint.yml")])
            .find(|file| file.is_file())
    };
    let Some(file) = choice
        .config
        .clone()
        .or_else(nearest)
        .filter(|_| !choice.no_config)
    else {
        return Ok((None, Config::default()));
    };
    let (name, text) = read_text(&file)?;
    let folder = file
        .canonicalize()
        .ok()
        .and_then(|file| file.parent().map(Path::to_path_buf));
    Ok((
        folder,
        typed::read::<Option<Config>>(&name, &text)?.unwrap_or_default(),
    ))
}

/// A file's name for messages, and its text.
pub fn read_text(file: &Path) -> Result<(String, String), InputError> {
    let name = if file.is_absolute() {
        Namer::here()?.name(file)
    } else {
        file.display().to_string()
    };
    Ok((name.clone(), read_source(file, name)?.text().into()))
}

fn glob_set(patterns: Vec<Pattern>) -> GlobSet {
    GlobSet::new(patterns.iter().map(|pattern| &pattern.0)).unwrap_or_default()
}

fn cache_folder() -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let shared = || {
        variable("XDG_CACHE_HOME")
            .or(variable("LOCALAPPDATA"))
            .or(variable("HOME").map(|home| home.join(".cache")))
    };
    variable("WAVELINT_CACHE_DIR").or_else(|| shared().map(|folder| folder.join("wavelint")))
}
