//! Writes files so that a reader sees the old content or the new, and never half of either.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::yaml::InputError;

/// Who may read a file that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// An existing file keeps its mode, and a new one gets what the umask leaves.
    AsUsual,
    OwnerOnly,
}

/// Writes through a symlink, and creates missing folders.
pub fn replace(path: &Path, bytes: &[u8], readers: Readers) -> Result<(), InputError> {
    try_to_replace(path, bytes, readers).map_err(|error| {
        InputError::new(
            path.display().to_string(),
            format!("cannot be written: {}", error.kind()),
        )
    })
}

fn try_to_replace(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if readers == Readers::AsUsual {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.tempfile_in(folder)?;
    if readers == Readers::AsUsual
        && let Ok(old) = target.metadata()
    {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.persist(target)?;
    Ok(())
}

/// Removes a file, and its folder if that is then empty.
pub fn remove_with_folder(file: &Path) {
    if fs::remove_file(file).is_ok()
        && let Some(folder) = file.parent()
    {
        fs::remove_dir(folder).ok();
    }
}
