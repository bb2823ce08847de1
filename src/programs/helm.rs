//! What keeps a chart from making helm reach beyond the folder that it runs in.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

use super::chart_archive;

const SCHEMA: &str = "values.schema.json";

/// Helm, without the user's plugins. A URL's scheme could choose one of those to run.
pub fn command(helm: &Path, scratch: &Path) -> Command {
    let mut command = Command::new(helm);
    command
        .current_dir(scratch)
        .env("HELM_PLUGINS", scratch.join("no-plugins"));
    command
}

/// Whether a values schema in the chart refers to another document, which helm would download or read.
pub fn has_remote_schema(chart: &Path) -> bool {
    let files = WalkDir::new(chart)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let mut paths = files
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.ends_with(SCHEMA) || chart_archive::is_archive(path));
    paths.any(|path| fs::read(&path).is_ok_and(|bytes| holds_remote_schema(&path, &bytes)))
}

/// What cannot be looked into is taken to hold one.
fn holds_remote_schema(path: &Path, bytes: &[u8]) -> bool {
    let Ok(files) = chart_archive::with_dependencies(path, bytes) else {
        return true;
    };
    let mut schemas = files.iter().filter(|(path, _)| path.ends_with(SCHEMA));
    schemas.any(|(_, bytes)| {
        serde_json::from_slice(bytes).map_or(true, |schema| refers_elsewhere(&schema))
    })
}

fn refers_elsewhere(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(refers_elsewhere),
        Value::Object(fields) => {
            fields
                .iter()
                .any(|(key, value)| match (key.as_str(), value.as_str()) {
                    ("$ref" | "$dynamicRef" | "$recursiveRef", Some(target)) => {
                        !target.starts_with('#')
                    }
                    ("$schema", Some(dialect)) => !is_built_in_dialect(dialect),
                    _ => refers_elsewhere(value),
                })
        }
        _ => false,
    }
}

fn is_built_in_dialect(url: &str) -> bool {
    let address = url
        .trim_start_matches("http://")
        .trim_start_matches("https://")
        .trim_end_matches('#');
    let draft = address
        .strip_prefix("json-schema.org/")
        .and_then(|rest| rest.strip_suffix("schema"));
    matches!(
        draft,
        Some("" | "draft-04/" | "draft-06/" | "draft-07/" | "draft/2019-09/" | "draft/2020-12/")
    )
}
