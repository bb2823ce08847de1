//! Embeds every file in `rules/`, so that a new operator is one YAML file and no Rust.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut names = Vec::new();
    for entry in fs::read_dir("rules")? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".yaml")));
    }
    names.sort();
    let entries: Vec<String> = names
        .iter()
        .map(|name| {
            format!("(\"rules/{name}\", include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/rules/{name}\")))")
        })
        .collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("rules.rs"), format!("&[{}]", entries.join(",\n")))
}
