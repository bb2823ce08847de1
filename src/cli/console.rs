//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ColorChoice;

use super::args::ReportFlags;
use crate::discover::Inventory;
use crate::report::{Style, without_commands};
use crate::text::printable;
use crate::yaml::InputError;

const MOST_LINES_OF_ONE_LEVEL: usize = 20;

/// Writes a line to standard error.
pub fn say(line: &str) {
    // If this fails, there is nowhere left to say so.
    writeln!(io::stderr(), "{}", without_commands(&printable(line))).ok();
}

/// Writes the first of the lines to standard error, each after `level: `.
pub fn say_each(level: &str, lines: &[impl Display]) {
    for line in lines.iter().take(MOST_LINES_OF_ONE_LEVEL) {
        say(&format!("{level}: {line}"));
    }
    if lines.len() > MOST_LINES_OF_ONE_LEVEL {
        let more = lines.len() - MOST_LINES_OF_ONE_LEVEL;
        say(&format!(
            "{level}: and {more} more; --format json has them all"
        ));
    }
}

/// Tells the user what could not be read.
pub fn say_problems(inventory: &Inventory) {
    say_each("note", &inventory.notices);
    say_each("error", &inventory.errors);
}

/// Writes to standard output. A reader that has gone away is no error, and leaves the status as it is.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), InputError> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(InputError::new("standard output", error))
        }
        _ => Ok(()),
    }
}

pub fn print_text(text: &str) -> Result<(), InputError> {
    print(|out| out.write_all(text.as_bytes()))
}

pub fn style(flags: &ReportFlags, colour: ColorChoice) -> Style {
    Style {
        has_colour: match colour {
            ColorChoice::Always => true,
            ColorChoice::Auto => terminal_wants_colour(),
            ColorChoice::Never => false,
        },
        width: width(),
        shows_notes: flags.notes,
        is_quiet: flags.quiet,
        offers_fix: false,
        is_brief: false,
    }
}

/// The width to which text is wrapped.
pub fn width() -> usize {
    terminal_width().unwrap_or(100).clamp(40, 120)
}

fn terminal_wants_colour() -> bool {
    let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    io::stdout().is_terminal() && !is_declined && !is_dumb
}

fn terminal_width() -> Option<usize> {
    if !io::stdout().is_terminal() {
        return None;
    }
    let (width, _) = terminal_size::terminal_size()?;
    Some(usize::from(width.0))
}
