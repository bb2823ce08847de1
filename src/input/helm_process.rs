//! What keeps a chart from making helm reach beyond the folder that it runs in.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use flate2::read::GzDecoder;
use serde_json::Value;
use walkdir::WalkDir;

use crate::yaml::MAX_INPUT_BYTES;

/// Packed dependencies inside packed dependencies are rare beyond three levels.
const MAX_PACKING_DEPTH: usize = 8;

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
        .filter(|path| may_hold_schema(path));
    paths.any(|path| fs::read(&path).is_ok_and(|bytes| holds_remote_schema(&path, &bytes, 0)))
}

fn may_hold_schema(path: &Path) -> bool {
    path.ends_with("values.schema.json")
        || path.extension().is_some_and(|extension| extension == "tgz")
}

/// What cannot be looked into is taken to hold one.
fn holds_remote_schema(path: &Path, bytes: &[u8], depth: usize) -> bool {
    if path.ends_with("values.schema.json") {
        return serde_json::from_slice(bytes).map_or(true, |schema| refers_elsewhere(&schema));
    }
    depth == MAX_PACKING_DEPTH || archive_holds_remote_schema(bytes, depth).unwrap_or(true)
}

fn archive_holds_remote_schema(bytes: &[u8], depth: usize) -> std::io::Result<bool> {
    let mut archive = tar::Archive::new(GzDecoder::new(bytes).take(MAX_INPUT_BYTES as u64));
    for entry in archive.entries()? {
        let mut entry = entry?;
        // Helm takes a backslash in an archive for a slash.
        let name = entry.path()?.to_string_lossy().replace('\\', "/");
        if may_hold_schema(Path::new(&name)) {
            let mut content = Vec::new();
            entry.read_to_end(&mut content)?;
            if holds_remote_schema(Path::new(&name), &content, depth + 1) {
                return Ok(true);
            }
        }
    }
    Ok(false)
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
