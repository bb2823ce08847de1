//! JSON values one after another, which kubectl accepts and no YAML parser does.

use std::ops::Range;
use std::sync::Arc;

use super::tree::{Builder, Fault, Kind};
use super::{Document, SourceText};

pub fn parse(source: &Arc<SourceText>, range: Range<usize>) -> Result<Vec<Arc<Document>>, Fault> {
    let mut reader = Reader {
        text: &source.text()[..range.end],
        at: range.start,
    };
    let mut documents = Vec::new();
    while reader.peek().is_some() {
        let (start, mut builder) = (reader.at, Builder::new(source, 0));
        reader.value(&mut builder)?;
        documents.push(Arc::new(builder.finish(start..reader.at)));
    }
    Ok(documents)
}

struct Reader<'s> {
    text: &'s str,
    at: usize,
}

impl Reader<'_> {
    fn peek(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.text[self.at..].trim_ascii_start().len();
        self.text.as_bytes().get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Fault {
        Fault::Syntax(self.at, format!("expected {what} in JSON"))
    }

    fn value(&mut self, builder: &mut Builder) -> Result<(), Fault> {
        match self.peek() {
            Some(b'{') => self.collection(builder, Kind::Map, b'}'),
            Some(b'[') => self.collection(builder, Kind::List, b']'),
            Some(b'"') => self.string(builder),
            _ => {
                let rest = &self.text[self.at..];
                let word = rest
                    .split(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c))
                    .next()
                    .unwrap_or("");
                if !matches!(word, "true" | "false" | "null")
                    && word.parse::<serde_json::Number>().is_err()
                {
                    return Err(self.expected("a value"));
                }
                builder.scalar(self.at, word, Kind::Plain);
                self.at += word.len();
                Ok(())
            }
        }
    }

    fn collection(&mut self, builder: &mut Builder, kind: Kind, close: u8) -> Result<(), Fault> {
        builder.open(self.at, kind)?;
        self.at += 1;
        let mut is_first = true;
        while !self.take(close) {
            if !std::mem::take(&mut is_first) && !self.take(b',') {
                return Err(self.expected("a comma or a closing bracket"));
            }
            if kind == Kind::Map {
                self.string(builder)?;
                if !self.take(b':') {
                    return Err(self.expected("a colon"));
                }
            }
            self.value(builder)?;
        }
        builder.close();
        Ok(())
    }

    fn string(&mut self, builder: &mut Builder) -> Result<(), Fault> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a quoted key"));
        }
        let (bytes, mut end) = (self.text.as_bytes(), self.at + 1);
        loop {
            let next = bytes
                .get(end..)
                .and_then(|rest| memchr::memchr2(b'"', b'\\', rest));
            end += next.ok_or_else(|| self.expected("a closing quote"))?;
            if bytes[end] == b'"' {
                break;
            }
            end += 2;
        }
        let value: String = serde_json::from_str(&self.text[self.at..=end])
            .map_err(|_| self.expected("a valid string"))?;
        builder.scalar(self.at, &value, Kind::Quoted);
        self.at = end + 1;
        Ok(())
    }
}
