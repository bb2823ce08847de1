//! Runs a command. Everything that is printed or written goes through here.

mod args;
mod commands;
mod config;
mod console;
mod files;
mod hook;
mod in_place;
mod overlay;
mod settings;

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser};

use crate::report::{diagram, html, plan, rules};
use crate::yaml::InputError;
use args::{Cli, Command, GraphFormat, PlanFormat};
use commands::{draw, run_lint, run_triage};
use console::{print, say};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Passed,
    Failed,
    Incomplete,
}

/// Runs wavelint on the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let verdict = run(cli.command, cli.color).unwrap_or_else(|error| {
        say(&format!("error: {error}"));
        Verdict::Incomplete
    });
    ExitCode::from(verdict as u8)
}

fn run(command: Command, colour: ColorChoice) -> Result<Verdict, InputError> {
    let text = match command {
        Command::Lint(flags) => return run_lint(flags, colour, false),
        Command::Hook(mut flags) if hook::can_affect_a_sync(&flags.input.paths) => {
            flags.input.paths.clear();
            return run_lint(flags, colour, true);
        }
        Command::Hook(_) => return Ok(Verdict::Passed),
        Command::Triage {
            paths,
            config,
            output,
        } => return run_triage(paths, config, &output, colour),
        Command::Plan {
            input,
            format: PlanFormat::Text,
        } => return draw(input, None, plan::text),
        Command::Plan {
            input,
            format: PlanFormat::Json,
        } => return draw(input, None, plan::json),
        Command::Graph {
            input,
            format,
            focus,
        } => {
            let format = match format {
                GraphFormat::Dot => diagram::dot,
                GraphFormat::Mermaid => diagram::mermaid,
                GraphFormat::Json => plan::json,
                GraphFormat::Html => html::page,
            };
            return draw(input, focus, format);
        }
        Command::Explain { rule } => rules::explain(rule),
        Command::Rules { markdown: true } => rules::page(),
        Command::Rules { markdown: false } => rules::list(),
        Command::Schema => config::schema(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "wavelint", &mut script);
            String::from_utf8_lossy(&script).into()
        }
    };
    print(|out| out.write_all(text.as_bytes())).map(|()| Verdict::Passed)
}
