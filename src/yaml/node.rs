//! Reading a parsed document. A missing field is an absent node, so lookups chain without unwrapping.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value;

use super::tree::{Cell, Document, Kind};

#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document,
    /// The cell itself, or for an absent node the nearest ancestor that exists.
    index: u32,
    is_present: bool,
    is_aliased: bool,
}

/// A scalar as kubectl types it, by YAML 1.1: `yes` is a boolean and `010` is eight.
#[derive(PartialEq)]
enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text,
}

impl<'d> Node<'d> {
    pub(super) fn new(document: &'d Document, index: u32) -> Self {
        let cell = document.cells[index as usize];
        let is_aliased = cell.kind == Kind::Alias;
        Self {
            document,
            index: if is_aliased { cell.data } else { index },
            is_present: true,
            is_aliased,
        }
    }

    pub fn index(self) -> u32 {
        self.index
    }

    /// Where it starts in its source; for an absent node, where its nearest ancestor does.
    pub fn offset(self) -> usize {
        self.document.cells[self.index as usize].offset as usize
    }

    /// From its start to the start of whatever follows it, trailing comments included.
    pub fn extent(self) -> Range<usize> {
        let following = &self.document.cells[self.end() as usize..];
        let next = following
            .iter()
            .map(|cell| cell.offset as usize)
            .find(|&offset| offset > self.offset());
        self.offset()..next.unwrap_or(self.document.range().end)
    }

    /// Whether another place in the document may be this very node.
    pub fn is_shared(self) -> bool {
        self.is_aliased || self.cell().is_some_and(|cell| cell.anchored)
    }

    pub fn is_map(self) -> bool {
        self.cell().is_some_and(|cell| cell.kind == Kind::Map)
    }

    pub fn is_list(self) -> bool {
        self.cell().is_some_and(|cell| cell.kind == Kind::List)
    }

    /// Absent or null, which Kubernetes treats alike.
    pub fn is_null(self) -> bool {
        self.cell()
            .is_none_or(|cell| cell.kind == Kind::Plain && is_null(self.spelling(cell)))
    }

    pub fn exists(self) -> bool {
        !self.is_null()
    }

    pub fn is_string(self) -> bool {
        self.scalar() == Some(Scalar::Text)
    }

    /// The text of any scalar but null.
    pub fn text(self) -> Option<&'d str> {
        let cell = self
            .cell()
            .filter(|cell| matches!(cell.kind, Kind::Plain | Kind::Quoted))?;
        Some(self.spelling(cell)).filter(|text| cell.kind == Kind::Quoted || !is_null(text))
    }

    /// The text, or the empty string.
    pub fn str(self) -> &'d str {
        self.text().unwrap_or("")
    }

    /// The text unless it is empty, which Kubernetes takes as unset.
    pub fn filled(self) -> Option<&'d str> {
        self.text().filter(|text| !text.is_empty())
    }

    pub fn is(self, text: &str) -> bool {
        self.is_spelled(text) && self.exists()
    }

    pub fn bool(self) -> Option<bool> {
        if let Scalar::Bool(value) = self.scalar()? {
            Some(value)
        } else {
            None
        }
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    pub fn int(self) -> Option<i64> {
        if let Scalar::Int(value) = self.scalar()? {
            Some(value)
        } else {
            None
        }
    }

    pub fn get(self, key: &str) -> Self {
        self.entry(key).map_or(
            Self {
                is_present: false,
                ..self
            },
            |(_, value)| value,
        )
    }

    /// Follows keys joined by dots.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    /// The key and value nodes. As for kubectl, the last of a repeated key wins, also against a `<<` merge.
    pub fn entry(self, key: &str) -> Option<(Self, Self)> {
        let mut found = None;
        for (name, value) in self.pairs() {
            if name.is_spelled(key) {
                found = Some((name, value));
            } else if name.is_spelled("<<") {
                found = value.merged().find_map(|map| map.entry(key)).or(found);
            }
        }
        found
    }

    /// A map's keys and values, with merges and repeats resolved.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> + use<'d> {
        let written: Vec<_> = self.pairs().collect();
        let is_plain = |n: usize| {
            !written[n].0.is("<<")
                && !written[..n]
                    .iter()
                    .any(|(key, _)| key.is_spelled(written[n].0.str()))
        };
        // Nearly every map is small and has neither, and hashing it would cost more than reading it.
        if written.len() <= 12 && (0..written.len()).all(is_plain) {
            return written.into_iter();
        }
        let mut resolved = IndexMap::with_hasher(foldhash::fast::RandomState::default());
        for (key, value) in written {
            if key.is("<<") {
                let maps: Vec<_> = value.merged().collect();
                resolved.extend(
                    maps.into_iter()
                        .rev()
                        .flat_map(Self::entries)
                        .map(|entry| (entry.0.str(), entry)),
                );
            } else {
                resolved.insert(key.str(), (key, value));
            }
        }
        resolved.into_values().collect::<Vec<_>>().into_iter()
    }

    /// A map's keys and values as they are written.
    pub fn pairs(self) -> impl Iterator<Item = (Self, Self)> + use<'d> {
        let mut children = self.children(Kind::Map);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    pub fn items(self) -> impl Iterator<Item = Self> + use<'d> {
        self.children(Kind::List)
    }

    pub fn texts(self) -> impl Iterator<Item = &'d str> + use<'d> {
        self.items().filter_map(Self::text)
    }

    pub fn is_empty(self) -> bool {
        self.filled().is_none() && self.items().next().is_none() && self.pairs().next().is_none()
    }

    pub fn type_name(self) -> &'static str {
        match self.scalar() {
            Some(Scalar::Bool(_)) => "a boolean",
            Some(Scalar::Int(_) | Scalar::Float(_)) => "a number",
            Some(Scalar::Text) => "a string",
            None if self.is_map() => "a map",
            None if self.is_list() => "a list",
            _ => "empty",
        }
    }

    pub fn to_json(self) -> Value {
        match self.scalar() {
            Some(Scalar::Bool(value)) => value.into(),
            Some(Scalar::Int(value)) => value.into(),
            Some(Scalar::Float(value)) => value.into(),
            Some(Scalar::Text) => self.str().into(),
            None if self.is_map() => self
                .entries()
                .map(|(key, value)| (key.str(), value.to_json()))
                .collect(),
            None if self.is_list() => self.items().map(Self::to_json).collect(),
            _ => Value::Null,
        }
    }

    /// The node of `other` at the path that leads from here to `offset`, or as far along it as `other` goes.
    pub fn counterpart<'o>(self, offset: usize, other: Node<'o>) -> Node<'o> {
        if let Some((key, value)) = self
            .pairs()
            .take_while(|(key, _)| key.offset() <= offset)
            .last()
        {
            return match other.entry(key.str()) {
                Some((other_key, _)) if key.offset() == offset => other_key,
                Some((_, other_value)) => value.counterpart(offset, other_value),
                None => other,
            };
        }
        let item = self
            .items()
            .enumerate()
            .take_while(|(_, item)| item.offset() <= offset)
            .last();
        item.and_then(|(n, item)| Some(item.counterpart(offset, other.items().nth(n)?)))
            .unwrap_or(other)
    }

    fn cell(self) -> Option<Cell> {
        self.is_present
            .then(|| self.document.cells[self.index as usize])
    }

    /// Most keys differ in length, which the cell tells without a look at the text.
    fn is_spelled(self, text: &str) -> bool {
        self.cell().is_some_and(|cell| {
            (cell.owned || cell.data as usize == text.len())
                && matches!(cell.kind, Kind::Plain | Kind::Quoted)
                && self.spelling(cell) == text
        })
    }

    fn end(self) -> u32 {
        self.cell()
            .filter(|cell| matches!(cell.kind, Kind::Map | Kind::List))
            .map_or(self.index + 1, |cell| cell.data)
    }

    fn spelling(self, cell: Cell) -> &'d str {
        if cell.owned {
            return &self.document.strings[cell.data as usize];
        }
        let start = cell.offset as usize + usize::from(cell.kind == Kind::Quoted);
        &self.document.source.text()[start..start + cell.data as usize]
    }

    fn children(self, kind: Kind) -> impl Iterator<Item = Self> + use<'d> {
        let end = self
            .cell()
            .filter(|cell| cell.kind == kind)
            .map_or(0, |cell| cell.data);
        let mut next = self.index + 1;
        std::iter::from_fn(move || {
            let child = (next < end).then(|| Self::new(self.document, next))?;
            next = if child.is_aliased {
                next + 1
            } else {
                child.end()
            };
            Some(Self {
                is_aliased: child.is_aliased || self.is_aliased,
                ..child
            })
        })
    }

    /// The maps that this value of a `<<` key merges in, strongest first.
    fn merged(self) -> impl Iterator<Item = Self> {
        std::iter::once(self)
            .chain(self.items())
            .filter(|node| node.is_map())
    }

    fn scalar(self) -> Option<Scalar> {
        match self.cell()? {
            cell @ Cell {
                kind: Kind::Plain, ..
            } => Some(resolve(self.spelling(cell))),
            Cell {
                kind: Kind::Quoted, ..
            } => Some(Scalar::Text),
            _ => None,
        }
    }
}

fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

fn resolve(plain: &str) -> Scalar {
    match plain {
        _ if is_null(plain) => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Scalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Bool(false)
        }
        _ if plain.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            number(&plain.replace('_', ""))
        }
        _ => Scalar::Text,
    }
}

fn number(text: &str) -> Scalar {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let in_radix = |(prefix, radix): (&str, u32)| {
        i64::from_str_radix(
            digits
                .strip_prefix(prefix)
                .filter(|rest| !rest.starts_with(['+', '-']))?,
            radix,
        )
        .ok()
    };
    match [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)]
        .into_iter()
        .find_map(in_radix)
    {
        Some(value) => Scalar::Int(sign * value),
        None => text
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
            .map_or(Scalar::Text, Scalar::Float),
    }
}
