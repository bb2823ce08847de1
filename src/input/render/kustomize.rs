//! Builds a kustomization in a temporary copy, with an Application's overrides edited in as Argo CD does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::{Job, Refusal, Renderer, copy_files, files_under, run};
use crate::input::Reason;
use crate::input::files::{Content, normalized, read_found, relative};
use crate::input::kustomization::{self, Kustomization};
use crate::kube::pod::split_image;
use crate::kube::{Object, Origin};
use crate::yaml::InputError;

const ORIGIN: &str = "config.kubernetes.io/origin";

impl Renderer<'_> {
    pub fn kustomize(
        &self,
        folder: &Path,
        overrides: &Value,
        base: &Path,
    ) -> Result<Vec<Object>, Refusal> {
        if self.settings.is_none() {
            return Err(Refusal::Skipped(Reason::NotRendered, String::new()));
        }
        let mut root = Kustomization::read(folder, self.namer)?;
        root.add_references(
            &json!({"components": overrides["components"], "patches": overrides["patches"]}),
            folder,
            self.namer,
        );
        let (file, content) = (root.file.clone(), edited(root.content.clone(), overrides));
        let closure = self.closure(root, base)?;
        let settings = self.permit(closure.remote.as_deref())?;
        let job = Job {
            name: self.namer.name(folder),
            tool: self.tool(&["kustomize", "kubectl"])?,
            base,
            recipe: format!(
                "{:?} {content} {}",
                relative(folder, base),
                settings.may_load_outside_root
            ),
            is_remote: closure.remote.is_some(),
            files: closure.files,
        };
        if closure.uses_helm {
            self.tool(&["helm"])?;
        }
        let rendered = self.render(&job, settings, |scratch| {
            copy_files(&job, scratch)?;
            std::fs::write(scratch.join(relative(&file, base)), content.to_string())?;
            let mut command = Command::new(&job.tool);
            command.arg(
                if job.tool.file_stem().is_some_and(|name| name == "kubectl") {
                    "kustomize"
                } else {
                    "build"
                },
            );
            command.args(closure.uses_helm.then_some("--enable-helm"));
            command.args(
                settings
                    .may_load_outside_root
                    .then_some("--load-restrictor=LoadRestrictionsNone"),
            );
            command.arg(scratch.join(relative(folder, base)));
            run(command, settings)
        });
        match rendered {
            Err(Refusal::Failed(error)) if error.cause.contains("plugin") => Err(Refusal::Skipped(
                Reason::Plugin,
                "a kustomize plugin".into(),
            )),
            rendered => Ok(self.with_origins(rendered?, folder, &file)),
        }
    }

    fn closure(&self, root: Kustomization, base: &Path) -> Result<Closure, InputError> {
        let (mut closure, mut seen, mut pending) =
            (Closure::default(), BTreeSet::new(), vec![root]);
        while let Some(next) = pending.pop() {
            let charts = next.content["helmCharts"]
                .as_array()
                .map_or(&[][..], Vec::as_slice);
            // Kustomize hands these to helm as they are.
            let mut values = charts
                .iter()
                .filter_map(Value::as_object)
                .flat_map(|chart| chart.values())
                .filter_map(Value::as_str);
            if values.any(|value| value.starts_with('-')) {
                return Err(InputError::new(
                    self.namer.name(&next.file),
                    "a value in helmCharts starts with `-`, and helm would take it for a flag",
                ));
            }
            closure.uses_helm |= !charts.is_empty();
            closure.remote = closure.remote.or(next.remote);
            closure.files.insert(next.file);
            for path in next
                .local
                .into_iter()
                .filter(|path| path.starts_with(base) && seen.insert(path.clone()))
            {
                match kustomization::find(&path) {
                    Some(_) => pending.push(Kustomization::read(&path, self.namer)?),
                    None => closure.files.extend(files_under(&path, base, usize::MAX)),
                }
            }
        }
        Ok(closure)
    }

    fn with_origins(
        &self,
        mut objects: Vec<Object>,
        folder: &Path,
        own_file: &Path,
    ) -> Vec<Object> {
        let mut files: HashMap<PathBuf, Content> = HashMap::default();
        for object in &mut objects {
            let field = |name| {
                object
                    .annotations()
                    .get(ORIGIN)
                    .str()
                    .lines()
                    .find_map(|line| line.strip_prefix(name))
            };
            let named = field("path: ")
                .or(field("configuredIn: "))
                .map(|path| normalized(&folder.join(path)));
            let file = named
                .filter(|file| field("repo: ").is_none() && file.is_file())
                .unwrap_or(own_file.into());
            let written = match files
                .entry(file.clone())
                .or_insert_with(|| read_found(&file, self.namer))
            {
                Content::Manifests(written) => &written[..],
                _ => &[],
            };
            // A prefix or suffix may have been added to the name.
            let is_source = |source: &&Object| {
                source.written.kind == object.written.kind
                    && object.written.name.contains(&*source.written.name)
            };
            let source = written.iter().filter(is_source).max_by_key(|it| {
                (
                    it.written.name.len(),
                    it.written.namespace == object.written.namespace,
                )
            });
            object.origin = Some(Arc::new(
                source
                    .cloned()
                    .map_or_else(|| Origin::File(self.namer.name(&file)), Origin::Manifest),
            ));
        }
        objects
    }
}

#[derive(Default)]
struct Closure {
    files: BTreeSet<PathBuf>,
    remote: Option<String>,
    uses_helm: bool,
}

fn edited(mut content: Value, overrides: &Value) -> Value {
    for field in [
        "namePrefix",
        "nameSuffix",
        "namespace",
        "commonLabels",
        "commonAnnotations",
    ] {
        if !overrides[field].is_null() {
            crate::argo::appset::overlay(&mut content[field], overrides[field].clone());
        }
    }
    let listed = |field: &str| overrides[field].as_array().cloned().unwrap_or_default();
    let images = listed("images")
        .iter()
        .filter_map(Value::as_str)
        .map(image_override)
        .collect();
    let count = |it: &Value| {
        it["count"]
            .as_str()
            .and_then(|text| text.parse::<i64>().ok())
            .map_or(it["count"].clone(), Value::from)
    };
    let replicas = listed("replicas")
        .iter()
        .map(|it| json!({"name": it["name"], "count": count(it)}))
        .collect();
    let lists = [
        ("images", images),
        ("replicas", replicas),
        ("patches", listed("patches")),
        ("components", listed("components")),
    ];
    for (field, added) in lists
        .into_iter()
        .chain([("buildMetadata", vec![json!("originAnnotations")])])
        .filter(|(_, added)| !added.is_empty())
    {
        let mut items = content[field].as_array().cloned().unwrap_or_default();
        items.retain(|old| {
            !added
                .iter()
                .any(|new| new == old || (new["name"].is_string() && new["name"] == old["name"]))
        });
        content[field] = items.into_iter().chain(added).collect();
    }
    content
}

/// `name=new:tag` or `name:tag`.
fn image_override(text: &str) -> Value {
    let (name, image) = text.split_once('=').unwrap_or((split_image(text).0, text));
    let (new_name, tag) = split_image(image);
    json!({"name": name, "newName": new_name, "newTag": tag})
}
