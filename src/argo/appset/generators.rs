//! Runs the generators that need no cluster: list, git, matrix and merge.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::GitFiles;
use super::parameters::{Parameters, fill, flatten, normalized, substitute};
use crate::kube::{Labels, Object, Selector};
use crate::yaml::{self, Node, Schemas};

/// A matrix is not expanded beyond this many Applications.
const MAX_APPLICATIONS: usize = 20_000;

const EMPTY_GENERATOR: &str = "a generator is empty";
const OTHER_REPOSITORY: &str = "its git generator reads another repository";

/// The language of a set's templates, which decides what the git generator calls its parameters.
#[derive(Clone, Copy, Debug)]
enum TemplateStyle {
    /// The default, in which `{{path}}` is the directory.
    Simple,
    /// With `goTemplate: true`, in which `{{.path.path}}` is the directory.
    Go,
}

/// A directory or file that a git generator found.
#[derive(Clone, Copy, Debug)]
struct GitMatch<'p> {
    /// The directory itself, or the one that holds the file.
    directory: &'p str,
    /// Empty for a directory.
    file_name: &'p str,
}

impl<'p> GitMatch<'p> {
    fn directory(path: &'p str) -> Self {
        Self {
            directory: path,
            file_name: "",
        }
    }

    fn file(path: &'p str) -> Self {
        let (directory, file_name) = path.rsplit_once('/').unwrap_or((".", path));
        Self {
            directory,
            file_name,
        }
    }
}

/// Runs the generators of one ApplicationSet.
pub struct GeneratorRunner<'r> {
    repository: &'r dyn GitFiles,
    style: TemplateStyle,
}

impl fmt::Debug for GeneratorRunner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeneratorRunner")
            .field("style", &self.style)
            .finish_non_exhaustive()
    }
}

impl<'r> GeneratorRunner<'r> {
    pub fn new(set: &Object, repository: &'r dyn GitFiles) -> Self {
        let style = if set.at("spec.goTemplate").is_true() {
            TemplateStyle::Go
        } else {
            TemplateStyle::Simple
        };
        Self { repository, style }
    }

    /// The parameters of each Application that `generator` gives, or why they cannot be known.
    pub fn generate(&self, generator: Node) -> Result<Vec<Parameters>, String> {
        let Some((kind, settings)) = generator.entries().find(|(key, _)| !key.is("selector"))
        else {
            return Err(EMPTY_GENERATOR.into());
        };
        let mut results = match kind.str() {
            "list" if settings.get("elementsYaml").is_null() => list(settings),
            "git" => self.git(settings)?,
            "matrix" => self.matrix(settings)?,
            "merge" => self.merge(settings)?,
            other => {
                return Err(format!(
                    "its `{other}` generator needs a cluster or a service"
                ));
            }
        };
        let selector = Selector::of(generator.get("selector"));
        results.retain(|parameters| selector.matches(&as_labels(parameters)));
        Ok(results)
    }

    /// The results for the matching paths, in order of path. An exclusion wins wherever it is listed.
    fn git(&self, settings: Node) -> Result<Vec<Parameters>, String> {
        let url = settings.get("repoURL").str();
        let revision = settings.get("revision").str();
        let mut results_by_path = BTreeMap::new();
        let mut excluded_paths = Vec::new();

        for rule in settings.get("directories").items() {
            let paths = self
                .repository
                .directories(url, revision, rule.get("path").str());
            for path in paths.ok_or(OTHER_REPOSITORY)? {
                if rule.get("exclude").is_true() {
                    excluded_paths.push(path);
                    continue;
                }
                let mut parameters = Parameters::new();
                self.add_git_parameters(&mut parameters, settings, GitMatch::directory(&path));
                results_by_path.insert(path, vec![parameters]);
            }
        }
        for rule in settings.get("files").items() {
            let files = self.repository.files(url, revision, rule.get("path").str());
            for (path, content) in files.ok_or(OTHER_REPOSITORY)? {
                if rule.get("exclude").is_true() {
                    excluded_paths.push(path);
                    continue;
                }
                let results = self.results_for_file(settings, &path, &content);
                results_by_path.insert(path, results);
            }
        }

        for path in &excluded_paths {
            results_by_path.remove(path);
        }
        Ok(results_by_path.into_values().flatten().collect())
    }

    /// A file that holds a list gives one result for each item, and any other file gives one.
    fn results_for_file(&self, settings: Node, path: &str, content: &Value) -> Vec<Parameters> {
        let mut results = match content {
            Value::Array(items) => items.iter().map(flatten).collect(),
            _ => vec![flatten(content)],
        };
        for parameters in &mut results {
            self.add_git_parameters(parameters, settings, GitMatch::file(path));
        }
        results
    }

    /// Adds the parameters that describe the path, and then the generator's `values`, which may use them.
    fn add_git_parameters(&self, parameters: &mut Parameters, settings: Node, found: GitMatch) {
        let prefix = match settings.get("pathParamPrefix").filled() {
            Some(prefix) => format!("{prefix}.path"),
            None => "path".into(),
        };
        let directory_name = match self.style {
            TemplateStyle::Simple => prefix.clone(),
            TemplateStyle::Go => format!("{prefix}.path"),
        };
        parameters.insert(directory_name, found.directory.into());

        let basename = found.directory.rsplit('/').next().unwrap_or("");
        for (name, value) in [("basename", basename), ("filename", found.file_name)] {
            parameters.insert(format!("{prefix}.{name}"), value.into());
            parameters.insert(format!("{prefix}.{name}Normalized"), normalized(value));
        }
        for (position, segment) in found.directory.split('/').enumerate() {
            let name = match self.style {
                TemplateStyle::Simple => format!("{prefix}[{position}]"),
                TemplateStyle::Go => format!("{prefix}.segments.{position}"),
            };
            parameters.insert(name, segment.into());
        }
        for (key, value) in settings.get("values").entries() {
            let filled = fill(value.str(), parameters);
            parameters.insert(format!("values.{}", key.str()), filled);
        }
    }

    /// Every combination of the results of two generators. Where both set a parameter, the first wins.
    fn matrix(&self, settings: Node) -> Result<Vec<Parameters>, String> {
        let generators: Vec<_> = settings.get("generators").items().collect();
        let [first, second] = generators[..] else {
            return Err("a matrix generator needs exactly two generators".into());
        };
        let mut results = Vec::new();
        for outer in self.generate(first)? {
            for mut combined in self.generate_with(second, &outer)? {
                combined.extend(outer.clone());
                results.push(combined);
            }
            if results.len() > MAX_APPLICATIONS {
                return Err(format!(
                    "it generates more than {MAX_APPLICATIONS} Applications"
                ));
            }
        }
        Ok(results)
    }

    /// Runs the second generator of a matrix, whose settings may use the `outer` parameters of the first.
    fn generate_with(
        &self,
        generator: Node,
        outer: &Parameters,
    ) -> Result<Vec<Parameters>, String> {
        let filled = substitute(&generator.to_json(), outer).to_string();
        let documents = yaml::parse_text(filled, Schemas::Keep).map_err(|error| error.cause)?;
        let document = documents.first().ok_or(EMPTY_GENERATOR)?;
        self.generate(document.root())
    }

    /// The results of the first generator, each updated by the later results that agree with it on the merge keys.
    fn merge(&self, settings: Node) -> Result<Vec<Parameters>, String> {
        let merge_keys: Vec<_> = settings.get("mergeKeys").texts().collect();
        let mut generators = settings.get("generators").items();
        let base = generators.next().ok_or("a merge generator is empty")?;
        let mut results = self.generate(base)?;
        for generator in generators {
            for update in self.generate(generator)? {
                for parameters in &mut results {
                    if agree_on(&merge_keys, parameters, &update) {
                        parameters.extend(update.clone());
                    }
                }
            }
        }
        Ok(results)
    }
}

/// One result for each element of a list generator.
fn list(settings: Node) -> Vec<Parameters> {
    let elements = settings.get("elements").items();
    elements
        .map(|element| flatten(&element.to_json()))
        .collect()
}

fn agree_on(keys: &[&str], first: &Parameters, second: &Parameters) -> bool {
    keys.iter().all(|&key| first.get(key) == second.get(key))
}

/// A generator's selector treats parameters as labels.
fn as_labels(parameters: &Parameters) -> Labels<'_> {
    let mut pairs = Vec::new();
    for (name, value) in parameters {
        pairs.push((name.as_str(), value.as_str()));
    }
    Labels(pairs)
}
