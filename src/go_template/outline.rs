//! What a template uses. Go refuses an unknown function even in a branch that is never taken, so all are looked at.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use gotmpl::parse::{Expr, ListNode, Node, Parser, PipeNode};
use regex_lite::Regex;

use super::Fault;

/// In Go these change their first argument. Here values never change, so they only return the new one.
const CHANGING_FUNCTIONS: [&str; 6] = [
    "set",
    "unset",
    "merge",
    "mergeOverwrite",
    "mustMerge",
    "mustMergeOverwrite",
];

const END_MARK: char = '\0';

/// The parser goes one call deeper for each `else if`, and has no limit of its own for that.
const MAX_BRANCHES: usize = 200;

/// Matches `prefix` and then a call that changes a variable, with a group each for the function and the variable.
fn change_after(prefix: &str) -> Regex {
    let functions = CHANGING_FUNCTIONS.join("|");
    Regex::new(&format!(r"{prefix}({functions})\s+(\$\w+)\s")).expect("the pattern is valid")
}

/// Writes `$_ := set $map ...` as `$map = set $map ...`.
pub fn with_assignments(text: &str) -> Cow<'_, str> {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| change_after(r"\$_\s*:?=\s*"));
    CHANGE.replace_all(text, "$2 = $1 $2 ")
}

/// Whether a variable is read after a change to it that [`with_assignments`] has not made an assignment of.
fn loses_a_change(text: &str) -> bool {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| change_after(r"(?:(\$\w+)\s*=\s*)?\b"));
    CHANGE.captures_iter(text).any(|change| {
        let changed = &change[3];
        let is_assigned = change
            .get(1)
            .is_some_and(|target| target.as_str() == changed);
        let rest = &text[change.get(0).map_or(0, |whole| whole.end())..];
        let continues_name =
            |after: &str| after.starts_with(|next: char| next.is_alphanumeric() || next == '_');
        !is_assigned
            && rest
                .split(changed)
                .skip(1)
                .any(|after| !continues_name(after))
    })
}

#[derive(Default)]
pub struct Outline {
    pub functions: BTreeSet<String>,
    /// The names that follow a dot.
    pub fields: BTreeSet<String>,
    /// Something that could not be run as Go runs it.
    pub unsupported: Option<&'static str>,
    pub has_loop: bool,
    nodes: usize,
    template_calls: usize,
}

impl Outline {
    pub fn of(text: &str) -> Result<Self, Fault> {
        if text.matches("else").count() > MAX_BRANCHES {
            return Err(Fault::TooLarge);
        }
        // The parser lets a missing or a surplus `end` pass. Either keeps this mark from coming last.
        let marked = format!("{text}{END_MARK}");
        let parsed = Parser::new(&marked, "{{", "}}").and_then(Parser::parse);
        let (body, definitions) = parsed.map_err(|_| Fault::Syntax)?;
        if !matches!(body.nodes.last(), Some(Node::Text(last)) if last.text.ends_with(END_MARK)) {
            return Err(Fault::Syntax);
        }
        let mut outline = Self::default();
        for definition in &definitions {
            outline.add_list(&definition.body);
        }
        // Calls that branch at each level would take for ever without a single loop.
        if outline.template_calls > 0 {
            outline.unsupported = Some("a named template that calls another");
        }
        outline.add_list(&body);
        let is_used = |name: &str| outline.functions.contains(name);
        if CHANGING_FUNCTIONS.into_iter().any(is_used) && loses_a_change(text) {
            outline.unsupported = Some("a map that is read after it was changed in passing");
        }
        Ok(outline)
    }

    /// The most nodes that one round of a loop can visit.
    pub fn most_steps(&self) -> usize {
        (self.nodes + 1) * (self.template_calls + 1)
    }

    fn add_list(&mut self, list: &ListNode) {
        for node in &list.nodes {
            self.nodes += 1;
            match node {
                Node::List(inner) => self.add_list(inner),
                Node::Define(definition) => self.add_list(&definition.body),
                Node::Action(action) => self.add_pipe(&action.pipe),
                Node::If(branch) | Node::Range(branch) | Node::With(branch) => {
                    self.has_loop |= matches!(node, Node::Range(_));
                    self.add_pipe(&branch.pipe);
                    self.add_list(&branch.body);
                    if let Some(otherwise) = &branch.else_body {
                        self.add_list(otherwise);
                    }
                }
                Node::Template(call) => {
                    self.template_calls += 1;
                    if let Some(pipe) = &call.pipe {
                        self.add_pipe(pipe);
                    }
                }
                Node::Text(_) | Node::Break(_) | Node::Continue(_) => {}
            }
        }
    }

    fn add_pipe(&mut self, pipe: &PipeNode) {
        let is_discarded = pipe.decl.iter().any(|variable| variable == "$_");
        for argument in pipe.commands.iter().flat_map(|command| &command.args) {
            if is_discarded
                && let Expr::Identifier(_, name) = argument
                && CHANGING_FUNCTIONS.contains(&name.as_str())
            {
                self.unsupported = Some("a change to a map that is in no variable");
            }
            self.add_expression(argument);
        }
    }

    fn add_expression(&mut self, expression: &Expr) {
        self.nodes += 1;
        match expression {
            Expr::Identifier(_, name) => {
                self.functions.insert(name.to_string());
            }
            Expr::Pipe(_, pipe) => self.add_pipe(pipe),
            Expr::Chain(_, inner, _) => self.add_expression(inner),
            _ => {}
        }
        if let Expr::Field(_, names) | Expr::Variable(_, _, names) | Expr::Chain(_, _, names) =
            expression
        {
            self.fields.extend(names.iter().map(ToString::to_string));
        }
    }
}
