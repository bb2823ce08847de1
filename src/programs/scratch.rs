//! Temporary folders and running programs. Neither outlives wavelint, even if that is interrupted.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Mutex, Once, RwLock};

use crate::memo::locked;

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

static FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static GROUPS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
/// An interrupt takes this for writing, and never gives it back.
static RUNNING: RwLock<()> = RwLock::new(());

/// Does work that Ctrl-C must not cut in half. It must not call this function again.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| drop(ctrlc::set_handler(clean_up_and_exit)));
    let _running = RUNNING.read();
    work()
}

fn clean_up_and_exit() {
    let _stopped = RUNNING.write();
    clean_up();
    std::process::exit(INTERRUPTED);
}

/// For the end of a run, in which much is never dropped.
pub fn clean_up() {
    for &group in locked(&GROUPS).iter() {
        kill_group(group);
    }
    for folder in locked(&FOLDERS).iter() {
        fs::remove_dir_all(folder).ok();
    }
}

/// A folder that only the user can read, since it may hold copies of secret files. It goes when it is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir(), "wavelint-")
    }

    pub fn within(parent: &Path, prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        uninterrupted(|| {
            let folder = builder
                .prefix(prefix)
                .tempdir_in(parent.canonicalize()?)?
                .keep();
            locked(&FOLDERS).insert(folder.clone());
            Ok(Self(folder))
        })
    }

    /// It is a real path.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
        locked(&FOLDERS).remove(&self.0);
    }
}

/// A program that is killed when this is dropped, along with all that it has started if it leads a process group.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut std::process::Command) -> io::Result<Self> {
        uninterrupted(|| {
            let child = command.spawn()?;
            locked(&GROUPS).insert(child.id());
            Ok(Self(child))
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        kill_group(self.0.id());
        locked(&GROUPS).remove(&self.0.id());
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(leader as i32) {
        kill_process_group(group, Signal::KILL).ok();
    }
}

#[cfg(not(unix))]
fn kill_group(_leader: u32) {}
