//! Parses bytes into trees with positions, the way kubectl reads them. Knows nothing about Kubernetes objects.

mod builder;
mod chunk;
mod encoding;
mod error;
mod events;
mod fallback;
mod fault;
mod field;
pub mod handwritten;
mod json;
mod node;
mod position;
mod scalar;
mod schemas;
mod secrets;
mod source;
mod split;
mod stored;
mod strict;
mod tree;
pub mod typed;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use chunk::Chunk;
use fault::ParseFault;

pub use encoding::{Encoding, decode};
pub use error::{ErrorKind, InputError};
pub use field::Field;
pub use node::Node;
pub use schemas::Schemas;
pub use secrets::names_credential;
pub use source::{MAX_INPUT_BYTES, SourceText};
pub use stored::StoredDocument;
pub use tree::Document;

/// Every document of `source` that is not empty, or the first error.
pub fn parse(source: &Arc<SourceText>, schemas: Schemas) -> Result<Vec<Arc<Document>>, InputError> {
    parse_chunks(source, &split::chunks(source.text(), schemas))
}

/// Like [`parse`], for a file that Argo CD reads as it is.
pub fn parse_manifests(source: &Arc<SourceText>) -> Result<Vec<Arc<Document>>, InputError> {
    let chunks = split::chunks(source.text(), Schemas::Skip);
    let (documents, verdict) = rayon::join(
        || parse_chunks(source, &chunks),
        || strict::check(source, &chunks),
    );
    documents.and_then(|documents| verdict.and(Ok(documents)))
}

fn parse_chunks(
    source: &Arc<SourceText>,
    chunks: &[Chunk],
) -> Result<Vec<Arc<Document>>, InputError> {
    let results: Vec<_> = chunks
        .par_iter()
        .map(|chunk| parse_chunk(source, chunk))
        .collect();
    let mut documents = Vec::new();
    for (chunk, result) in chunks.iter().zip(results) {
        documents.extend(result.map_err(|fault| fault.explain(source, chunk))?);
    }
    documents.retain(|document| document.root().exists());
    Ok(documents)
}

/// Like [`parse`], for text that is in no file.
pub fn parse_text(
    text: impl Into<String>,
    schemas: Schemas,
) -> Result<Vec<Arc<Document>>, InputError> {
    let source = Arc::new(SourceText::from_text("<generated>", text));
    parse(&source, schemas)
}

/// The first document of a text that is in no file. Null if there is none, and None if it is no YAML.
pub fn json_of(text: &str) -> Option<serde_json::Value> {
    let documents = parse_text(text, Schemas::Keep).ok()?;
    Some(
        documents
            .first()
            .map(|document| document.root().to_json())
            .unwrap_or_default(),
    )
}

/// YAML that Kubernetes reads as this value. serde_yaml leaves a string such as `on` unquoted, and JSON is YAML too.
pub fn write(value: &serde_json::Value) -> String {
    let text = typed::write(value);
    let is_faithful = |document: &Arc<Document>| {
        let mut entries = document.nodes().flat_map(Node::pairs);
        document.root().to_json() == *value && entries.all(|(key, _)| key.is_string())
    };
    if parse_text(&text, Schemas::Keep)
        .is_ok_and(|documents| documents.first().is_some_and(is_faithful))
    {
        text
    } else {
        format!("{value:#}\n")
    }
}

/// `document` with its schemas, parsed again if they were skipped.
pub fn in_full(document: &Arc<Document>) -> Result<Arc<Document>, InputError> {
    if !document.skips_schemas {
        return Ok(document.clone());
    }
    let source = &document.source;
    let chunk = Chunk::whole(document.range());
    let parsed = parse_chunk(source, &chunk).map_err(|fault| fault.explain(source, &chunk))?;
    Ok(parsed.first().unwrap_or(document).clone())
}

/// Parses a chunk without its schemas if that works, and otherwise as a whole.
fn parse_chunk(source: &Arc<SourceText>, chunk: &Chunk) -> Result<Vec<Arc<Document>>, ParseFault> {
    if !chunk.skipped.is_empty()
        && let Ok(documents) = events::parse(source, chunk)
        && schemas::skipped_only_schemas(&documents, chunk)
    {
        return Ok(documents);
    }
    parse_with_any_parser(source, chunk.range.clone())
}

/// Tries the JSON parser if the text starts like JSON, then the main YAML parser, then the fallback.
fn parse_with_any_parser(
    source: &Arc<SourceText>,
    range: Range<usize>,
) -> Result<Vec<Arc<Document>>, ParseFault> {
    let mut json_fault = None;
    if source.text()[range.clone()].trim_start().starts_with('{') {
        match json::parse(source, range.clone()) {
            Ok(documents) => return Ok(documents),
            Err(fault) => json_fault = Some(fault),
        }
    }
    let yaml_fault = match events::parse(source, &Chunk::whole(range.clone())) {
        Ok(documents) => return Ok(documents),
        Err(fault @ ParseFault::Syntax { .. }) => fault,
        Err(fault) => return Err(fault),
    };
    let fallback_fault = match fallback::parse(source, range) {
        Ok(document) => return Ok(vec![document]),
        Err(fault) => fault,
    };

    // The parser that got furthest has seen the real mistake, rather than a construct it does not know.
    let mut furthest = yaml_fault;
    for fault in [fallback_fault, json_fault].into_iter().flatten() {
        if fault.line(source) > furthest.line(source) {
            furthest = fault;
        }
    }
    Err(furthest)
}
