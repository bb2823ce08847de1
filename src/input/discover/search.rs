//! Follows Applications and ApplicationSets to their units, and on to those that these units hold.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::argo::application::{self, Application, is_application_or_set, is_set};
use crate::argo::appset::{self, GitFiles};
use crate::argo::{MissingPath, RemoteUse, Storage, UnitKind};
use crate::input::claims::Claims;
use crate::input::inventory::{Discovery, SkipReason, SourceResult, UnplacedUnit};
use crate::input::options::Options;
use crate::input::repository::{NoRepository, Repository};
use crate::input::resolve::{Resolution, ResolvedSource, Resolver, Unresolved};
use crate::input::source::SourceReader;
use crate::kube::{Name, Object, Origin};

/// The search that starts at one of the paths that the user gave.
#[derive(Debug)]
pub struct Search<'a> {
    pub options: &'a Options,
    pub reader: SourceReader<'a>,
    pub discovery: &'a mut Discovery,
    /// None for a file that the user named.
    repository: Option<Repository<'a>>,
    /// The identities of the Applications and ApplicationSets that have been followed.
    seen: HashSet<blake3::Hash>,
    pub claims: Claims,
}

/// What came of one Application.
struct ApplicationResult {
    unit: UnplacedUnit,
    sources: Vec<SourceResult>,
    claims: Claims,
    missing_paths: Vec<MissingPath>,
    unread_files: Vec<PathBuf>,
}

pub fn applications_and_sets<'o>(objects: impl Iterator<Item = &'o Object>) -> Vec<Object> {
    objects
        .filter(|object| is_application_or_set(&object.written))
        .cloned()
        .collect()
}

impl<'a> Search<'a> {
    pub fn new(
        repository: Option<Repository<'a>>,
        options: &'a Options,
        discovery: &'a mut Discovery,
    ) -> Self {
        Self {
            options,
            reader: SourceReader::new(options),
            discovery,
            repository,
            seen: HashSet::default(),
            claims: Claims::default(),
        }
    }

    pub fn has_applications(&self) -> bool {
        !self.seen.is_empty()
    }

    /// Makes a unit of each new Application and ApplicationSet, and then of those that these hold in turn.
    pub fn follow(&mut self, mut owners: Vec<Object>) {
        while !owners.is_empty() {
            owners.retain(|owner| self.seen.insert(application::identity(owner)));
            let (sets, applications): (Vec<_>, Vec<_>) =
                owners.into_iter().partition(|owner| is_set(&owner.written));
            let first_new_unit = self.discovery.units.len();
            self.add_applications(&applications);
            for set in sets {
                self.add_set(set);
            }
            let new_units = &self.discovery.units[first_new_unit..];
            owners = applications_and_sets(new_units.iter().flat_map(|unit| &unit.objects));
        }
    }

    fn add_applications(&mut self, applications: &[Object]) {
        let Some(repository) = &mut self.repository else {
            self.discovery.unfollowed.extend_from_slice(applications);
            return;
        };
        for source in applications
            .iter()
            .flat_map(|application| Application::of(application).sources())
        {
            // A hydrator writes its path on another branch, so that says nothing about this one.
            if !source.is_hydrated() {
                repository.observe(source.repository(), source.path());
            }
        }
        let read = |application| {
            let options = self.options;
            read_application(
                Resolver {
                    application,
                    repository,
                    options,
                },
                &self.reader,
            )
        };
        let results: Vec<ApplicationResult> = applications.par_iter().map(read).collect();
        for result in results {
            self.discovery.add(result.unit, result.sources);
            self.discovery
                .inventory
                .missing_paths
                .extend(result.missing_paths);
            self.discovery
                .inventory
                .unread_files
                .extend(result.unread_files);
            self.claims.add(result.claims);
        }
    }

    fn add_set(&mut self, set: Object) {
        if let Some(repository) = &mut self.repository {
            for (url, pattern) in appset::git_patterns(set.at("spec")) {
                repository.observe_pattern(url, pattern);
            }
        }
        let files: &dyn GitFiles = match &self.repository {
            Some(repository) => repository,
            None => &NoRepository,
        };
        let generated = match appset::expand(&set, files) {
            Ok(applications) => SourceResult::Read(applications),
            Err(_) if self.repository.is_none() => return self.discovery.unfollowed.push(set),
            Err(obstacle) => SourceResult::Skipped(SkipReason::NotExpandable, obstacle),
        };
        let unit = UnplacedUnit::new(set.written.to_string(), UnitKind::ApplicationSet(set));
        self.discovery.add(unit, vec![generated]);
    }
}

fn read_application(resolver: Resolver, reader: &SourceReader) -> ApplicationResult {
    let owner = resolver.application;
    let application = Application::of(owner);
    let mut result = ApplicationResult {
        unit: UnplacedUnit {
            cluster: application.cluster(),
            namespace: application.namespace().map(Name::new),
            ..UnplacedUnit::new(
                owner.written.name.to_string(),
                UnitKind::Application(owner.clone()),
            )
        },
        sources: Vec::new(),
        claims: Claims::default(),
        missing_paths: Vec::new(),
        unread_files: Vec::new(),
    };
    for source in application
        .sources()
        .into_iter()
        .filter(|source| !source.is_only_a_reference())
    {
        let Resolution {
            source: resolved,
            remote,
        } = resolver.resolve(source);
        let mut read = match resolved {
            Ok(resolved) => result.read(&resolved, reader, remote.is_some()),
            Err(Unresolved::Excluded) => continue,
            Err(Unresolved::NotCheckedOut(submodule)) => {
                let name = resolver.options.namer.name(&submodule);
                result.claims.own(submodule);
                SourceResult::Skipped(SkipReason::NotCheckedOut, name)
            }
            Err(Unresolved::Unread(unread)) => unread.into(),
            Err(Unresolved::MissingPath(missing)) => {
                result.missing_paths.push(*missing);
                SourceResult::Skipped(SkipReason::MissingPath, source.path().into())
            }
        };
        if let Some(remote) = remote {
            trace_to(&remote, read.objects_mut());
            result.unit.outline.remotes.push(RemoteUse {
                is_read: read.is_read(),
                ..remote
            });
        }
        if let SourceResult::Failed(error) = &mut read {
            error.cause += &format!(" (for {})", owner.written);
        }
        result.sources.push(read);
    }
    result
}

impl ApplicationResult {
    fn read(
        &mut self,
        source: &ResolvedSource,
        reader: &SourceReader,
        is_downloaded: bool,
    ) -> SourceResult {
        let reading = reader.read(source);
        let traits = reading.traits;
        if !reading.result.is_read() {
            self.unread_files.extend(traits.claims.owned().cloned());
        } else if matches!(self.unit.storage, Storage::Manifests | Storage::Remote) {
            // The first source that a tool has rendered decides where a fix for rendered objects goes.
            match traits.storage {
                _ if is_downloaded => self.unit.storage = Storage::Remote,
                Storage::Manifests => {}
                storage => self.unit.storage = storage,
            }
        }
        self.claims.add(traits.claims);
        self.unit.outline.add(traits.outline);
        reading.result
    }
}

/// Makes the Application's own line the place that the objects of a downloaded source are reported at.
fn trace_to(remote: &RemoteUse, objects: &mut [Object]) {
    for object in objects {
        let name = match object.origin.as_deref() {
            Some(Origin::File(name) | Origin::Remote { name, .. }) => name.clone(),
            Some(Origin::Manifest(written)) => written.document.source.name.clone(),
            Some(Origin::Generator(_)) | None => object.document.source.name.clone(),
        };
        object.origin = Some(Arc::new(Origin::Remote {
            anchor: remote.site.clone(),
            name,
        }));
    }
}
