//! Runs a command. Everything that is printed, and every file of the user's that is written, goes through here.

mod args;
mod config;
mod console;
mod declarations;
mod drawing;
mod fetching;
mod files;
mod fixing;
mod hook;
mod init;
mod linting;
mod previewing;
mod proposal;
mod settings;
mod status;

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::knowledge::schema::KnowledgeFile;
use crate::render::{act_as_helm, act_as_jsonnet};
use crate::report::rules;
use crate::yaml::InputError;
use args::{Cli, CliCommand, SchemaOf};
use config::Config;
use console::{print_text, say};
use status::Status;

/// Runs wavelint on the process's arguments.
pub fn main() -> ExitCode {
    if let Some(result) = act_as_helm() {
        return result.unwrap_or_else(|refusal| {
            say(&refusal);
            ExitCode::FAILURE
        });
    }
    if let Some(code) = act_as_jsonnet() {
        return code;
    }
    let cli = Cli::parse();
    let status = run(cli.command, cli.color).unwrap_or_else(|error| {
        say(&format!("error: {error}"));
        Status::Incomplete
    });
    crate::programs::scratch::clean_up();
    status.exit_code()
}

fn run(command: CliCommand, colour: ColorChoice) -> Result<Status, InputError> {
    match command {
        CliCommand::Lint(flags) => linting::lint(flags, colour),
        CliCommand::Changes(flags) => previewing::changes(flags),
        CliCommand::Render(flags) => previewing::render(flags),
        CliCommand::Fetch(flags) => fetching::fetch(flags),
        CliCommand::Init { folder } => init::init(&folder),
        CliCommand::Hook(flags) => linting::hook(flags, colour),
        CliCommand::Triage {
            paths,
            config,
            output,
        } => linting::triage(paths, config, &output, colour),
        CliCommand::Plan(flags) => drawing::plan(&flags),
        CliCommand::Graph(flags) => drawing::graph(&flags),
        CliCommand::Explain { rule } => show(&rules::explain(rule)),
        CliCommand::Rules { markdown: true } => show(&rules::page()),
        CliCommand::Rules { markdown: false } => show(&rules::list()),
        CliCommand::Schema {
            of: SchemaOf::Config,
        } => show(&json_schema::<Config>()),
        CliCommand::Schema {
            of: SchemaOf::RuleFile,
        } => show(&json_schema::<KnowledgeFile>()),
        CliCommand::Completions { shell } => show(&completions(shell)),
    }
}

fn show(text: &str) -> Result<Status, InputError> {
    print_text(text)?;
    Ok(Status::Passed)
}

fn json_schema<T: JsonSchema>() -> String {
    let schema = SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<T>();
    format!("{:#}\n", schema.to_value())
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "wavelint", &mut script);
    String::from_utf8_lossy(&script).into()
}
