//! The second parser, for YAML that Kubernetes accepts and yaml-rust2 refuses. It reports no positions, so each
//! scalar is placed at the next occurrence of its text.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::tree::{Builder, Fault, Kind};
use super::{Document, SourceText, typed};

/// The parser holds all events of a document in memory at many times its size.
const MAX_BYTES: usize = 32 * 1024 * 1024;
const SEARCH_WINDOW: usize = 16 * 1024;

pub fn parse(
    source: &Arc<SourceText>,
    range: Range<usize>,
) -> Result<Arc<Document>, Option<Fault>> {
    let text = &source.text()[range.clone()];
    if text.len() > MAX_BYTES {
        return Err(None);
    }
    let attempt = |text: &str| {
        let (builder, rest) = (
            Builder::new(source, text.len()),
            &source.text()[range.clone()],
        );
        let mut filler = Filler {
            builder,
            rest,
            at: range.start,
            budget: 100 * text.len() + (1 << 20),
            fault: None,
        };
        match typed::read_with(text, &mut filler) {
            Ok(()) => Ok(filler.builder.finish(range.clone())),
            Err((offset, cause)) => Err(filler
                .fault
                .or(offset.map(|at| Fault::Syntax(range.start + at, cause)))),
        }
    };
    // Go alone takes `\'` in double quotes.
    let retry = |fault| {
        if text.contains("\\'") {
            attempt(&text.replace("\\'", "'"))
        } else {
            Err(fault)
        }
    };
    let mut document = attempt(text).or_else(retry)?;
    document.exact_positions = false;
    Ok(Arc::new(document))
}

struct Filler<'s> {
    builder: Builder<'s>,
    /// The text from `at` on.
    rest: &'s str,
    at: usize,
    /// Aliases arrive written out, so their growth is bounded here.
    budget: usize,
    fault: Option<Fault>,
}

impl Filler<'_> {
    fn scalar<E: de::Error>(&mut self, value: &str, is_string: bool) -> Result<(), E> {
        let Some(left) = self.budget.checked_sub(value.len() + 16) else {
            return self.fail(Fault::Limit(
                self.at,
                "aliases expand past the limit (an alias bomb?)".into(),
            ));
        };
        self.budget = left;
        let window = &self.rest[..self.rest.floor_char_boundary(SEARCH_WINDOW)];
        let found = window.find(value).filter(|_| !value.is_empty());
        let is_quoted = found.is_none_or(|n| window[..n].ends_with(['"', '\'']));
        // To this parser a bare `yes` or `010` is a string; to kubectl it is not.
        let kind = if is_string && is_quoted {
            Kind::Quoted
        } else {
            Kind::Plain
        };
        let offset = found.map_or(self.at, |n| self.at + n - usize::from(is_quoted));
        self.builder.scalar(offset, value, kind);
        let consumed = found.map_or(0, |n| n + value.len());
        (self.at, self.rest) = (self.at + consumed, &self.rest[consumed..]);
        Ok(())
    }

    fn open<E: de::Error>(&mut self, kind: Kind) -> Result<(), E> {
        let blank = self.rest.len() - self.rest.trim_start_matches([':', ' ', '\r', '\n']).len();
        self.builder
            .open(self.at + blank, kind)
            .or_else(|fault| self.fail(fault))
    }

    fn fail<E: de::Error>(&mut self, fault: Fault) -> Result<(), E> {
        self.fault = Some(fault);
        Err(E::custom("refused"))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Filler<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_plain {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<(), E> {
            self.scalar(&format!("{value:?}"), false)
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Filler<'_> {
    type Value = ();

    visit_as_plain!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("YAML")
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value, true)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.scalar("", false)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.open(Kind::List)?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.builder.close();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.open(Kind::Map)?;
        while entries.next_key_seed(&mut *self)?.is_some() {
            entries.next_value_seed(&mut *self)?;
        }
        self.builder.close();
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged
            .variant::<de::IgnoredAny>()?
            .1
            .newtype_variant_seed(self)
    }
}
