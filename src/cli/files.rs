//! Writes files so that a reader sees the old content or the new, and never half of either.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::fix::component::is_signed;
use crate::yaml::InputError;

/// Keeps the mode of an existing file, and writes through a symlink. A new private file is for its owner alone.
pub fn replace(path: &Path, bytes: &[u8], is_private: bool) -> Result<(), InputError> {
    let write = || {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
            if is_private { 0o600 } else { 0o666 },
        ));
        let mut file = builder.tempfile_in(folder)?;
        if let Some(old) = target.metadata().ok().filter(|_| !is_private) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.persist(target).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error: std::io::Error| {
        InputError::new(
            path.display().to_string(),
            format!("cannot be written: {}", error.kind()),
        )
    })
}

/// The text that wavelint once wrote at `path`. Anything else there is the user's, and an error.
pub fn earlier_output(path: &Path) -> Result<Option<String>, InputError> {
    match fs::read_to_string(path) {
        Ok(text) if is_signed(&text) && !path.is_symlink() => Ok(Some(text)),
        Err(_) if path.symlink_metadata().is_err() => Ok(None),
        _ => Err(InputError::new(
            path.display().to_string(),
            "was not written by wavelint, or has been edited, so nothing was written",
        )),
    }
}
