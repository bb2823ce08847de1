//! A parsed document as one flat array, and the builder that all three parsers fill.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Node, SourceText};

const MAX_DEPTH: usize = 200;
/// Aliases may multiply a document by as much as Go's YAML library allows, up to a fixed ceiling.
const MAX_ALIAS_RATIO: usize = 100;
const MAX_ALIASED_NODES: usize = 2_000_000;

/// Why a document was refused, at a byte offset of its source.
pub enum Fault {
    /// Another parser may still accept it.
    Syntax(usize, String),
    Limit(usize, String),
    /// A `{{ }}` action stands where a key or value should.
    Template(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Map,
    List,
    Alias,
    /// A scalar whose type follows from its text.
    Plain,
    /// A scalar that is a string whatever its text.
    Quoted,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub offset: u32,
    /// Map and list: the index after the last descendant. Alias: its target. Scalar: length, or index in `strings`.
    pub data: u32,
    pub kind: Kind,
    /// The scalar's value differs from its spelling, so it is kept in `strings`.
    pub owned: bool,
    pub anchored: bool,
}

pub struct Document {
    pub source: Arc<SourceText>,
    pub(super) cells: Box<[Cell]>,
    pub(super) strings: Box<[Box<str>]>,
    pub(super) skips_schemas: bool,
    /// False when positions were found by searching for each scalar's text.
    pub exact_positions: bool,
    pub(super) secret_ranges: OnceLock<Box<[Range<usize>]>>,
    range: Range<u32>,
}

impl Document {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The node whose [`Node::index`] this is.
    pub fn node(&self, index: u32) -> Node<'_> {
        Node::new(self, index)
    }

    pub fn range(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }
}

/// How large and how deep a node is with its aliases written out.
#[derive(Clone, Copy)]
pub struct Extent {
    index: u32,
    nodes: usize,
    depth: usize,
}

pub struct Builder<'s> {
    source: &'s Arc<SourceText>,
    cells: Vec<Cell>,
    strings: Vec<Box<str>>,
    /// Each open map or list, with the number of its children.
    open: Vec<(Extent, usize)>,
    aliased_nodes: usize,
}

impl<'s> Builder<'s> {
    pub fn new(source: &'s Arc<SourceText>, text_len: usize) -> Self {
        let cells = Vec::with_capacity((text_len / 12).min(4096));
        Self {
            source,
            cells,
            strings: Vec::new(),
            open: Vec::new(),
            aliased_nodes: 0,
        }
    }

    pub fn last_offset(&self) -> Option<usize> {
        self.cells.last().map(|cell| cell.offset as usize)
    }

    pub fn scalar(&mut self, offset: usize, value: &str, kind: Kind) -> Extent {
        let start = offset + usize::from(kind == Kind::Quoted);
        let owned = self.source.text().get(start..start + value.len()) != Some(value);
        let data = if owned {
            self.strings.len()
        } else {
            value.len()
        };
        if owned {
            self.strings.push(value.into());
        }
        let extent = Extent {
            index: self.push(offset, data, kind, owned),
            nodes: 1 + value.len() / 64,
            depth: 0,
        };
        self.count(extent)
    }

    pub fn open(&mut self, offset: usize, kind: Kind) -> Result<(), Fault> {
        self.check_depth(offset, 1)?;
        if let Some(&(parent, children)) = self.open.last()
            && self.cells[parent.index as usize].kind == Kind::Map
            && children % 2 == 0
        {
            // `name: {{ .Values.name }}` is valid YAML: a map whose key is a map.
            let is_template = self.source.text().as_bytes().get(offset) == Some(&b'{');
            if is_template {
                return Err(Fault::Template(offset));
            }
            return Err(Fault::Limit(offset, "a key must be a string".into()));
        }
        let index = self.push(offset, 0, kind, false);
        self.open.push((
            Extent {
                index,
                nodes: 1,
                depth: 1,
            },
            0,
        ));
        Ok(())
    }

    pub fn close(&mut self) -> Option<Extent> {
        let (extent, _) = self.open.pop()?;
        let index = extent.index as usize;
        self.cells[index].data = self.cells.len() as u32;
        // The parser places a block map at its first colon.
        if let Some(first) = self.cells.get(index + 1).map(|child| child.offset) {
            self.cells[index].offset = self.cells[index].offset.min(first);
        }
        Some(self.count(extent))
    }

    pub fn anchor(&mut self, extent: Extent) {
        self.cells[extent.index as usize].anchored = true;
    }

    pub fn alias(&mut self, offset: usize, target: Extent) -> Result<(), Fault> {
        self.check_depth(offset, target.depth)?;
        self.aliased_nodes += target.nodes;
        if self.aliased_nodes > (MAX_ALIAS_RATIO * self.cells.len() + 10_000).min(MAX_ALIASED_NODES)
        {
            return Err(Fault::Limit(
                offset,
                "aliases expand past the limit (an alias bomb?)".into(),
            ));
        }
        self.push(offset, target.index as usize, Kind::Alias, false);
        self.count(target);
        Ok(())
    }

    pub fn finish(mut self, range: Range<usize>) -> Document {
        if self.cells.is_empty() {
            self.scalar(range.start, "", Kind::Plain);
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

    fn check_depth(&self, offset: usize, added: usize) -> Result<(), Fault> {
        match self.open.len() + added > MAX_DEPTH {
            true => Err(Fault::Limit(
                offset,
                format!("nested deeper than the limit of {MAX_DEPTH} levels"),
            )),
            false => Ok(()),
        }
    }

    fn push(&mut self, offset: usize, data: usize, kind: Kind, owned: bool) -> u32 {
        self.cells.push(Cell {
            offset: offset as u32,
            data: data as u32,
            kind,
            owned,
            anchored: false,
        });
        self.cells.len() as u32 - 1
    }

    fn count(&mut self, child: Extent) -> Extent {
        if let Some((parent, children)) = self.open.last_mut() {
            parent.nodes += child.nodes;
            parent.depth = parent.depth.max(child.depth + 1);
            *children += 1;
        }
        child
    }
}
