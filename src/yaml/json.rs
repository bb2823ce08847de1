//! Parses JSON values that follow one another, which kubectl accepts and no YAML parser does.

use std::ops::Range;
use std::sync::Arc;

use super::builder::DocumentBuilder;
use super::fault::ParseFault;
use super::tree::CellKind;
use super::{Document, SourceText};

/// One document for each JSON value in `range`.
pub fn parse(
    source: &Arc<SourceText>,
    range: Range<usize>,
) -> Result<Vec<Arc<Document>>, ParseFault> {
    let mut parser = JsonParser {
        text: &source.text()[..range.end],
        offset: range.start,
    };
    let mut documents = Vec::new();
    while parser.skip_to_token().is_some() {
        let start = parser.offset;
        let mut builder = DocumentBuilder::new(source);
        parser.read_value(&mut builder)?;
        documents.push(Arc::new(builder.finish(start..parser.offset)));
    }
    Ok(documents)
}

/// A place in JSON text, which moves forward as values are read.
struct JsonParser<'s> {
    text: &'s str,
    offset: usize,
}

impl JsonParser<'_> {
    /// Moves past whitespace, and returns the first byte of the next token without consuming it.
    fn skip_to_token(&mut self) -> Option<u8> {
        let rest = self.text[self.offset..].trim_ascii_start();
        self.offset = self.text.len() - rest.len();
        rest.bytes().next()
    }

    /// Consumes the next token if it is `byte`, and tells whether it was.
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.skip_to_token() == Some(byte);
        if is_next {
            self.offset += 1;
        }
        is_next
    }

    fn expected(&self, what: &str) -> ParseFault {
        ParseFault::syntax(self.offset, format!("expected {what} in JSON"))
    }

    fn read_value(&mut self, builder: &mut DocumentBuilder) -> Result<(), ParseFault> {
        match self.skip_to_token() {
            Some(b'{') => self.read_collection(builder, CellKind::Map, b'}'),
            Some(b'[') => self.read_collection(builder, CellKind::List, b']'),
            Some(b'"') => self.read_string(builder),
            _ => self.read_literal(builder),
        }
    }

    /// Reads a number, `true`, `false` or `null`.
    fn read_literal(&mut self, builder: &mut DocumentBuilder) -> Result<(), ParseFault> {
        let rest = &self.text[self.offset..];
        let ends_word = |c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c);
        let word = &rest[..rest.find(ends_word).unwrap_or(rest.len())];
        let is_keyword = matches!(word, "true" | "false" | "null");
        if !is_keyword && word.parse::<serde_json::Number>().is_err() {
            return Err(self.expected("a value"));
        }
        builder.add_scalar(self.offset, word, CellKind::Plain);
        self.offset += word.len();
        Ok(())
    }

    fn read_collection(
        &mut self,
        builder: &mut DocumentBuilder,
        kind: CellKind,
        closing_bracket: u8,
    ) -> Result<(), ParseFault> {
        builder.open(self.offset, kind)?;
        self.offset += 1;
        let mut needs_comma = false;
        while !self.take(closing_bracket) {
            if needs_comma && !self.take(b',') {
                return Err(self.expected("a comma or a closing bracket"));
            }
            if kind == CellKind::Map {
                self.read_key(builder)?;
            }
            self.read_value(builder)?;
            needs_comma = true;
        }
        builder.close();
        Ok(())
    }

    /// Reads a key and the colon after it.
    fn read_key(&mut self, builder: &mut DocumentBuilder) -> Result<(), ParseFault> {
        if self.skip_to_token() != Some(b'"') {
            return Err(self.expected("a quoted key"));
        }
        self.read_string(builder)?;
        if !self.take(b':') {
            return Err(self.expected("a colon"));
        }
        Ok(())
    }

    fn read_string(&mut self, builder: &mut DocumentBuilder) -> Result<(), ParseFault> {
        let Some(closing_quote) = self.find_closing_quote() else {
            return Err(self.expected("a closing quote"));
        };
        let quoted = &self.text[self.offset..=closing_quote];
        let Ok(value) = serde_json::from_str::<String>(quoted) else {
            return Err(self.expected("a valid string"));
        };
        builder.add_scalar(self.offset, &value, CellKind::Quoted);
        self.offset = closing_quote + 1;
        Ok(())
    }

    /// The offset of the quote that ends the string which starts here.
    fn find_closing_quote(&self) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mut at = self.offset + 1;
        loop {
            at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
            if bytes[at] == b'"' {
                return Some(at);
            }
            // Step over the backslash and the byte that it escapes.
            at += 2;
        }
    }
}
