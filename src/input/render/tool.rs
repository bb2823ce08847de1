//! Finds and runs one outside program, with a time limit.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait_timeout::ChildExt;

use crate::input::options::Rendering;
use crate::text::clipped;
use crate::yaml::MAX_INPUT_BYTES;

/// The tools quote whole objects and literals after these, and those may be Secret values.
const STARTS_OF_QUOTES: [&str; 5] = ["{", "map[", "literal", "unmarshal", "`"];

/// What a tool printed, or why it failed.
pub type ToolOutput = Result<Vec<u8>, Complaint>;

/// A tool's own reason for failing.
#[derive(Debug)]
pub struct Complaint(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComplaintKind {
    /// The input needs a plugin, and plugins are never enabled.
    PluginDisabled,
    Other,
}

impl Complaint {
    fn of(tool: &str, standard_error: &str) -> Self {
        let from_error = &standard_error[standard_error.find("Error: ").unwrap_or(0)..];
        let lines: Vec<&str> = from_error
            .lines()
            .take_while(|line| !line.is_empty())
            .take(4)
            .map(str::trim)
            .collect();
        let mut text = lines.join(" ");
        if let Some(quote) = STARTS_OF_QUOTES
            .iter()
            .filter_map(|start| text.find(start))
            .min()
        {
            text = format!("{}… (run {tool} for the rest)", &text[..quote]);
        }
        Self(format!(
            "{tool} failed: {}",
            clipped(text.trim_start_matches("Error: "), 500)
        ))
    }

    /// The tools have one exit code for everything, so their words are all there is to go by.
    pub fn kind(&self) -> ComplaintKind {
        if self.0.contains("plugin") {
            ComplaintKind::PluginDisabled
        } else {
            ComplaintKind::Other
        }
    }
}

pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders)
        .filter_map(|folder| std::path::absolute(folder.join(&file)).ok());
    candidates.find(|tool| tool.is_file())
}

/// The outer error is one that a second try might not meet.
pub fn run(mut command: Command, rendering: &Rendering) -> io::Result<ToolOutput> {
    let tool = Path::new(command.get_program())
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    // Files, unlike pipes, never fill up while nothing reads them.
    let standard_output = tempfile::tempfile()?;
    let standard_error = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(standard_output.try_clone()?)
        .stderr(standard_error.try_clone()?);
    command.env("GIT_TERMINAL_PROMPT", "0");
    if !rendering.may_use_network {
        command.env("GIT_ALLOW_PROTOCOL", "none");
    }

    let mut child = command.spawn()?;
    let Some(status) = child.wait_timeout(rendering.timeout)? else {
        child.kill()?;
        child.wait()?;
        let seconds = rendering.timeout.as_secs();
        return Err(io::Error::other(format!(
            "{tool} gave no answer in {seconds} s; see --render-timeout"
        )));
    };
    if status.success() {
        return Ok(Ok(read_back(standard_output)?));
    }
    let complaint = read_back(standard_error)?;
    Ok(Err(Complaint::of(
        &tool,
        &String::from_utf8_lossy(&complaint),
    )))
}

fn read_back(mut file: std::fs::File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
