//! Reads a parsed document. A missing field is an absent node, so lookups chain without unwrapping.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value;

use super::scalar::{Scalar, spells_null};
use super::tree::{CellKind, Document, TreeCell};

/// The key whose value is a map, or a list of maps, to take entries from.
const MERGE_KEY: &str = "<<";

/// A map, list or scalar of a document, or the absence of one. Aliases are followed.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document,
    /// The index of its cell. An absent node has that of its nearest ancestor that exists.
    index: u32,
    is_present: bool,
    /// Whether the way to it led through an alias.
    is_aliased: bool,
}

impl Document {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The node whose [`Node::index`] is `index`.
    pub fn node(&self, index: u32) -> Node<'_> {
        Node::new(self, index)
    }

    /// Every node, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.cells.len() as u32).map(|index| self.node(index))
    }
}

impl<'d> Node<'d> {
    fn new(document: &'d Document, index: u32) -> Self {
        let cell = document.cells[index as usize];
        let is_aliased = cell.kind == CellKind::Alias;
        Self {
            document,
            index: if is_aliased { cell.data } else { index },
            is_present: true,
            is_aliased,
        }
    }

    /// The number by which [`Document::node`] finds it again.
    pub fn index(self) -> u32 {
        self.index
    }

    /// Where it starts in its source. An absent node starts where its nearest ancestor does.
    pub fn offset(self) -> usize {
        self.document.cells[self.index as usize].offset as usize
    }

    /// The source range from its start to the start of whatever follows it, so with trailing comments.
    pub fn extent(self) -> Range<usize> {
        let start = self.offset();
        for following in &self.document.cells[self.index_after() as usize..] {
            let following_start = following.offset as usize;
            if following_start > start {
                return start..following_start;
            }
        }
        start..self.document.range().end
    }

    /// Whether an alias may make this same node appear at another place in the document.
    pub fn is_shared(self) -> bool {
        self.is_aliased || self.cell().is_some_and(|cell| cell.has_anchor)
    }

    /// Whether both are one node of one document.
    pub fn is_same_as(self, other: Node) -> bool {
        std::ptr::eq(self.document, other.document)
            && self.index == other.index
            && self.is_present
            && other.is_present
    }

    pub fn is_map(self) -> bool {
        self.kind() == Some(CellKind::Map)
    }

    pub fn is_list(self) -> bool {
        self.kind() == Some(CellKind::List)
    }

    /// Whether it is absent or null, which Kubernetes treats alike.
    pub fn is_null(self) -> bool {
        match self.cell() {
            Some(cell) => cell.kind == CellKind::Plain && spells_null(self.scalar_text(cell)),
            None => true,
        }
    }

    /// Whether it is present and not null.
    pub fn exists(self) -> bool {
        !self.is_null()
    }

    /// Whether kubectl reads it as a string, and not as a number, boolean or null.
    pub fn is_string(self) -> bool {
        self.scalar() == Some(Scalar::Text)
    }

    /// Whether it stands for a value that is not known, and so may have any type.
    pub fn is_opaque(self) -> bool {
        crate::opaque::is_opaque(self.str())
    }

    /// The text of any scalar but null.
    pub fn text(self) -> Option<&'d str> {
        let cell = self.cell()?;
        if !cell.kind.is_scalar() {
            return None;
        }
        let text = self.scalar_text(cell);
        if cell.kind == CellKind::Plain && spells_null(text) {
            return None;
        }
        Some(text)
    }

    /// The text, or the empty string if it has none.
    pub fn str(self) -> &'d str {
        self.text().unwrap_or("")
    }

    /// The text unless it is empty, which Kubernetes takes as unset.
    pub fn filled(self) -> Option<&'d str> {
        self.text().filter(|text| !text.is_empty())
    }

    /// Whether it is a scalar other than null whose text is `text`.
    pub fn is(self, text: &str) -> bool {
        self.is_spelled(text) && self.exists()
    }

    pub fn bool(self) -> Option<bool> {
        match self.scalar() {
            Some(Scalar::Bool(value)) => Some(value),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    pub fn int(self) -> Option<i64> {
        match self.scalar() {
            Some(Scalar::Int(value)) => Some(value),
            _ => None,
        }
    }

    /// The value of `key`, or an absent node.
    pub fn get(self, key: &str) -> Self {
        match self.entry(key) {
            Some((_, value)) => value,
            None => self.absent(),
        }
    }

    /// An absent node below this one.
    pub fn absent(self) -> Self {
        Self {
            is_present: false,
            ..self
        }
    }

    /// Follows a path of keys joined by dots.
    pub fn at(self, path: &str) -> Self {
        path.split(['.']).fold(self, Self::get)
    }

    /// The key and value nodes for `key`. As in kubectl the last one wins, whether it is written or merged in.
    pub fn entry(self, key: &str) -> Option<(Self, Self)> {
        let mut found = None;
        for (name, value) in self.pairs() {
            if name.is_spelled(key) {
                found = Some((name, value));
            } else if name.is_spelled(MERGE_KEY)
                && let Some(merged) = value.merged_maps().find_map(|map| map.entry(key))
            {
                found = Some(merged);
            }
        }
        found
    }

    /// A map's keys and values, with merges and repeated keys resolved.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> + use<'d> {
        resolve_entries(self.pairs().collect()).into_iter()
    }

    /// A map's keys and values as they are written.
    pub fn pairs(self) -> impl Iterator<Item = (Self, Self)> + use<'d> {
        let mut children = self.children_if(CellKind::Map);
        std::iter::from_fn(move || {
            let key = children.next()?;
            let value = children.next()?;
            Some((key, value))
        })
    }

    /// A list's items. Any other node has none.
    pub fn items(self) -> impl Iterator<Item = Self> + use<'d> {
        self.children_if(CellKind::List)
    }

    /// The text of each item of a list that has one.
    pub fn texts(self) -> impl Iterator<Item = &'d str> + use<'d> {
        self.items().filter_map(Self::text)
    }

    /// Whether it has no text, no items and no entries.
    pub fn is_empty(self) -> bool {
        self.filled().is_none() && self.items().next().is_none() && self.pairs().next().is_none()
    }

    /// How a message names its type, as in "found a list".
    pub fn type_name(self) -> &'static str {
        match self.scalar() {
            Some(Scalar::Bool(_)) => "a boolean",
            Some(Scalar::Int(_) | Scalar::Float(_)) => "a number",
            Some(Scalar::Text) => "a string",
            None if self.is_map() => "a map",
            None if self.is_list() => "a list",
            Some(Scalar::Null) | None => "empty",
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
            Some(Scalar::Null) | None => Value::Null,
        }
    }

    /// Takes the path that leads from this node to `offset`, and follows it in `other` as far as it exists there.
    pub fn counterpart<'o>(self, offset: usize, other: Node<'o>) -> Node<'o> {
        let pairs_so_far = self.pairs().take_while(|(key, _)| key.offset() <= offset);
        if let Some((key, value)) = pairs_so_far.last() {
            return match other.entry(key.str()) {
                Some((other_key, _)) if key.offset() == offset => other_key,
                Some((_, other_value)) => value.counterpart(offset, other_value),
                None => other,
            };
        }
        let items_so_far = self.items().take_while(|item| item.offset() <= offset);
        if let Some((position, item)) = items_so_far.enumerate().last()
            && let Some(other_item) = other.items().nth(position)
        {
            return item.counterpart(offset, other_item);
        }
        other
    }

    fn cell(self) -> Option<TreeCell> {
        if self.is_present {
            Some(self.document.cells[self.index as usize])
        } else {
            None
        }
    }

    fn kind(self) -> Option<CellKind> {
        self.cell().map(|cell| cell.kind)
    }

    #[inline(always)]
    fn is_spelled(self, text: &str) -> bool {
        // Most keys differ in length, which the cell tells without a look at the source.
        self.cell().is_some_and(|cell| {
            (cell.is_in_strings || cell.data as usize == text.len())
                && cell.kind.is_scalar()
                && self.scalar_text(cell) == text
        })
    }

    /// The index of the first cell after this node and its descendants.
    fn index_after(self) -> u32 {
        match self.cell() {
            Some(cell) if matches!(cell.kind, CellKind::Map | CellKind::List) => cell.data,
            _ => self.index + 1,
        }
    }

    /// The text of `cell`, which must be a scalar, with quotes and escapes resolved.
    fn scalar_text(self, cell: TreeCell) -> &'d str {
        if cell.is_in_strings {
            return &self.document.strings[cell.data as usize];
        }
        let start = cell.offset as usize + cell.kind.opening_quote_len();
        &self.document.source.text()[start..start + cell.data as usize]
    }

    /// Its children if it is a collection of this `kind`, and otherwise nothing.
    fn children_if(self, kind: CellKind) -> ChildNodes<'d> {
        let end = match self.cell() {
            Some(cell) if cell.kind == kind => cell.data,
            _ => 0,
        };
        ChildNodes {
            parent: self,
            indexes: self.index + 1..end,
        }
    }

    /// The maps that this value of a merge key brings in. An earlier one wins over a later one.
    fn merged_maps(self) -> impl Iterator<Item = Self> {
        let candidates = std::iter::once(self).chain(self.items());
        candidates.filter(|node| node.is_map())
    }

    fn scalar(self) -> Option<Scalar> {
        let cell = self.cell()?;
        match cell.kind {
            CellKind::Plain => Some(Scalar::of_plain(self.scalar_text(cell))),
            CellKind::Quoted => Some(Scalar::Text),
            CellKind::Map | CellKind::List | CellKind::Alias => None,
        }
    }
}

/// An iterator over the direct children of a map or list.
struct ChildNodes<'d> {
    parent: Node<'d>,
    /// The cells of the children that are still to come, with their descendants.
    indexes: Range<u32>,
}

impl<'d> Iterator for ChildNodes<'d> {
    type Item = Node<'d>;

    fn next(&mut self) -> Option<Node<'d>> {
        let index = self.indexes.next()?;
        let mut child = Node::new(self.parent.document, index);
        // An alias takes up one cell, however large its target is.
        if !child.is_aliased {
            self.indexes.start = child.index_after();
        }
        child.is_aliased |= self.parent.is_aliased;
        Some(child)
    }
}

/// Writes out merges and keeps the last value of each key, at the place where the key first appears.
fn resolve_entries<'d>(written: Vec<(Node<'d>, Node<'d>)>) -> Vec<(Node<'d>, Node<'d>)> {
    // Nearly every map is small, and has neither.
    let is_plain = |(position, (key, _)): (usize, &(Node, Node))| {
        !key.is(MERGE_KEY)
            && written[..position]
                .iter()
                .all(|(earlier, _)| !earlier.is_spelled(key.str()))
    };
    if written.len() <= 12 && written.iter().enumerate().all(is_plain) {
        return written;
    }
    let mut resolved = IndexMap::with_hasher(foldhash::fast::RandomState::default());
    for (key, value) in written {
        if !key.is(MERGE_KEY) {
            resolved.insert(key.str(), (key, value));
            continue;
        }
        // The first of the merged maps wins, so it is inserted last.
        let maps: Vec<_> = value.merged_maps().collect();
        for map in maps.into_iter().rev() {
            for (merged_key, merged_value) in map.entries() {
                resolved.insert(merged_key.str(), (merged_key, merged_value));
            }
        }
    }
    resolved.into_values().collect()
}
