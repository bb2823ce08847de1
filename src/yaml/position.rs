//! Turns byte offsets into lines and columns.

/// The distance in bytes between the positions that a [`PositionIndex`] stores.
const SPACING: usize = 4096;

/// A line and a column, both counted from 1. The column counts characters.
#[derive(Clone, Copy)]
pub struct LineColumn {
    line: u32,
    column: u32,
}

impl LineColumn {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position that is reached by reading `bytes` from here.
    pub fn after(self, bytes: &[u8]) -> Self {
        match memchr::memrchr(b'\n', bytes) {
            None => Self {
                line: self.line,
                column: self.column + count_characters(bytes),
            },
            Some(last_newline) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u32,
                column: 1 + count_characters(&bytes[last_newline + 1..]),
            },
        }
    }

    pub fn to_pair(self) -> (usize, usize) {
        (self.line as usize, self.column as usize)
    }
}

/// Counts the bytes that start a UTF-8 character, so `bytes` may begin or end in the middle of one.
fn count_characters(bytes: &[u8]) -> u32 {
    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    bytes.iter().filter(|&&byte| !is_continuation(byte)).count() as u32
}

/// The positions of evenly spaced offsets, so that finding any other is quick even in one very long line.
pub struct PositionIndex(Vec<LineColumn>);

impl PositionIndex {
    pub fn new(bytes: &[u8]) -> Self {
        let mut positions = Vec::with_capacity(bytes.len() / SPACING + 2);
        let mut position = LineColumn::START;
        positions.push(position);
        for block in bytes.chunks(SPACING) {
            position = position.after(block);
            positions.push(position);
        }
        Self(positions)
    }

    /// The position of `offset` in the `bytes` that the index was built from.
    pub fn position(&self, bytes: &[u8], offset: usize) -> LineColumn {
        let offset = offset.min(bytes.len());
        let block = offset / SPACING;
        self.0[block].after(&bytes[block * SPACING..offset])
    }
}
