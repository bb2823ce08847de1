//! POSIX shell text to words and operators. It never fails: what it cannot read becomes an unknown value.

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Variable {
        name: String,
        default: Option<String>,
        is_quoted: bool,
    },
    /// `$(…)` or backquotes, with the script inside.
    Substitution(String),
}

pub type Word = Vec<Part>;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(Word),
    /// The target of `<` or `>`.
    Redirect(Word),
    HereDocument(Word),
    And,
    Or,
    Pipe,
    Open,
    Close,
    /// `;`, `&` or a line end.
    End,
}

pub fn tokens(script: &str) -> Vec<Token> {
    let mut lexer = Lexer { rest: script };
    let mut tokens = Vec::new();
    // Here-documents whose text starts on the next line: their token, end marker, and whether they expand.
    let mut pending: Vec<(usize, String, bool)> = Vec::new();
    loop {
        lexer.rest = lexer.rest.trim_start_matches([' ', '\t', '\r']);
        let after_descriptor = lexer
            .rest
            .strip_prefix(['0', '1', '2', '3', '&'])
            .unwrap_or(lexer.rest);
        if lexer.rest.is_empty() {
            return tokens;
        } else if lexer.take("\\\n") {
        } else if lexer.rest.starts_with('#') {
            lexer.rest = &lexer.rest[lexer.rest.find('\n').unwrap_or(lexer.rest.len())..];
        } else if lexer.take("\n") {
            for (index, marker, expands) in pending.drain(..) {
                tokens[index] = Token::HereDocument(lexer.here_document(&marker, expands));
            }
            tokens.push(Token::End);
        } else if !lexer.rest.starts_with("<<<") && (lexer.take("<<-") || lexer.take("<<")) {
            lexer.rest = lexer.rest.trim_start_matches(' ');
            let expands = !lexer.rest.starts_with(['\'', '"', '\\']);
            pending.push((
                tokens.len(),
                literal(&lexer.word()).unwrap_or("").into(),
                expands,
            ));
            tokens.push(Token::HereDocument(Vec::new()));
        } else if after_descriptor.starts_with(['<', '>']) {
            lexer.rest = after_descriptor
                .trim_start_matches(['<', '>', '&'])
                .trim_start_matches(' ');
            tokens.push(Token::Redirect(lexer.word()));
        } else {
            let operators = [
                ("&&", Token::And),
                ("||", Token::Or),
                ("|", Token::Pipe),
                ("(", Token::Open),
                (")", Token::Close),
            ];
            let mut operators = operators
                .into_iter()
                .chain([(";", Token::End), ("&", Token::End)]);
            let operator = operators.find(|(text, _)| lexer.take(text));
            tokens.push(operator.map_or_else(|| Token::Word(lexer.word()), |(_, token)| token));
        }
    }
}

/// The word's text, if nothing in it is expanded.
pub fn literal(word: &[Part]) -> Option<&str> {
    if let [Part::Text(text)] = word {
        Some(text)
    } else {
        None
    }
}

struct Lexer<'s> {
    rest: &'s str,
}

impl<'s> Lexer<'s> {
    fn take(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self) -> Option<char> {
        self.rest
            .chars()
            .next()
            .inspect(|c| self.rest = &self.rest[c.len_utf8()..])
    }

    fn until(&mut self, end: char) -> &'s str {
        let inside;
        (inside, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        inside
    }

    fn word(&mut self) -> Word {
        let mut word = Word::new();
        while !self.rest.starts_with(|c| " \t\r\n;&|()<>".contains(c))
            && let Some(c) = self.next()
        {
            match c {
                '\'' => push_text(&mut word, self.until('\'')),
                '"' => self.quoted(&mut word, Some('"')),
                '\\' => self
                    .next()
                    .into_iter()
                    .filter(|&c| c != '\n')
                    .for_each(|c| push_char(&mut word, c)),
                _ => self.character(&mut word, c, false),
            }
        }
        word
    }

    fn quoted(&mut self, word: &mut Word, end: Option<char>) {
        if self.rest.chars().next() == end {
            push_text(word, "");
        }
        while let Some(c) = self.next().filter(|&c| Some(c) != end) {
            match c {
                '\\' if self.take("\n") => {}
                '\\' if self.rest.starts_with(['$', '`', '"', '\\']) => {
                    self.next().into_iter().for_each(|c| push_char(word, c))
                }
                _ => self.character(word, c, true),
            }
        }
    }

    fn character(&mut self, word: &mut Word, c: char, is_quoted: bool) {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let part = match c {
            '`' => Part::Substitution(self.until('`').into()),
            '$' if self.take("(") => Part::Substitution(self.balanced('(', ')').into()),
            '$' if self.take("{") => {
                let inside = self.balanced('{', '}');
                let (name, modifier) =
                    inside.split_at(inside.find(|c| !is_name(c)).unwrap_or(inside.len()));
                let modifier = modifier.strip_prefix(':').unwrap_or(modifier);
                let default = modifier
                    .strip_prefix(['-', '='])
                    .map(|text| text.trim_matches(['"', '\'']).into());
                let is_understood = modifier.is_empty() || modifier.starts_with(['-', '=', '?']);
                Part::Variable {
                    name: if is_understood { name } else { inside }.into(),
                    default,
                    is_quoted,
                }
            }
            '$' if self
                .rest
                .starts_with(|c| is_name(c) || "@*?#$!".contains(c)) =>
            {
                let is_special = !self
                    .rest
                    .starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
                let length = if is_special {
                    1
                } else {
                    self.rest.find(|c| !is_name(c)).unwrap_or(self.rest.len())
                };
                let name;
                (name, self.rest) = self.rest.split_at(length);
                Part::Variable {
                    name: name.into(),
                    default: None,
                    is_quoted,
                }
            }
            _ => return push_char(word, c),
        };
        word.push(part);
    }

    fn balanced(&mut self, open: char, close: char) -> &'s str {
        let (start, mut depth, mut quote) = (self.rest, 1, None);
        while let Some(c) = self.next() {
            match quote {
                _ if c == '\\' && quote != Some('\'') => drop(self.next()),
                Some(end) if c == end => quote = None,
                Some(_) => {}
                None if c == '\'' || c == '"' => quote = Some(c),
                None if c == open => depth += 1,
                None if c == close && depth == 1 => {
                    return &start[..start.len() - self.rest.len() - 1];
                }
                None if c == close => depth -= 1,
                None => {}
            }
        }
        start
    }

    fn here_document(&mut self, marker: &str, expands: bool) -> Word {
        let mut text = String::new();
        while !self.rest.is_empty()
            && let line = self.until('\n')
            && line.trim() != marker
        {
            text.extend([line, "\n"]);
        }
        if !expands {
            return vec![Part::Text(text)];
        }
        let mut word = Word::new();
        Lexer { rest: &text }.quoted(&mut word, None);
        word
    }
}

fn push_char(word: &mut Word, c: char) {
    push_text(word, c.encode_utf8(&mut [0; 4]));
}

fn push_text(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Part::Text(last)) => last.push_str(text),
        _ => word.push(Part::Text(text.into())),
    }
}
