//! The files of the cache. Each ends in a checksum and is written in one step, so it is read whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// None if the file is missing or damaged.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    let stored = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
    (checksum(path, &[&bytes]) == stored[..]).then_some(bytes)
}

/// Writes the parts one after another.
pub fn write(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A temporary file is readable by its owner alone, which suits content that may hold Secrets.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    for part in parts {
        file.write_all(part)?;
    }
    file.write_all(checksum(path, parts).as_bytes())?;
    file.persist(path)?;
    Ok(())
}

/// The name counts too, so that one entry cannot pass for another.
fn checksum(path: &Path, parts: &[&[u8]]) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes());
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize()
}
