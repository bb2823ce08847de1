//! Reads the Jsonnet files of a directory source.
//!
//! No evaluator limits its own time and memory, so wavelint starts itself for that, as it would kustomize. That process
//! is given a copy of the files that the imports lead to, and can import nothing else.

mod evaluator;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, io};

use regex_lite::Regex;

use super::claims::Claims;
use super::context::Context;
use super::layout::{Home, Layout};
use super::materials::Materials;
use super::sources::DirectorySource;
use super::tools::{Complaint, ComplaintKind, RenderJob, Rendered, Renderer, ToolOutput};
use super::unread::Unread;
use crate::kube::{Object, Origin};
use crate::memo::Lazy;
use crate::programs::process::{self, Exit};
use crate::yaml::InputError;
use evaluator::{Failure, PROGRAM_MARK, TASK_FILE, Task, VARIABLE};

pub use evaluator::act_as_jsonnet;

/// A path in an import is always a literal.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bimport(str|bin)?\s*@?(?:"([^"\n]*)"|'([^'\n]*)')"#)
        .expect("the pattern is valid")
});

pub fn read(
    source: &DirectorySource,
    programs: &[PathBuf],
    context: &Context,
    renderer: &Renderer,
    claims: &mut Claims,
) -> Result<Vec<Object>, Unread> {
    claims.own_all(programs.iter().cloned());
    let tree = context.tree(&source.root);
    let home = Home::of_repository(&source.root);
    let settings = &source.settings.jsonnet;
    let mut layout = Layout::default();
    let mut task = Task {
        programs: programs.iter().map(|file| home.place_of(file)).collect(),
        imports: BTreeMap::new(),
        settings: settings.clone(),
    };

    let libraries = settings
        .libraries
        .iter()
        .rev()
        .filter_map(|library| tree.relative_to(&source.root, library.trim_start_matches('/')));
    let search_path: Vec<PathBuf> = libraries.chain([source.folder.clone()]).collect();
    let mut pending = programs.to_vec();
    while let Some(file) = pending.pop() {
        let Entry::Vacant(entry) = task.imports.entry(home.place_of(&file)) else {
            continue;
        };
        let imports = entry.insert(BTreeMap::new());
        for import in IMPORT.captures_iter(&String::from_utf8_lossy(&tree.read(&file)?)) {
            let written = import
                .get(2)
                .or(import.get(3))
                .map_or("", |path| path.as_str());
            let folders = file
                .parent()
                .into_iter()
                .chain(search_path.iter().map(PathBuf::as_path));
            // What is not found is a fault only if it is evaluated.
            let Some(found) = folders
                .filter_map(|folder| tree.relative_to(folder, written))
                .find(|path| tree.is_file(path))
            else {
                continue;
            };
            imports.insert(written.into(), home.place_of(&found));
            pending.extend(import.get(1).is_none().then(|| found.clone()));
            claims.own(&found);
            layout.add(&home, found);
        }
        layout.add(&home, file);
    }

    let materials = Materials::read(layout, tree, context)?;
    let recipe = serde_json::to_string(&task)
        .map_err(|error| InputError::new(tree.name(&source.folder), error))?;
    let job = RenderJob {
        name: tree.name(&source.folder),
        tool_name: "Jsonnet",
        tools: Vec::new(),
        uses_helm: false,
        materials: &materials,
        folder: home.place_of(&source.folder),
        recipe,
        parameters: Vec::new(),
    };
    let mut objects = job.objects(renderer.output(&job, |scratch| evaluate(&job, scratch))?)?;
    for object in &mut objects {
        let name = object
            .document
            .text()
            .lines()
            .find_map(|line| line.strip_prefix(PROGRAM_MARK))
            .and_then(|position| {
                materials.name_of(task.programs.get(position.parse::<usize>().ok()?)?)
            });
        object.origin = name.map(|name| Lazy::from(Origin::File(name)));
    }
    Ok(objects)
}

fn evaluate(job: &RenderJob, scratch: &Path) -> io::Result<ToolOutput> {
    fs::write(scratch.join(TASK_FILE), &job.recipe)?;
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(scratch).env(VARIABLE, "1");
    let exit = process::render(command, job.materials.rendering.timeout).map_err(|error| {
        match error.kind() {
            io::ErrorKind::TimedOut => io::Error::other(format!(
                "Jsonnet did not finish within {} s; raise --render-timeout",
                job.materials.rendering.timeout.as_secs()
            )),
            _ => io::Error::other(
                "Jsonnet takes more memory, or gives more text, than wavelint allows",
            ),
        }
    })?;
    match exit {
        Exit::Succeeded(yaml) => Ok(Ok(Rendered::of(yaml))),
        Exit::Failed(printed) => {
            let Failure {
                place,
                line,
                cause,
                message,
            } = serde_json::from_str(&printed)
                .map_err(|_| io::Error::other("the Jsonnet evaluator stopped"))?;
            Ok(Err(Complaint {
                kind: ComplaintKind::Other,
                printed: format!("{cause} {message}"),
                cause,
                place,
                line,
                is_repeatable: true,
            }))
        }
    }
}
