//! Follows a kustomization to every file that its build can load, and refuses what would lead kustomize elsewhere.
//!
//! Kustomize then runs on a copy that holds only those files. Each kustomization in the copy is written from what was
//! checked here, so kustomize cannot read it differently. In it, a remote reference leads to the copy of its download,
//! or is left out, so kustomize never needs the network.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::file::{Kustomization, add_items, find};
use super::generators::{self, Replacement};
use super::references::{ChartEntry, Purpose, Reference, References};
use super::referrer::{Edits, Referrer};
use super::remote_reference;
use crate::argo::url::Url;
use crate::argo::{Remote, RemoteUse};
use crate::downloads::Download;
use crate::files::{FoundPath, LEAVES_REPOSITORY};
use crate::paths::{normalized, relative_text};
use crate::render::claims::Claims;
use crate::render::context::Context;
use crate::render::helm_values;
use crate::render::layout::{Home, Layout, MADE_UP_NAME};
use crate::render::unread::{SkipReason, Unread};
use crate::yaml::{self, InputError, Schemas, SourceText};

/// With one of these tags, kustomize could decode a string into a path that is not the text.
const DECODING_TAGS: [&str; 3] = ["!!binary", "!<", "%TAG"];

/// One kustomization of a closure, as its copy is to read.
pub struct Followed {
    pub home: Arc<Home>,
    pub folder: PathBuf,
    pub file: PathBuf,
    pub content: Value,
}

#[derive(Default)]
pub struct Closure {
    /// Each comes before those that it includes.
    pub kustomizations: Vec<Followed>,
    /// All other files.
    pub layout: Layout,
    /// The folders of the kustomizations.
    pub folders: BTreeSet<PathBuf>,
    /// The folders of the charts that are in the repository.
    pub charts: BTreeSet<PathBuf>,
    pub uses_helm: bool,
    /// Also if they are all left out.
    pub names_charts: bool,
    /// The remote sources of manifests. Those that are at hand count as read.
    pub remotes: Vec<RemoteUse>,
    /// The downloads that are not in the cache. The entries that need them are left out.
    pub left_out: Vec<Remote>,
    /// The kinds of the plugins that are left out.
    pub plugins: BTreeSet<String>,
    /// The first reason why it must not be built, or cannot be.
    pub obstacle: Option<Unread>,
    /// The first path that does not exist. Some fields only look like paths, so it may be no fault.
    pub missing: Option<InputError>,
}

/// What a closure is worked out for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Build,
    /// Only to learn what belongs to it, so nothing is asked of the cache.
    Survey,
}

struct Follower<'a> {
    context: &'a Context,
    aim: Aim,
    closure: Closure,
    /// The place of each kustomization that has been met.
    seen: BTreeSet<PathBuf>,
    /// The place of each plugin configuration that has been followed, with the folder that its paths start at.
    seen_plugins: BTreeSet<(PathBuf, PathBuf)>,
    /// By the root and the folder of a git base, so that one which includes itself comes to an end.
    bases: BTreeMap<(PathBuf, String), Arc<Home>>,
    pending: Vec<(Arc<Home>, Kustomization)>,
    /// What the kustomization at hand gains in place of its plugins, by field.
    additions: Vec<(&'static str, Value)>,
    /// A file that is made before the build, with its text.
    made_file: Option<&'a (PathBuf, String)>,
}

impl Closure {
    /// `repository` is the root of the one that the kustomization is in.
    pub fn of(
        kustomization: Kustomization,
        repository: &Path,
        context: &Context,
        aim: Aim,
    ) -> Self {
        Self::with_file(kustomization, repository, context, aim, None)
    }

    /// The same where a plugin writes a file before it calls kustomize.
    pub fn with_file(
        kustomization: Kustomization,
        repository: &Path,
        context: &Context,
        aim: Aim,
        made_file: Option<&(PathBuf, String)>,
    ) -> Self {
        let mut follower = Follower {
            context,
            aim,
            closure: Self::default(),
            seen: BTreeSet::new(),
            seen_plugins: BTreeSet::new(),
            bases: BTreeMap::new(),
            pending: Vec::new(),
            additions: Vec::new(),
            made_file,
        };
        follower.enqueue(&Home::of_repository(repository), kustomization);
        while let Some((home, mut next)) = follower.pending.pop() {
            let referrer = Referrer {
                document: &next.document,
                home: &home,
                folder: &next.folder,
            };
            let edits = follower.follow_all(References::of_kustomization(&next.content), referrer);
            edits.apply(&mut next.content);
            for (field, item) in follower.additions.drain(..) {
                add_items(&mut next.content, field, vec![item]);
            }
            follower.closure.kustomizations.push(Followed {
                home,
                folder: next.folder,
                file: next.file,
                content: next.content,
            });
        }
        follower.closure
    }

    /// The files that it names, and so not those of its charts.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let all = self.layout.parts.values().map(|part| &part.path);
        let parts = all.filter(|path| !self.charts.iter().any(|chart| path.starts_with(chart)));
        parts.chain(self.kustomizations.iter().map(|followed| &followed.file))
    }

    pub fn claim(&self, context: &Context, claims: &mut Claims) {
        for path in self.files().chain(&self.folders) {
            claims.own(path);
        }
        for chart in &self.charts {
            claims.own(chart);
            claims.cover_chart(self.kustomizations[0].home.tree(context), chart);
        }
    }

    /// The layout with the kustomizations in it.
    pub fn into_layout(mut self) -> Layout {
        for Followed {
            home,
            file,
            content,
            ..
        } in self.kustomizations
        {
            self.layout.add_rewritten(&home, file, content.to_string());
        }
        self.layout
    }
}

impl Follower<'_> {
    fn enqueue(&mut self, home: &Arc<Home>, kustomization: Kustomization) {
        if self.seen.insert(home.place_of(&kustomization.folder)) {
            self.closure.folders.insert(kustomization.folder.clone());
            self.pending.push((home.clone(), kustomization));
        }
    }

    /// Following goes on after an obstacle, so that all files are known to belong to this source.
    fn follow_all(&mut self, references: References, referrer: Referrer) -> Edits {
        if references.is_ambiguous {
            self.note(
                referrer
                    .error("", "has two keys that differ only in their case")
                    .into(),
            );
        }
        let mut edits = Edits::default();
        for reference in &references.paths {
            if let Err(obstacle) = self.follow(reference, referrer, &mut edits) {
                self.note(obstacle);
            }
        }
        self.closure.names_charts |= !references.charts.is_empty();
        for chart in &references.charts {
            if let Err(obstacle) = self.follow_chart(chart, referrer, &mut edits) {
                self.note(obstacle);
            }
        }
        edits
    }

    fn note(&mut self, obstacle: Unread) {
        self.closure.obstacle.get_or_insert(obstacle);
    }

    fn follow(
        &mut self,
        reference: &Reference,
        referrer: Referrer,
        edits: &mut Edits,
    ) -> Result<(), Unread> {
        let is_plugin = reference.purpose == Purpose::PluginConfiguration;
        let tree = referrer.home.tree(self.context);
        // Only the copy has such a name, so what it leads to there has not been checked.
        if reference.text.contains(MADE_UP_NAME) {
            return Err(referrer
                .error(
                    &reference.pointer,
                    format!(
                        "a path must not contain `{MADE_UP_NAME}`, which wavelint reserves for \
                         itself"
                    ),
                )
                .into());
        }
        if is_plugin && is_inline(&reference.text) {
            // Kustomize takes the text for a path if it is no valid configuration.
            if tree
                .relative_to(referrer.folder, &reference.text)
                .is_none_or(|path| tree.exists(&path))
            {
                return Err(referrer
                    .error(
                        &reference.pointer,
                        "can be read both as an inline plugin configuration and as a path",
                    )
                    .into());
            }
            let source = SourceText::from_text(&*referrer.document.source.name, &*reference.text);
            match self.follow_plugin_text(&Arc::new(source), referrer)? {
                Some(text) if text.is_empty() => edits.leave_out(&reference.pointer),
                Some(text) => edits.replace(reference, &text),
                None => {}
            }
            return Ok(());
        }
        let Some((home, path)) = self.locate(reference, referrer, edits)? else {
            return Ok(());
        };
        let tree = home.tree(self.context);
        if is_plugin {
            return self.follow_plugin(&home, &path, referrer);
        }
        if reference.purpose == Purpose::Resources && find(tree, &path).is_some() {
            if !self.seen.contains(&home.place_of(&path)) {
                self.closure.folders.insert(path.clone());
                self.enqueue(&home, Kustomization::read(tree, &path)?);
            }
        } else if tree.is_file(&path) {
            self.closure.layout.add(&home, path);
        } else if reference.purpose == Purpose::Resources {
            let cause = format!("`{}` has no kustomization file", shown(&reference.text));
            self.closure
                .missing
                .get_or_insert(referrer.error(&reference.pointer, cause));
        }
        Ok(())
    }

    /// What a reference leads to. None for one that is left out, missing, or no path at all.
    fn locate(
        &mut self,
        reference: &Reference,
        referrer: Referrer,
        edits: &mut Edits,
    ) -> Result<Option<(Arc<Home>, PathBuf)>, Unread> {
        let text = &reference.text;
        let tree = referrer.home.tree(self.context);
        let path = normalized(&referrer.folder.join(text));
        if let Some((file, text)) = self.made_file.filter(|(file, _)| *file == path) {
            self.closure
                .layout
                .add_rewritten(referrer.home, file.clone(), text.clone());
            return Ok(None);
        }
        // What is meant as a patch or as the value of a Secret can end up in the place of a path.
        let may_be_secret = is_inline(text)
            || reference.pointer.to_lowercase().starts_with("/secret")
            || !reference.prefix.is_empty()
            || text.contains('=');
        let subject = if may_be_secret {
            "this path".into()
        } else {
            format!("`{text}`")
        };
        // Kustomize takes a URL for one even if a folder has that name.
        if !is_inline(text)
            && let Some((remote, folder)) = remote_reference::parse(text, reference.purpose)
        {
            let found = self.bring_in(remote, &folder, reference, referrer)?;
            match &found {
                Some((home, path)) => edits.replace(
                    reference,
                    &format!(
                        "./{}",
                        relative_text(&home.place_of(path), &referrer.place())
                    ),
                ),
                None => edits.leave_out(&reference.pointer),
            }
            return Ok(found);
        }
        if tree.relative_to(referrer.folder, text).is_none() {
            return Err(referrer
                .error(&reference.pointer, format!("{subject} {LEAVES_REPOSITORY}"))
                .into());
        }
        if let Some(submodule) = tree.absent_submodule(&path) {
            return Err(Unread::skipped(
                SkipReason::NotCheckedOut,
                tree.name(&submodule),
            ));
        }
        if tree.is_never_committed(&path) {
            let cause = format!(
                "git ignores {}, so Argo CD will not have it",
                tree.name(&path)
            );
            return Err(referrer.error(&reference.pointer, cause).into());
        }
        if tree.exists(&path) {
            return Ok(Some((referrer.home.clone(), path)));
        }
        if !is_inline(text) {
            self.closure.missing.get_or_insert(
                referrer.error(&reference.pointer, format!("{subject} does not exist")),
            );
        }
        Ok(None)
    }

    /// Gives a remote file or folder a place in the copy. None if it is not at hand.
    fn bring_in(
        &mut self,
        remote: Remote,
        folder: &str,
        reference: &Reference,
        referrer: Referrer,
    ) -> Result<Option<(Arc<Home>, PathBuf)>, Unread> {
        let refuse = |cause: &str| {
            referrer.error(
                &reference.pointer,
                format!("`{}` {cause}", shown(&reference.text)),
            )
        };
        if Url::parse(remote.url()).scheme.eq_ignore_ascii_case("file") {
            return Err(refuse(LEAVES_REPOSITORY).into());
        }
        let spot = referrer.spot(&reference.pointer);
        let is_git = matches!(remote, Remote::Git { .. });
        let mapped = self
            .context
            .options
            .mapped_folder(remote.url())
            .filter(|_| is_git);
        let download = if mapped.is_none() {
            self.download(&remote)
        } else {
            None
        };
        if reference.purpose == Purpose::Resources {
            let is_read = mapped.is_some() || download.is_some();
            self.closure.remotes.push(RemoteUse {
                is_read,
                ..RemoteUse::new(remote, folder, spot.clone())
            });
        }
        let Some(root) = mapped
            .or(download.as_ref().map(|download| &download.root))
            .cloned()
        else {
            return Ok(None);
        };
        let name = self.closure.layout.new_name();
        let anchor = download.is_some().then_some(spot);

        if let Some(download) = download.filter(|_| !is_git) {
            // A file has to lie below its kustomization, and a generator makes a key of its name.
            let file_name = Url::parse(&reference.text)
                .path
                .rsplit('/')
                .next()
                .filter(|name| !name.is_empty() && !name.starts_with('.') && !name.contains('\\'));
            let place = referrer
                .place()
                .join(name)
                .join(file_name.unwrap_or("file"));
            let path = download.only_file();
            return Ok(Some((
                Arc::new(Home {
                    root,
                    path: path.clone(),
                    place,
                    anchor,
                }),
                path,
            )));
        }
        let tree = self.context.tree(&root);
        let path = tree
            .relative_to(&root, folder)
            .ok_or_else(|| refuse(LEAVES_REPOSITORY))?;
        if let Some(submodule) = tree.absent_submodule(&path) {
            return Err(Unread::skipped(
                SkipReason::NotCheckedOut,
                tree.name(&submodule),
            ));
        }
        let new_home = || {
            Arc::new(Home {
                root: root.clone(),
                path: root.clone(),
                place: name.into(),
                anchor,
            })
        };
        let home = self
            .bases
            .entry((root.clone(), folder.into()))
            .or_insert_with(new_home);
        Ok(Some((home.clone(), path)))
    }

    fn download(&mut self, remote: &Remote) -> Option<Arc<Download>> {
        let download = if self.aim == Aim::Build {
            self.context.download(remote)
        } else {
            None
        };
        if download.is_none() {
            self.closure.left_out.push(remote.clone());
        }
        download
    }

    fn follow_chart(
        &mut self,
        chart: &ChartEntry,
        referrer: Referrer,
        edits: &mut Edits,
    ) -> Result<(), Unread> {
        let tree = referrer.home.tree(self.context);
        // Kustomize also writes a file that is named after the chart, before helm is called.
        let is_plain_name = !chart.name.contains("../") && !chart.name.contains("..\\");
        let folders = tree
            .relative_to(referrer.folder, chart.folder())
            .zip(tree.relative_to(referrer.folder, chart.home()));
        let Some((folder, chart_home)) = folders.filter(|_| is_plain_name) else {
            let cause = format!(
                "the folder of the chart `{}` {LEAVES_REPOSITORY}",
                chart.name
            );
            return Err(referrer.error(&chart.pointer, cause).into());
        };
        let is_vendored = tree.is_folder(&folder);
        if is_vendored {
            self.closure
                .layout
                .add_all(referrer.home, &folder, self.context)?;
            self.closure.charts.insert(folder);
        }
        if !chart.repository.is_empty() {
            let remote = Remote::chart(&chart.repository, &chart.name, &chart.version);
            let spot = referrer.spot(&chart.version_pointer());
            let download = if is_vendored {
                None
            } else {
                self.download(&remote)
            };
            if let Some(download) = &download {
                let name = self.closure.layout.new_name();
                let place = referrer.home.place_of(&chart_home).join(&name);
                let root = &download.root;
                let home = Arc::new(Home {
                    root: root.clone(),
                    path: root.clone(),
                    place,
                    anchor: Some(spot.clone()),
                });
                self.closure.layout.add_all(&home, root, self.context)?;
                edits.make_local(chart, name);
            } else if !is_vendored {
                edits.leave_out(&chart.pointer);
            }
            self.closure.remotes.push(RemoteUse {
                is_read: !edits.leaves_out(&chart.pointer),
                values: self.values_of(chart, referrer),
                includes_crd_folder: chart.includes_crds,
                namespace: chart.namespace.clone(),
                ..RemoteUse::new(remote, "", spot)
            });
        }
        self.closure.uses_helm |= !edits.leaves_out(&chart.pointer);
        Ok(())
    }

    /// None if a values file is remote or cannot be read.
    fn values_of(&self, chart: &ChartEntry, referrer: Referrer) -> Option<Value> {
        let root = &referrer.home.root;
        let read = |name: &String| {
            let path = referrer
                .home
                .tree(self.context)
                .find(referrer.folder, name)?;
            helm_values::of_file(
                &FoundPath {
                    boundary: root.clone(),
                    root: root.clone(),
                    path,
                },
                self.context,
            )
        };
        let mut values = chart.values_file.as_ref().map_or(Some(Value::Null), read)?;
        helm_values::merge(&mut values, chart.inline_values.clone());
        for name in &chart.further_values_files {
            helm_values::merge(&mut values, read(name)?);
        }
        Some(values)
    }

    /// `path` is a file of configurations, or a kustomization that gathers such files. Their own paths start at the
    /// folder of `user`.
    fn follow_plugin(
        &mut self,
        home: &Arc<Home>,
        path: &Path,
        user: Referrer,
    ) -> Result<(), Unread> {
        if !self
            .seen_plugins
            .insert((home.place_of(path), user.place()))
        {
            return Ok(());
        }
        let tree = home.tree(self.context);
        if tree.is_file(path) {
            self.closure.layout.add(home, path.into());
            if let Some(text) = self.follow_plugin_text(&tree.read_source(path)?, user)? {
                self.closure.layout.add_rewritten(home, path.into(), text);
            }
            return Ok(());
        }
        let gatherer = Kustomization::read(tree, path)?;
        let references = References::of_kustomization(&gatherer.content).paths;
        let is_remote = |reference: &Reference| {
            remote_reference::parse(&reference.text, reference.purpose).is_some()
        };
        if !gatherer.only_gathers() || references.iter().any(is_remote) {
            // What it makes the configurations load cannot be known before it is built.
            self.note(Unread::skipped(
                SkipReason::Plugin,
                "a kustomization that builds the configuration of plugins",
            ));
        }
        let referrer = Referrer {
            document: &gatherer.document,
            home,
            folder: path,
        };
        for reference in references
            .iter()
            .filter(|reference| reference.purpose == Purpose::Resources && !is_remote(reference))
        {
            if let Some((home, part)) = self.locate(reference, referrer, &mut Edits::default())? {
                self.follow_plugin(&home, &part, user)?;
            }
        }
        self.enqueue(home, gatherer);
        Ok(())
    }

    /// Returns the text that the copy needs, if that is another.
    fn follow_plugin_text(
        &mut self,
        source: &Arc<SourceText>,
        user: Referrer,
    ) -> Result<Option<String>, Unread> {
        if let Some(offset) = DECODING_TAGS
            .into_iter()
            .find_map(|tag| source.text().find(tag))
        {
            return Err(source
                .error_at(
                    offset,
                    "a YAML tag in the configuration of a plugin is not supported",
                )
                .into());
        }
        let mut text = String::new();
        let mut is_edited = false;
        for document in yaml::parse(source, Schemas::Keep)? {
            let mut content = document.root().to_json();
            let references = References::of_plugin_configuration(&content);
            if references.has_external_plugin {
                self.replace_plugin(&content, user);
                is_edited = true;
                continue;
            }
            let edits = self.follow_all(
                references,
                Referrer {
                    document: &document,
                    ..user
                },
            );
            is_edited |= !edits.is_empty();
            if !edits.leaves_out_anything() {
                edits.apply(&mut content);
                text += &format!("---\n{content}\n");
            }
        }
        Ok(is_edited.then_some(text))
    }

    /// No plugin is run. One that only decrypts has its files read in its place, and any other is left out.
    fn replace_plugin(&mut self, configuration: &Value, user: Referrer) {
        let tree = user.home.tree(self.context);
        let Some(replacements) = generators::replacements(
            configuration,
            tree,
            user.folder,
            &self.context.setup.secret_tools,
        ) else {
            self.closure
                .plugins
                .insert(configuration["kind"].as_str().unwrap_or("").into());
            return;
        };
        for replacement in replacements {
            self.additions.push(match replacement {
                Replacement::Secret(item) => ("secretGenerator", item),
                Replacement::Manifests(path, text) => {
                    let name = format!("{}.yaml", self.closure.layout.new_name());
                    let home = Home {
                        root: user.home.root.clone(),
                        path: path.clone(),
                        place: user.place().join(&name),
                        anchor: user.home.anchor.clone(),
                    };
                    self.closure
                        .layout
                        .add_rewritten(&Arc::new(home), path, text);
                    ("resources", name.into())
                }
            });
        }
    }
}

/// Whether the text is YAML itself, and not the path of a file.
fn is_inline(text: &str) -> bool {
    text.contains('\n') || text.contains(": ") || text.starts_with('{')
}

/// A reference without any credential.
fn shown(text: &str) -> String {
    if text.contains([':', '?']) {
        Url::parse(text).shown()
    } else {
        text.into()
    }
}
