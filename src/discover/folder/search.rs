//! Follows Applications and ApplicationSets to their units, and on to those that these units hold.

use std::mem::{replace, take};
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::Value;

use super::application::{self as sources, ApplicationResult};
use crate::argo::application::{self, Application, is_application_or_set, is_set};
use crate::argo::appset::{self, Obstacle};
use crate::argo::{Clusters, Standing, UnitKind, install};
use crate::discover::discovery::{Discovery, Guess, UnplacedUnit};
use crate::discover::git_generator::GeneratorView;
use crate::discover::inventory::UnreadInputs;
use crate::discover::repository::Repository;
use crate::discover::resolve::Resolver;
use crate::kube::{Key, Name, Object};
use crate::render::{
    Claims, Context, MadeUp, Reading, ResolvedSource, SkipReason, SourceReader, SourceResult,
    Unread,
};

/// The search that starts at one of the paths that the user gave.
pub struct Search<'a> {
    pub context: &'a Context,
    pub reader: &'a SourceReader,
    pub discovery: &'a mut Discovery,
    /// None for a file that the user named.
    repository: Option<Repository<'a>>,
    /// The identities of the Applications and ApplicationSets that have been followed, each with its environment.
    seen: HashSet<(Name, blake3::Hash)>,
    pub claims: Claims,
    /// Some ApplicationSet could not be expanded in full, and may sync anything.
    has_unknown_applications: bool,
}

/// An Application or ApplicationSet that is still to be followed.
struct Lead {
    owner: Object,
    /// What had to be guessed to come by it.
    guess: Option<Guess>,
}

pub fn applications_and_sets<'o>(objects: impl Iterator<Item = &'o Object>) -> Vec<Object> {
    objects
        .filter(|object| is_application_or_set(&object.written))
        .cloned()
        .collect()
}

fn leads(owners: Vec<Object>, guess: Option<Guess>) -> impl Iterator<Item = Lead> {
    owners.into_iter().map(move |owner| Lead { owner, guess })
}

impl<'a> Search<'a> {
    pub fn new(
        repository: Option<Repository<'a>>,
        context: &'a Context,
        reader: &'a SourceReader,
        discovery: &'a mut Discovery,
    ) -> Self {
        Self {
            context,
            reader,
            discovery,
            repository,
            seen: HashSet::default(),
            claims: Claims::default(),
            has_unknown_applications: false,
        }
    }

    pub fn has_applications(&self) -> bool {
        !self.seen.is_empty()
    }

    /// How much the findings count in a unit of these objects, which no Application claims.
    pub fn standing_of(&self, objects: &[Object], is_named: bool) -> Standing {
        if is_named
            || !self.has_applications()
            || objects
                .iter()
                .any(|object| is_application_or_set(&object.written))
        {
            return Standing::Synced;
        }
        let is_for_argo = |object: &Object| {
            install::controller_container(object).is_some()
                || object
                    .annotations()
                    .entries()
                    .any(|(name, _)| name.str().starts_with("argocd.argoproj.io/"))
        };
        let syncs_nothing_here = self.claims.owned().next().is_none();
        if syncs_nothing_here || self.has_unknown_applications || objects.iter().any(is_for_argo) {
            Standing::MaybeSynced
        } else {
            Standing::Unsynced
        }
    }

    /// Whether the user has named this folder, and not just the whole repository.
    pub fn is_named(&self, folder: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| {
            repository.linted_folder() == folder && repository.top() != folder
        })
    }

    pub fn read(&self, source: &ResolvedSource) -> Reading {
        self.reader.read(source, self.context)
    }

    /// Makes a unit of each new Application and ApplicationSet, and then of those that these hold in turn.
    pub fn follow(&mut self, owners: Vec<Object>, environment: Name, guess: Option<Guess>) {
        let mut pending: Vec<Lead> = leads(owners, guess).collect();
        let mut above = HashMap::default();
        while !pending.is_empty() {
            pending.retain(|lead| {
                let identity = application::identity(&lead.owner);
                !self.seen.contains(&(Name::default(), identity))
                    && self.seen.insert((environment, identity))
            });
            let (sets, mut applications): (Vec<_>, Vec<_>) = pending
                .into_iter()
                .partition(|lead| is_set(&lead.owner.written));
            if guess.is_some() {
                drop_repeated(&mut applications, &mut above);
            }
            pending = self.add_applications(applications, environment);
            for set in sets {
                pending.extend(self.add_set(set, environment));
            }
        }
    }

    /// What would be claimed and found by following something. Nothing of that is kept.
    pub fn trial(&mut self, follow: impl FnOnce(&mut Self)) -> (Claims, Discovery) {
        let discovery = take(self.discovery);
        let seen = self.seen.clone();
        let claims = take(&mut self.claims);
        let context = self.context;
        context.without_asking(|| follow(self));
        self.seen = seen;
        (
            replace(&mut self.claims, claims),
            replace(self.discovery, discovery),
        )
    }

    /// Returns what their units hold.
    fn add_applications(&mut self, applications: Vec<Lead>, environment: Name) -> Vec<Lead> {
        let Some(repository) = &mut self.repository else {
            self.discovery
                .unfollowed
                .extend(applications.into_iter().map(|lead| lead.owner));
            return Vec::new();
        };
        for source in applications
            .iter()
            .flat_map(|lead| Application::of(&lead.owner).sources())
        {
            repository.observe(source.repository(), source.path());
        }
        let read = |lead: &Lead| {
            let resolver = Resolver {
                application: &lead.owner,
                repository,
                context: self.context,
            };
            sources::read(resolver, self.reader, environment, lead.guess)
        };
        let results: Vec<ApplicationResult> = applications.par_iter().map(read).collect();
        let mut held = Vec::new();
        for (lead, result) in applications.iter().zip(results) {
            held.extend(leads(
                applications_and_sets(result.sources.iter().flat_map(SourceResult::objects)),
                result.unit.made_up.map(Guess::MadeUp).or(lead.guess),
            ));
            self.discovery.add(result.unit, result.sources);
            self.discovery.refusals.extend(
                result
                    .refusals
                    .into_iter()
                    .map(|refusal| (environment, refusal)),
            );
            self.discovery
                .inventory
                .unread_files
                .extend(result.unread_files);
            self.claims.add(result.claims);
        }
        held
    }

    /// Returns the Applications that it generates.
    fn add_set(&mut self, Lead { owner: set, guess }: Lead, environment: Name) -> Vec<Lead> {
        if let Some(repository) = &mut self.repository {
            for (url, pattern) in appset::git_patterns(&set) {
                repository.observe_pattern(url, pattern);
            }
        }
        let clusters = if appset::reads_clusters(&set) {
            self.context.setup.clusters(&set, environment)
        } else {
            Clusters::default()
        };
        let view = GeneratorView {
            repository: self.repository.as_ref(),
            context: self.context,
        };
        let mut expansion = appset::expand(&set, &view, &clusters);
        let mut gap = expansion.gap.map(why_unread);
        // Default values may leave out what the set needs.
        if guess.is_some_and(|guess| guess != Guess::Cluster)
            && expansion
                .refusals
                .iter()
                .any(|refusal| refusal.fault.may_come_from_values())
        {
            expansion.refusals.clear();
            gap = Some(Unread::skipped(SkipReason::UnknownValues, ""));
        }
        self.discovery.refusals.extend(
            expansion
                .refusals
                .into_iter()
                .map(|refusal| (environment, refusal)),
        );
        self.has_unknown_applications |= gap.is_some();
        if gap.is_some() && self.repository.is_none() {
            self.discovery.unfollowed.push(set);
            return Vec::new();
        }

        let lead = |generated: appset::Generated| Lead {
            owner: generated.application,
            guess: guess.or(generated.is_assumed.then_some(Guess::Cluster)),
        };
        let generated: Vec<Lead> = expansion.applications.into_iter().map(lead).collect();
        let made_up = expansion.guesses.into_iter().map(|owner| Lead {
            owner,
            guess: Some(Guess::MadeUp(MadeUp::Cluster)),
        });
        let applications = generated.iter().map(|lead| lead.owner.clone()).collect();
        let result = match gap {
            None => SourceResult::Read(applications),
            Some(gap) if generated.is_empty() => gap.into(),
            Some(gap) => SourceResult::PartlyRead(applications, vec![gap]),
        };
        let unit = UnplacedUnit {
            environment,
            unread: UnreadInputs {
                settings: vec![set.at("spec").to_json().to_string()],
                ..UnreadInputs::default()
            },
            ..UnplacedUnit::new(set.written.to_string(), UnitKind::ApplicationSet(set))
        };
        self.discovery.add(unit, vec![result]);
        generated.into_iter().chain(made_up).collect()
    }
}

/// A chart that installs itself gives its Applications again, often with another address for the same repository.
/// `above` holds what the Applications of the earlier rounds build.
fn drop_repeated(applications: &mut Vec<Lead>, above: &mut HashMap<Key, Vec<Value>>) {
    let without_addresses = |lead: &Lead| -> Vec<Value> {
        let application = Application::of(&lead.owner);
        let mut parts = vec![lead.owner.at("spec.destination").to_json()];
        for source in application.sources() {
            let settings = source.node.entries().filter(|(key, _)| {
                source.chart().is_some() || !(key.is("repoURL") || key.is("targetRevision"))
            });
            parts.push(
                settings
                    .map(|(key, value)| (key.str(), value.to_json()))
                    .collect(),
            );
        }
        parts
    };
    applications.retain(|lead| above.get(&lead.owner.written) != Some(&without_addresses(lead)));
    for lead in applications {
        above.insert(lead.owner.written, without_addresses(lead));
    }
}

fn why_unread(obstacle: Obstacle) -> Unread {
    match obstacle {
        Obstacle::Refused(..) => Unread::skipped(SkipReason::Refused, ""),
        Obstacle::UnknownClusters => Unread::skipped(
            SkipReason::UnknownClusters,
            "no known cluster has the labels or annotations that it selects or reads",
        ),
        Obstacle::WrongType => Unread::skipped(
            SkipReason::NotExpandable,
            "its template gives a function a value of the wrong type",
        ),
        Obstacle::Unknown(reason) => Unread::skipped(SkipReason::NotExpandable, reason),
    }
}
