//! Finds and runs one outside program, with a time limit.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::yaml::MAX_INPUT_BYTES;

/// How often the size of a program's folder is measured.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// The most that a program may put into a folder.
#[derive(Clone, Copy)]
pub struct SizeLimit<'a> {
    pub folder: &'a Path,
    pub bytes: u64,
}

impl SizeLimit<'_> {
    fn is_exceeded(self) -> bool {
        let files = walkdir::WalkDir::new(self.folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        files
            .filter_map(|file| Some(file.metadata().ok()?.len()))
            .sum::<u64>()
            > self.bytes
    }
}

/// How a program ended.
pub enum Exit {
    /// With its standard output.
    Succeeded(Vec<u8>),
    /// With its standard error. That may quote Secret values and credentials, so it is never shown.
    Failed(String),
}

/// A relative folder on PATH is passed over, since it would be one of the repository's.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(&file));
    candidates.find(|tool| tool.is_absolute() && tool.is_file())
}

/// An error is one that a second try might not meet. It is of the kind `TimedOut` or `FileTooLarge` for a limit.
pub fn run(mut command: Command, timeout: Duration, size: Option<SizeLimit>) -> io::Result<Exit> {
    let program = Path::new(command.get_program());
    let name = program
        .file_stem()
        .unwrap_or_default()
        .display()
        .to_string();
    // Files, unlike pipes, never fill up while nothing reads them.
    let standard_output = tempfile::tempfile()?;
    let standard_error = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(standard_output.try_clone()?)
        .stderr(standard_error.try_clone()?);
    command.env("GIT_TERMINAL_PROMPT", "0");

    let mut child = command.spawn()?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.wait_timeout(WATCH_INTERVAL)? {
            break status;
        }
        let error = if start.elapsed() >= timeout {
            io::Error::new(
                io::ErrorKind::TimedOut,
                format!("{name} did not finish within {} s", timeout.as_secs()),
            )
        } else if size.is_some_and(SizeLimit::is_exceeded) {
            io::ErrorKind::FileTooLarge.into()
        } else {
            continue;
        };
        child.kill()?;
        child.wait()?;
        return Err(error);
    };
    match status.code() {
        Some(0) => Ok(Exit::Succeeded(read_back(standard_output)?)),
        // A shell that wraps the tool reports a signal as a code above 128.
        Some(..=128) => Ok(Exit::Failed(
            String::from_utf8_lossy(&read_back(standard_error)?).into(),
        )),
        _ => Err(io::Error::other(format!("{name} was killed"))),
    }
}

fn read_back(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
