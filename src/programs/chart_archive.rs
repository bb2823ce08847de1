//! Reads a packed chart.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;

use crate::paths::has_extension;

/// Helm refuses a chart that unpacks to more.
const MAX_CHART_BYTES: u64 = 100 << 20;

/// Packed dependencies inside packed dependencies are rare beyond three levels.
const MAX_DEPTH: usize = 8;

/// Each entry costs this much, so that there is a limit to empty ones too.
const HEADER_BYTES: u64 = 512;

/// Files with their content.
pub type Unpacked = Vec<(PathBuf, Vec<u8>)>;

/// The files of an archive. It is an error of the kind `FileTooLarge` if they take more than `room`.
pub fn files(archive: impl Read, room: &mut u64) -> io::Result<Unpacked> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        *room = room
            .checked_sub(entry.size().saturating_add(HEADER_BYTES))
            .ok_or(io::ErrorKind::FileTooLarge)?;
        // Helm reads the content of any sort of entry, and takes a backslash for a slash.
        let sort = entry.header().entry_type();
        if sort.is_file() || (entry.size() > 0 && !sort.is_pax_global_extensions()) {
            let path = entry.path()?.to_string_lossy().replace('\\', "/");
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.push((path.into(), bytes));
        }
    }
    Ok(files)
}

/// The files of the archive at `path` and of the archives in it, as if each were unpacked where it lies.
pub fn with_dependencies(path: &Path, bytes: &[u8]) -> io::Result<Unpacked> {
    let mut room = MAX_CHART_BYTES;
    let mut unpacked = Vec::new();
    let mut pending = vec![(path.to_path_buf(), bytes.to_vec(), 0)];
    while let Some((path, bytes, depth)) = pending.pop() {
        if !is_archive(&path) {
            unpacked.push((path, bytes));
        } else if depth == MAX_DEPTH {
            return Err(io::ErrorKind::FileTooLarge.into());
        } else {
            for (name, bytes) in files(&bytes[..], &mut room)? {
                pending.push((path.with_file_name(name), bytes, depth + 1));
            }
        }
    }
    Ok(unpacked)
}

pub fn is_archive(path: &Path) -> bool {
    has_extension(path, "tgz")
}
