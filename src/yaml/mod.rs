//! Bytes to trees with positions, read the way kubectl reads them. Knows nothing about Kubernetes objects.

mod events;
mod fallback;
mod json;
mod node;
mod secrets;
mod source;
mod split;
mod tree;
pub mod typed;

use std::sync::Arc;

use rayon::prelude::*;

pub use node::Node;
pub use source::{Encoding, ErrorKind, InputError, MAX_INPUT_BYTES, SourceText};
pub use tree::Document;

use split::Chunk;
use tree::Fault;

/// Whether the schemas of CustomResourceDefinitions, which are most of a typical install, are parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schemas {
    Skip,
    Keep,
}

/// Below this size, waking threads costs more than they save.
const PARALLEL_FROM_BYTES: usize = 32 * 1024;

/// Every document of `source` that is not empty, or the first fault.
pub fn parse(source: &Arc<SourceText>, schemas: Schemas) -> Result<Vec<Arc<Document>>, InputError> {
    let chunks = split::chunks(source.text(), schemas);
    let parse = |chunk: &Chunk| parse_chunk(source, chunk);
    let parsed: Vec<_> =
        if chunks.iter().map(Chunk::parsed_len).sum::<usize>() < PARALLEL_FROM_BYTES {
            chunks.iter().map(parse).collect()
        } else {
            chunks.par_iter().map(parse).collect()
        };
    let mut documents = Vec::with_capacity(parsed.len());
    for (chunk, result) in chunks.iter().zip(parsed) {
        let found = result.map_err(|fault| explain(source, chunk, fault))?;
        documents.extend(
            found
                .into_iter()
                .filter(|document| !document.root().is_null()),
        );
    }
    Ok(documents)
}

/// The same for text that is in no file.
pub fn parse_text(
    text: impl Into<String>,
    schemas: Schemas,
) -> Result<Vec<Arc<Document>>, InputError> {
    parse(
        &Arc::new(SourceText::from_text("<generated>", text)),
        schemas,
    )
}

/// `document` with nothing left out.
pub fn in_full(document: &Arc<Document>) -> Result<Arc<Document>, InputError> {
    if !document.skips_schemas {
        return Ok(document.clone());
    }
    let chunk = Chunk::whole(document.range());
    let parsed = parse_chunk(&document.source, &chunk)
        .map_err(|fault| explain(&document.source, &chunk, fault))?;
    Ok(parsed
        .into_iter()
        .next()
        .unwrap_or_else(|| document.clone()))
}

fn parse_chunk(source: &Arc<SourceText>, chunk: &Chunk) -> Result<Vec<Arc<Document>>, Fault> {
    if !chunk.skipped.is_empty()
        && let Ok(documents) = events::parse(source, chunk)
        && split::skipped_only_schemas(&documents, chunk)
    {
        return Ok(documents);
    }
    let chunk = Chunk::whole(chunk.range.clone());
    let starts_as_json = source.text()[chunk.range.clone()]
        .trim_start()
        .starts_with('{');
    let as_json = starts_as_json.then(|| json::parse(source, chunk.range.clone()));
    if let Some(Ok(documents)) = as_json {
        return Ok(documents);
    }
    events::parse(source, &chunk).or_else(|fault| match fault {
        Fault::Limit(..) | Fault::Template(_) => Err(fault),
        Fault::Syntax(..) => fallback::parse(source, chunk.range)
            .map(|document| vec![document])
            .map_err(|second| {
                // The parser that got further has seen the real fault rather than a construct it does not know.
                [Some(fault), second, as_json.and_then(Result::err)]
                    .into_iter()
                    .flatten()
                    .reduce(|best, next| {
                        if line_of(source, &next) > line_of(source, &best) {
                            next
                        } else {
                            best
                        }
                    })
                    .expect("the first fault is always there")
            }),
    })
}

fn line_of(source: &SourceText, fault: &Fault) -> usize {
    let (Fault::Limit(offset, _) | Fault::Syntax(offset, _) | Fault::Template(offset)) = fault;
    source.position(*offset).0
}

fn unrendered(source: &SourceText, offset: usize) -> InputError {
    let cause =
        "unrendered `{{ }}` template; lint the rendered output, or use --render for a chart";
    source
        .error_at(offset, cause)
        .of_kind(ErrorKind::UnrenderedTemplate)
}

/// Names the everyday causes of a syntax error, which a parser's own message would hide.
fn explain(source: &SourceText, chunk: &Chunk, fault: Fault) -> InputError {
    let (offset, cause) = match fault {
        Fault::Limit(offset, cause) => return source.error_at(offset, cause),
        Fault::Template(offset) => return unrendered(source, offset),
        Fault::Syntax(offset, cause) => (offset, cause),
    };
    let text = &source.text()[chunk.range.clone()];
    let starts_line = |at: &usize| *at == 0 || text.as_bytes()[at - 1] == b'\n';
    let conflict = "unresolved merge conflict marker";
    for (mark, cause) in [
        ("<<<<<<< ", conflict),
        (">>>>>>> ", conflict),
        ("```", "a Markdown code fence; remove it"),
    ] {
        if let Some(at) = text.match_indices(mark).map(|(at, _)| at).find(starts_line) {
            return source.error_at(chunk.range.start + at, cause);
        }
    }
    if let Some(at) = text.find(":\u{a0}").or(text.find("\n\u{a0}")) {
        return source.error_at(
            chunk.range.start + at + 1,
            "a no-break space stands where a space should",
        );
    }
    match split::template_action(text) {
        Some(at) => unrendered(source, chunk.range.start + at),
        None => source.error_at(offset, format!("invalid YAML: {cause}")),
    }
}
