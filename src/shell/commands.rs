//! Follows a command into the scripts and functions that it runs, and collects the programs that they call.

use foldhash::HashMap;

use super::flow::ScriptFlow;
use super::lexer::{ShellOperator, WordPart};
use super::statements::{Statement, function_body, statements};
use super::variables::{ExpansionContext, ShellVariables};
use super::{Call, Container, FailureImpact, StatementImpact, program_name};

/// The programs that run a shell script, among them the built-ins `.` and `source`.
const SHELLS: [&str; 8] = ["sh", "bash", "ash", "dash", "zsh", "ksh", ".", "source"];
/// How deep scripts, functions and substitutions are followed into each other.
const MAX_DEPTH: usize = 8;
/// Functions and loops multiply a script, so the statements read in one container are bounded.
const MAX_STATEMENTS: usize = 5_000;

/// The programs that a container runs when `words` is its command line, in order.
pub fn calls(words: Vec<String>, container: &dyn Container) -> Vec<Call> {
    let mut collector = CallCollector {
        container,
        variables: ShellVariables::new(container),
        functions: HashMap::default(),
        calls: Vec::new(),
        statements_read: 0,
    };
    collector.follow_call(Call::new(words, StatementImpact::REQUIRED), 0);
    collector.calls
}

/// The circumstances in which a script, a function or a substitution runs.
#[derive(Clone, Copy)]
struct ScriptRun<'a> {
    /// `$0`, `$1` and so on.
    arguments: &'a [String],
    exits_on_error: bool,
    /// The impact of the command that started it, which no command inside can exceed.
    caller: StatementImpact,
    /// How many scripts, functions and substitutions are around it.
    depth: usize,
}

impl<'a> ScriptRun<'a> {
    /// What a statement means for the container, given what it means for this script.
    fn limit(self, impact: StatementImpact, flow: &ScriptFlow) -> StatementImpact {
        // A loop inside a function blocks, whatever its caller makes of the result.
        let failure_limit = if flow.is_in_loop() {
            self.caller.if_it_blocks
        } else {
            self.caller.if_it_fails
        };
        StatementImpact {
            if_it_fails: impact.if_it_fails.min(failure_limit),
            if_it_blocks: impact.if_it_blocks.min(self.caller.if_it_blocks),
        }
    }

    fn in_round(self, round: usize) -> ExpansionContext<'a> {
        ExpansionContext {
            arguments: self.arguments,
            round,
        }
    }
}

/// Reads the scripts of one container. They all share one set of variables and functions.
struct CallCollector<'c> {
    container: &'c dyn Container,
    variables: ShellVariables<'c>,
    /// The body of each function that has been defined so far.
    functions: HashMap<String, Vec<Statement>>,
    calls: Vec<Call>,
    statements_read: usize,
}

impl CallCollector<'_> {
    /// Reads the function or script that `call` runs. If it runs neither, records the call itself.
    fn follow_call(&mut self, mut call: Call, depth: usize) {
        remove_wrappers(&mut call.words, self.container);
        if call.words.is_empty() || depth >= MAX_DEPTH {
            return;
        }
        let program = &call.words[0];
        let mut run = ScriptRun {
            arguments: &call.words,
            exits_on_error: false,
            caller: call.impact,
            depth,
        };
        if let Some(body) = self.functions.get(program).cloned() {
            self.read_script(&body, run);
            return;
        }
        let script = if SHELLS.contains(&program_name(program)) {
            script_of_shell(&call, self.container, &mut run)
        } else {
            let file = self.container.file(program);
            file.filter(|text| is_shell_script(text))
        };
        match script {
            Some(script) => self.read_script(&statements(script), run),
            None => self.calls.push(call),
        }
    }

    fn read_script(&mut self, script: &[Statement], run: ScriptRun) {
        let mut flow = ScriptFlow::new(run.exits_on_error);
        let mut remaining = script;
        // The text of a here-document is handed on along a pipeline, as in `cat <<EOF | kubectl`.
        let mut piped_text = None;
        while let Some((statement, rest)) = remaining.split_first()
            && self.statements_read < MAX_STATEMENTS
        {
            self.statements_read += 1;
            if let Some(body) = function_body(remaining) {
                self.functions
                    .insert(statement.program().into(), body.to_vec());
                remaining = &rest[body.len()..];
                continue;
            }
            remaining = rest;

            let impact_on_script = flow.enter(statement, rest);
            let impact = run.limit(impact_on_script, &flow);
            self.read_substitutions(statement, impact, &flow, run);

            let stdin = match &statement.here_document {
                Some(text) => Some(self.variables.expand_unsplit(text, run.in_round(0))),
                None => piped_text,
            };
            let is_piped = statement.ends_with == ShellOperator::Pipe;
            let piped_to = rest.first().filter(|_| is_piped);
            self.read_command(statement, stdin.as_deref(), piped_to, impact, run);
            piped_text = if piped_to.is_some() { stdin } else { None };
        }
    }

    /// Reads the scripts in the `$(…)` of a statement's words.
    fn read_substitutions(
        &mut self,
        statement: &Statement,
        mut impact: StatementImpact,
        flow: &ScriptFlow,
        run: ScriptRun,
    ) {
        if run.depth >= MAX_DEPTH {
            return;
        }
        // The command runs even if a substitution fails. Only a loop waits for the right output.
        if !flow.is_in_loop() {
            impact.if_it_fails = impact.if_it_fails.min(FailureImpact::Wanted);
        }
        let inner_run = ScriptRun {
            arguments: run.arguments,
            exits_on_error: true,
            caller: impact,
            depth: run.depth + 1,
        };
        for part in statement.words.iter().flatten() {
            if let WordPart::Substitution(script) = part {
                self.read_script(&statements(script), inner_run);
            }
        }
    }

    /// Follows a statement's command, once for each value of the loop variables in it.
    fn read_command(
        &mut self,
        statement: &Statement,
        stdin: Option<&str>,
        piped_to: Option<&Statement>,
        impact: StatementImpact,
        run: ScriptRun,
    ) {
        for round in 0..self.variables.rounds(statement) {
            let context = run.in_round(round);
            let words = self.variables.expand_statement(statement, context);
            let mut call = Call::new(self.variables.take_assignments(statement, words), impact);
            call.stdin = stdin.map(String::from);
            if let Some(next) = piped_to {
                call.piped_to = self.variables.expand_statement(next, context);
            }
            // A redirect that opens a connection is recorded as a call of `nc`, which does the same.
            for target in &statement.redirects {
                let path = self.variables.expand_unsplit(target, context);
                if let Some(address) = path.strip_prefix("/dev/tcp/") {
                    let connection = Call::new(vec!["nc".into(), address.into()], impact);
                    self.follow_call(connection, run.depth + 1);
                }
            }
            self.follow_call(call, run.depth + 1);
        }
    }
}

/// Removes wrappers such as `env A=b` and `timeout 5` from the start of a command.
fn remove_wrappers(words: &mut Vec<String>, container: &dyn Container) {
    let mut command_start = 0;
    while let Some(program) = words.get(command_start)
        && container.is_wrapper(program_name(program))
    {
        let following = words[command_start + 1..].iter();
        let argument_count = following
            .take_while(|word| is_wrapper_argument(word))
            .count();
        command_start += 1 + argument_count;
    }
    words.drain(..command_start);
}

/// Whether the word is an option, a number or an assignment, and so not the wrapped program.
fn is_wrapper_argument(word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
}

/// The script that a call of a shell runs, if it is known. The shell's options and operands go into `run`.
fn script_of_shell<'a>(
    call: &'a Call,
    container: &'a dyn Container,
    run: &mut ScriptRun<'a>,
) -> Option<&'a str> {
    let words = &call.words[1..];
    let option_count = words
        .iter()
        .take_while(|word| is_shell_option(word))
        .count();
    let (options, operands) = words.split_at(option_count);
    run.exits_on_error = has_short_option(options, 'e');
    run.arguments = operands;
    match operands {
        [script, arguments @ ..] if has_short_option(options, 'c') => {
            run.arguments = arguments;
            Some(script)
        }
        [path, ..] => container.file(path),
        [] => call.stdin.as_deref(),
    }
}

/// Whether the word is an option of a shell, or a usual value of its `-o`.
fn is_shell_option(word: &str) -> bool {
    word.starts_with(['-', '+']) || word == "pipefail" || word == "errexit"
}

/// Whether `letter` is among the options, alone as in `-e` or with others as in `-ec`.
fn has_short_option(options: &[String], letter: char) -> bool {
    options.iter().any(|option| {
        let is_short = option.starts_with('-') && !option.starts_with("--");
        is_short && option.contains(letter)
    })
}

/// Whether a file has no `#!` line, or one that names a shell.
fn is_shell_script(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or("");
    !first_line.starts_with("#!") || first_line.contains("sh")
}

#[cfg(test)]
mod tests {
    use super::FailureImpact::{Required, Tolerated, Wanted};
    use super::*;
    use crate::shell::UNKNOWN;

    struct SampleContainer;

    impl Container for SampleContainer {
        fn variable(&self, name: &str) -> Option<String> {
            match name {
                "HOST" => Some("db".into()),
                "FLAGS" => Some("-a -b".into()),
                _ => None,
            }
        }

        fn file(&self, path: &str) -> Option<&str> {
            match path {
                "/wait.sh" => Some("#!/bin/sh\nprobe $1"),
                "/tool.py" => Some("#!/usr/bin/python\nprobe"),
                "/again.sh" => Some("/again.sh"),
                _ => None,
            }
        }

        fn is_wrapper(&self, program: &str) -> bool {
            matches!(program, "env" | "timeout")
        }
    }

    fn calls_of(script: &str) -> Vec<Call> {
        let words = vec!["sh".into(), "-c".into(), script.into()];
        calls(words, &SampleContainer)
    }

    /// Each row is a script and its calls, with commas between their words and `?` for an unknown value.
    fn check(table: &[(&str, &str)]) {
        for &(script, expected) in table {
            let calls = calls_of(script);
            let described: Vec<_> = calls.iter().map(|call| call.words.join(",")).collect();
            let described = described.join("; ").replace(UNKNOWN, "?");
            assert_eq!(described, expected, "{script}");
        }
    }

    #[test]
    fn wrappers_are_removed() {
        check(&[
            ("env A=b probe -x", "probe,-x"),
            ("/usr/bin/timeout -k 1 5s env probe", "probe"),
            ("env", ""),
        ]);
    }

    #[test]
    fn scripts_and_functions_are_followed() {
        check(&[
            ("bash -o pipefail -c 'probe $0 $1' a b", "probe,a,b"),
            ("/wait.sh a", "probe,a"),
            ("sh /wait.sh a; . /wait.sh b", "probe,a; probe,b"),
            ("sh <<E\nprobe\nE", "probe"),
            ("f() { probe \"$@\"; }; f a 'b c'", "probe,a,b c"),
            ("f() { probe; }", ""),
            ("echo $(probe a)", "probe,a; echo,?"),
            ("/tool.py a", "/tool.py,a"),
            ("sh /missing.sh", "sh,/missing.sh"),
            ("/again.sh; probe", "probe"),
        ]);
    }

    #[test]
    fn variables_are_expanded() {
        check(&[
            ("probe $HOST:80 $UNSET", "probe,db:80,?"),
            ("probe ${HOST:-a} ${UNSET:-b}", "probe,db,b"),
            ("probe $FLAGS \"$FLAGS\"", "probe,-a,-b,-a -b"),
            ("HOST=cache; probe $HOST", "probe,cache"),
            ("export A=$FLAGS B=c; probe \"$A\" $B", "probe,-a -b,c"),
            ("A=b probe", "probe"),
            ("for h in a b; do probe $h; done", "probe,a; probe,b"),
            ("for h in; do probe $h; done", ""),
        ]);
    }

    #[test]
    fn a_tcp_redirect_counts_as_a_connection() {
        check(&[
            ("echo > /dev/tcp/$HOST/5432", "nc,db/5432; echo"),
            ("</dev/tcp/db/80", "nc,db/80"),
            ("echo > /dev/null", "echo"),
        ]);
    }

    #[test]
    fn a_here_document_reaches_the_end_of_its_pipeline() {
        for (input, expected) in [
            ("apply <<E\n$HOST\nE", Some("db\n")),
            ("cat <<E | sort | apply\na\nE", Some("a\n")),
            ("cat <<E\na\nE\napply", None),
        ] {
            let last = calls_of(input).pop().unwrap();
            assert_eq!(last.stdin.as_deref(), expected, "{input}");
        }
    }

    #[test]
    fn a_call_knows_the_command_that_it_is_piped_into() {
        for (input, expected) in [
            ("probe | grep $HOST | wc", "grep db"),
            ("probe; grep a", ""),
        ] {
            assert_eq!(calls_of(input)[0].piped_to.join(" "), expected, "{input}");
        }
    }

    #[test]
    fn the_caller_limits_the_impact_of_a_failure() {
        for (input, expected) in [
            ("f() { probe; }; f", Required),
            ("f() { probe; }; f || true", Tolerated),
            ("f() { until probe; do :; done; }; f || true", Required),
            ("sh -c 'probe; serve'", Wanted),
            ("sh -ec 'probe; serve'", Required),
            ("serve $(probe)", Wanted),
            ("until [ $(probe) = up ]; do :; done", Required),
        ] {
            assert_eq!(calls_of(input)[0].impact.if_it_fails, expected, "{input}");
        }
    }
}
