//! Reads a container's command, with the shell scripts in it, into the programs that it runs. Nothing is executed.

mod commands;
mod flow;
mod lexer;
mod statements;
mod variables;

pub use commands::calls;

/// Stands for a value that is not known offline.
pub const UNKNOWN: &str = "\u{fffd}";

/// What a command's failure means for its container, from the mildest to the most serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureImpact {
    /// The script expects the failure and goes on.
    Tolerated,
    /// Nothing looks at the result, and nothing that matters follows.
    Unchecked,
    /// The script gives up on the command after a while, or may never reach it.
    Wanted,
    /// The container fails, or never gets past the command.
    Required,
}

/// What it means for the container if a statement fails, and if it blocks.
#[derive(Clone, Copy)]
pub struct StatementImpact {
    pub if_it_fails: FailureImpact,
    /// This depends only on how surely the statement is reached.
    pub if_it_blocks: FailureImpact,
}

impl StatementImpact {
    /// That of the container's own command.
    pub const REQUIRED: Self = Self {
        if_it_fails: FailureImpact::Required,
        if_it_blocks: FailureImpact::Required,
    };
}

/// One run of a program by a container.
pub struct Call {
    /// The program and its arguments, without wrappers such as `env`.
    pub words: Vec<String>,
    /// The text of the here-document that it reads, directly or through a pipe.
    pub stdin: Option<String>,
    /// The words of the command that its output is piped into.
    pub piped_to: Vec<String>,
    pub impact: StatementImpact,
}

impl Call {
    /// A call with no input and no pipe.
    pub fn new(words: Vec<String>, impact: StatementImpact) -> Self {
        Self {
            words,
            stdin: None,
            piped_to: Vec::new(),
            impact,
        }
    }
}

/// What is known offline about the container in which a command runs.
pub trait Container {
    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Option<String>;
    fn file(&self, path: &str) -> Option<&str>;
    /// Whether `program` only starts the command that follows it, as `env` does.
    fn is_wrapper(&self, program: &str) -> bool;
}

/// The last segment of a program's path.
pub fn program_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
