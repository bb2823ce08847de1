//! Why a parser refused a document, and how that is worded for the user.

use super::chunk::Chunk;
use super::{ErrorKind, InputError, SourceText};

/// The search for a template action gives up after this many `{{`.
const MAX_BRACES_EXAMINED: usize = 10_000;

/// Text that does not belong at the start of a line, with the message for it.
const STRAY_LINE_STARTS: [(&str, &str); 3] = [
    ("<<<<<<< ", "unresolved merge conflict marker"),
    (">>>>>>> ", "unresolved merge conflict marker"),
    ("```", "a Markdown code fence; remove it"),
];

/// Why a parser refused a document, at a byte offset of its source.
pub enum ParseFault {
    /// This parser cannot read the text, but another one may.
    Syntax { offset: usize, cause: String },
    /// The document exceeds a limit or has a form that no parser should accept.
    Unacceptable { offset: usize, cause: String },
    /// A `{{ }}` action stands where a key or value should.
    Template { offset: usize },
}

impl ParseFault {
    pub fn syntax(offset: usize, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self::Syntax { offset, cause }
    }

    pub fn unacceptable(offset: usize, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self::Unacceptable { offset, cause }
    }

    pub fn alias_bomb(offset: usize) -> Self {
        Self::unacceptable(
            offset,
            "YAML aliases expand past the size limit (an alias bomb?)",
        )
    }

    pub fn line(&self, source: &SourceText) -> usize {
        let offset = match self {
            Self::Syntax { offset, .. }
            | Self::Unacceptable { offset, .. }
            | Self::Template { offset } => *offset,
        };
        let (line, _column) = source.position(offset);
        line
    }

    /// Turns the fault into the error that the user sees.
    pub fn explain(self, source: &SourceText, chunk: &Chunk) -> InputError {
        match self {
            Self::Unacceptable { offset, cause } => source.error_at(offset, cause),
            Self::Template { offset } => unrendered_template(source, offset),
            Self::Syntax { offset, cause } => match common_mistake(source, chunk) {
                Some(error) => error,
                None => source.error_at(offset, format!("invalid YAML: {cause}")),
            },
        }
    }
}

/// Looks for the everyday causes of a syntax error, which a parser's own message would hide.
fn common_mistake(source: &SourceText, chunk: &Chunk) -> Option<InputError> {
    let start = chunk.range.start;
    let text = &source.text()[chunk.range.clone()];
    for (mark, cause) in STRAY_LINE_STARTS {
        if let Some(at) = find_at_line_start(text, mark) {
            return Some(source.error_at(start + at, cause));
        }
    }
    if let Some(at) = text.find(":\u{a0}").or_else(|| text.find("\n\u{a0}")) {
        let cause = "a no-break space is used in place of a space; replace it with a normal space";
        return Some(source.error_at(start + at + 1, cause));
    }
    if let Some(at) = find_placeholder_line(text) {
        let cause = "this line is only a placeholder; give its value under `placeholders` in \
             .wavelint.yaml";
        return Some(
            source
                .error_at(start + at, cause)
                .of_kind(ErrorKind::UnrenderedTemplate),
        );
    }
    let at = find_template_action(text)?;
    Some(unrendered_template(source, start + at))
}

fn find_at_line_start(text: &str, mark: &str) -> Option<usize> {
    let mut offsets = text.match_indices(mark).map(|(at, _)| at);
    offsets.find(|&at| at == 0 || text[..at].ends_with('\n'))
}

/// The first line that is nothing but a word such as `<EXTRA_LABELS>`.
fn find_placeholder_line(text: &str) -> Option<usize> {
    let is_placeholder = |line: &&str| {
        let name = line
            .strip_prefix('<')
            .and_then(|rest| rest.strip_suffix('>'))
            .unwrap_or("");
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
    };
    text.find(text.lines().map(str::trim).find(is_placeholder)?)
}

/// The first `{{` that stands where YAML expects a key or value. Those inside strings are ordinary data.
fn find_template_action(text: &str) -> Option<usize> {
    for (at, _) in text.match_indices("{{").take(MAX_BRACES_EXAMINED) {
        let before = text[..at].trim_end_matches([' ', '\t']);
        if before.is_empty() || before.ends_with(['\n', ':', '-']) {
            return Some(at);
        }
    }
    None
}

fn unrendered_template(source: &SourceText, offset: usize) -> InputError {
    let cause = "unrendered `{{ }}` template; lint the rendered output, or the folder of its chart";
    source
        .error_at(offset, cause)
        .of_kind(ErrorKind::UnrenderedTemplate)
}
