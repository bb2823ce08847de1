//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ColorChoice;

use super::args::Output;
use crate::report::Style;
use crate::text::printable;
use crate::yaml::InputError;

/// A line on standard error.
pub fn say(line: &str) {
    // Nothing is left to tell if this fails too.
    writeln!(io::stderr(), "{}", printable(line)).ok();
}

pub fn say_each(level: &str, lines: &[impl std::fmt::Display]) {
    const MOST: usize = 20;
    lines
        .iter()
        .take(MOST)
        .for_each(|line| say(&format!("{level}: {line}")));
    if lines.len() > MOST {
        say(&format!(
            "{level}: and {} more; --format json has them all",
            lines.len() - MOST
        ));
    }
}

/// A reader that has gone away is no error, and leaves the verdict as it is.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), InputError> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(InputError::new("standard output", error))
        }
        _ => Ok(()),
    }
}

pub fn style(output: &Output, colour: ColorChoice) -> Style {
    let is_terminal = io::stdout().is_terminal();
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let wants_colour = is_terminal
        && !is_set("NO_COLOR")
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let columns = is_terminal
        .then(terminal_size::terminal_size)
        .flatten()
        .map(|(width, _)| usize::from(width.0));
    Style {
        has_colour: colour == ColorChoice::Always || (colour == ColorChoice::Auto && wants_colour),
        width: columns.unwrap_or(100).clamp(40, 120),
        shows_notes: output.notes,
        is_quiet: output.quiet,
        offers_fix: false,
    }
}
