//! The fallback parser, for YAML that Kubernetes accepts and yaml-rust2 refuses.
//!
//! It reports no positions, so each scalar is placed at the next occurrence of its text.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::builder::DocumentBuilder;
use super::fault::ParseFault;
use super::tree::CellKind;
use super::{Document, SourceText, typed};

/// A larger document is not tried, because the parser holds all its events in memory at many times its size.
const MAX_BYTES: usize = 32 * 1024 * 1024;
/// How far ahead the text of a scalar is looked for.
const SEARCH_WINDOW_BYTES: usize = 16 * 1024;

/// Aliases arrive written out, so their growth is bounded by a budget for all scalars together.
const BASE_BUDGET_BYTES: usize = 1024 * 1024;
const BUDGET_PER_SOURCE_BYTE: usize = 100;
/// What a scalar takes from the budget on top of its length.
const SCALAR_OVERHEAD_BYTES: usize = 16;

/// Parses the document at `range`. The error is `None` if this parser cannot say where the problem is.
pub fn parse(
    source: &Arc<SourceText>,
    range: Range<usize>,
) -> Result<Arc<Document>, Option<ParseFault>> {
    let text = &source.text()[range.clone()];
    if text.len() > MAX_BYTES {
        return Err(None);
    }
    let mut result = parse_as(source, range.clone(), text);
    // Only Go's parser accepts the escape `\'` in double quotes.
    if result.is_err() && text.contains("\\'") {
        result = parse_as(source, range, &text.replace("\\'", "'"));
    }
    let mut document = result?;
    document.exact_positions = false;
    Ok(Arc::new(document))
}

/// Parses `text`, which stands in for the source at `range`, and looks for its scalars in the source.
fn parse_as(
    source: &Arc<SourceText>,
    range: Range<usize>,
    text: &str,
) -> Result<Document, Option<ParseFault>> {
    let mut visitor = BuildingVisitor {
        builder: DocumentBuilder::new(source),
        rest: &source.text()[range.clone()],
        offset: range.start,
        budget: BASE_BUDGET_BYTES + BUDGET_PER_SOURCE_BYTE * text.len(),
        fault: None,
    };
    let Err(failure) = typed::read_with(text, &mut visitor) else {
        return Ok(visitor.builder.finish(range));
    };
    if visitor.fault.is_some() {
        return Err(visitor.fault);
    }
    let Some(offset) = failure.offset else {
        return Err(None);
    };
    Err(Some(ParseFault::syntax(
        range.start + offset,
        failure.cause,
    )))
}

/// The type that serde_yaml gives a scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReportedType {
    String,
    Other,
}

/// Passes what serde_yaml reads on to a builder, and follows along in the source to find positions.
struct BuildingVisitor<'s> {
    builder: DocumentBuilder<'s>,
    /// The document's text from `offset` on.
    rest: &'s str,
    /// The source offset after the last scalar that was found.
    offset: usize,
    /// How many more bytes of scalars are accepted.
    budget: usize,
    /// Why the visitor stopped the parser. serde's own error could carry only a message.
    fault: Option<ParseFault>,
}

impl BuildingVisitor<'_> {
    fn add_scalar<E: de::Error>(&mut self, value: &str, reported: ReportedType) -> Result<(), E> {
        let cost = value.len() + SCALAR_OVERHEAD_BYTES;
        if cost > self.budget {
            return self.stop(ParseFault::alias_bomb(self.offset));
        }
        self.budget -= cost;

        // To this parser a bare `yes` or `010` is a string, but to kubectl it is not. So a string
        // stays one only if it is quoted in the source, or cannot be found there as it is.
        let kind_unless_bare = match reported {
            ReportedType::String => CellKind::Quoted,
            ReportedType::Other => CellKind::Plain,
        };
        let Some(distance) = self.distance_to(value) else {
            self.builder
                .add_scalar(self.offset, value, kind_unless_bare);
            return Ok(());
        };
        let start = self.offset + distance;
        if self.rest[..distance].ends_with(['"', '\'']) {
            self.builder.add_scalar(start - 1, value, kind_unless_bare);
        } else {
            self.builder.add_scalar(start, value, CellKind::Plain);
        }
        self.offset = start + value.len();
        self.rest = &self.rest[distance + value.len()..];
        Ok(())
    }

    /// Adds a number or boolean. It is written with `Debug`, which keeps the `.0` of a whole float.
    fn add_number_or_bool<E: de::Error>(&mut self, value: impl fmt::Debug) -> Result<(), E> {
        self.add_scalar(&format!("{value:?}"), ReportedType::Other)
    }

    /// How many bytes ahead `value` next occurs, if it is near and not empty.
    fn distance_to(&self, value: &str) -> Option<usize> {
        if value.is_empty() {
            return None;
        }
        let window = &self.rest[..self.rest.floor_char_boundary(SEARCH_WINDOW_BYTES)];
        window.find(value)
    }

    /// Starts a map or list at the first character after the colon and whitespace that come next.
    fn open<E: de::Error>(&mut self, kind: CellKind) -> Result<(), E> {
        let content = self.rest.trim_start_matches([':', ' ', '\r', '\n']);
        let start = self.offset + self.rest.len() - content.len();
        match self.builder.open(start, kind) {
            Ok(()) => Ok(()),
            Err(fault) => self.stop(fault),
        }
    }

    /// Keeps `fault`, and returns an error that makes the parser stop.
    fn stop<E: de::Error>(&mut self, fault: ParseFault) -> Result<(), E> {
        self.fault = Some(fault);
        Err(E::custom("refused"))
    }
}

impl<'de> DeserializeSeed<'de> for &mut BuildingVisitor<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut BuildingVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("YAML")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.add_number_or_bool(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.add_number_or_bool(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.add_number_or_bool(value)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<(), E> {
        self.add_number_or_bool(value)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<(), E> {
        self.add_number_or_bool(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.add_number_or_bool(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.add_scalar(value, ReportedType::String)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add_scalar("", ReportedType::Other)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.open(CellKind::List)?;
        // Reading an item adds it to the builder.
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.builder.close();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.open(CellKind::Map)?;
        while entries.next_key_seed(&mut *self)?.is_some() {
            entries.next_value_seed(&mut *self)?;
        }
        self.builder.close();
        Ok(())
    }

    /// serde_yaml presents a value with a `!tag` as an enum. The tag is ignored.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        let (_tag, value) = tagged.variant::<de::IgnoredAny>()?;
        value.newtype_variant_seed(self)
    }
}
