//! Finds the sync units of a folder: every Application that resolves there, and then whatever is left.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::Value;

use super::files::{Content, Namer, read_found};
use super::render::{Chart, Refusal, Renderer};
use super::repository::{NoRepository, Repository};
use super::sources::Reader;
use super::{Found, Grouping, Options, Reason, Skipped, UnplacedUnit, walk};
use crate::argo::application::{Application, is_application, is_set};
use crate::argo::{Layout, appset};
use crate::kube::Object;
use crate::yaml::{ErrorKind, InputError};

/// Tells apart Applications that share a name, as those of separate clusters do.
pub fn identity(object: &Object) -> Option<blake3::Hash> {
    let key = object.written;
    let text = || format!("{key} {}", object.at("spec").to_json());
    (is_application(&key) || is_set(&key)).then(|| blake3::hash(text().as_bytes()))
}

/// A file or standard input: one unit, and the Applications that its ApplicationSets are known to generate.
pub fn single(draft: UnplacedUnit, found: &mut Found) {
    let sets = draft
        .objects
        .iter()
        .filter(|object| is_set(&object.written));
    let generated: Vec<_> = sets
        .filter_map(|set| generate(set, &NoRepository).ok())
        .collect();
    found.drafts.push(draft);
    found.drafts.extend(generated);
}

fn generate(set: &Object, repository: &dyn appset::Repository) -> Result<UnplacedUnit, String> {
    let draft = UnplacedUnit::plain(set.written.to_string(), appset::expand(set, repository)?);
    Ok(UnplacedUnit {
        owner: Some(set.clone()),
        layout: Layout::Generated,
        ..draft
    })
}

pub fn folder(path: &Path, options: &Options, namer: &Namer, found: &mut Found) {
    let folder = match path.canonicalize() {
        Ok(folder) => folder,
        Err(error) => {
            return found
                .inventory
                .errors
                .push(InputError::new(path.display().to_string(), error));
        }
    };
    let listing = walk::list(&folder, options, namer, &mut found.inventory);
    let contents: Vec<Content> = listing
        .plain
        .par_iter()
        .map(|file| read_found(file, namer))
        .collect();
    let mut search = Search {
        repository: Repository::new(&folder, options, namer),
        renderer: Renderer::new(options.rendering.as_ref(), namer),
        known: listing.plain.iter().cloned().zip(contents).collect(),
        seen: HashSet::default(),
        claimed: HashSet::default(),
        options,
        namer,
        found,
    };
    let manifests = listing.plain.iter().filter_map(|file| {
        if let Content::Manifests(objects) = &search.known[file] {
            Some(objects)
        } else {
            None
        }
    });
    search.follow(
        manifests
            .flatten()
            .filter(|object| object.written.group == "argoproj.io")
            .cloned()
            .collect(),
    );

    // A root may render Applications that claim other roots.
    let roots = listing
        .kustomize_roots
        .into_iter()
        .map(Layout::Kustomization)
        .chain(listing.charts.into_iter().map(Layout::Chart));
    let rendered = search.render(roots.collect());
    search.follow(
        rendered
            .iter()
            .filter_map(|(.., result)| result.as_ref().ok())
            .flatten()
            .cloned()
            .collect(),
    );
    for (root, layout, result) in rendered
        .into_iter()
        .filter(|(root, ..)| !search.claimed.contains(root))
    {
        let name = namer.unit_name(&root);
        let (reason, detail) = match result {
            Ok(objects) => {
                search.found.drafts.push(UnplacedUnit {
                    layout,
                    ..UnplacedUnit::plain(name, objects)
                });
                continue;
            }
            Err(Refusal::Skipped(reason, detail)) => (reason, detail),
            // The Applications say what is synced, and none of them syncs this.
            Err(Refusal::Failed(error)) if root != folder && search.has_applications() => {
                search
                    .found
                    .inventory
                    .notices
                    .push(format!("skipped {error}"));
                (Reason::Broken, error.to_string())
            }
            Err(Refusal::Failed(error)) => {
                search.found.inventory.errors.push(error);
                continue;
            }
        };
        search.found.inventory.skipped.push(Skipped {
            name,
            reason,
            detail,
            is_whole_unit: true,
        });
    }
    search
        .found
        .inventory
        .errors
        .extend(search.renderer.missing_tools());
    search.group_leftovers(&folder, listing.plain);
}

struct Search<'s> {
    repository: Repository<'s>,
    renderer: Renderer<'s>,
    known: HashMap<PathBuf, Content>,
    seen: HashSet<blake3::Hash>,
    claimed: HashSet<PathBuf>,
    options: &'s Options,
    namer: &'s Namer,
    found: &'s mut Found,
}

impl Search<'_> {
    /// Makes a unit of each new Application among `objects`, and of those that these hold in turn.
    fn follow(&mut self, mut objects: Vec<Object>) {
        while !objects.is_empty() {
            objects.retain(|object| identity(object).is_some_and(|id| self.seen.insert(id)));
            let (sets, applications): (Vec<_>, Vec<_>) = std::mem::take(&mut objects)
                .into_iter()
                .partition(|object| is_set(&object.written));
            for source in applications
                .iter()
                .flat_map(|application| Application::of(application).sources())
            {
                self.repository
                    .observe(source.get("repoURL").str(), source.get("path").str());
            }
            let Self {
                repository,
                renderer,
                known,
                options,
                namer,
                ..
            } = &*self;
            let reader = Reader {
                repository,
                renderer,
                options,
                namer,
                known,
            };
            let outcomes: Vec<_> = applications
                .par_iter()
                .map(|application| reader.read(application))
                .collect();
            let (inventory, first) = (&mut self.found.inventory, self.found.drafts.len());
            for (application, outcome) in applications.iter().zip(outcomes) {
                let failure = outcome
                    .errors
                    .first()
                    .filter(|_| outcome.draft.is_none())
                    .map(|error| (Reason::Broken, error.to_string()));
                let (name, is_whole_unit) = (
                    application.written.name.to_string(),
                    outcome.draft.is_none(),
                );
                let refusal = outcome.refusals.into_iter().next().or(failure);
                inventory
                    .skipped
                    .extend(refusal.map(|(reason, detail)| Skipped {
                        name,
                        reason,
                        detail,
                        is_whole_unit,
                    }));
                inventory.errors.extend(outcome.errors);
                inventory.missing_paths.extend(outcome.missing_paths);
                self.claimed.extend(outcome.claims);
                self.found.drafts.extend(outcome.draft);
            }
            for set in &sets {
                match generate(set, &self.repository) {
                    Ok(draft) => self.found.drafts.push(draft),
                    Err(detail) => inventory.skipped.push(Skipped {
                        name: set.written.to_string(),
                        reason: Reason::NotExpandable,
                        detail,
                        is_whole_unit: true,
                    }),
                }
            }
            let held = self.found.drafts[first..]
                .iter()
                .flat_map(|draft| &draft.objects);
            objects.extend(
                held.filter(|object| object.written.group == "argoproj.io")
                    .cloned(),
            );
        }
    }

    fn render(&self, roots: Vec<Layout>) -> Vec<(PathBuf, Layout, Result<Vec<Object>, Refusal>)> {
        let (renderer, base, namespace) = (
            &self.renderer,
            self.repository.root(),
            self.options.namespace.as_deref(),
        );
        let claimed = &self.claimed;
        let render = |layout: Layout| {
            let (root, result) = match &layout {
                Layout::Kustomization(root) if !claimed.contains(root) => {
                    (root, renderer.kustomize(root, &Value::Null, base))
                }
                Layout::Chart(root) if !claimed.contains(root) => (
                    root,
                    renderer.helm(
                        Chart::Local(root),
                        "release",
                        namespace,
                        &Value::Null,
                        base,
                        &|_| None,
                    ),
                ),
                _ => return None,
            };
            Some((root.clone(), layout, result))
        };
        roots.into_par_iter().filter_map(render).collect()
    }

    fn has_applications(&self) -> bool {
        !self.seen.is_empty()
    }

    fn group_leftovers(&mut self, top: &Path, files: Vec<PathBuf>) {
        let has_applications = self.has_applications();
        let mut groups: IndexMap<String, (UnplacedUnit, Vec<InputError>)> = IndexMap::new();
        for file in files
            .into_iter()
            .filter(|file| !self.claimed.contains(file))
        {
            let (objects, error) = match self.known.remove(&file) {
                Some(Content::Manifests(objects)) if !objects.is_empty() => (objects, None),
                Some(Content::Broken {
                    error,
                    is_manifest: true,
                }) => (Vec::new(), Some(error)),
                _ => continue,
            };
            let (name, namespace) = self.group_of(top, &file, &objects);
            let new = || {
                (
                    UnplacedUnit {
                        namespace: namespace.map(Into::into),
                        ..UnplacedUnit::plain(name.clone(), Vec::new())
                    },
                    Vec::new(),
                )
            };
            let (draft, errors) = groups.entry(name.clone()).or_insert_with(new);
            draft.objects.extend(objects);
            errors.extend(error);
        }
        for (name, (draft, errors)) in groups {
            let (is_partial, is_unit) = (!errors.is_empty(), !draft.objects.is_empty());
            for (n, error) in errors.into_iter().enumerate() {
                let reason = if error.kind == ErrorKind::UnrenderedTemplate {
                    Reason::Template
                } else {
                    Reason::Broken
                };
                let is_whole_unit = !is_unit && n == 0;
                let (inventory, detail) = (&mut self.found.inventory, error.to_string());
                if reason == Reason::Broken && (is_unit || !has_applications) {
                    inventory.errors.push(error);
                    continue;
                }
                inventory
                    .notices
                    .extend((reason == Reason::Broken).then(|| format!("skipped {error}")));
                inventory.skipped.push(Skipped {
                    name: name.clone(),
                    reason,
                    detail,
                    is_whole_unit,
                });
            }
            self.found.drafts.extend(is_unit.then_some(UnplacedUnit {
                is_partial,
                ..draft
            }));
        }
    }

    /// The name of the unit that a leftover file belongs to, and the namespace that the config gives it.
    fn group_of(&self, top: &Path, file: &Path, objects: &[Object]) -> (String, Option<&str>) {
        let original = self.namer.original(file);
        let in_config = original
            .strip_prefix(&self.options.base)
            .unwrap_or(&original);
        if let Some(unit) = self
            .options
            .units
            .iter()
            .find(|unit| in_config.ancestors().any(|it| unit.paths.is_match(it)))
        {
            return (unit.name.clone(), unit.namespace.as_deref());
        }
        // `helm template --output-dir` writes each template to the path that its comment names.
        let template = objects
            .first()
            .and_then(Object::helm_template)
            .map(Path::new)
            .filter(|template| file.ends_with(template));
        let root = match self.options.grouping {
            Grouping::All => Some(top),
            Grouping::File => Some(file),
            Grouping::Folder => file
                .ancestors()
                .nth(template.map_or(1, |template| template.components().count() - 1)),
        };
        (self.namer.unit_name(root.unwrap_or(top)), None)
    }
}
