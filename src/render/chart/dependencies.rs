//! Brings a chart's dependencies into the `charts` folder of its copy, as `helm dependency build` would.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::argo::{Remote, RemoteUse};
use crate::files::{LEAVES_REPOSITORY, Tree};
use crate::kube::Spot;
use crate::render::context::Context;
use crate::render::helm_values;
use crate::render::layout::{Home, Layout};
use crate::render::sources::HelmSource;
use crate::yaml::{Document, InputError, Node};

/// The files that can list dependencies, each with its lock file.
const LISTS: [(&str, &str); 2] = [
    ("Chart.yaml", "Chart.lock"),
    ("requirements.yaml", "requirements.lock"),
];

/// Where one dependency is.
enum Whereabouts {
    /// It is in the `charts` folder already.
    Vendored,
    /// `root` is the repository or download that holds the folder.
    Elsewhere {
        root: PathBuf,
        folder: PathBuf,
        anchor: Option<Spot>,
    },
    /// It is not in the cache, or the values turn it off.
    LeftOut,
}

struct Dependency {
    name: String,
    /// The file that lists it.
    list: PathBuf,
    whereabouts: Whereabouts,
}

#[derive(Default)]
pub struct Dependencies {
    all: Vec<Dependency>,
    /// The remote ones that the values leave on. Those that are at hand count as read.
    pub remotes: Vec<RemoteUse>,
}

pub fn of(source: &HelmSource, context: &Context) -> Result<Dependencies, InputError> {
    let tree = context.tree(&source.root);
    let mut dependencies = Dependencies::default();
    for (list, lock) in LISTS {
        let list = source.folder.join(list);
        let Some(document) = first_document(tree, &list)?
            .filter(|document| !document.root().get("dependencies").is_empty())
        else {
            continue;
        };
        let lock = first_document(tree, &source.folder.join(lock))?;
        let reader = EntryReader {
            source,
            context,
            document: &document,
            lock: lock.as_deref(),
            values: source.values(context),
        };
        for entry in document.root().get("dependencies").items() {
            dependencies.all.push(Dependency {
                name: entry.get("name").str().into(),
                list: list.clone(),
                whereabouts: reader.whereabouts(entry, &mut dependencies.remotes)?,
            });
        }
    }
    Ok(dependencies)
}

fn first_document(tree: Tree, file: &Path) -> Result<Option<Arc<Document>>, InputError> {
    if !tree.may_exist(file) {
        return Ok(None);
    }
    Ok(tree.read_documents(file)?.into_iter().next())
}

/// Reads the entries of one list of dependencies.
struct EntryReader<'a> {
    source: &'a HelmSource,
    context: &'a Context,
    document: &'a Arc<Document>,
    lock: Option<&'a Document>,
    /// The values of the chart that has the list.
    values: Option<Value>,
}

impl EntryReader<'_> {
    fn whereabouts(
        &self,
        entry: Node,
        remotes: &mut Vec<RemoteUse>,
    ) -> Result<Whereabouts, InputError> {
        let name = entry.get("name").str();
        let repository = entry.get("repository").str();
        let version = self.version(entry);
        let is_vendored = is_vendored(
            self.context.tree(&self.source.root),
            &self.source.folder,
            name,
            version,
        );
        if repository.is_empty() || (is_vendored && repository.starts_with("file://")) {
            return Ok(Whereabouts::Vendored);
        }
        if let Some(path) = repository.strip_prefix("file://") {
            let root = self.source.root.clone();
            let Some(folder) = self
                .context
                .tree(&root)
                .relative_to(&self.source.folder, path)
            else {
                let cause = format!("the dependency `{name}` {LEAVES_REPOSITORY}");
                return Err(self
                    .document
                    .source
                    .error_at(entry.get("repository").offset(), cause));
            };
            return Ok(Whereabouts::Elsewhere {
                root,
                folder,
                anchor: None,
            });
        }
        if self.is_turned_off(entry) {
            return Ok(if is_vendored {
                Whereabouts::Vendored
            } else {
                Whereabouts::LeftOut
            });
        }

        let remote = Remote::chart(repository, name, version);
        let download = if is_vendored {
            None
        } else {
            self.context.download(&remote)
        };
        let field = if entry.get("version").exists() {
            "version"
        } else {
            "name"
        };
        let spot = Spot {
            document: self.document.clone(),
            offset: entry.get(field).offset(),
            origin: None,
        };
        remotes.push(RemoteUse {
            is_read: is_vendored || download.is_some(),
            values: self.values.as_ref().map(|values| values_for(entry, values)),
            includes_crd_folder: !self.source.settings.skip_crds,
            ..RemoteUse::new(remote, "", spot.clone())
        });
        Ok(match download {
            Some(download) => Whereabouts::Elsewhere {
                root: download.root.clone(),
                folder: download.root.clone(),
                anchor: Some(spot),
            },
            None if is_vendored => Whereabouts::Vendored,
            None => Whereabouts::LeftOut,
        })
    }

    /// The lock file decides which version a range stands for.
    fn version<'n>(&'n self, entry: Node<'n>) -> &'n str {
        let written = entry.get("version").str();
        let is_same = |locked: &Node| {
            ["name", "repository"]
                .iter()
                .all(|field| locked.get(field).is(entry.get(field).str()))
        };
        let locked = self
            .lock
            .and_then(|lock| lock.root().get("dependencies").items().find(is_same));
        match locked.and_then(|locked| locked.get("version").filled()) {
            Some(version) if !is_exact(written) => version,
            _ => written,
        }
    }

    /// The first path of its `condition` that is set decides.
    fn is_turned_off(&self, entry: Node) -> bool {
        let Some(values) = &self.values else {
            return false;
        };
        let mut paths = entry.get("condition").str().split(',');
        paths
            .next()
            .is_some_and(|path| *helm_values::at(values, path.trim()) == false)
    }
}

fn is_exact(version: &str) -> bool {
    Remote::chart("", "", version).is_pinned()
}

/// A dependency gets the values under its alias or name, and the global ones.
fn values_for(entry: Node, parent_values: &Value) -> Value {
    let key = entry
        .get("alias")
        .filled()
        .unwrap_or(entry.get("name").str());
    let mut values = parent_values[key].clone();
    helm_values::merge(
        &mut values,
        serde_json::json!({"global": parent_values["global"].as_object().cloned().unwrap_or_default()}),
    );
    values
}

/// An archive of another version is what an earlier `helm dependency update` has left, and does not count.
fn is_vendored(tree: Tree, chart: &Path, name: &str, version: &str) -> bool {
    let fits = |found: &str| {
        !is_exact(version)
            || found.trim_start_matches('v') == version.trim_start_matches(['=', 'v'])
    };
    tree.entries(&chart.join("charts")).keys().any(|file| {
        let file = file.to_string_lossy();
        file == name || version_in(&file, name).is_some_and(fits)
    })
}

/// The version in the name of a file or folder such as `redis-1.2.3.tgz`, if that is the chart `name`.
fn version_in<'f>(file: &'f str, name: &str) -> Option<&'f str> {
    let version = file
        .strip_prefix(name)?
        .strip_prefix('-')?
        .trim_end_matches(".tgz");
    version
        .trim_start_matches('v')
        .starts_with(|first: char| first.is_ascii_digit())
        .then_some(version)
}

impl Dependencies {
    /// The folders of the dependencies that are not in the `charts` folder.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.all
            .iter()
            .filter_map(|dependency| match &dependency.whereabouts {
                Whereabouts::Elsewhere { folder, .. } => Some(folder.as_path()),
                _ => None,
            })
    }

    /// `layout` holds the chart's own files.
    pub fn lay_out(
        &self,
        layout: &mut Layout,
        home: &Arc<Home>,
        chart: &Path,
        context: &Context,
    ) -> Result<(), InputError> {
        let charts = home.place_of(&chart.join("charts"));
        let mut brought_in = Vec::new();
        for dependency in &self.all {
            let is_vendored = |other: &Dependency| {
                other.name == dependency.name && matches!(other.whereabouts, Whereabouts::Vendored)
            };
            if !self.all.iter().any(is_vendored) {
                let is_stale = |place: &Path| {
                    let file = place.file_name().unwrap_or_default().to_string_lossy();
                    place.parent() == Some(&charts) && version_in(&file, &dependency.name).is_some()
                };
                layout.parts.retain(|place, _| !is_stale(place));
            }
            // Several aliases of one chart share one copy.
            if let Whereabouts::Elsewhere {
                root,
                folder,
                anchor,
            } = &dependency.whereabouts
                && !brought_in.contains(&folder)
            {
                brought_in.push(folder);
                let place = charts.join(layout.new_name());
                let home = Arc::new(Home {
                    root: root.clone(),
                    path: folder.clone(),
                    place,
                    anchor: anchor.clone(),
                });
                layout.add_all(&home, folder, context)?;
            }
        }
        for (list, _) in LISTS {
            self.strike_out(layout, home, chart.join(list), context)?;
        }
        Ok(())
    }

    /// Helm renders a chart's own templates only once its list names nothing that is missing.
    fn strike_out(
        &self,
        layout: &mut Layout,
        home: &Arc<Home>,
        list: PathBuf,
        context: &Context,
    ) -> Result<(), InputError> {
        let listed = self.all.iter().filter(|dependency| dependency.list == list);
        let is_kept: Vec<bool> = listed
            .map(|dependency| !matches!(dependency.whereabouts, Whereabouts::LeftOut))
            .collect();
        if is_kept.contains(&false)
            && let Some(document) = first_document(home.tree(context), &list)?
        {
            let mut content = document.root().to_json();
            let mut is_next_kept = is_kept.into_iter();
            if let Some(entries) = content["dependencies"].as_array_mut() {
                entries.retain(|_| is_next_kept.next() == Some(true));
            }
            layout.add_rewritten(home, list, content.to_string());
        }
        Ok(())
    }
}
