//! Reads a container's command, with the shell scripts in it, into the programs that it runs. Nothing is executed.

mod flow;
mod lexer;

use foldhash::HashMap;

use flow::{Blocks, Statement, statements};
use lexer::{Part, Token, Word, literal};

/// Stands for a value that is not known offline.
pub const UNKNOWN: &str = "\u{fffd}";

const SHELLS: [&str; 6] = ["sh", "bash", "ash", "dash", "zsh", "ksh"];
const MAX_DEPTH: usize = 8;
const MAX_WORD_BYTES: usize = 16 * 1024;
/// Functions and loops multiply a script, so the statements read in one container are bounded.
const MAX_STATEMENTS: usize = 5_000;

/// What a command's failure means for its container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureImpact {
    /// The script expects it and goes on.
    Tolerated,
    /// Nothing looks at the result, and nothing that matters follows.
    Unchecked,
    /// It gives up after a while, or may not get there.
    Wanted,
    /// The container fails, or never gets past it.
    Required,
}

#[derive(Debug)]
pub struct Call {
    /// The program and its arguments, wrappers such as `env` removed.
    pub words: Vec<String>,
    pub stdin: Option<String>,
    /// The words of the command that its output is piped into.
    pub piped_to: Vec<String>,
    pub stake: FailureImpact,
    /// The stake of the place where it stands, for a program that never fails but blocks.
    pub reach: FailureImpact,
}

pub trait Container {
    fn variable(&self, name: &str) -> Option<String>;
    fn file(&self, path: &str) -> Option<&str>;
    fn is_wrapper(&self, program: &str) -> bool;
}

pub fn program_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn calls(words: Vec<String>, container: &dyn Container) -> Vec<Call> {
    let mut reader = Reader {
        container,
        variables: HashMap::default(),
        functions: HashMap::default(),
        calls: Vec::new(),
        statements: 0,
    };
    reader.call(
        Call {
            words,
            stdin: None,
            piped_to: Vec::new(),
            stake: FailureImpact::Required,
            reach: FailureImpact::Required,
        },
        0,
    );
    reader.calls
}

struct Reader<'c> {
    container: &'c dyn Container,
    /// A loop variable has several values.
    variables: HashMap<String, Vec<String>>,
    functions: HashMap<String, Vec<Statement>>,
    calls: Vec<Call>,
    statements: usize,
}

impl Reader<'_> {
    fn call(&mut self, mut call: Call, depth: usize) {
        let is_option = |word: &&String| {
            word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=')
        };
        let mut start = 0;
        while call
            .words
            .get(start)
            .is_some_and(|word| self.container.is_wrapper(program_name(word)))
        {
            start += 1 + call.words[start + 1..].iter().take_while(is_option).count();
        }
        call.words.drain(..start);
        let (Some(program), true) = (call.words.first(), depth < MAX_DEPTH) else {
            return;
        };
        let (name, container) = (program_name(program), self.container);
        if let Some(body) = self.functions.get(program).cloned() {
            return self.run(&body, &call.words, &call, false, depth);
        }
        let (script, arguments, exits_on_error) =
            if SHELLS.contains(&name) || name == "." || name == "source" {
                let is_option = |word: &&String| {
                    word.starts_with(['-', '+']) || *word == "pipefail" || *word == "errexit"
                };
                let (options, operands) =
                    call.words[1..].split_at(call.words[1..].iter().take_while(is_option).count());
                let has = |letter| {
                    options
                        .iter()
                        .any(|o| o.starts_with('-') && !o.starts_with("--") && o.contains(letter))
                };
                match operands {
                    [script, arguments @ ..] if has('c') => {
                        (Some(script.as_str()), arguments, has('e'))
                    }
                    [path, ..] => (container.file(path), operands, has('e')),
                    [] => (call.stdin.as_deref(), operands, has('e')),
                }
            } else {
                let is_shell = |text: &&str| {
                    !text.starts_with("#!") || text.lines().next().is_some_and(|l| l.contains("sh"))
                };
                (
                    container.file(program).filter(is_shell),
                    &call.words[..],
                    false,
                )
            };
        match script {
            Some(script) => self.run(&statements(script), arguments, &call, exits_on_error, depth),
            None => self.calls.push(call),
        }
    }

    fn run(
        &mut self,
        script: &[Statement],
        arguments: &[String],
        outer: &Call,
        exits_on_error: bool,
        depth: usize,
    ) {
        let mut blocks = Blocks::new(exits_on_error);
        let (mut index, mut piped_text) = (0, None);
        while let Some(statement) = script
            .get(index)
            .filter(|_| self.statements < MAX_STATEMENTS)
        {
            self.statements += 1;
            if let Some((name, body)) = flow::function_at(&script[index..]) {
                self.functions.insert(name.into(), body.to_vec());
                index += 1 + body.len();
                continue;
            }
            index += 1;
            let (stake, reach) = blocks.enter(statement, &script[index..]);
            let template = || Call {
                words: Vec::new(),
                stdin: None,
                piped_to: Vec::new(),
                // A loop inside a function blocks whatever its caller makes of the result.
                stake: stake.min(if blocks.is_in_loop() {
                    outer.reach
                } else {
                    outer.stake
                }),
                reach: reach.min(outer.reach),
            };
            for part in statement.words.iter().flatten() {
                if let (Part::Substitution(inner), true) = (part, depth < MAX_DEPTH) {
                    let stake = if blocks.is_in_loop() {
                        template().stake
                    } else {
                        template().stake.min(FailureImpact::Wanted)
                    };
                    self.run(
                        &statements(inner),
                        arguments,
                        &Call {
                            stake,
                            ..template()
                        },
                        true,
                        depth + 1,
                    );
                }
            }
            let text = statement
                .here_document
                .as_ref()
                .map(|word| self.fields(word, arguments, 0, false).concat());
            let stdin = text.or(piped_text.take());
            let piped_to = script
                .get(index)
                .filter(|_| statement.ends_with == Token::Pipe);
            piped_text = stdin.clone().filter(|_| piped_to.is_some());
            for variant in 0..self.variants(statement) {
                let words = self.assign(self.expand(statement, arguments, variant), statement);
                let piped_to = piped_to
                    .map(|next| self.expand(next, arguments, variant))
                    .unwrap_or_default();
                let socket = statement
                    .redirects
                    .iter()
                    .map(|word| self.fields(word, arguments, variant, false).concat());
                let hosts: Vec<_> = socket
                    .filter_map(|path| Some(path.strip_prefix("/dev/tcp/")?.to_string()))
                    .collect();
                for host in hosts {
                    self.call(
                        Call {
                            words: vec!["nc".into(), host],
                            ..template()
                        },
                        depth + 1,
                    );
                }
                self.call(
                    Call {
                        words,
                        stdin: stdin.clone(),
                        piped_to,
                        ..template()
                    },
                    depth + 1,
                );
            }
        }
    }

    /// Records what a statement assigns, and returns the command that is left.
    fn assign(&mut self, mut words: Vec<String>, statement: &Statement) -> Vec<String> {
        if statement.keywords.last() == Some(&"for") {
            if let [name, _, values @ ..] = &words[..] {
                self.variables
                    .insert(name.clone(), values.iter().take(16).cloned().collect());
            }
            return Vec::new();
        }
        let declares = words
            .first()
            .is_some_and(|word| ["export", "local", "readonly", "declare"].contains(&&**word));
        let mut count = usize::from(declares);
        while let Some((name, value)) = words.get(count).and_then(|word| assignment(word)) {
            self.variables.insert(name.into(), vec![value.into()]);
            count += 1;
        }
        words.split_off(count)
    }

    fn variants(&self, statement: &Statement) -> usize {
        let values = |part: &Part| {
            if let Part::Variable { name, .. } = part {
                self.variables.get(name)
            } else {
                None
            }
        };
        statement
            .words
            .iter()
            .chain(&statement.redirects)
            .flatten()
            .filter_map(values)
            .map(Vec::len)
            .max()
            .unwrap_or(1)
    }

    fn expand(&self, statement: &Statement, arguments: &[String], variant: usize) -> Vec<String> {
        let is_assignment = |word: &Word| {
            literal(&word[..word.len().min(1)])
                .and_then(assignment)
                .is_some()
        };
        statement
            .words
            .iter()
            .flat_map(|word| self.fields(word, arguments, variant, !is_assignment(word)))
            .collect()
    }

    fn fields(
        &self,
        word: &Word,
        arguments: &[String],
        variant: usize,
        may_split: bool,
    ) -> Vec<String> {
        let (mut text, mut splits) = (String::new(), false);
        for part in word {
            match part {
                Part::Text(literal) => text += literal,
                _ if text.len() > MAX_WORD_BYTES => text += UNKNOWN,
                Part::Substitution(_) => text += UNKNOWN,
                Part::Variable { name, .. } if name == "@" && word.len() == 1 => {
                    return arguments.iter().skip(1).take(64).cloned().collect();
                }
                Part::Variable {
                    name,
                    default,
                    is_quoted,
                } => {
                    let value = match (name.parse::<usize>(), self.variables.get(name)) {
                        (Ok(position), _) => arguments.get(position).cloned(),
                        (_, Some(values)) => values.get(variant).or(values.last()).cloned(),
                        _ => self.container.variable(name),
                    };
                    let value = value
                        .or(default.clone())
                        .filter(|value| value.len() < MAX_WORD_BYTES);
                    text += value.as_deref().unwrap_or(UNKNOWN);
                    splits |= may_split && !is_quoted;
                }
            }
        }
        if splits {
            text.split_whitespace().take(64).map(Into::into).collect()
        } else {
            vec![text]
        }
    }
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
