//! Groups a script's tokens into statements, and finds the functions that it defines.

use super::lexer::{self, ShellOperator, Token, Word, literal};

const KEYWORDS: [&str; 16] = [
    "if", "then", "elif", "else", "fi", "while", "until", "for", "do", "done", "case", "esac", "{",
    "}", "!", "function",
];

/// One simple command, with the keywords before it and the operator after it.
#[derive(Clone, Default)]
pub struct Statement {
    pub keywords: Vec<&'static str>,
    pub words: Vec<Word>,
    /// The targets of its `<` and `>` operators.
    pub redirects: Vec<Word>,
    pub here_document: Option<Word>,
    pub ends_with: ShellOperator,
}

impl Statement {
    /// The first word, or the empty string if there is none or it needs expanding.
    pub fn program(&self) -> &str {
        let first = self.words.first();
        first.and_then(|word| literal(word)).unwrap_or("")
    }

    /// The words after the first, with the empty string for each one that needs expanding.
    pub fn literal_arguments(&self) -> impl Iterator<Item = &str> {
        let arguments = self.words.iter().skip(1);
        arguments.map(|word| literal(word).unwrap_or(""))
    }

    /// Whether `keyword` comes directly before the command.
    pub fn follows_keyword(&self, keyword: &str) -> bool {
        self.keywords.last() == Some(&keyword)
    }

    fn is_empty(&self) -> bool {
        self.keywords.is_empty() && self.words.is_empty() && self.redirects.is_empty()
    }
}

/// The statements of a script, as one flat list however they are nested.
pub fn statements(script: &str) -> Vec<Statement> {
    let mut list = StatementList::default();
    for token in lexer::tokens(script) {
        match token {
            Token::Word(word) => list.add_word(word),
            Token::Redirect(word) => list.current.redirects.push(word),
            Token::HereDocument(word) => list.current.here_document = Some(word),
            Token::Operator(operator) => list.add_operator(operator),
        }
    }
    list.add_operator(ShellOperator::End);
    list.finished
}

#[derive(Default)]
struct StatementList {
    finished: Vec<Statement>,
    current: Statement,
}

impl StatementList {
    fn add_word(&mut self, word: Word) {
        match as_keyword(&word) {
            Some(keyword) if self.current.words.is_empty() => self.current.keywords.push(keyword),
            // In `function name {`, no operator separates the name from the body.
            Some("{") if self.current.follows_keyword("function") => {
                self.finish_current(ShellOperator::End);
                self.current.keywords.push("{");
            }
            _ => self.current.words.push(word),
        }
    }

    fn add_operator(&mut self, operator: ShellOperator) {
        let has_words = !self.current.words.is_empty();
        let has_keywords = !self.current.keywords.is_empty();
        match operator {
            // The commands of a subshell are read as if the parentheses were not there.
            ShellOperator::OpenParenthesis if !has_words => {}
            // In `(a) || b`, the operator belongs to the last command inside the parentheses.
            ShellOperator::And | ShellOperator::Or if !has_words && !has_keywords => {
                if let Some(previous) = self.finished.last_mut() {
                    previous.ends_with = operator;
                }
            }
            _ if self.current.is_empty() => {}
            _ => self.finish_current(operator),
        }
    }

    fn finish_current(&mut self, operator: ShellOperator) {
        self.current.ends_with = operator;
        self.finished.push(std::mem::take(&mut self.current));
    }
}

fn as_keyword(word: &Word) -> Option<&'static str> {
    let text = literal(word)?;
    KEYWORDS.into_iter().find(|&keyword| keyword == text)
}

/// If the first statement defines a function, as `name() {` or as `function name {`, the statements from its opening
/// brace to the closing one.
pub fn function_body(script: &[Statement]) -> Option<&[Statement]> {
    let (head, rest) = script.split_first()?;
    let is_definition =
        head.ends_with == ShellOperator::OpenParenthesis || head.follows_keyword("function");
    let opens_body = rest.first()?.keywords.first() == Some(&"{");
    if !is_definition || head.words.len() != 1 || !opens_body {
        return None;
    }
    let mut open_braces = 0;
    for (position, statement) in rest.iter().enumerate() {
        for &keyword in &statement.keywords {
            match keyword {
                "{" => open_braces += 1,
                "}" => open_braces -= 1,
                _ => {}
            }
        }
        if open_braces <= 0 {
            return Some(&rest[..=position]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes each statement as its keywords, its program in square brackets, and its operator.
    fn describe(script: &str) -> String {
        let mut described = Vec::new();
        for statement in statements(script) {
            let keywords = statement.keywords.join(" ");
            let program = statement.program();
            described.push(format!("{keywords}[{program}] {:?}", statement.ends_with));
        }
        described.join(", ")
    }

    #[test]
    fn keywords_and_operators_belong_to_a_command() {
        for (input, expected) in [
            ("a;; \n\n b", "[a] End, [b] End"),
            ("echo if done", "[echo] End"),
            ("if ! a; then b; fi", "if ![a] End, then[b] End, fi[] End"),
            ("a | b && c", "[a] Pipe, [b] And, [c] End"),
            ("(a; b) || c", "[a] End, [b] Or, [c] End"),
            ("function f { a; }", "function[f] End, {[a] End, }[] End"),
        ] {
            assert_eq!(describe(input), expected, "{input}");
        }
    }

    #[test]
    fn a_function_ends_at_its_own_closing_brace() {
        for (input, expected) in [
            ("f() { a; b; }; c", Some(("f", 3))),
            ("function f { a; }; c", Some(("f", 2))),
            ("f() { { a; }; b; }; c", Some(("f", 4))),
            ("f() { a", None),
            ("f; { a; }", None),
        ] {
            let script = statements(input);
            let found = function_body(&script).map(|body| (script[0].program(), body.len()));
            assert_eq!(found, expected, "{input}");
        }
    }
}
