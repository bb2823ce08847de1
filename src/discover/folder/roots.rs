//! Makes units of the kustomizations and charts that no Application claims.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::search::{Search, applications_and_sets};
use super::sites::{self, Install};
use crate::argo::application::Application;
use crate::argo::{Standing, UnitKind};
use crate::discover::discovery::{Guess, UnplacedUnit};
use crate::discover::inventory::UnreadInputs;
use crate::files::{Tree, may_hold_applications};
use crate::kube::{Name, Object};
use crate::render::{Kustomization, MadeUp, Reading, ResolvedSource, SkipReason, SourceResult};
use crate::yaml::ErrorKind;

/// One way to build a kustomization or a chart, and what came of it.
struct Root {
    folder: PathBuf,
    environment: Name,
    guess: Option<Guess>,
    reading: Reading,
}

impl Root {
    fn is_guessed_site(&self) -> bool {
        self.guess.is_some() && !self.environment.is_empty()
    }

    fn applications(&self) -> Vec<Object> {
        applications_and_sets(self.reading.result.objects().iter())
    }
}

/// One root may render the Applications that claim the others, so those are followed before any root becomes a unit.
pub fn add(
    search: &mut Search,
    tree: Tree,
    kustomizations: Vec<PathBuf>,
    charts: Vec<PathBuf>,
    linted_folder: &Path,
) {
    let as_it_is = |folder: &Path| {
        vec![Install {
            source: ResolvedSource::plain_kustomization(tree.root, folder.into()),
            environment: Name::default(),
            guess: None,
        }]
    };
    let mut roots: Vec<Root> = read(search, kustomizations, as_it_is)
        .into_iter()
        .flatten()
        .collect();
    search.follow(
        roots.iter().flat_map(Root::applications).collect(),
        Name::default(),
        None,
    );

    let context = search.context;
    let mut charts = read(search, charts, |folder| {
        sites::installs(tree, folder, context)
    });
    for installs in &mut charts {
        add_defaults(search, tree, installs);
    }
    follow_charts(search, &charts);
    roots.extend(charts.into_iter().flatten());

    roots.retain(|root| !search.claims.owns(&root.folder));
    for root in roots {
        add_unit(search, tree, root, linted_folder);
    }
}

/// The roots of each folder that is not claimed yet.
fn read(
    search: &Search,
    mut folders: Vec<PathBuf>,
    installs_of: impl Fn(&Path) -> Vec<Install> + Sync,
) -> Vec<Vec<Root>> {
    folders.retain(|folder| !search.claims.owns(folder));
    let of_folder = |folder: &PathBuf| {
        installs_of(folder)
            .into_par_iter()
            .map(|install| read_one(search, folder, install))
            .collect()
    };
    folders.par_iter().map(of_folder).collect()
}

fn read_one(search: &Search, folder: &Path, install: Install) -> Root {
    let mut root = Root {
        folder: folder.into(),
        environment: install.environment,
        guess: install.guess,
        reading: search.read(&install.source),
    };
    if root.guess.is_some()
        && matches!(root.reading.result, SourceResult::Failed(_))
        && let Some(reading) = super::missing_values::filled_in(&install.source, search.context)
            .map(|filled| search.read(&filled))
            .filter(|reading| reading.result.is_read())
    {
        root = Root {
            reading,
            guess: Some(Guess::MadeUp(MadeUp::RequiredValue)),
            ..root
        };
    }
    root
}

/// Files that only look like the values of sites must not keep a chart's defaults from being checked, nor make many
/// skips of one. Only a root chart that builds for a site is taken to be meant for its sites alone.
fn add_defaults(search: &Search, tree: Tree, installs: &mut Vec<Root>) {
    let is_root_chart = installs.iter().any(|root| !root.applications().is_empty());
    if is_root_chart || !installs.iter().all(Root::is_guessed_site) {
        return;
    }
    let folder = installs[0].folder.clone();
    let defaults = read_one(
        search,
        &folder,
        sites::with_defaults(tree, &folder, search.context),
    );
    if installs.iter().all(|root| !root.reading.result.is_read()) {
        *installs = vec![defaults];
    } else if defaults.reading.result.is_read() && defaults.applications().is_empty() {
        installs.push(Root {
            environment: Name::new(sites::DEFAULTS),
            ..defaults
        });
    }
}

/// A chart that another one installs gets its values from there, so what it gives by itself is not followed.
fn follow_charts(search: &mut Search, charts: &[Vec<Root>]) {
    let mut holders: Vec<&Vec<Root>> = charts
        .iter()
        .filter(|roots| roots.iter().any(|root| !root.applications().is_empty()))
        .collect();
    let follow = |search: &mut Search, roots: &[Root]| {
        for root in roots {
            search.follow(root.applications(), root.environment, root.guess);
        }
    };
    if holders.len() > 1 {
        let claims: Vec<_> = holders
            .iter()
            .map(|roots| {
                (
                    &roots[0].folder,
                    search.trial(|search| follow(search, roots)).0,
                )
            })
            .collect();
        let is_installed = |folder: &PathBuf| {
            claims
                .iter()
                .any(|(other, claims)| *other != folder && claims.owns(folder))
        };
        holders
            .sort_by_cached_key(|roots| (roots[0].guess.is_some(), is_installed(&roots[0].folder)));
    }
    for roots in holders {
        if !search.claims.owns(&roots[0].folder) {
            for root in roots {
                let applications = lasting_applications(search, root);
                search.follow(applications, root.environment, root.guess);
            }
        }
    }
}

/// A chart that is installed by hand and then syncs itself replaces its first Applications with those that it gives then.
fn lasting_applications(search: &mut Search, root: &Root) -> Vec<Object> {
    let first = root.applications();
    if !root.is_guessed_site() {
        return first;
    }
    let (_, found) =
        search.trial(|search| search.follow(first.clone(), root.environment, root.guess));
    let chart = root.folder.join("Chart.yaml");
    let mut installs = found
        .units
        .iter()
        .filter(|unit| unit.files.iter().any(|files| files.contains(&chart)));
    let Some(later) = installs
        .next()
        .filter(|_| installs.next().is_none())
        .map(|unit| applications_and_sets(unit.objects.iter()))
    else {
        return first;
    };
    let lasting: Vec<Object> = first
        .iter()
        .map(|old| {
            later
                .iter()
                .find(|new| new.written == old.written)
                .unwrap_or(old)
                .clone()
        })
        .collect();
    let (claims, _) =
        search.trial(|search| search.follow(lasting.clone(), root.environment, root.guess));
    if claims.owns(&root.folder) {
        lasting
    } else {
        first
    }
}

fn add_unit(search: &mut Search, tree: Tree, root: Root, linted_folder: &Path) {
    let must_build = root.folder == linted_folder && !root.is_guessed_site();
    let Reading { mut result, traits } = root.reading;
    if let SourceResult::Failed(error) = &result
        && !must_build
    {
        // The Applications say what is synced. None of them syncs this, so it need not build, unless it holds more.
        let is_unused = search.has_applications()
            && !traits
                .claims
                .owned()
                .any(|file| may_hold_applications(tree, file));
        let lacks_values = root.guess.is_some() && error.kind == ErrorKind::Render;
        if lacks_values || is_unused {
            search
                .discovery
                .inventory
                .notices
                .push(format!("skipped {error}"));
            let reason = if lacks_values {
                SkipReason::UnknownValues
            } else {
                SkipReason::of_error(error)
            };
            result = SourceResult::Skipped(reason, error.to_string());
        }
    }
    let mut unread = UnreadInputs::default();
    unread.add(&result, &traits);
    let is_declared = search
        .context
        .options
        .declared
        .charts
        .iter()
        .any(|chart| chart.folder == root.folder);
    let mut standing = search.standing_of(
        result.objects(),
        is_declared || search.is_named(&root.folder),
    );
    if !result.is_read()
        && traits
            .claims
            .owned()
            .any(|file| may_hold_applications(tree, file))
    {
        standing = Standing::Synced;
    }
    let unit = UnplacedUnit {
        made_up: root.guess.and_then(Guess::made_up).or(traits.made_up),
        has_assumed_values: root.guess == Some(Guess::Values),
        unread,
        standing,
        environment: root.environment,
        storage: traits.storage,
        outline: traits.outline,
        namespace: traits.namespace,
        charts: traits.charts,
        files: vec![traits.files],
        ..UnplacedUnit::new(
            search.context.files.namer.unit_name(&root.folder),
            UnitKind::Unclaimed,
        )
    };
    if !result.is_read() {
        search
            .discovery
            .inventory
            .unread_files
            .extend(traits.claims.owned().cloned());
    }
    search.discovery.add(unit, vec![result]);
    search.claims.add(traits.claims);
}

/// A Component that nothing here includes may be meant for another repository. One that adds objects is checked as a
/// part of an unknown whole, if it builds by itself.
pub fn add_components(search: &mut Search, tree: Tree, mut folders: Vec<PathBuf>) {
    let included: Vec<PathBuf> = folders
        .iter()
        .flat_map(|folder| Kustomization::read(tree, folder))
        .flat_map(|component| component.named_paths())
        .collect();
    folders.retain(|folder| {
        let adds_objects = || {
            Kustomization::read(tree, folder)
                .is_ok_and(|component| component.is_users_own() && component.has_resources())
        };
        !search.claims.accounts_for(folder) && !included.contains(folder) && adds_objects()
    });
    let read = |folder: &PathBuf| {
        search.read(&ResolvedSource::plain_kustomization(
            tree.root,
            folder.clone(),
        ))
    };
    let readings: Vec<Reading> = folders.par_iter().map(read).collect();
    for (folder, Reading { result, traits }) in folders.iter().zip(readings) {
        if matches!(result, SourceResult::Failed(_)) {
            continue;
        }
        let unit = UnplacedUnit {
            storage: traits.storage,
            files: vec![traits.files],
            is_partial: true,
            standing: search.standing_of(result.objects(), false),
            ..UnplacedUnit::new(
                search.context.files.namer.unit_name(folder),
                UnitKind::Unclaimed,
            )
        };
        // A path in an Application of its may be meant for the other repository, and a chart is the same anywhere.
        let (of_charts, others) = applications_and_sets(result.objects().iter())
            .into_iter()
            .partition(installs_only_charts);
        search.follow(of_charts, Name::default(), None);
        search.discovery.unfollowed.extend::<Vec<_>>(others);
        search.discovery.add(unit, vec![result]);
        search.claims.add(traits.claims);
    }
}

fn installs_only_charts(application: &Object) -> bool {
    let sources = Application::of(application).sources();
    !sources.is_empty() && sources.iter().all(|source| source.remote_chart().is_some())
}
