//! The git generator.

use std::collections::BTreeMap;

use serde_json::Value;

use super::obstacle::{Expanded, Obstacle};
use super::parameters::{Parameters, Style};
use crate::argo::SetFault;
use crate::argo::application::is_default_branch;
use crate::go_template::normalized_name;
use crate::yaml::Node;

/// What a git generator sees. Paths are relative to the repository's root.
///
/// Both methods return `None` if `url` is that of another repository, which has not been fetched.
pub trait GitFiles {
    /// The paths of the directories that match `pattern`.
    fn directories(&self, url: &str, revision: &str, pattern: &str) -> Option<Vec<String>>;
    /// The path of each file that matches `pattern`, and its content if that is YAML.
    fn files(
        &self,
        url: &str,
        revision: &str,
        pattern: &str,
    ) -> Option<Vec<(String, Option<Value>)>>;
}

/// The results in order of path. Files count only where there are no directories.
pub fn generate(
    settings: Node,
    repository: &dyn GitFiles,
    style: &Style,
) -> Expanded<Vec<Parameters>> {
    let url = settings.get("repoURL").str();
    let revision = settings.get("revision").str();
    let prefix = settings.get("pathParamPrefix").filled();
    let mut results = Vec::new();
    if !settings.get("directories").is_empty() {
        let find = |pattern: &str| {
            let paths = repository.directories(url, revision, pattern)?;
            Some(paths.into_iter().map(|path| (path, ())).collect())
        };
        for directory in matches(settings.get("directories"), find)?.keys() {
            let mut parameters = Parameters::default();
            add_path(&mut parameters, style, prefix, directory, None);
            results.push(parameters);
        }
    } else if !settings.get("files").is_empty() {
        let find = |pattern: &str| repository.files(url, revision, pattern);
        for (path, content) in matches(settings.get("files"), find)? {
            let (directory, file_name) = path.rsplit_once('/').unwrap_or((".", &path));
            let invalid = || Obstacle::Refused(SetFault::InvalidFile(path.clone()), None);
            for mut parameters in content.and_then(maps_in).ok_or_else(invalid)? {
                if !style.is_go() {
                    parameters.values = parameters.flattened();
                }
                add_path(&mut parameters, style, prefix, directory, Some(file_name));
                results.push(parameters);
            }
        }
    } else {
        return Err(Obstacle::malformed(
            "a git generator has neither directories nor files",
        ));
    }
    // The working tree stands for another branch only if it has something that matches.
    if results.is_empty() && !is_default_branch(revision) {
        return Err(Obstacle::Unknown(format!(
            "its git generator reads the revision `{revision}`, and matches nothing here"
        )));
    }
    Ok(results)
}

/// An exclusion wins wherever it is listed.
fn matches<T>(
    rules: Node,
    find: impl Fn(&str) -> Option<Vec<(String, T)>>,
) -> Expanded<BTreeMap<String, T>> {
    let mut included = BTreeMap::new();
    let mut excluded = Vec::new();
    for rule in rules.items() {
        let foreign = || Obstacle::Unknown("its git generator reads another repository".into());
        let found = find(rule.get("path").str()).ok_or_else(foreign)?;
        if rule.get("exclude").is_true() {
            excluded.extend(found);
        } else {
            included.extend(found);
        }
    }
    for (path, _) in excluded {
        included.remove(&path);
    }
    Ok(included)
}

/// A list gives one result for each item, and a map or an empty text gives one. None for anything else.
pub fn maps_in(content: Value) -> Option<Vec<Parameters>> {
    let of_map = |item: Value| match item {
        Value::Object(values) => Some(Parameters::of(values)),
        Value::Null => Some(Parameters::default()),
        _ => None,
    };
    match content {
        Value::Array(items) => items.into_iter().map(of_map).collect(),
        other => Some(vec![of_map(other)?]),
    }
}

fn add_path(
    parameters: &mut Parameters,
    style: &Style,
    prefix: Option<&str>,
    directory: &str,
    file_name: Option<&str>,
) {
    if style.is_go() {
        parameters.values.remove(prefix.unwrap_or("path"));
    }
    let mut add = |names: &[&str], value: Value| {
        style.add(parameters, &[prefix.as_slice(), names].concat(), value)
    };
    if style.is_go() {
        add(&["path", "path"], directory.into());
        add(&["path", "segments"], directory.split('/').collect());
    } else {
        add(&["path"], directory.into());
        for (position, segment) in directory.split('/').enumerate() {
            add(&[&format!("path[{position}]")], segment.into());
        }
    }
    for (name, value) in [
        ("basename", directory.rsplit('/').next()),
        ("filename", file_name),
    ] {
        if let Some(value) = value {
            add(&["path", name], value.into());
            let normalized = format!("{name}Normalized");
            add(&["path", &normalized], normalized_name(value).into());
        }
    }
}

/// Whether a pattern for directories cannot match, since no path starts with `./` or `/`, or ends with `/`.
pub fn is_futile(pattern: &str) -> bool {
    pattern.starts_with("./") || pattern.starts_with('/') || pattern.ends_with('/')
}
