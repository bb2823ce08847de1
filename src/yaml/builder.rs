//! Builds a document from what any of the parsers finds, and enforces the limits on depth and aliases.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::fault::ParseFault;
use super::tree::{CellKind, TreeCell};
use super::{Document, SourceText};

const MAX_DEPTH: usize = 200;
/// Aliases may multiply a document by as much as Go's YAML library allows.
const MAX_ALIAS_RATIO: usize = 100;
/// However small a document is, its aliases may add this many nodes.
const MIN_ALIASED_NODES: usize = 10_000;
/// However large a document is, its aliases may add no more nodes than this.
const MAX_ALIASED_NODES: usize = 2_000_000;
/// Towards the alias limits, a scalar counts as one more node for each run of this many bytes.
const SCALAR_BYTES_PER_NODE: usize = 64;

/// A node that was added, with how large and how deep it is when its aliases are written out.
#[derive(Clone, Copy)]
pub struct BuiltNode {
    index: u32,
    size: usize,
    depth: usize,
}

/// A map or list whose children are still being added.
struct OpenCollection {
    node: BuiltNode,
    children: usize,
}

/// Collects the cells of one document, in the order of the text.
pub struct DocumentBuilder<'s> {
    source: &'s Arc<SourceText>,
    cells: Vec<TreeCell>,
    strings: Vec<Box<str>>,
    /// The innermost collection is the last.
    open: Vec<OpenCollection>,
    /// How many nodes the aliases so far stand for.
    aliased_nodes: usize,
}

impl<'s> DocumentBuilder<'s> {
    pub fn new(source: &'s Arc<SourceText>) -> Self {
        Self {
            source,
            cells: Vec::new(),
            strings: Vec::new(),
            open: Vec::new(),
            aliased_nodes: 0,
        }
    }

    /// The offset of the node that was added last.
    pub fn last_offset(&self) -> Option<usize> {
        self.cells.last().map(|cell| cell.offset as usize)
    }

    /// Adds a scalar. Its value is copied only if it differs from the text at `offset`.
    pub fn add_scalar(&mut self, offset: usize, value: &str, kind: CellKind) -> BuiltNode {
        let start = offset + kind.opening_quote_len();
        let is_as_written = self.source.text().get(start..start + value.len()) == Some(value);
        let index = if is_as_written {
            self.push_cell(offset, value.len(), kind)
        } else {
            let index = self.push_cell(offset, self.strings.len(), kind);
            self.cells[index as usize].is_in_strings = true;
            self.strings.push(value.into());
            index
        };
        let node = BuiltNode {
            index,
            size: 1 + value.len() / SCALAR_BYTES_PER_NODE,
            depth: 0,
        };
        self.count_in_parent(node);
        node
    }

    /// Starts a map or list, which takes the nodes that follow until it is closed.
    pub fn open(&mut self, offset: usize, kind: CellKind) -> Result<(), ParseFault> {
        self.check_depth(offset, 1)?;
        if self.expects_key() {
            // `name: {{ .Values.name }}` is valid YAML: a map whose key is a map.
            if self.source.text().as_bytes().get(offset) == Some(&b'{') {
                return Err(ParseFault::Template { offset });
            }
            return Err(ParseFault::unacceptable(offset, "a key must be a string"));
        }
        let node = BuiltNode {
            index: self.push_cell(offset, 0, kind),
            size: 1,
            depth: 1,
        };
        self.open.push(OpenCollection { node, children: 0 });
        Ok(())
    }

    /// Ends the innermost map or list, if one is open.
    pub fn close(&mut self) -> Option<BuiltNode> {
        let node = self.open.pop()?.node;
        let index = node.index as usize;
        self.cells[index].data = self.cells.len() as u32;
        // The parser places a block map at its first colon, but the map starts at its first key.
        if let Some(first_child) = self.cells.get(index + 1).copied() {
            let cell = &mut self.cells[index];
            cell.offset = cell.offset.min(first_child.offset);
        }
        self.count_in_parent(node);
        Some(node)
    }

    pub fn mark_anchored(&mut self, node: BuiltNode) {
        self.cells[node.index as usize].has_anchor = true;
    }

    pub fn add_alias(&mut self, offset: usize, target: BuiltNode) -> Result<(), ParseFault> {
        self.check_depth(offset, target.depth)?;
        self.aliased_nodes += target.size;
        let allowed = MIN_ALIASED_NODES + MAX_ALIAS_RATIO * self.cells.len();
        if self.aliased_nodes > allowed.min(MAX_ALIASED_NODES) {
            return Err(ParseFault::alias_bomb(offset));
        }
        self.push_cell(offset, target.index as usize, CellKind::Alias);
        self.count_in_parent(target);
        Ok(())
    }

    /// The document that lies at `range` in the source. If nothing was added, its root is null.
    pub fn finish(mut self, range: Range<usize>) -> Document {
        if self.cells.is_empty() {
            self.add_scalar(range.start, "", CellKind::Plain);
        }
        Document {
            source: self.source.clone(),
            cells: self.cells.as_slice().into(),
            strings: self.strings.into(),
            skips_schemas: false,
            exact_positions: true,
            secret_ranges: OnceLock::new(),
            range: range.start as u32..range.end as u32,
        }
    }

    /// Whether the next node is the key of a map entry.
    fn expects_key(&self) -> bool {
        let Some(parent) = self.open.last() else {
            return false;
        };
        self.cells[parent.node.index as usize].kind == CellKind::Map && parent.children % 2 == 0
    }

    fn check_depth(&self, offset: usize, added_levels: usize) -> Result<(), ParseFault> {
        if self.open.len() + added_levels > MAX_DEPTH {
            let cause = format!("nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(ParseFault::unacceptable(offset, cause));
        }
        Ok(())
    }

    /// Appends a cell and returns its index.
    fn push_cell(&mut self, offset: usize, data: usize, kind: CellKind) -> u32 {
        let index = self.cells.len() as u32;
        self.cells.push(TreeCell {
            offset: offset as u32,
            data: data as u32,
            kind,
            is_in_strings: false,
            has_anchor: false,
        });
        index
    }

    /// Adds the size and depth of a finished node to the collection that holds it.
    fn count_in_parent(&mut self, child: BuiltNode) {
        if let Some(parent) = self.open.last_mut() {
            parent.node.size += child.size;
            parent.node.depth = parent.node.depth.max(child.depth + 1);
            parent.children += 1;
        }
    }
}
