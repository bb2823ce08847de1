//! Splits POSIX shell text into words and operators. It never fails: what it cannot read becomes an unknown value.

#[derive(Clone)]
pub enum WordPart {
    Text(String),
    /// `$name`, `${name}` or `${name:-default}`.
    Variable {
        name: String,
        default: Option<String>,
        quoting: Quoting,
    },
    /// `$(…)` or backquotes, with the script inside.
    Substitution(String),
}

/// Whether a variable stands in quotes, which keep its value from being split at spaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Quoted,
    Unquoted,
}

/// One shell word, with its quotes removed and its variables not yet expanded.
pub type Word = Vec<WordPart>;

/// What separates one command from the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellOperator {
    And,
    Or,
    Pipe,
    OpenParenthesis,
    CloseParenthesis,
    /// `;`, `&` or a line end.
    #[default]
    End,
}

/// The spelling of each operator. One that starts with another comes before it.
const OPERATORS: [(&str, ShellOperator); 7] = [
    ("&&", ShellOperator::And),
    ("||", ShellOperator::Or),
    ("|", ShellOperator::Pipe),
    ("(", ShellOperator::OpenParenthesis),
    (")", ShellOperator::CloseParenthesis),
    (";", ShellOperator::End),
    ("&", ShellOperator::End),
];

pub enum Token {
    Word(Word),
    /// The target of `<` or `>`.
    Redirect(Word),
    /// The text of a `<<` here-document.
    HereDocument(Word),
    Operator(ShellOperator),
}

/// A here-document whose `<<` has been read, and whose text starts on the next line.
struct PendingHereDocument {
    /// The position of the token that is to hold the text.
    token_index: usize,
    end_marker: String,
    /// Variables and substitutions in the text are expanded unless the marker is quoted.
    is_expanded: bool,
}

/// The tokens of a script, without its comments.
pub fn tokens(script: &str) -> Vec<Token> {
    let mut lexer = Lexer { rest: script };
    let mut tokens = Vec::new();
    let mut pending = Vec::new();
    loop {
        lexer.skip_blanks_and_comment();
        if lexer.rest.is_empty() {
            return tokens;
        }
        if lexer.take("\n") {
            for here_document in pending.drain(..) {
                let text = lexer.read_here_document(&here_document);
                tokens[here_document.token_index] = Token::HereDocument(text);
            }
            tokens.push(Token::Operator(ShellOperator::End));
        } else if lexer.take_here_document_operator() {
            pending.push(lexer.read_end_marker(tokens.len()));
            tokens.push(Token::HereDocument(Word::new()));
        } else if lexer.take_redirect_operator() {
            tokens.push(Token::Redirect(lexer.read_word()));
        } else if let Some(operator) = lexer.take_operator() {
            tokens.push(Token::Operator(operator));
        } else {
            tokens.push(Token::Word(lexer.read_word()));
        }
    }
}

/// The word's text, if nothing in it is expanded.
pub fn literal(word: &[WordPart]) -> Option<&str> {
    match word {
        [WordPart::Text(text)] => Some(text),
        _ => None,
    }
}

pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The part of a script that is still to be read. A `take` method consumes its text only if that comes next.
struct Lexer<'s> {
    rest: &'s str,
}

impl<'s> Lexer<'s> {
    /// Skips blanks, escaped line ends and a comment, but not the line end after the comment.
    fn skip_blanks_and_comment(&mut self) {
        while self.take(" ") || self.take("\t") || self.take("\r") || self.take("\\\n") {}
        if self.rest.starts_with('#') {
            self.read_bytes(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn take(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn take_operator(&mut self) -> Option<ShellOperator> {
        let mut operators = OPERATORS.into_iter();
        let (_, operator) = operators.find(|(spelling, _)| self.take(spelling))?;
        Some(operator)
    }

    /// Takes `<<` or `<<-`. The `<<<` of a here-string counts as a redirect instead.
    fn take_here_document_operator(&mut self) -> bool {
        !self.rest.starts_with("<<<") && (self.take("<<-") || self.take("<<"))
    }

    /// Takes an operator such as `<`, `>>`, `2>&` or `&>`, with the spaces after it.
    fn take_redirect_operator(&mut self) -> bool {
        let descriptors = ['0', '1', '2', '3', '&'];
        let operator = self.rest.strip_prefix(descriptors).unwrap_or(self.rest);
        if !operator.starts_with(['<', '>']) {
            return false;
        }
        let after_operator = operator.trim_start_matches(['<', '>', '&']);
        self.rest = after_operator.trim_start_matches(' ');
        true
    }

    fn read_bytes(&mut self, length: usize) -> &'s str {
        let (read, rest) = self.rest.split_at(length);
        self.rest = rest;
        read
    }

    fn read_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.read_bytes(c.len_utf8());
        Some(c)
    }

    /// Returns the text before the next `end`, or all of it if there is none, and consumes `end` too.
    fn read_until(&mut self, end: char) -> &'s str {
        let (read, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        read
    }

    fn read_word(&mut self) -> Word {
        let mut word = Word::new();
        while !self.rest.starts_with(ends_word)
            && let Some(c) = self.read_char()
        {
            match c {
                '\'' => push_text(&mut word, self.read_until('\'')),
                '"' => self.read_quoted(&mut word, Some('"')),
                '\\' => match self.read_char() {
                    Some('\n') | None => {}
                    Some(escaped) => push_char(&mut word, escaped),
                },
                _ => self.add_char_or_expansion(&mut word, c, Quoting::Unquoted),
            }
        }
        word
    }

    /// Reads by the rules for double quotes, up to `end` or, if that is `None`, to the end of the text.
    fn read_quoted(&mut self, word: &mut Word, end: Option<char>) {
        // Empty quotes are text too, so that `""` is a literal word.
        if self.rest.chars().next() == end {
            push_text(word, "");
        }
        while let Some(c) = self.read_char() {
            if Some(c) == end {
                return;
            }
            if c != '\\' {
                self.add_char_or_expansion(word, c, Quoting::Quoted);
            } else if self.rest.starts_with(['$', '`', '"', '\\']) {
                push_text(word, self.read_bytes(1));
            } else if !self.take("\n") {
                push_char(word, '\\');
            }
        }
    }

    /// Adds `c`, which has just been read, or the variable or substitution that it starts.
    fn add_char_or_expansion(&mut self, word: &mut Word, c: char, quoting: Quoting) {
        let expansion = match c {
            '`' => Some(WordPart::Substitution(self.read_until('`').into())),
            '$' => self.read_after_dollar(quoting),
            _ => None,
        };
        match expansion {
            Some(part) => word.push(part),
            None => push_char(word, c),
        }
    }

    /// Reads the variable or substitution that follows a `$`, if one does.
    fn read_after_dollar(&mut self, quoting: Quoting) -> Option<WordPart> {
        if self.take("(") {
            return Some(WordPart::Substitution(self.read_bracketed('(', ')').into()));
        }
        if self.take("{") {
            return Some(braced_variable(self.read_bracketed('{', '}'), quoting));
        }
        let length = match self.rest.chars().next()? {
            '0'..='9' | '@' | '*' | '?' | '#' | '$' | '!' => 1,
            c if is_name_character(c) => name_length(self.rest),
            _ => return None,
        };
        Some(WordPart::Variable {
            name: self.read_bytes(length).into(),
            default: None,
            quoting,
        })
    }

    /// Returns the text before the bracket that closes the one just read, or all of it if none does.
    fn read_bracketed(&mut self, open: char, close: char) -> &'s str {
        let inside = self.rest;
        let mut depth = 1;
        let mut open_quote = None;
        while let Some(c) = self.read_char() {
            if c == '\\' && open_quote != Some('\'') {
                self.read_char();
            } else if let Some(quote) = open_quote {
                if c == quote {
                    open_quote = None;
                }
            } else if c == '\'' || c == '"' {
                open_quote = Some(c);
            } else if c == open {
                depth += 1;
            } else if c == close {
                depth -= 1;
                if depth == 0 {
                    let read_length = inside.len() - self.rest.len();
                    return &inside[..read_length - close.len_utf8()];
                }
            }
        }
        inside
    }

    /// Reads the word after `<<`.
    fn read_end_marker(&mut self, token_index: usize) -> PendingHereDocument {
        self.rest = self.rest.trim_start_matches(' ');
        let is_quoted = self.rest.starts_with(['\'', '"', '\\']);
        let marker = self.read_word();
        PendingHereDocument {
            token_index,
            end_marker: literal(&marker).unwrap_or("").into(),
            is_expanded: !is_quoted,
        }
    }

    /// Reads the lines of a here-document, and the line with its end marker.
    fn read_here_document(&mut self, here_document: &PendingHereDocument) -> Word {
        let mut text = String::new();
        while !self.rest.is_empty() {
            let line = self.read_until('\n');
            if line.trim() == here_document.end_marker {
                break;
            }
            text.push_str(line);
            text.push('\n');
        }
        if !here_document.is_expanded {
            return vec![WordPart::Text(text)];
        }
        let mut word = Word::new();
        let mut text_lexer = Lexer { rest: &text };
        text_lexer.read_quoted(&mut word, None);
        word
    }
}

/// The variable for the text `inside` the braces of `${…}`.
fn braced_variable(inside: &str, quoting: Quoting) -> WordPart {
    let (name, modifier) = inside.split_at(name_length(inside));
    let modifier = modifier.strip_prefix(':').unwrap_or(modifier);
    let default = modifier.strip_prefix(['-', '=']);
    // Any other modifier changes the value. It stays in the name, so that no value is found.
    let keeps_value = modifier.is_empty() || modifier.starts_with(['-', '=', '?']);
    let name = if keeps_value { name } else { inside };
    WordPart::Variable {
        name: name.into(),
        default: default.map(|text| text.trim_matches(['"', '\'']).into()),
        quoting,
    }
}

fn name_length(text: &str) -> usize {
    text.find(|c| !is_name_character(c)).unwrap_or(text.len())
}

fn ends_word(c: char) -> bool {
    " \t\r\n;&|()<>".contains(c)
}

fn push_char(word: &mut Word, c: char) {
    push_text(word, c.encode_utf8(&mut [0; 4]));
}

/// Appends text to the word, joining it to any text that the word ends with.
fn push_text(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(WordPart::Text(last)) => last.push_str(text),
        _ => word.push(WordPart::Text(text.into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a word with each variable as `var(name)` and each substitution as `run(script)`.
    fn describe_word(word: &Word) -> String {
        let mut described = String::new();
        for part in word {
            described += &match part {
                WordPart::Text(text) => text.clone(),
                WordPart::Substitution(script) => format!("run({script})"),
                WordPart::Variable {
                    name,
                    default,
                    quoting,
                } => {
                    let label = match quoting {
                        Quoting::Quoted => "quoted-var",
                        Quoting::Unquoted => "var",
                    };
                    match default {
                        Some(default) => format!("{label}({name} or {default})"),
                        None => format!("{label}({name})"),
                    }
                }
            };
        }
        described
    }

    fn check(table: &[(&str, &str)]) {
        for &(script, expected) in table {
            assert_eq!(describe(script), expected, "{script}");
        }
    }

    /// Writes each word in square brackets, and each operator by its name.
    fn describe(script: &str) -> String {
        let mut described = Vec::new();
        for token in tokens(script) {
            described.push(match token {
                Token::Word(word) => format!("[{}]", describe_word(&word)),
                Token::Redirect(word) => format!("redirect[{}]", describe_word(&word)),
                Token::HereDocument(word) => format!("here[{}]", describe_word(&word)),
                Token::Operator(operator) => format!("{operator:?}"),
            });
        }
        described.join(" ")
    }

    #[test]
    fn quotes_and_escapes_are_removed() {
        check(&[
            ("a  b\tc", "[a] [b] [c]"),
            (r#"'a b'"c d"e"#, "[a bc de]"),
            (r#"a "" ''"#, "[a] [] []"),
            (r"a\ b \$c", "[a b] [$c]"),
            (r#""\$a \"b\" \n""#, r#"[$a "b" \n]"#),
            ("'$a'", "[$a]"),
            ("a \\\n b\\\nc \"d\\\ne\"", "[a] [bc] [de]"),
            ("'never closed", "[never closed]"),
        ]);
    }

    #[test]
    fn operators_and_comments_end_words() {
        check(&[
            ("a&&b||c|d", "[a] And [b] Or [c] Pipe [d]"),
            ("a;b&c\r\nd", "[a] End [b] End [c] End [d]"),
            ("(a)", "OpenParenthesis [a] CloseParenthesis"),
            ("a # b; c\nd#e", "[a] End [d#e]"),
        ]);
    }

    #[test]
    fn variables_keep_their_default_and_quoting() {
        check(&[
            ("$HOST:80", "[var(HOST):80]"),
            ("\"$HOST\"", "[quoted-var(HOST)]"),
            ("$12 $@ $", "[var(1)2] [var(@)] [$]"),
            ("${A}b", "[var(A)b]"),
            ("${A:-'x'} ${A=y}", "[var(A or x)] [var(A or y)]"),
            ("${A:?unset}", "[var(A)]"),
            ("${A%.*}", "[var(A%.*)]"),
        ]);
    }

    #[test]
    fn a_substitution_ends_at_its_own_bracket() {
        check(&[
            ("`a b`c", "[run(a b)c]"),
            ("$(a $(b)) c", "[run(a $(b))] [c]"),
            (r#"$(a ')' ")" \)) b"#, r#"[run(a ')' ")" \))] [b]"#),
            ("$(a b", "[run(a b)]"),
        ]);
    }

    #[test]
    fn redirects_are_not_arguments() {
        check(&[
            ("a > b", "[a] redirect[b]"),
            ("a >>b 2>&1", "[a] redirect[b] redirect[1]"),
            ("a &>b <c", "[a] redirect[b] redirect[c]"),
            ("a <<< b", "[a] redirect[b]"),
        ]);
    }

    #[test]
    fn a_here_document_starts_on_the_next_line() {
        check(&[
            (
                "a <<E | b\n$x\nE\nc",
                "[a] here[quoted-var(x)\n] Pipe [b] End [c]",
            ),
            ("a <<'E'\n$x\nE", "[a] here[$x\n] End"),
            ("a <<- E\nx\n\tE\nb", "[a] here[x\n] End [b]"),
            ("a <<E <<F\nx\nE\ny\nF", "[a] here[x\n] here[y\n] End"),
            ("a <<E\nx", "[a] here[x\n] End"),
        ]);
    }
}
