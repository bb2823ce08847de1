//! Flags and config, resolved once into a pipeline.

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::GlobSet;

use super::args::{ConfigChoice, FailOn, InputFlags, LintFlags};
use super::config::{self, Config, Pattern};
use super::console::{say, say_each, say_problems};
use super::declarations;
use super::proposal::{BaseConfig, baseline_edit};
use crate::discover::{Base, Inventory, Loader, Previous};
use crate::downloads::{Downloads, FetchLimits, Mirror};
use crate::files::{Namer, Snapshot};
use crate::knowledge::{self, Knowledge};
use crate::lint::{FetchScope, Fetched, Pipeline, Policy, SkipPolicy, Suppression, baseline};
use crate::options::{DeclaredInstall, MappedRepository, NamedUnit, Options, Rendering};
use crate::paths::{is_standard_input, normalized};
use crate::programs::git;
use crate::render::Demand;
use crate::text::suggestion;
use crate::world::Assumptions;
use crate::yaml::{InputError, SourceText, handwritten};

const DEFAULT_RENDER_SECONDS: u64 = 60;
const DEFAULT_FETCH_SECONDS: u64 = 120;
const DEFAULT_FETCH_MEBIBYTES: u64 = 1024;
/// A longer limit could overflow the clock.
const MAX_SECONDS: u64 = 24 * 3600;

/// Whose config decides what wavelint may reach, where there is a base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// The change may be a stranger's.
    Base,
    /// The change is the user's own.
    WorkTree,
}

pub struct Settings {
    pub pipeline: Pipeline,
    pub fetch_limits: FetchLimits,
    /// Whether loading fetches what the cache lacks.
    may_use_network: bool,
    /// The sources are named by a change that nobody has vouched for.
    is_by_stranger: bool,
    pub skip_policy: SkipPolicy,
    /// The config's `fail-on`.
    pub fail_on: Option<FailOn>,
    /// The config's `baseline`.
    baseline: Option<PathBuf>,
}

impl Settings {
    pub fn for_lint(flags: &LintFlags, trust: Trust) -> Result<Self, InputError> {
        let mut settings = Self::resolve(&flags.input, trust)?;
        settings.pipeline.fix_limits.allows_unsafe = flags.fixing.unsafe_fixes;
        settings.pipeline.fix_limits.is_for_overlay = flags.fixing.emit_patch;
        settings.skip_policy.fails_on_any |= flags.output.fail_on_skip;
        // A new baseline must also hold what the old one hides.
        if flags.output.write_baseline.is_none()
            && let Some(file) = flags.output.baseline.clone().or(settings.baseline.take())
        {
            settings.load_baseline(&file)?;
            let edit = settings
                .pipeline
                .base()
                .and_then(|base| baseline_edit(base, &file, &settings.pipeline.policy.baseline));
            settings.pipeline.policy.edits.extend(edit);
        }
        Ok(settings)
    }

    pub fn resolve(flags: &InputFlags, trust: Trust) -> Result<Self, InputError> {
        let paths = if flags.paths.is_empty() {
            vec![".".into()]
        } else {
            flags.paths.clone()
        };
        if paths
            .iter()
            .chain(&flags.from)
            .filter(|path| is_standard_input(path))
            .count()
            > 1
        {
            return Err(InputError::new("-", "standard input can be read only once"));
        }
        let working_folder = crate::files::working_folder()?;
        let first_input = paths[0]
            .canonicalize()
            .ok()
            .filter(|path| path.is_file() || path.is_dir());
        let start = first_input.unwrap_or(working_folder.clone());
        let repository = git::root_of(&start);
        let config_file = find_config(&flags.config, &start, repository.as_deref());
        let files = Snapshot::of_disk(Namer::new(working_folder.clone(), repository));
        let mut config = match &config_file {
            Some(file) => read_config(file, &files)?,
            None => Config::default(),
        };
        let config_folder = config_file
            .as_deref()
            .and_then(folder_of)
            .unwrap_or(working_folder);

        let base = open_base(flags, &paths, &files)
            .map_err(|cause| InputError::new("--from-git", cause))?;
        let is_own_choice = flags.config.no_config || flags.config.config.is_some();
        let mut edits = Vec::new();
        if let Some(base) = base.as_ref().filter(|_| !is_own_choice) {
            let old = BaseConfig::find(base, &start);
            let rule_files: Vec<PathBuf> = config
                .rule_files
                .iter()
                .map(|file| config_folder.join(file))
                .collect();
            edits = old.edits(config_file.as_deref(), &rule_files, &files);
            if trust == Trust::Base {
                old.confine(&mut config, &config_folder);
            }
        }
        let mut settings = Self::with_config(flags, paths, config, &config_folder, files)?;
        settings.is_by_stranger = base.is_some() && !is_own_choice && trust == Trust::Base;
        settings.pipeline.policy.edits = edits;
        settings.pipeline.previous = flags
            .from
            .clone()
            .map(Previous::Path)
            .or(base.map(Previous::Revision));
        Ok(settings)
    }

    pub fn with_config(
        flags: &InputFlags,
        paths: Vec<PathBuf>,
        config: Config,
        config_folder: &Path,
        files: Snapshot,
    ) -> Result<Self, InputError> {
        let options = input_options(flags, &config, config_folder)?;
        let files = files
            .with_downloads(downloads(flags, &config))
            .with_placeholders(&config.placeholders);
        let pipeline = Pipeline {
            paths,
            previous: None,
            knowledge: load_knowledge(&config, config_folder, &files)?,
            loader: Loader::new(options, files),
            assumptions: assumptions(flags, &config),
            policy: policy(&config),
            fix_limits: Default::default(),
            old_faults: Default::default(),
        };
        Ok(Self {
            fetch_limits: fetch_limits(flags, &config),
            may_use_network: may_use_network(flags, &config.render),
            is_by_stranger: false,
            pipeline,
            skip_policy: SkipPolicy {
                fails_on_any: config.fail_on_skip,
                allowed: config
                    .allowed_skips
                    .into_iter()
                    .map(|allowed| allowed.unit)
                    .collect(),
            },
            fail_on: config.fail_on,
            baseline: config.baseline.map(|file| config_folder.join(file)),
        })
    }

    pub fn load_baseline(&mut self, file: &Path) -> Result<(), InputError> {
        self.pipeline.policy.baseline = baseline::read(&*self.read(file)?)?;
        Ok(())
    }

    /// Reads a file that a flag or the config names.
    pub fn read(&self, file: &Path) -> Result<Arc<SourceText>, InputError> {
        read_named(file, self.pipeline.files())
    }

    /// Loads the input, and tells the user what could not be read.
    ///
    /// It is never freed: the process ends soon after, and freeing it object by object would take a tenth of the run.
    pub fn load(&mut self) -> Result<ManuallyDrop<Inventory>, InputError> {
        let inventory = self.load_quietly()?;
        say_problems(&inventory);
        Ok(inventory)
    }

    pub fn load_quietly(&mut self) -> Result<ManuallyDrop<Inventory>, InputError> {
        if !self.may_use_network || !self.pipeline.paths.iter().any(|path| path.is_dir()) {
            return self.pipeline.load().map(ManuallyDrop::new);
        }
        let (inventory, _) = download(self, FetchScope::Missing, Demand::Render)?;
        Ok(ManuallyDrop::new(inventory))
    }
}

/// The config that the flags name, or else the nearest one at or above `start` in the repository.
fn find_config(choice: &ConfigChoice, start: &Path, repository: Option<&Path>) -> Option<PathBuf> {
    if choice.no_config || choice.config.is_some() {
        return choice.config.clone();
    }
    config::candidates(start, repository).find(|file| file.is_file())
}

/// None without `--from-git`, and in a repository that has no commit yet.
fn open_base(
    flags: &InputFlags,
    paths: &[PathBuf],
    files: &Snapshot,
) -> Result<Option<Base>, String> {
    let Some(revision) = &flags.from_git else {
        return Ok(None);
    };
    let Some(first) = paths
        .iter()
        .filter(|path| !is_standard_input(path))
        .find_map(|path| path.canonicalize().ok())
    else {
        return Err("needs a file or folder; for standard input use --from".into());
    };
    let Some(root) = git::root_of(&first) else {
        return Err(format!(
            "{} is not in a git repository",
            files.namer.name(&first)
        ));
    };
    let base = Base::open(revision, &root, files)?;
    if base.is_none() {
        say(
            "note: the repository has no commit yet, so nothing is assumed to be in the cluster already",
        );
    }
    Ok(base)
}

fn read_config(file: &Path, files: &Snapshot) -> Result<Config, InputError> {
    let source = read_named(file, files)?;
    // A file with nothing but comments is null.
    let config: Option<Config> = handwritten::read(&source)?;
    Ok(config.unwrap_or_default())
}

fn folder_of(file: &Path) -> Option<PathBuf> {
    Some(file.canonicalize().ok()?.parent()?.into())
}

/// A relative path keeps its spelling in messages.
fn read_named(file: &Path, files: &Snapshot) -> Result<Arc<SourceText>, InputError> {
    let name = if file.is_absolute() {
        files.namer.name(file)
    } else {
        file.display().to_string()
    };
    files.refuse_tracked_escape(file)?;
    files.read_named(file, name)
}

fn load_knowledge(
    config: &Config,
    config_folder: &Path,
    files: &Snapshot,
) -> Result<Knowledge, InputError> {
    let mut sources = Vec::new();
    for file in &config.rule_files {
        sources.push(read_named(&config_folder.join(file), files)?);
    }
    let knowledge = Knowledge::load(&sources)?;
    say_each("warning", &knowledge::mistakes(&sources));
    for name in config
        .installs
        .iter()
        .filter_map(|install| install.controller.as_ref())
    {
        let known = || {
            knowledge
                .files()
                .filter(|file| file.controller.is_some())
                .map(|file| file.name.as_str())
        };
        if !known().any(|other| other == name) {
            let cause = format!(
                "`installs`: no rule file describes a controller `{name}`{}",
                suggestion(name, known())
            );
            return Err(InputError::new(config::FILE_NAMES[0], cause));
        }
    }
    Ok(knowledge)
}

fn input_options(
    flags: &InputFlags,
    config: &Config,
    config_folder: &Path,
) -> Result<Options, InputError> {
    let mut repositories = Vec::new();
    for (url, written) in &config.repositories {
        let Ok(folder) = config_folder.join(written).canonicalize() else {
            let cause = format!("`repositories`: there is no folder {}", written.display());
            return Err(InputError::new(config::FILE_NAMES[0], cause));
        };
        repositories.push(MappedRepository {
            url: url.clone(),
            folder,
        });
    }
    let named_unit = |unit: &config::UnitConfig| NamedUnit {
        name: unit.name.clone(),
        paths: glob_set(&unit.paths),
        namespace: unit.namespace.clone(),
    };
    let declared_install = |install: &config::Install| DeclaredInstall {
        application: install.application.clone(),
        groups: install.api_groups.clone(),
        controller: install.controller.clone(),
    };
    Ok(Options {
        namespace: flags.namespace.clone().or(config.namespace.clone()),
        grouping: flags.group.or(config.group).unwrap_or_default(),
        rendering: rendering(flags, &config.render),
        config_folder: config_folder.into(),
        exclude: glob_set(&config.exclude),
        units: config.units.iter().map(named_unit).collect(),
        repositories,
        rendered: config
            .rendered
            .as_ref()
            .map(|folder| normalized(&config_folder.join(folder))),
        declared: declarations::of(flags, config, config_folder)?,
        declared_installs: config.installs.iter().map(declared_install).collect(),
    })
}

fn downloads(flags: &InputFlags, config: &Config) -> Downloads {
    let mirror = |(prefix, replacement): (&String, &String)| Mirror {
        prefix: prefix.clone(),
        replacement: replacement.clone(),
    };
    // A run that is to leave the cache alone, and may fetch, keeps its downloads to itself.
    let is_self_contained =
        may_use_network(flags, &config.render) && !uses_cache(flags, &config.render);
    Downloads::new(
        cache_folder().filter(|_| !is_self_contained),
        config.mirrors.iter().map(mirror).collect(),
    )
}

fn renders(flags: &InputFlags, config: &config::Render) -> bool {
    flags.render
        || (!flags.no_render
            && (config.enabled != Some(false) || flags.allow_network || config.allow_network))
}

fn may_use_network(flags: &InputFlags, config: &config::Render) -> bool {
    renders(flags, config) && (flags.allow_network || config.allow_network)
}

fn uses_cache(flags: &InputFlags, config: &config::Render) -> bool {
    !flags.no_cache && config.cache != Some(false)
}

fn fetch_limits(flags: &InputFlags, config: &Config) -> FetchLimits {
    let seconds = flags
        .network
        .fetch_timeout
        .or(config.fetch.timeout)
        .unwrap_or(DEFAULT_FETCH_SECONDS);
    let mebibytes = config.fetch.max_size.unwrap_or(DEFAULT_FETCH_MEBIBYTES);
    FetchLimits {
        private_hosts: None,
        allowed_hosts: flags
            .network
            .allowed_hosts
            .clone()
            .or(config.allowed_hosts.clone()),
        timeout: Duration::from_secs(seconds.min(MAX_SECONDS)),
        max_bytes: mebibytes.min(u64::from(u32::MAX)) << 20,
    }
}

/// None if nothing is to be rendered.
fn rendering(flags: &InputFlags, config: &config::Render) -> Option<Rendering> {
    if !renders(flags, config) {
        return None;
    }
    let seconds = flags
        .render_timeout
        .or(config.timeout)
        .unwrap_or(DEFAULT_RENDER_SECONDS);
    Some(Rendering {
        timeout: Duration::from_secs(seconds.min(MAX_SECONDS)),
        cache: cache_folder().filter(|_| uses_cache(flags, config)),
        may_load_outside_root: config.load_outside_root,
        shows_full_errors: flags.shows_secrets,
        shows_progress: std::io::stderr().is_terminal(),
    })
}

fn assumptions(flags: &InputFlags, config: &Config) -> Assumptions {
    Assumptions {
        version: flags.argocd_version.or(config.argocd.version),
        kubernetes_minor: declarations::kube_version(flags, config).map(|version| version.minor),
        self_managed: config.argocd.self_managed,
        provided_objects: config
            .provided
            .objects
            .iter()
            .map(|pattern| pattern.0.clone())
            .collect(),
        provided_groups: config.provided.api_groups.clone(),
    }
}

fn policy(config: &Config) -> Policy {
    let suppression = |ignore: &config::Ignore| Suppression {
        rule: ignore.rule.0,
        resource: ignore.resource.as_ref().map(|pattern| pattern.0.clone()),
        unit: ignore.unit.clone(),
    };
    Policy {
        levels: config
            .rules
            .iter()
            .map(|(rule, level)| (rule.0, level.severity()))
            .collect(),
        suppressions: config.ignore.iter().map(suppression).collect(),
        ..Policy::default()
    }
}

fn glob_set(patterns: &[Pattern]) -> GlobSet {
    GlobSet::new(patterns.iter().map(|pattern| &pattern.0)).unwrap_or_default()
}

fn cache_folder() -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    if let Some(own) = variable("WAVELINT_CACHE_DIR") {
        return Some(own);
    }
    let in_home = variable("HOME").map(|home| home.join(".cache"));
    let shared = variable("XDG_CACHE_HOME")
        .or(variable("LOCALAPPDATA"))
        .or(in_home)?;
    Some(shared.join("wavelint"))
}

/// Loads the input with the downloads that it needs. One that fails is among the inventory's errors if its demand is at
/// least `failing`, and is otherwise only noted.
pub fn download(
    settings: &mut Settings,
    scope: FetchScope,
    failing: Demand,
) -> Result<(Inventory, Vec<Fetched>), InputError> {
    let progress = |done: &Fetched, count: usize, total: usize| {
        let outcome = if done.result.is_ok() {
            "fetched"
        } else {
            "failed to fetch"
        };
        say(&format!("[{count}/{total}] {outcome} {}", done.remote));
    };
    if settings.is_by_stranger && settings.fetch_limits.allowed_hosts.is_none() {
        settings.fetch_limits.private_hosts = Some(settings.pipeline.load()?.hosts_at_base);
    }
    let (mut inventory, fetched) =
        settings
            .pipeline
            .fetch(scope, &settings.fetch_limits, &progress)?;
    for Fetched { remote, result } in &fetched {
        let Err(failure) = result else { continue };
        let error = InputError::new(remote.to_string(), format!("cannot be fetched: {failure}"));
        if inventory
            .wanted
            .iter()
            .any(|wanted| wanted.remote == *remote && wanted.demand >= failing)
        {
            inventory.errors.push(error);
        } else {
            say(&format!("note: {error}"));
        }
    }
    Ok((inventory, fetched))
}
