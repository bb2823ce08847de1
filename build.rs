//! Embeds every file in `rules/`, so that a new operator is one YAML file and no Rust. They go in as JSON, because
//! parsing them as YAML at each start would be a third of a typical run.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut paths = fs::read_dir("rules")?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "yaml")
    });
    paths.sort();
    let mut files: Vec<serde_json::Value> = Vec::new();
    for path in paths {
        files.push(
            serde_yaml::from_str(&fs::read_to_string(&path)?)
                .map_err(|error| format!("{}: {error}", path.display()))?,
        );
    }
    Ok(fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("rules.json"),
        serde_json::to_string(&files)?,
    )?)
}
