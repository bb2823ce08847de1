//! Finds and runs one outside program, within limits.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::scratch::Running;
use crate::yaml::MAX_INPUT_BYTES;

/// How often the size of a program's folder is measured.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// The most memory that a render may take, where the system can limit that.
#[cfg(target_os = "linux")]
const MAX_RENDER_BYTES: u64 = 4 << 30;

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
    /// With its standard error. That may quote Secret values and credentials, so it is never shown as it is.
    Failed(String),
}

/// A relative folder on PATH is passed over, since it would be one of the repository's.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(&file));
    candidates.find(|tool| tool.is_absolute() && tool.is_file())
}

/// Runs git or helm for a download. It can ask at the terminal, as ssh does for a passphrase.
///
/// An error is one that a second try might not meet. It is of the kind `TimedOut` or `FileTooLarge` for a limit.
pub fn download(mut command: Command, timeout: Duration, size: SizeLimit) -> io::Result<Exit> {
    let running = start(&mut command)?;
    finish(running, &command, timeout, Some(size))
}

/// Runs kustomize or helm for a render. All that it starts ends with it.
pub fn render(mut command: Command, timeout: Duration) -> io::Result<Exit> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let running = start(&mut command)?;
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Resource, Rlimit, prlimit};
        let limit = Rlimit {
            current: Some(MAX_RENDER_BYTES),
            maximum: Some(MAX_RENDER_BYTES),
        };
        // It fails only if the program has ended already, or has a lower limit.
        prlimit(Some(Pid::from_child(&running.0)), Resource::Data, limit).ok();
    }
    finish(running, &command, timeout, None)
}

/// Its output goes to pipes, since helm exits with 0 when a full disk has cut a file short.
fn start(command: &mut Command) -> io::Result<Running> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Running::start(command.env("GIT_TERMINAL_PROMPT", "0"))
}

fn finish(
    mut running: Running,
    command: &Command,
    timeout: Duration,
    size: Option<SizeLimit>,
) -> io::Result<Exit> {
    let name = Path::new(command.get_program())
        .file_stem()
        .unwrap_or_default()
        .display();
    let standard_output = read_in_background(running.0.stdout.take().expect("it is piped"));
    let standard_error = read_in_background(running.0.stderr.take().expect("it is piped"));
    let timed_out = || {
        io::Error::new(
            io::ErrorKind::TimedOut,
            format!("{name} did not finish within {} s", timeout.as_secs()),
        )
    };
    let deadline = Instant::now() + timeout;
    let status = loop {
        if let Some(status) = running.0.wait_timeout(WATCH_INTERVAL)? {
            break status;
        } else if Instant::now() >= deadline {
            return Err(timed_out());
        } else if size.is_some_and(SizeLimit::is_exceeded) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
    };
    drop(running);
    // Something that the program has left running may hold a pipe open.
    let all_of = |output: Receiver<io::Result<Vec<u8>>>| {
        output.recv_timeout(timeout).map_err(|_| timed_out())?
    };
    let printed = all_of(standard_output)?;
    match status.code() {
        _ if printed.len() > MAX_INPUT_BYTES => Err(io::Error::other(format!(
            "{name} printed more than wavelint reads"
        ))),
        Some(0) => Ok(Exit::Succeeded(printed)),
        // A shell that wraps the tool reports a signal as a code above 128.
        Some(..=128) => Ok(Exit::Failed(
            String::from_utf8_lossy(&all_of(standard_error)?).into(),
        )),
        _ => Err(io::Error::other(format!("{name} was killed"))),
    }
}

fn read_in_background(pipe: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe
            .take(MAX_INPUT_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        sender.send(read.map(|_| bytes)).ok();
    });
    receiver
}
