//! Embeds every file in `rules/`, so that a new operator is one YAML file and no Rust. They go in as JSON, because
//! parsing them as YAML at each start would be a third of a typical run. It also joins the two files in `rules/api/`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut files = String::new();
    for path in rule_files()? {
        let text = fs::read_to_string(&path)?;
        let file: Value =
            serde_yaml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        files += &format!("{file}\n");
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("rules.jsonl"), files)?;
    fs::write(folder.join("api.txt"), api_table()?)?;
    Ok(())
}

/// The lines of `fields.txt`, each with its entry of `checks.yaml`.
fn api_table() -> Result<String, Box<dyn Error>> {
    let mut checks: Map<String, Value> =
        serde_yaml::from_str(&fs::read_to_string("rules/api/checks.yaml")?)?;
    let mut table = String::new();
    for line in fs::read_to_string("rules/api/fields.txt")?.lines() {
        let Some((name, json)) = line.split_once('\t') else {
            continue;
        };
        let mut schema: Value = serde_json::from_str(json)?;
        if let Some(more) = checks.remove(name) {
            let mut fields = more["properties"].as_object().into_iter().flatten();
            if let Some((field, _)) =
                fields.find(|(field, _)| schema["properties"][field].is_null())
            {
                return Err(format!("checks.yaml: {name} has no field {field}").into());
            }
            merge(&mut schema, more);
        }
        table += &format!("{name}\t{schema}\n");
    }
    match checks.keys().next() {
        Some(name) => Err(format!("checks.yaml: there is no type {name}").into()),
        None => Ok(table),
    }
}

fn merge(target: &mut Value, more: Value) {
    match more {
        Value::Object(fields) => fields
            .into_iter()
            .for_each(|(key, field)| merge(&mut target[key], field)),
        other => *target = other,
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
