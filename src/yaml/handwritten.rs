//! Reads the files that people write for wavelint, and names the slips that come from editors and from pasting.
//!
//! A tab, a no-break space or a code fence gets a parser message that points elsewhere, or none at all.

use std::ops::Range;

use serde::de::DeserializeOwned;
use yaml_rust2::scanner::{Scanner, TScalarStyle, Token, TokenType};

use super::{InputError, SourceText, typed};

const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2007}'];

/// A character that YAML does not take for what it looks like.
#[derive(Clone, Copy)]
struct Slip {
    offset: usize,
    /// A tab, a no-break space, or the first backtick of a code fence.
    character: char,
}

impl Slip {
    fn error(self, source: &SourceText) -> InputError {
        let cause = match self.character {
            '\t' => "a tab is used for indentation, which YAML does not allow; indent with spaces"
                .into(),
            '`' => "a Markdown code fence (```) is not YAML; remove this line and any other fence"
                .into(),
            space => format!(
                "a no-break space (U+{:04X}) looks like a space, but YAML reads it as text; replace it with a \
                 normal space or remove it",
                u32::from(space)
            ),
        };
        source.error_at(self.offset, cause)
    }
}

/// Like [`typed::read`], but a slip that breaks the file or changes its meaning is reported as what it is.
pub fn read<T: DeserializeOwned>(source: &SourceText) -> Result<T, InputError> {
    let text = source.text();
    match typed::read(&source.name, text) {
        Ok(value) => match misread_slip(text) {
            Some(slip) => Err(slip.error(source)),
            None => Ok(value),
        },
        Err(error) => match slip_behind::<T>(source, &error) {
            Some(slip) => Err(slip.error(source)),
            None => Err(error),
        },
    }
}

/// The first slip whose correction changes the error. One in a comment or in quotes changes nothing.
fn slip_behind<T: DeserializeOwned>(source: &SourceText, error: &InputError) -> Option<Slip> {
    let slips = possible_slips(source.text());
    let first = slips.partition_point(|last| {
        let up_to_last = slips.iter().take_while(|slip| slip.offset <= last.offset);
        let text = corrected(source.text(), up_to_last);
        typed::read::<T>(&source.name, &text).err().as_ref() == Some(error)
    });
    slips.get(first).copied()
}

/// Everything that looks like a slip, in the order of the text.
fn possible_slips(text: &str) -> Vec<Slip> {
    let mut slips = Vec::new();
    for (start, line) in lines(text) {
        let indentation = indentation(line);
        // In `key: text:<no-break space>text` a normal space would be the mistake.
        let value_start = line.find(": ").filter(|_| !line.contains('{'));
        for (at, character) in line.char_indices() {
            let is_slip = match character {
                '\t' => at < indentation,
                '`' => at == indentation && line[at..].starts_with("```"),
                _ if NO_BREAK_SPACES.contains(&character) => {
                    !(line[..at].ends_with(':') && value_start.is_some_and(|start| start < at))
                }
                _ => false,
            };
            if is_slip {
                let offset = start + at;
                slips.push(Slip { offset, character });
            }
        }
    }
    slips
}

/// Each slip is replaced by one character, so that lines and columns stay as they are.
fn corrected<'s>(text: &str, slips: impl Iterator<Item = &'s Slip>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for slip in slips {
        result.push_str(&text[copied..slip.offset]);
        result.push(if slip.character == '`' { '#' } else { ' ' });
        copied = slip.offset + slip.character.len_utf8();
    }
    result + &text[copied..]
}

/// In a file that parses, the first slip that has become part of an unquoted key or value.
fn misread_slip(text: &str) -> Option<Slip> {
    if !text.contains(NO_BREAK_SPACES) && !text.contains('\t') {
        return None;
    }
    let line_starts: Vec<usize> = lines(text).map(|(start, _)| start).collect();
    let mut is_key = false;
    for Token(marker, token) in Scanner::new(text.chars()) {
        if let TokenType::Scalar(TScalarStyle::Plain, value) = &token
            && (value.contains(NO_BREAK_SPACES) || value.contains(" - "))
        {
            let line_start = *line_starts.get(marker.line().checked_sub(1)?)?;
            let (column, _) = text[line_start..].char_indices().nth(marker.col())?;
            let written = written_range(text, line_start + column, value);
            if let Some((at, character)) = slip_in_scalar(&text[written.clone()], is_key) {
                let offset = written.start + at;
                return Some(Slip { offset, character });
            }
        }
        is_key = token == TokenType::Key;
    }
    None
}

/// Where an unquoted scalar is written. It differs from its value only in white space.
fn written_range(text: &str, start: usize, value: &str) -> Range<usize> {
    let is_visible = |character: &char| !character.is_ascii_whitespace();
    let written = text[start..].char_indices();
    let last = written
        .filter(|(_, character)| is_visible(character))
        .take(value.chars().filter(is_visible).count())
        .last();
    start..start + last.map_or(0, |(at, character)| at + character.len_utf8())
}

/// A no-break space between the words of a value is taken to be meant.
fn slip_in_scalar(written: &str, is_key: bool) -> Option<(usize, char)> {
    lines(written).find_map(|(start, line)| {
        let indentation = &line[..indentation(line)];
        let searched = if is_key { line } else { indentation };
        let is_swallowed_item = start > 0 && indentation.contains("- ");
        let mut characters = searched.char_indices();
        let (at, character) = characters.find(|&(_, character)| {
            NO_BREAK_SPACES.contains(&character) || (character == '\t' && is_swallowed_item)
        })?;
        Some((start + at, character))
    })
}

/// The length in bytes of the blanks and list dashes that a line starts with.
fn indentation(line: &str) -> usize {
    let rest = line.trim_start_matches(|character| {
        matches!(character, ' ' | '\t' | '-') || NO_BREAK_SPACES.contains(&character)
    });
    line.len() - rest.len()
}

/// Each line with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |offset, line| {
        let start = *offset;
        *offset += line.len();
        Some((start, line))
    })
}
