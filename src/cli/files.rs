//! The one way to write the user's files: all of them or none, and never through a link that leaves the repository.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::files::{Namer, escaping_link, real_location};
use crate::lint::Pipeline;
use crate::programs::git;
use crate::programs::scratch::uninterrupted;
use crate::yaml::InputError;

/// Who may read a file that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    /// An existing file keeps its mode, and a new one gets what the umask leaves.
    AsUsual,
    OwnerOnly,
}

/// What a file is to hold.
pub struct NewContent<'a> {
    pub path: &'a Path,
    pub bytes: Vec<u8>,
    pub readers: Readers,
}

/// A file's new content, complete in a temporary file beside it.
struct StagedFile {
    temporary: NamedTempFile,
    target: PathBuf,
    /// The same for its old content, with which it can be put back. None for a new file.
    backup: Option<NamedTempFile>,
}

pub struct Writer<'a> {
    namer: &'a Namer,
    /// The folders that count as repositories although git does not know them.
    roots: Vec<PathBuf>,
    /// The repository of each path that is linted, or that path itself.
    linted: Vec<PathBuf>,
}

impl<'a> Writer<'a> {
    pub fn of(pipeline: &'a Pipeline) -> Self {
        let folders = pipeline
            .paths
            .iter()
            .map(PathBuf::as_path)
            .filter(|path| path.is_dir());
        Self {
            namer: &pipeline.files().namer,
            roots: folders.chain([Path::new(".")]).map(real_location).collect(),
            linted: pipeline
                .paths
                .iter()
                .map(|path| real_location(path))
                .map(|path| git::root_of(&path).unwrap_or(path))
                .collect(),
        }
    }

    /// Says why a file must not be written, if that can be known without a try.
    pub fn check(&self, path: &Path) -> Result<(), InputError> {
        let refuse = |cause: String| {
            Err(InputError::new(
                self.name(path),
                format!("{cause}, so it is not written"),
            ))
        };
        if let Some(link) = escaping_link(path, &self.roots) {
            return refuse(format!(
                "the symlink {} leads out of the repository",
                self.namer.name(&link)
            ));
        }
        let is_read_only = |metadata: Metadata| {
            metadata.permissions().readonly() || File::options().write(true).open(path).is_err()
        };
        if path.is_file() && path.metadata().is_ok_and(is_read_only) {
            return refuse("is read-only".into());
        }
        Ok(())
    }

    /// The same for a fix, which may edit only what is linted, and not a folder that is mapped to another repository.
    pub fn check_edit(&self, path: &Path) -> Result<(), InputError> {
        if !self
            .linted
            .iter()
            .any(|linted| real_location(path).starts_with(linted))
        {
            return Err(InputError::new(
                self.name(path),
                "is outside the repository, so it is not written; lint it there",
            ));
        }
        self.check(path)
    }

    /// Creates missing folders. A file keeps its owner and mode, and a reader never sees half of it.
    pub fn write_all(&self, files: &[NewContent]) -> Result<(), InputError> {
        for file in files {
            self.check(file.path)?;
        }
        let mut new_folders = Vec::new();
        let written = uninterrupted(|| stage_and_swap(files, &mut new_folders));
        written.map_err(|(path, error)| {
            for folder in new_folders.iter().rev() {
                fs::remove_dir(folder).ok();
            }
            InputError::new(
                self.name(path),
                format!("cannot be written: {}; no file was changed", error.kind()),
            )
        })
    }

    fn name(&self, path: &Path) -> String {
        self.namer.name(&self.namer.absolute(path))
    }
}

fn stage_and_swap<'f>(
    files: &'f [NewContent],
    new_folders: &mut Vec<PathBuf>,
) -> Result<(), (&'f Path, io::Error)> {
    let mut staged = Vec::new();
    for file in files {
        staged.push(stage(file, new_folders).map_err(|error| (file.path, error))?);
    }
    let mut swapped = Vec::new();
    for (
        file,
        StagedFile {
            temporary,
            target,
            backup,
        },
    ) in files.iter().zip(staged)
    {
        if let Err(failure) = temporary.persist(&target) {
            put_back(swapped);
            return Err((file.path, failure.error));
        }
        swapped.push((target, backup));
    }
    Ok(())
}

fn put_back(swapped: Vec<(PathBuf, Option<NamedTempFile>)>) {
    for (target, backup) in swapped {
        match backup {
            Some(backup) => drop(backup.persist(target)),
            None => drop(fs::remove_file(target)),
        }
    }
}

fn stage(file: &NewContent, new_folders: &mut Vec<PathBuf>) -> io::Result<StagedFile> {
    let target = real_location(file.path);
    let folder = target.parent().unwrap_or(Path::new("."));
    let missing: Vec<&Path> = folder
        .ancestors()
        .take_while(|above| !above.exists())
        .collect();
    new_folders.extend(missing.into_iter().rev().map(PathBuf::from));
    fs::create_dir_all(folder)?;

    let old = target.metadata().ok();
    let mut backup = None;
    if old.is_some() {
        backup = Some(temporary_file(
            folder,
            &fs::read(&target)?,
            old.as_ref(),
            Readers::AsUsual,
        )?);
    }
    let temporary = temporary_file(folder, &file.bytes, old.as_ref(), file.readers)?;
    Ok(StagedFile {
        temporary,
        target,
        backup,
    })
}

/// `old` describes the file that it is to replace.
fn temporary_file(
    folder: &Path,
    bytes: &[u8],
    old: Option<&Metadata>,
    readers: Readers,
) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if readers == Readers::AsUsual && old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(file.as_file(), Some(old.uid()), Some(old.gid()))?;
        }
        if readers == Readers::AsUsual {
            file.as_file().set_permissions(old.permissions())?;
        }
    }
    Ok(file)
}
