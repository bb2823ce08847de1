//! Embeds every file in `rules/`, so that a new operator is one YAML file and no Rust. They go in as JSON, because
//! parsing them as YAML at each start would be a third of a typical run.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut files = Vec::new();
    for path in rule_files()? {
        let text = fs::read_to_string(&path)?;
        let file: Value =
            serde_yaml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        files.push(file);
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("rules.json"), serde_json::to_string(&files)?)?;
    Ok(())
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
