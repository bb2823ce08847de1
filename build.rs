//! Embeds every file in `rules/`, so that a new operator is one YAML file and no Rust. They go in as JSON, because
//! parsing them as YAML at each start would be a third of a typical run. `src/knowledge/embedded.rs` reads them.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut files = Vec::new();
    let mut sources = Vec::new();
    let mut kinds = Vec::new();
    for (position, path) in rule_files()?.iter().enumerate() {
        let text = fs::read_to_string(path)?;
        let mut file: Map<String, Value> =
            serde_yaml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        // These two lists are most of the rules, and a run needs little of either.
        sources.extend(take_list(&mut file, "sources"));
        for entry in take_list(&mut file, "kinds") {
            let group = entry["group"].as_str().unwrap_or("");
            let json = entry.to_string();
            kinds.push(format!(
                "EmbeddedEntry::new({position}, {group:?}, {json:?})"
            ));
        }
        files.push(file);
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("rules.json"), serde_json::to_string(&files)?)?;
    fs::write(
        folder.join("sources.json"),
        serde_json::to_string(&sources)?,
    )?;
    let count = kinds.len();
    let entries = kinds.join(",\n");
    fs::write(
        folder.join("kinds.rs"),
        format!("static KINDS: [EmbeddedEntry; {count}] = [\n{entries}\n];\n"),
    )?;
    Ok(())
}

/// Removes the list under `key` from a rule file.
fn take_list(file: &mut Map<String, Value>, key: &str) -> Vec<Value> {
    match file.remove(key) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

/// The YAML files in `rules/`, sorted so that every build embeds them in the same order.
fn rule_files() -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("rules")? {
        let path = entry?.path();
        if path.extension() == Some("yaml".as_ref()) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}
