//! A script's control flow, as far as it decides whether a failing command holds its container up.

use super::FailureImpact;
use super::lexer::{self, Token, Word, literal};

const KEYWORDS: [&str; 16] = [
    "if", "then", "elif", "else", "fi", "while", "until", "for", "do", "done", "case", "esac", "{",
    "}", "!", "function",
];

/// One simple command, with the keywords before it and the operator after it.
#[derive(Clone)]
pub struct Statement {
    pub keywords: Vec<&'static str>,
    pub words: Vec<Word>,
    pub redirects: Vec<Word>,
    pub here_document: Option<Word>,
    pub ends_with: Token,
}

impl Statement {
    fn new() -> Self {
        Self {
            keywords: Vec::new(),
            words: Vec::new(),
            redirects: Vec::new(),
            here_document: None,
            ends_with: Token::End,
        }
    }

    fn literals(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| literal(word).unwrap_or(""))
    }

    fn program(&self) -> &str {
        self.literals().next().unwrap_or("")
    }

    fn is_empty(&self) -> bool {
        self.keywords.is_empty() && self.words.is_empty() && self.redirects.is_empty()
    }
}

pub fn statements(script: &str) -> Vec<Statement> {
    let (mut all, mut current): (Vec<Statement>, _) = (Vec::new(), Statement::new());
    for token in lexer::tokens(script).into_iter().chain([Token::End]) {
        match token {
            Token::Word(word) => match KEYWORDS
                .into_iter()
                .find(|keyword| literal(&word) == Some(keyword))
            {
                Some(keyword) if current.words.is_empty() => current.keywords.push(keyword),
                Some("{") if current.keywords.last() == Some(&"function") => {
                    all.push(std::mem::replace(
                        &mut current,
                        Statement {
                            keywords: vec!["{"],
                            ..Statement::new()
                        },
                    ));
                }
                _ => current.words.push(word),
            },
            Token::Redirect(word) => current.redirects.push(word),
            Token::HereDocument(word) => current.here_document = Some(word),
            Token::Open if current.words.is_empty() => {}
            // `(a) || b`: the operator belongs to the command before the parenthesis.
            Token::And | Token::Or if current.words.is_empty() && current.keywords.is_empty() => {
                all.last_mut()
                    .into_iter()
                    .for_each(|last| last.ends_with = token.clone());
            }
            _ if current.is_empty() => {}
            operator => all.push(Statement {
                ends_with: operator,
                ..std::mem::replace(&mut current, Statement::new())
            }),
        }
    }
    all
}

/// The name and body of the function that `script` starts by defining.
pub fn function_at(script: &[Statement]) -> Option<(&str, &[Statement])> {
    let (head, rest) = script.split_first()?;
    let defines = head.ends_with == Token::Open || head.keywords.last() == Some(&"function");
    if !defines || head.words.len() != 1 || rest.first()?.keywords.first() != Some(&"{") {
        return None;
    }
    let mut depth = 0;
    let last = rest.iter().position(|statement| {
        depth += statement
            .keywords
            .iter()
            .map(|&k| i32::from(k == "{") - i32::from(k == "}"))
            .sum::<i32>();
        depth <= 0
    })?;
    Some((head.program(), &rest[..=last]))
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Condition,
    Branch,
    LoopCondition { is_endless: bool },
    LoopBody { is_endless: bool },
    ForBody,
}

pub struct Blocks {
    open: Vec<Block>,
    exits_on_error: bool,
    follows_or: bool,
}

impl Blocks {
    pub fn new(exits_on_error: bool) -> Self {
        Self {
            open: Vec::new(),
            exits_on_error,
            follows_or: false,
        }
    }

    pub fn is_in_loop(&self) -> bool {
        self.open
            .iter()
            .any(|block| matches!(block, Block::LoopCondition { .. } | Block::LoopBody { .. }))
    }

    /// Moves to `statement`. Returns what its failure means, and how surely it is reached.
    pub fn enter(
        &mut self,
        statement: &Statement,
        rest: &[Statement],
    ) -> (FailureImpact, FailureImpact) {
        statement
            .keywords
            .iter()
            .for_each(|keyword| self.follow(keyword, statement));
        if statement.program() == "set" {
            for option in statement
                .literals()
                .skip(1)
                .filter(|option| option.contains('e') && *option != "pipefail")
            {
                self.exits_on_error = !option.starts_with('+');
            }
        }
        let is_conditional =
            std::mem::replace(&mut self.follows_or, statement.ends_with == Token::Or);
        let reach = if is_conditional || self.open.contains(&Block::Branch) {
            FailureImpact::Wanted
        } else {
            FailureImpact::Required
        };
        (self.stake(statement, rest).min(reach), reach)
    }

    fn follow(&mut self, keyword: &str, statement: &Statement) {
        let closed = ["then", "elif", "else", "fi", "do", "done", "esac"]
            .contains(&keyword)
            .then(|| self.open.pop());
        let opened = match (keyword, closed.flatten()) {
            ("if" | "elif", _) => Block::Condition,
            ("then" | "else" | "case", _) => Block::Branch,
            ("while" | "until", _) => Block::LoopCondition {
                is_endless: matches!(statement.program(), "true" | ":" | "false"),
            },
            ("do", Some(Block::LoopCondition { is_endless })) => Block::LoopBody { is_endless },
            ("for" | "do", _) => Block::ForBody,
            _ => return,
        };
        // Deeper nesting than this is no script that anyone wrote.
        if self.open.len() < 64 {
            self.open.push(opened);
        }
    }

    fn stake(&self, statement: &Statement, rest: &[Statement]) -> FailureImpact {
        // What follows the pipeline or `&&` list that it is part of.
        let mut list = std::iter::once(statement).chain(rest.iter().take(32));
        let last = list.find(|next| !matches!(next.ends_with, Token::Pipe | Token::And));
        let has_fallback = last.is_some_and(|last| last.ends_with == Token::Or);
        let fallback_exits = list
            .next()
            .is_some_and(|next| next.program() == "exit" && next.literals().nth(1) != Some("0"));
        let is_tested = self.open.last() == Some(&Block::Condition)
            || matches!(statement.ends_with, Token::And | Token::Or);
        let is_last = rest.iter().all(|next| next.words.is_empty());
        let only_talks = |next: &Statement| {
            ["", "echo", "printf", "sleep", "break", "true"].contains(&next.program())
        };
        let gives_up = if rest.len() < 32 && rest.iter().all(only_talks) && !is_last {
            FailureImpact::Unchecked
        } else {
            FailureImpact::Wanted
        };
        match self
            .open
            .iter()
            .rfind(|block| !matches!(block, Block::Condition | Block::Branch))
        {
            // `while probe; do` runs until the probe fails: it waits for something to go away.
            Some(Block::LoopCondition { .. })
                if statement.keywords.last() == Some(&"while")
                    && !matches!(statement.program(), "[" | "[[" | "test") =>
            {
                FailureImpact::Tolerated
            }
            Some(Block::LoopCondition { .. }) => FailureImpact::Required,
            Some(Block::LoopBody { is_endless: true }) if is_tested => FailureImpact::Required,
            Some(Block::ForBody) if is_tested => gives_up,
            Some(_) => FailureImpact::Wanted,
            None if has_fallback && fallback_exits => FailureImpact::Required,
            None if has_fallback || self.open.last() == Some(&Block::Condition) => {
                FailureImpact::Tolerated
            }
            None if is_last || self.exits_on_error || statement.ends_with == Token::And => {
                FailureImpact::Required
            }
            None => gives_up,
        }
    }
}
