//! Follows a script's control flow, as far as it decides whether a failing command holds its container up.

use self::ShellBlock::{LoopBody, LoopCondition};
use super::lexer::ShellOperator;
use super::statements::Statement;
use super::{FailureImpact, StatementImpact};

/// Blocks nested deeper than this are not tracked, since no real script has them.
const MAX_OPEN_BLOCKS: usize = 64;
/// How many of the statements after a command are examined to judge its failure.
const MAX_LOOKAHEAD: usize = 32;

/// A part of a compound command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ShellBlock {
    /// What an `if` or `elif` tests.
    Condition,
    /// What follows `then`, `else` or `case`.
    Branch,
    /// What a `while` or `until` tests. In an endless loop that is a constant, such as `true`.
    LoopCondition { is_endless: bool },
    /// What follows the `do` of such a loop.
    LoopBody { is_endless: bool },
    /// A `for` loop, which ends after a fixed number of rounds.
    ForLoop,
}

pub struct ScriptFlow {
    /// The blocks around the current statement, innermost last.
    open_blocks: Vec<ShellBlock>,
    /// `set -e` is in force, so the script ends when a command fails unchecked.
    exits_on_error: bool,
    follows_or: bool,
}

impl ScriptFlow {
    pub fn new(exits_on_error: bool) -> Self {
        Self {
            open_blocks: Vec::new(),
            exits_on_error,
            follows_or: false,
        }
    }

    pub fn is_in_loop(&self) -> bool {
        let mut blocks = self.open_blocks.iter();
        blocks.any(|block| matches!(block, LoopCondition { .. } | LoopBody { .. }))
    }

    /// Moves on to `statement`, after which `rest` remains, and returns its impact.
    pub fn enter(&mut self, statement: &Statement, rest: &[Statement]) -> StatementImpact {
        for keyword in &statement.keywords {
            self.apply_keyword(keyword, statement);
        }
        if statement.program() == "set" {
            self.apply_set_options(statement);
        }
        let may_be_skipped = self.follows_or || self.open_blocks.contains(&ShellBlock::Branch);
        self.follows_or = statement.ends_with == ShellOperator::Or;

        let if_it_blocks = if may_be_skipped {
            FailureImpact::Wanted
        } else {
            FailureImpact::Required
        };
        StatementImpact {
            if_it_fails: self.failure_impact(statement, rest).min(if_it_blocks),
            if_it_blocks,
        }
    }

    /// Closes the block that `keyword` ends, and opens the one that it starts.
    fn apply_keyword(&mut self, keyword: &str, statement: &Statement) {
        let closed = match keyword {
            "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" => self.open_blocks.pop(),
            _ => None,
        };
        let opened = match keyword {
            "if" | "elif" => ShellBlock::Condition,
            "then" | "else" | "case" => ShellBlock::Branch,
            "while" | "until" => LoopCondition {
                is_endless: matches!(statement.program(), "true" | ":" | "false"),
            },
            "for" => ShellBlock::ForLoop,
            "do" => match closed {
                Some(LoopCondition { is_endless }) => LoopBody { is_endless },
                _ => ShellBlock::ForLoop,
            },
            _ => return,
        };
        if self.open_blocks.len() < MAX_OPEN_BLOCKS {
            self.open_blocks.push(opened);
        }
    }

    /// Follows `set -e` and `set +e`, also among other letters or as `-o errexit`.
    fn apply_set_options(&mut self, statement: &Statement) {
        for option in statement.literal_arguments() {
            if option.contains('e') && option != "pipefail" {
                self.exits_on_error = !option.starts_with('+');
            }
        }
    }

    /// What the failure of `statement` means, supposing that it is reached.
    fn failure_impact(&self, statement: &Statement, rest: &[Statement]) -> FailureImpact {
        let is_tested = self.is_in_condition()
            || matches!(statement.ends_with, ShellOperator::And | ShellOperator::Or);
        match self.innermost_loop() {
            None => self.impact_outside_loops(statement, rest),
            Some(LoopCondition { .. }) if waits_for_failure(statement) => FailureImpact::Tolerated,
            Some(LoopCondition { .. }) => FailureImpact::Required,
            Some(LoopBody { is_endless: true }) if is_tested => FailureImpact::Required,
            Some(ShellBlock::ForLoop) if is_tested => impact_of_going_on(rest),
            Some(_) => FailureImpact::Wanted,
        }
    }

    fn impact_outside_loops(&self, statement: &Statement, rest: &[Statement]) -> FailureImpact {
        if let Some(impact) = impact_of_fallback(statement, rest) {
            return impact;
        }
        if self.is_in_condition() {
            return FailureImpact::Tolerated;
        }
        let decides_exit_status = has_no_commands(rest);
        let guards_next_command = statement.ends_with == ShellOperator::And;
        if decides_exit_status || guards_next_command || self.exits_on_error {
            return FailureImpact::Required;
        }
        impact_of_going_on(rest)
    }

    fn is_in_condition(&self) -> bool {
        self.open_blocks.last() == Some(&ShellBlock::Condition)
    }

    fn innermost_loop(&self) -> Option<ShellBlock> {
        let mut blocks = self.open_blocks.iter().copied();
        blocks.rfind(|block| !matches!(block, ShellBlock::Condition | ShellBlock::Branch))
    }
}

/// `while probe; do` runs until the probe fails, so it waits for something to go away.
fn waits_for_failure(statement: &Statement) -> bool {
    let is_comparison = matches!(statement.program(), "[" | "[[" | "test");
    statement.follows_keyword("while") && !is_comparison
}

/// What a `||` makes of the failure, if one follows the pipeline or `&&` list which `statement` is part of.
fn impact_of_fallback(statement: &Statement, rest: &[Statement]) -> Option<FailureImpact> {
    let mut upcoming = std::iter::once(statement).chain(rest.iter().take(MAX_LOOKAHEAD));
    let last_of_list = upcoming
        .find(|next| !matches!(next.ends_with, ShellOperator::Pipe | ShellOperator::And))?;
    if last_of_list.ends_with != ShellOperator::Or {
        return None;
    }
    if upcoming.next().is_some_and(exits_with_error) {
        Some(FailureImpact::Required)
    } else {
        Some(FailureImpact::Tolerated)
    }
}

fn exits_with_error(statement: &Statement) -> bool {
    statement.program() == "exit" && statement.literal_arguments().next() != Some("0")
}

/// The impact of a failure after which the script goes on with `rest`.
fn impact_of_going_on(rest: &[Statement]) -> FailureImpact {
    let only_trivial_commands_follow =
        rest.len() < MAX_LOOKAHEAD && rest.iter().all(is_trivial) && !has_no_commands(rest);
    if only_trivial_commands_follow {
        FailureImpact::Unchecked
    } else {
        FailureImpact::Wanted
    }
}

/// Whether the statement does no work that an earlier failure could spoil.
fn is_trivial(statement: &Statement) -> bool {
    matches!(
        statement.program(),
        "" | "echo" | "printf" | "sleep" | "break" | "true"
    )
}

/// Whether the statements hold only keywords, such as `fi` and `done`, and redirects.
fn has_no_commands(statements: &[Statement]) -> bool {
    statements
        .iter()
        .all(|statement| statement.words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::FailureImpact::{Required, Tolerated, Unchecked, Wanted};
    use super::*;
    use crate::shell::statements::statements;

    /// The impact of the statement that runs `probe`.
    fn probe_impact(script: &str) -> StatementImpact {
        let script = statements(script);
        let mut flow = ScriptFlow::new(false);
        for (position, statement) in script.iter().enumerate() {
            let impact = flow.enter(statement, &script[position + 1..]);
            if statement.program() == "probe" {
                return impact;
            }
        }
        panic!("the script does not run `probe`");
    }

    #[test]
    fn what_follows_a_command_decides_its_impact() {
        for (input, expected) in [
            ("probe", Required),
            ("probe && serve", Required),
            ("probe; serve", Wanted),
            ("probe; echo done; sleep 1", Unchecked),
            ("probe || true", Tolerated),
            ("probe || exit 0", Tolerated),
            ("probe || exit 1; serve", Required),
            ("probe | grep ok && echo up || exit 1", Required),
            ("if probe; then serve; fi", Tolerated),
        ] {
            assert_eq!(probe_impact(input).if_it_fails, expected, "{input}");
        }
    }

    #[test]
    fn set_decides_whether_a_failure_ends_the_script() {
        for (input, expected) in [
            ("set -e; probe; serve", Required),
            ("set -euo pipefail; probe; serve", Required),
            ("set -o errexit; probe; serve", Required),
            ("set -o pipefail; probe; serve", Wanted),
            ("set -e; set +e; probe; serve", Wanted),
        ] {
            assert_eq!(probe_impact(input).if_it_fails, expected, "{input}");
        }
    }

    #[test]
    fn only_a_loop_that_never_gives_up_requires_success() {
        for (input, expected) in [
            ("until probe; do sleep 1; done", Required),
            ("while ! probe; do sleep 1; done", Required),
            ("while probe; do sleep 1; done", Tolerated),
            ("while true; do probe && break; done", Required),
            ("while :; do if probe; then break; fi; done", Required),
            ("while true; do probe; done", Wanted),
            ("while [ $n -lt 9 ]; do probe && break; done", Wanted),
            ("for n in 1 2; do probe && break; done; serve", Wanted),
            ("for n in 1 2; do probe && break; done", Unchecked),
            ("until ready; do sleep 1; done; probe", Required),
        ] {
            assert_eq!(probe_impact(input).if_it_fails, expected, "{input}");
        }
    }

    #[test]
    fn a_command_that_may_be_skipped_does_not_surely_block() {
        for (input, expected) in [
            ("probe || true", Required),
            ("ready || probe", Wanted),
            ("if ready; then probe; fi", Wanted),
            ("if ready; then a; else probe; fi", Wanted),
            ("case $1 in a) probe;; esac", Wanted),
            ("if ready; then a; fi; probe", Required),
        ] {
            assert_eq!(probe_impact(input).if_it_blocks, expected, "{input}");
        }
    }
}
