//! The rules of the architecture, checked on the source.

use std::fs;

use crate::support::repository_file;

/// Each module may import only those before it.
#[rustfmt::skip]
const LAYERS: [&str; 34] = [
    "ids", "memo", "parallel", "globs", "opaque", "text", "paths", "confidence", "yaml", "shell", "lua", "go_template",
    "kube", "argo", "knowledge", "validation", "options", "programs", "downloads", "files", "render", "discover", "facts",
    "changes", "world", "graph", "sync", "checks", "preview", "rebuild", "fix", "lint", "report", "cli",
];
const LAYERS_WITH_IO: [&str; 7] = [
    "programs",
    "downloads",
    "files",
    "render",
    "lint",
    "report",
    "cli",
];

struct SourceFile {
    layer: &'static str,
    /// Its path below `src`.
    name: String,
    text: String,
}

fn source_files() -> Vec<SourceFile> {
    let root = repository_file("src");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let name = path
            .strip_prefix(&root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        let module = name.split(['/', '.']).next().unwrap();
        if !name.ends_with(".rs") || ["lib", "main", "fuzz"].contains(&module) {
            continue;
        }
        let layer = LAYERS.into_iter().find(|layer| *layer == module);
        files.push(SourceFile {
            layer: layer.unwrap_or_else(|| panic!("{name} is in no layer")),
            text: fs::read_to_string(&path).unwrap(),
            name,
        });
    }
    files
}

#[test]
fn imports_run_one_way() {
    for file in source_files() {
        let later_layers = LAYERS
            .iter()
            .skip_while(|layer| **layer != file.layer)
            .skip(1);
        for later in later_layers {
            assert!(
                !file.text.contains(&format!("crate::{later}")),
                "{} imports {later}",
                file.name
            );
        }
    }
}

/// The files of its own folder that a file names in `use super::`, as paths below `src`.
fn siblings_used(file: &SourceFile) -> Vec<String> {
    let folder = file.name.rsplit_once('/').map_or("", |(folder, _)| folder);
    let imports = file.text.split("\nuse super::").skip(1);
    let modules = imports.flat_map(|import| {
        let names = import.split(';').next().unwrap();
        match names.strip_prefix('{') {
            Some(list) => list.split([',', '}']).map(str::trim).collect(),
            None => vec![names.split(':').next().unwrap()],
        }
    });
    modules
        .map(|module| format!("{folder}/{module}.rs"))
        .collect()
}

#[test]
fn the_files_of_a_folder_import_each_other_one_way() {
    let mut left: Vec<(String, Vec<String>)> = source_files()
        .iter()
        .map(|file| (file.name.clone(), siblings_used(file)))
        .collect();
    assert!(left.iter().filter(|(_, used)| !used.is_empty()).count() > 100);
    // A file that imports none of those that are left is in no cycle.
    while let Some(free) = left
        .iter()
        .position(|(_, used)| left.iter().all(|(name, _)| !used.contains(name)))
    {
        left.swap_remove(free);
    }
    assert_eq!(left, []);
}

#[test]
fn the_middle_does_no_io() {
    for file in source_files()
        .iter()
        .filter(|file| !LAYERS_WITH_IO.contains(&file.layer))
    {
        for call in ["std::fs", "std::process", "std::io", "std::env", "println!"] {
            assert!(!file.text.contains(call), "{} uses {call}", file.name);
        }
    }
}

#[test]
fn some_things_are_done_in_one_place_only() {
    for (call, place) in [
        ("serde_yaml::", "yaml/typed.rs"),
        ("leak(", "kube/name.rs"),
        ("ManuallyDrop", "cli/"),
    ] {
        for file in source_files()
            .iter()
            .filter(|file| !file.name.starts_with(place))
        {
            assert!(!file.text.contains(call), "{} uses {call}", file.name);
        }
    }
}
